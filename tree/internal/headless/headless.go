// Package headless holds what the formats share whose files have no header.
package headless

import (
	"sess/jsonl"
	"sess/tree"
)

// Stamp is the sess object for the first record of the chain, or absent if none is due.
// One is due also when the record that had it is left out.
func Stamp(d *tree.Output) jsonl.Value {
	firstGone := d.Mode.KeepsIdentity() && d.Link.Linked() && d.Position(d.Source, min(0, len(d.Source.Entries)-1)) != 0
	if stamp, ok := d.Stamp(); ok || firstGone {
		return jsonl.Set(stamp.JSON(), d.Created, "created")
	}
	return jsonl.Value{}
}
