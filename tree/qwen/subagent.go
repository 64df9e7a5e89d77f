package qwen

import (
	"slices"

	"sess/jsonl"
	"sess/tree"
)

// Making a session of a subagent's records.

// A reply gathers the pieces in which a subagent stores one: a record for its words, and one for each call.
type reply struct {
	parts  []jsonl.Value
	counts jsonl.Value
	origin string // of the counts
}

// adopt makes item i a record of a session. There the client takes each piece of a reply for a whole one whose
// results are lost. So the last piece gets the parts of all, and the others only keep their places.
func (w *writer) adopt(i int, record jsonl.Value) jsonl.Value {
	for _, key := range []string{"isSidechain", "agentId", "agentName", "agentColor", "agentRunId", "agentRound"} {
		record = jsonl.Delete(record, key)
	}
	e := w.Items[i].Entry()
	if e.Kind != tree.Reply || e.Type == systemType {
		return record
	}
	w.pieces.add(e, record)
	if w.goesOn(i) {
		return emptied(record)
	}
	record = w.pieces.into(record)
	w.pieces = reply{}
	if _, model := tree.SplitModel(e.Model); model != "" {
		return jsonl.Set(record, model, "model")
	}
	return record
}

// goesOn reports whether the next item is another piece of the reply in item i.
func (w *writer) goesOn(i int) bool {
	if i+1 == len(w.Items) || i == w.Head {
		return false
	}
	next := &w.Items[i+1]
	return int(next.Parent) == i && next.From != nil && next.Entry().Is(tree.Continues)
}

func (r *reply) add(e *tree.Entry, piece jsonl.Value) {
	piece = piece.Clone()
	r.parts = slices.AppendSeq(r.parts, piece.At("message", "parts").Items())
	if counts := piece.Get("usageMetadata"); counts.IsObject() {
		spent := readUsage(e, piece)
		r.counts = counts
		r.origin = spent.Origin()
	}
}

func (r *reply) into(record jsonl.Value) jsonl.Value {
	if r.parts != nil {
		record = jsonl.Set(record, r.parts, "message", "parts")
	}
	if !r.counts.Exists() {
		return record
	}
	return jsonl.Set(jsonl.Set(record, r.counts, "usageMetadata"), r.origin, tree.UsageField)
}
