package gemini

import (
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// The client compacts by appending a summary, a fixed reply, and copies of the turns that it keeps under new ids. Then it
// removes the originals. Nothing else marks that. The summary is the one entry; the rest are its asides.

// A stage is how far a compaction has been read.
type stage int

const (
	outside       stage = iota
	summarised          // the reply is still to come
	summarisedNew       // likewise, in a file that starts with it. There the copies are the only history, and so are entries
	copying
)

const acknowledgement = "Got it. Thanks for the additional context!"

// copyingTime is longer than the client takes to write the copies.
const copyingTime tree.Millis = 5000

// isSummary goes by the form that the client asks the model for. The model may put notes in front, or a fence around it.
func isSummary(content jsonl.Value) bool {
	const end = "</state_snapshot>"
	if !strings.Contains(content.Raw(), "state_snapshot") {
		return false
	}
	return strings.HasSuffix(strings.TrimRight(textOf(content), "` \t\r\n"), end)
}

func (d *decoder) beginCompaction(sc *tree.Scan, t tree.Millis) {
	d.Summary = t
	d.Stage = summarised
	if sc.Messages == 0 {
		d.Stage = summarisedNew
	}
}

// endCompaction is called for each record that shows that no more copies follow.
func (d *decoder) endCompaction() {
	if d.Stage == summarised || d.Stage == summarisedNew {
		d.reclassify(tree.Compaction, tree.Prompt, tree.RoleUser) // someone has pasted a summary
	}
	d.Stage = outside
}

// isCopy reports whether a new message is a part of a compaction, other than its summary.
func (d *decoder) isCopy(e *tree.Entry, rec *jsonl.Record) bool {
	isComposed := !rec.Get("model").Exists()
	if d.Stage == copying && isComposed && e.Time <= d.Summary+copyingTime {
		return true
	}
	if e.Type != replyType || !isComposed || opening(rec.Get("content")) != acknowledgement {
		d.endCompaction()
		return false
	}
	if d.Stage == outside { // the model has not kept to the form
		d.reclassify(tree.Prompt, tree.Compaction, tree.RoleCompaction)
	}
	d.Summary = e.Time
	if d.Stage == summarisedNew {
		d.Stage = outside
	} else {
		d.Stage = copying
	}
	return true
}

// reclassify corrects the last entry, now that the next message shows what it was.
func (d *decoder) reclassify(from, to tree.Kind, role string) {
	if d.history == nil || len(d.history.nodes) == 0 {
		return
	}
	if e := &d.history.s.Entries[len(d.history.nodes)-1]; e.Kind == from {
		e.Kind, e.Role = to, role
	}
}
