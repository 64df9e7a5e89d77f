package gemini

import (
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/words"
)

// Writing a draft whose entries are cut or rearranged. The client repeats most of what it stores, so the stored edits and
// repeats would bring back what was taken out. Each message is put together from its entries instead.

// A surgeon writes the items of such a draft.
type surgeon struct {
	*branchWriter
	asides map[int][]*tree.Entry                     // those of the source, by item
	echoes map[*tree.Session]map[int32][]*tree.Entry // by entry
	active []bool
	listed []listed // what the written list holds, in order
	open   openReply
	taken  map[string]bool // the ids of messages
}

// A listed is a message that has been written for an item.
type listed struct {
	id   string
	item int
}

// An openReply is the last reply, which later items may add to.
type openReply struct {
	source  *message
	record  jsonl.Value
	revised bool // its results differ from the stored ones
}

// needsSurgery reports whether the draft is more than a choice of one branch, or of all.
func (w *writer) needsSurgery() bool {
	if !w.Native() || w.Mends() {
		return false
	}
	for i, it := range w.Items {
		if it.From == nil {
			continue
		}
		isChanged := it.Change != nil && (it.Record.Exists() || it.ID != "")
		if i >= w.copied || isChanged || w.Moved(i) {
			return true
		}
	}
	isPruned := !w.isWhole() && len(w.branch()) < w.copied
	return isPruned || w.Cuts()
}

func (w *writer) operate() {
	s := &surgeon{
		branchWriter: &branchWriter{writer: w, written: newList()}, asides: w.Asides(), active: w.OnBranch(),
		echoes: map[*tree.Session]map[int32][]*tree.Entry{}, taken: map[string]bool{},
	}
	w.speaks = false
	s.copyAsides(s.asides[tree.None])
	previous := tree.None
	for _, i := range s.order() {
		if parent := int(w.Items[i].Parent); parent != previous {
			s.rewindTo(parent)
		}
		s.item(i)
		previous = i
	}
	if previous != w.Head {
		s.rewindTo(w.Head)
	}
}

// order goes through the items depth first, and takes the branch that resumes last.
func (s *surgeon) order() (items []int) {
	children := map[int][]int{} // the last to be taken comes first
	for i, it := range slices.Backward(s.Items) {
		parent := int(it.Parent)
		if s.active[i] {
			children[parent] = slices.Insert(children[parent], 0, i)
		} else {
			children[parent] = append(children[parent], i)
		}
	}
	for stack := children[tree.None]; len(stack) > 0; {
		i := stack[len(stack)-1]
		stack = append(stack[:len(stack)-1], children[i]...)
		items = append(items, i)
	}
	return items
}

// rewindTo takes back the messages of the items that do not lead to one.
func (s *surgeon) rewindTo(item int) {
	leads := map[int]bool{}
	for i := item; i != tree.None; i = int(s.Items[i].Parent) {
		leads[i] = true
	}
	if at := slices.IndexFunc(s.listed, func(m listed) bool { return !leads[m.item] }); at >= 0 {
		s.out.Record(field(rewindKey, s.listed[at].id))
		s.listed = s.listed[:at]
	}
	s.open = openReply{}
}

func (s *surgeon) item(i int) {
	it := &s.Items[i]
	if it.From == nil {
		if id := s.compose(it.Note); id != "" {
			s.listed = append(s.listed, listed{id, i})
		}
		return
	}
	record, revised, err := s.Revised(i)
	s.out.Fail(err)
	m := historyOf(it.From).nodes[it.Index].owner
	before := len(s.listed)
	if it.Entry().Type == replyType {
		s.reply(i, m, record, revised)
	} else {
		s.userMessage(i, m, record, revised)
	}
	s.echoesOf(i)
	if it.Kind() == tree.Compaction {
		s.compact(i, before)
	}
	s.copyAsides(slices.DeleteFunc(s.asides[i], func(e *tree.Entry) bool { return e.Type == echoType }))
}

// put writes a message that is new to the list, under an id that is free.
func (s *surgeon) put(i int, record jsonl.Value) jsonl.Value {
	id := record.Get("id").Str()
	if s.taken[id] {
		id = s.NewID()
		record = jsonl.Set(record, id, "id")
	}
	s.taken[id] = true
	s.listed = append(s.listed, listed{id, i})
	s.rewrite(i, record)
	return record
}

func (s *surgeon) rewrite(i int, record jsonl.Value) {
	s.out.Record(inClientTerms(record))
	s.speaks = s.speaks || (s.active[i] && isConversation(record))
}

