package gemini

import (
	"cmp"
	"slices"

	"sess/jsonl"
	"sess/tree"
)

// Writing one branch of a file that has others. The stored edits name and repeat messages of those, so they are left out,
// and what they came to is written anew.

// A branchWriter keeps track of the list that it has written.
type branchWriter struct {
	*writer
	written *list
}

type patchJSON struct {
	Updates []jsonl.Value `json:"updates,omitempty"`
	Remove  []string      `json:"removeIds,omitempty"`
	Order   []string      `json:"orderIds,omitempty"`
}

func (w *writer) copyBranch(branch []int, wanted []*slot) {
	b := &branchWriter{writer: w, written: newList()}
	asides := w.Asides()
	b.copyAsides(asides[tree.None])
	for _, i := range branch {
		e := &w.Source.Entries[i]
		b.copyMessage(e, w.history.nodes[i].owner)
		b.copyAsides(asides[w.Position(w.Source, i)])
		if e.Kind == tree.Compaction {
			b.removeAllBut(w.history.listAt(i))
		}
	}
	b.arriveAt(wanted)
}

func (b *branchWriter) copyMessage(e *tree.Entry, m *message) {
	b.out.Record(b.fetch(e))
	b.written.put(slot{message: m, version: location{e.Span, e.Flaws}})
}

func (b *branchWriter) copyAsides(asides []*tree.Entry) {
	for _, e := range asides {
		switch {
		case !b.keeps(e), e.Type == rewindKey, e.Type == patchKey, e.Type == listType, e.Type == headerType:
		case e.Type == echoType:
			if m := b.history.messages[e.Ref]; m != nil && b.belongs(m, e) {
				b.copyMessage(e, m)
			}
		case e.Type == setKey: // the notes for the client's memory tell of every branch, and it makes them anew
			record := b.fetch(e)
			b.out.Record(jsonl.Set(record, b.adapt(jsonl.Delete(record.Get(setKey), "memoryScratchpad")), setKey))
		default:
			b.copy(e)
		}
	}
}

// belongs reports whether a message that is stored in an aside is one of this branch.
func (b *branchWriter) belongs(m *message, aside *tree.Entry) bool {
	if !m.speaks {
		return aside.Parent == tree.None && b.written.held[m] == nil
	}
	return m.first == tree.None || b.Position(b.Source, m.first) != tree.None
}

// removeAllBut takes the messages that speak out of the written list, unless they are wanted.
func (b *branchWriter) removeAllBut(wanted []*slot) {
	stays := map[*message]bool{}
	for _, s := range wanted {
		stays[s.message] = true
	}
	var removed []*message
	for _, s := range b.written.slots {
		if s.speaks && !stays[s.message] {
			removed = append(removed, s.message)
		}
	}
	b.written.remove(removed)
	if len(removed) > 0 {
		b.patch(patchJSON{Remove: idsOf(removed)})
	}
}

// arriveAt ends the file with the edits after which the messages that speak are the wanted ones.
func (b *branchWriter) arriveAt(wanted []*slot) {
	b.removeAllBut(wanted)
	var patch patchJSON
	for _, s := range wanted {
		if !s.speaks {
			continue
		}
		if held := b.written.held[s.message]; held == nil || held.version.Off != s.version.Off {
			b.copyMessage(s.version.entry(), s.message)
		}
		for _, update := range s.updates {
			patch.Updates = append(patch.Updates, changesOf(b.fetch(update.entry())))
		}
	}
	order := spoken(wanted)
	if !slices.Equal(order, spoken(b.written.slots)) {
		patch.Order = idsOf(order)
	}
	if len(patch.Updates)+len(patch.Order) > 0 {
		b.patch(patch)
	}
}

// changesOf is an update without the other edits of a patch, which may be an update itself.
func changesOf(update jsonl.Value) jsonl.Value {
	for _, key := range []string{"updates", "removeIds", "orderIds"} {
		update = jsonl.Delete(update, key)
	}
	return update
}

func (b *branchWriter) patch(patch patchJSON) {
	b.out.Record(jsonl.Set(jsonl.Value{}, patch, patchKey))
}

func spoken(slots []*slot) (messages []*message) {
	for _, s := range slots {
		if s.speaks {
			messages = append(messages, s.message)
		}
	}
	return messages
}

func idsOf(messages []*message) []string {
	ids := make([]string, len(messages))
	for i, m := range messages {
		ids[i] = m.id
	}
	return ids
}

// listAlong is the list for a branch that a repair has put together. What was erased on the way comes back.
func (h *history) listAlong(branch []int) []*slot {
	position := map[int]int{tree.None: -1}
	for at, i := range branch {
		position[i] = at
	}
	joined := newList()
	take := func(slots []*slot) {
		for _, s := range slots {
			if _, onBranch := position[s.first]; onBranch && s.speaks {
				joined.put(*s)
			}
		}
	}
	for _, e := range h.erasures {
		take(h.listAt(e.tip))
	}
	take(h.list.slots)
	slices.SortStableFunc(joined.slots, func(a, b *slot) int { return cmp.Compare(position[a.first], position[b.first]) })
	return joined.slots
}
