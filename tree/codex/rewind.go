package codex

import (
	"slices"

	"sess/jsonl"
	"sess/tree"
)

// A rollback says only how many turns it undoes, so it must be written to fit the dead branch that the draft has left.

// A rewind is how one rollback is written.
type rewind struct {
	turns   int  // it is left out if there are none
	recount bool // that is not how many it undid in its own session
	// The rollback left only prompts, by way of a compaction that is not written now. So one has to take its place.
	thins bool
}

// planRewinds also marks the items that must be skipped, since they would come into force by mistake.
func (w *writer) planRewinds() {
	intact := 0
	for i := range w.Items {
		if it := &w.Items[i]; it.From != nil && it.Kind() == tree.Pointer {
			w.rewinds[i] = w.planRewind(i)
			if it.From == w.Source && !w.rewinds[i].recount {
				intact++
			}
		}
	}
	for i := range w.Items {
		it := &w.Items[i]
		if it.Kind() != tree.Compaction || it.From == nil || !it.Entry().Is(tree.Withheld) {
			continue
		}
		from := w.originOf(it.From)
		stillCancelled := it.From == w.Source && intact == len(from.rollbacks.turns)
		w.skipped[i] = w.skipped[i] || (from.rollbacks.voided[int(it.Index)] && !stillCancelled)
	}
}

func (w *writer) planRewind(i int) (r rewind) {
	from, entry := w.originOf(w.Items[i].From), w.entryOf(i)
	r.thins = from.rollbacks.thinning[entry]
	var beforeTurns []int // dead items that no turn holds
	for at := i - 1; at > int(w.Items[i].Parent); at = int(w.Items[at].Parent) {
		beforeTurns = append(beforeTurns, at)
		if w.startsTurn(at) {
			r.turns++
			beforeTurns = nil
		}
		r.thins = r.thins && !w.isThinner(at)
	}
	undid := 0
	for at := entry - 1; at > from.Parent(entry); at = from.Parent(at) {
		if from.rollbacks.turnRoles[at] == startsTurn {
			undid++
		}
	}
	r.recount = r.turns != undid
	for _, at := range beforeTurns {
		w.skipped[at] = r.recount && w.Items[at].Kind() != tree.Pointer
	}
	return r
}

func (w *writer) startsTurn(i int) bool {
	it := &w.Items[i]
	if it.From == nil {
		return it.Kind() == tree.Prompt || it.Kind() == tree.Injected
	}
	return w.originOf(it.From).rollbacks.turnRoles[int(it.Index)] == startsTurn
}

// isThinner reports whether a rollback that reaches behind item i leaves only prompts.
func (w *writer) isThinner(i int) bool {
	it := &w.Items[i]
	if it.From == nil {
		return false
	}
	known := &w.originOf(it.From).rollbacks
	oldStyle := it.Kind() == tree.Compaction && !known.replacing[int(it.Index)]
	return oldStyle || (known.thinning[int(it.Index)] && !w.rewinds[i].thins)
}

// rollBack writes rollback i.
func (w *writer) rollBack(i int, record jsonl.Value) {
	r := w.rewinds[i]
	if r.recount {
		record = jsonl.Set(record, r.turns, "payload", "num_turns")
	}
	if r.turns > 0 {
		w.line(record, false)
	}
	if r.thins {
		w.line(envelope(compactedRecord, w.Items[i].Entry().Time, compactedJSON{History: w.promptsBefore(i)}), true)
	}
}

// promptsBefore is the history that a compaction without a stored one leaves of the way to item i, but for its summary.
func (w *writer) promptsBefore(i int) []itemJSON {
	var way []int
	for at := int(w.Items[i].Parent); at != tree.None; at = int(w.Items[at].Parent) {
		if w.spoken[at].Exists() {
			way = append(way, at)
		}
		if historyOf(w.spoken[at]).IsArray() {
			break
		}
	}
	var history []piece
	for _, at := range slices.Backward(way) {
		record := w.spoken[at]
		if record.Get("type").View() == compactedRecord {
			history = w.source.compact(history, tree.None, &tree.Entry{}, record.Get("payload"))
		} else {
			history = append(history, w.source.readPiece(payloadOf(record), messageItem, 0))
		}
	}
	prompts := []itemJSON{}
	for _, p := range keptPrompts(history) {
		prompts = append(prompts, itemJSON{Type: messageItem, Role: tree.RoleUser, Content: content(&p.Message)})
	}
	return prompts
}

// noteSpoken keeps the record that was written for item i, if [writer.promptsBefore] could need it.
func (w *writer) noteSpoken(i int, record jsonl.Value) {
	if !w.mayThin {
		return
	}
	item := payloadOf(record)
	if isSpoken(item, item.Get("type").View()) || record.Get("type").View() == compactedRecord {
		w.spoken[i] = record
	}
}