func (s *surgeon) withOwnID(i int, record jsonl.Value) jsonl.Value {
	if id := s.IDOf(i); id != s.Items[i].Entry().ID {
		return jsonl.Set(record, id, "id")
	}
	return record
}

func (s *surgeon) stored(i int) jsonl.Value {
	record, err := s.Items[i].From.Record(s.Items[i].Entry())
	s.out.Fail(err)
	return record
}

func (s *surgeon) userMessage(i int, m *message, record jsonl.Value, revised bool) {
	if revised {
		record = withoutStaleDisplay(record, s.stored(i))
	}
	record = s.put(i, s.withOwnID(i, record))
	// The client may since have shortened what it sends of a result.
	if now := s.current(s.Items[i].From, m); now.Exists() && !revised && m.isUser && !jsonl.Equal(now.Get("content"), record.Get("content")) {
		s.rewrite(i, jsonl.Set(record, now.Get("content"), "content"))
	}
}

// current is a message as its session resumes with it. It is absent if that has left it behind.
func (s *surgeon) current(from *tree.Session, m *message) jsonl.Value {
	held := historyOf(from).list.held[m]
	if held == nil {
		return jsonl.Value{}
	}
	record, err := held.read(from)
	s.out.Fail(err)
	return s.Transformed(from, &tree.Entry{Type: echoType}, record)
}

func (s *surgeon) reply(i int, m *message, record jsonl.Value, revised bool) {
	it := &s.Items[i]
	part, isPiece := historyOf(it.From).pieces[it.Entry().Off]
	hasOtherResults := false
	if revised {
		record, hasOtherResults = withoutStaleEchoes(record, s.stored(i))
	}
	switch {
	case isPiece && s.open.source == m:
		record = joined(s.open.record, record, part)
		s.rewrite(i, record)
		hasOtherResults = hasOtherResults || s.open.revised
	case isPiece && s.Position(it.From, m.first) != tree.None:
		s.out.Fail(tree.Errorf(tree.Unusable, it.From.Path, "the session branches within this reply").At(it.Entry().Line).
			Try("keep one branch first: sess-filter --active %s", words.Quote(it.From.Path)))
	case isPiece: // its first entry has gone, since that only thought
		record = s.put(i, jsonl.Set(jsonl.Set(record, "", "content"), []string{}, "thoughts"))
	default:
		record = s.put(i, s.withOwnID(i, record))
	}
	s.open = openReply{source: m, record: record, revised: hasOtherResults}
}

// echoesOf writes the messages that repeat something at an item: the results that were just stored, or the turns that a summary keeps.
// Where results have changed, the client takes them from the reply.
func (s *surgeon) echoesOf(i int) {
	it := &s.Items[i]
	isSummary := it.Kind() == tree.Compaction
	if !isSummary && s.open.revised {
		return
	}
	h := historyOf(it.From)
	var kept []*message
	if isSummary {
		kept = spoken(h.listAt(s.afterSummary(i)))
	}
	done := map[*message]bool{}
	for _, aside := range s.echoesIn(it.From)[it.Index] {
		m := h.messages[aside.Ref]
		if m == nil || !m.isEcho || !m.speaks || done[m] || m.first != int(it.Index) || (isSummary && !slices.Contains(kept, m)) {
			continue
		}
		done[m] = true
		stored, err := it.From.Record(aside)
		s.out.Fail(err)
		record := s.current(it.From, m).Or(stored)
		s.put(i, s.Transformed(it.From, entryFor(record), record))
	}
}

// afterSummary is the entry whose list shows which of a summary's copies are still there, since a rewind can take some.
func (s *surgeon) afterSummary(i int) int {
	it := &s.Items[i]
	for _, next := range s.Items[i+1:] {
		if next.From == it.From && int(next.Parent) == i && next.Entry().Parent == it.Index && next.Kind() != tree.Compaction {
			return int(next.Index)
		}
	}
	return int(it.Index)
}

func (s *surgeon) echoesIn(from *tree.Session) map[int32][]*tree.Entry {
	if s.echoes[from] == nil {
		s.echoes[from] = map[int32][]*tree.Entry{}
		for a := range from.Asides {
			if aside := &from.Asides[a]; aside.Type == echoType {
				s.echoes[from][aside.Parent] = append(s.echoes[from][aside.Parent], aside)
			}
		}
	}
	return s.echoes[from]
}

// compact removes the first n messages for a summary. On a branch that is left they stay, so that a rewind can come back to them.
func (s *surgeon) compact(i, n int) {
	var patch patchJSON
	if s.active[i] {
		for _, m := range s.listed[:n] {
			patch.Remove = append(patch.Remove, m.id)
		}
		s.listed = s.listed[n:]
	}
	s.patch(patch)
}
