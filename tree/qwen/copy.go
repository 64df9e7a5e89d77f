package qwen

import (
	"sess/jsonl"
	"sess/tree"
)

// Copying stored records.

type originJSON struct {
	SessionID   string `json:"sessionId"`
	MessageUUID string `json:"messageUuid"`
}

func (w *writer) copy(i int) error {
	record, revised, err := w.Revised(i)
	if err != nil {
		return err
	}
	it := &w.Items[i]
	if revised {
		record = conform(record)
	}
	if it.From == w.Source && w.stale[int(it.Index)] {
		record = withoutEcho(it.Entry(), record)
	}
	if hasActiveGoal(it.Entry(), record) && (w.Drops(tree.Permission) || it.From != w.Source) {
		record = withGoalPaused(record)
	}
	record = w.relink(i, w.rehome(record, it.Entry()))
	if !w.Mode.KeepsIdentity() {
		record = w.disown(i, record)
	}
	w.chain(record)
	return nil
}

// rehome gives a record the new session's id and working directory.
func (w *writer) rehome(record jsonl.Value, e *tree.Entry) jsonl.Value {
	if cwd := record.Get("cwd").View(); w.MoveCwd != nil && w.MoveCwd(cwd) != cwd {
		record = jsonl.Set(record, w.MoveCwd(cwd), "cwd")
	}
	// Only a repair changes what is wrong with a session that stays itself.
	staysAsItIs := w.Mode.KeepsIdentity() && !w.Mends() && w.session == w.Source.Decoder.(*decoder).Owner
	if e.ID == "" || staysAsItIs || record.Get("sessionId").View() == w.session {
		return record
	}
	return jsonl.Set(record, w.session, "sessionId")
}

func (w *writer) relink(i int, record jsonl.Value) jsonl.Value {
	it := &w.Items[i]
	e := it.Entry()
	if id := w.IDOf(i); id != e.ID {
		record = jsonl.Set(record, id, "uuid")
	}
	if w.Moved(i) {
		record = jsonl.Set(record, tree.Optional(w.IDOf(int(it.Parent))), "parentUuid")
	}
	if e.Kind == tree.Label && it.Change != nil && it.Ref != "" {
		record = jsonl.Set(record, it.Ref, "systemPayload", "target")
	}
	return record
}

// disown replaces the marks of the session that a record comes from.
func (w *writer) disown(i int, record jsonl.Value) jsonl.Value {
	it := &w.Items[i]
	record = jsonl.Delete(record, "sess")
	if it.From.Subagent {
		record = w.adopt(i, record)
	}
	if w.Link.Op == "" {
		record = jsonl.Set(record, originJSON{w.Link.ParentID, it.Entry().ID}, "forkedFrom")
	}
	return record
}

func (w *writer) asides(asides []*tree.Entry) {
	for _, aside := range asides {
		record, err := w.Fetch(w.Source, aside)
		w.out.Fail(err)
		w.out.Record(w.rehome(record, aside))
	}
}

// conform puts a record that an operation has changed into the client's own terms.
func conform(record jsonl.Value) jsonl.Value {
	patch := record.Patch()
	blocks := blocksOf(record)
	for _, b := range blocks {
		asPart(patch, b.Stored)
		for file := range b.Stored.At("functionResponse", "parts").Items() {
			asPart(patch, file)
		}
	}
	record = patch.Apply()
	// The screen shows a prompt from this copy where there is one, and from its parts otherwise.
	if record.Get("type").View() == userType && !record.Get("subtype").Exists() {
		return jsonl.Delete(record, "systemPayload")
	}
	return record
}

// asPart takes the type off a [tree.StoredText]. The Gemini API refuses a part that has one.
func asPart(patch *jsonl.Patch, part jsonl.Value) {
	if part.Get("type").View() == tree.Text {
		patch.Replace(part, jsonl.Delete(part, "type"))
	}
}
