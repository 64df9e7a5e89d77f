package gemini

import (
	"slices"

	"sess/jsonl"
	"sess/tree"
)

// A message is all that the file has under one id.
type message struct {
	id     string
	isUser bool
	speaks bool // it is a turn of the conversation, and no notice or context
	first  int  // its first entry. If it only repeats something, the entry at which the list ended when it came
	last   int  // the entry at which the list ends while it is the last that speaks
	isEcho bool // it has no entry of its own
}

// A location is where a value is stored: a record, or a part of one.
type location struct {
	jsonl.Span
	flaws jsonl.Flaw
}

func (l location) read(s *tree.Session) (jsonl.Value, error) { return s.Record(l.entry()) }

func (l location) entry() *tree.Entry { return &tree.Entry{Span: l.Span, Flaws: l.flaws} }

// A slot is a message as the list holds it at some point.
type slot struct {
	*message
	version        location
	updates        []location // of that version
	isConversation bool
}

// An edit is one change of the list.
type edit struct {
	kind           editKind
	at             location // of the message or the update; for the other kinds, of the record
	targets        []*message
	isConversation bool // what a put or an update of the content leaves
}

type editKind uint8

const (
	put editKind = iota
	updateContent
	updateResults
	remove
	rewind // with no target, it empties the list
	reorder
)

// A list is the client's list of messages.
type list struct {
	slots []*slot
	held  map[*message]*slot
}

func newList() *list { return &list{held: map[*message]*slot{}} }

func (l *list) apply(e edit) {
	switch e.kind {
	case put:
		l.put(slot{message: e.targets[0], version: e.at, isConversation: e.isConversation})
	case updateContent, updateResults:
		l.update(e)
	case remove:
		l.remove(e.targets)
	case rewind:
		l.rewind(e.targets)
	case reorder:
		l.moveToEnd(e.targets)
	}
}

// put replaces a message where it stands, or appends it.
func (l *list) put(s slot) {
	if old := l.held[s.message]; old != nil {
		*old = s
		return
	}
	l.held[s.message] = &s
	l.slots = append(l.slots, &s)
}

func (l *list) update(e edit) {
	s := l.held[e.targets[0]]
	if s == nil {
		return
	}
	s.updates = append(s.updates, e.at)
	if e.kind == updateContent && (s.isUser || e.isConversation) {
		s.isConversation = e.isConversation
	}
}

func (l *list) remove(messages []*message) {
	for _, m := range messages {
		delete(l.held, m)
	}
	l.slots = slices.DeleteFunc(l.slots, func(s *slot) bool { return l.held[s.message] == nil })
}

func (l *list) rewind(to []*message) {
	for len(l.slots) > 0 {
		last := l.slots[len(l.slots)-1]
		l.slots = l.slots[:len(l.slots)-1]
		delete(l.held, last.message)
		if slices.Contains(to, last.message) {
			return
		}
	}
}

func (l *list) moveToEnd(messages []*message) {
	var moved []slot
	for _, m := range messages {
		if s := l.held[m]; s != nil {
			moved = append(moved, *s)
		}
	}
	l.remove(messages)
	for _, s := range moved {
		l.put(s)
	}
}

// lastSpoken is the last message that speaks, or nil.
func (l *list) lastSpoken() *message {
	for _, s := range slices.Backward(l.slots) {
		if s.speaks {
			return s.message
		}
	}
	return nil
}

func hasConversation(slots []*slot) bool {
	return slices.ContainsFunc(slots, func(s *slot) bool { return s.isConversation })
}

// read fetches the message with its updates applied.
func (sl *slot) read(s *tree.Session) (jsonl.Value, error) {
	record, err := sl.version.read(s)
	if err != nil {
		return record, err
	}
	for _, at := range sl.updates {
		update, err := at.read(s)
		if err != nil {
			return record, err
		}
		record = updated(record, update)
	}
	return record, nil
}

func updated(record, update jsonl.Value) jsonl.Value {
	if content := update.Get("content"); content.Exists() {
		record = jsonl.Set(record, content, "content")
	}
	results := map[string]jsonl.Value{}
	for call := range update.Get("toolCalls").Items() {
		results[call.Get("id").View()] = call.Get("result")
	}
	patch := record.Patch()
	for call := range record.Get("toolCalls").Items() {
		if result := results[call.Get("id").View()]; result.Exists() {
			patch.Replace(call, jsonl.Set(call, result, "result"))
		}
	}
	return patch.Apply()
}
