package gemini

import (
	"math"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/astray"
)

// A history follows the list through a file, and derives the tree from it. A listing needs none.
type history struct {
	s        *tree.Session
	list     *list
	edits    []edit
	messages map[string]*message
	nodes    []node          // by entry
	pieces   map[int64]piece // by offset, for the entries that are only a part of their record

	head     int
	lastHead int        // the latest that ended a conversation
	start    int        // the head while no message speaks: a notice, or tree.None
	record   jsonl.Span // the one being read
	erasures []erasure  // those that nothing has undone
}

// A node is what the tree needs to know of an entry besides.
type node struct {
	owner *message
	left  int64 // the offset at which the list first ended somewhere else
}

const never = math.MaxInt64

// An erasure is a resume that emptied the list. The client meant to write it back, and may not have got that far.
type erasure struct {
	line int32
	tip  int
	next int // the first entry after it
	lost []*message
}

func newHistory(s *tree.Session) *history {
	return &history{
		s: s, list: newList(), messages: map[string]*message{}, pieces: map[int64]piece{},
		head: tree.None, lastHead: tree.None, start: tree.None,
	}
}

func historyOf(s *tree.Session) *history { return s.Decoder.(*decoder).history }

func (h *history) apply(e edit) {
	h.edits = append(h.edits, e)
	h.list.apply(e)
}

// known finds the messages of a list of ids.
func (h *history) known(ids ...jsonl.Value) (messages []*message) {
	for _, id := range ids {
		if m := h.messages[id.View()]; m != nil && id.IsString() {
			messages = append(messages, m)
		}
	}
	return messages
}

// put takes a version of a message into the list.
func (h *history) put(rec *jsonl.Record, speaks bool) *message {
	id := rec.Get("id").View()
	m := h.messages[id]
	if m == nil {
		m = &message{id: strings.Clone(id), isUser: rec.Get("type").View() == userType, speaks: speaks, isEcho: true}
		m.first, m.last = h.head, h.head
		h.messages[m.id] = m
	}
	h.apply(edit{kind: put, at: location{rec.Span, rec.Flaws}, targets: []*message{m}, isConversation: isConversation(rec.Value)})
	return m
}

// grow makes the latest entry, which is a part of m, the head.
func (h *history) grow(m *message) {
	i := len(h.nodes)
	h.nodes = append(h.nodes, node{owner: m, left: never})
	if m.isEcho {
		m.isEcho = false
		m.first = i
	}
	h.endAt(i, h.s.Entries[i].Off)
}

// endAt says that the list, as it is now, ends at an entry.
func (h *history) endAt(i int, offset int64) {
	if last := h.list.lastSpoken(); last != nil {
		last.last = i
	} else {
		h.start = i
	}
	h.moveHead(i, offset)
}

func (h *history) moveHead(to int, offset int64) {
	if h.head != tree.None && h.head != to {
		if h.s.Entries[h.head].Off < h.record.Off {
			offset = h.record.Off // a record counts as a whole
		}
		h.nodes[h.head].left = min(h.nodes[h.head].left, offset)
	}
	h.head = to
	if to != h.start {
		h.lastHead = to
	}
}

// end is the entry at which the list ends.
func (h *history) end() int {
	if last := h.list.lastSpoken(); last != nil {
		return last.last
	}
	return h.start
}

// follow moves the head after an edit.
func (h *history) follow() { h.moveHead(h.end(), h.record.Off) }

func (h *history) hang(i, parent int) {
	h.s.Entries[i].ParentID = h.s.IDOf(parent)
}

// uproot starts a tree of its own for a conversation that has replaced all before it, as a restored checkpoint does.
func (h *history) uproot() {
	at := slices.IndexFunc(h.list.slots, func(s *slot) bool { return s.speaks })
	if at < 0 {
		return
	}
	if first := h.list.slots[at]; !first.isEcho && h.s.Entries[first.first].Kind == tree.Prompt && h.start < first.first {
		h.hang(first.first, h.start)
	}
}

// rejoin hangs a conversation that began anew under the one that a whole list puts before it.
func (h *history) rejoin() {
	before := tree.None
	for _, s := range h.list.slots {
		if !s.speaks {
			continue
		}
		if !s.isEcho && before != tree.None && before < s.first && h.s.Entries[s.first].ParentID == h.s.IDOf(h.start) {
			h.hang(s.first, before)
		}
		before = s.last
	}
	isHeld := func(m *message) bool { return h.list.held[m] != nil }
	h.erasures = slices.DeleteFunc(h.erasures, func(e erasure) bool { return slices.ContainsFunc(e.lost, isHeld) })
}

// switchTo follows a record of sess that has set the list to what it was at an entry.
func (h *history) switchTo(id string) {
	at := slices.IndexFunc(h.s.Entries, func(e tree.Entry) bool { return e.ID == id })
	if at == tree.None {
		return
	}
	// A reply may have been left half way by an earlier switch.
	for i, n := range h.nodes {
		if i > n.owner.last && i <= at && n.owner.speaks {
			n.owner.last = i
		}
	}
	h.endAt(at, h.record.Off)
}

// noteErasure is called before a resume empties the list.
func (h *history) noteErasure(line int32) {
	found := erasure{line: line, tip: h.head, next: len(h.nodes)}
	for _, s := range h.list.slots {
		if s.speaks {
			found.lost = append(found.lost, s.message)
		}
	}
	if len(found.lost) > 0 {
		h.erasures = append(h.erasures, found)
	}
}

// Erasures implements [astray.Eraser].
func (format) Erasures(s *tree.Session) (found []astray.Erasure) {
	h := historyOf(s)
	for n, e := range h.erasures {
		after := h.head
		if n+1 < len(h.erasures) {
			after = h.erasures[n+1].tip
		}
		root := tree.None
		for i := after; i >= e.next; i = s.Parent(i) {
			root = i
		}
		found = append(found, astray.Erasure{Line: e.line, Tip: e.tip, Root: root, Messages: len(e.lost)})
	}
	return found
}

// endOf is the offset up to which the file is the session as it was at an entry.
func (h *history) endOf(leaf int) int64 {
	switch leaf {
	case h.head:
		return never
	case tree.None:
		return 0
	}
	return h.nodes[leaf].left
}

// listAt is the list that the client resumes with at leaf.
func (h *history) listAt(leaf int) []*slot {
	if leaf == h.head {
		return h.list.slots
	}
	then := newList()
	end := h.endOf(leaf)
	for _, e := range h.edits {
		if e.at.Off >= end {
			break
		}
		then.apply(e)
	}
	// A conversation that replaces another is written before that is removed.
	onBranch := h.s.OnBranch(leaf)
	return slices.DeleteFunc(then.slots, func(s *slot) bool { return s.speaks && s.first != tree.None && !onBranch[s.first] })
}
