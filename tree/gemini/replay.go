package gemini

import (
	"iter"
	"slices"

	"sess/jsonl"
	"sess/tree"
)

func (format) Window(s *tree.Session, leaf int) []int {
	h := historyOf(s)
	listed := map[*message]bool{}
	for _, sl := range h.listAt(leaf) {
		listed[sl.message] = true
	}
	return slices.DeleteFunc(s.Branch(leaf), func(i int) bool {
		e := &s.Entries[i]
		return !e.Kind.IsMessage() || e.Is(tree.Withheld) || !listed[h.nodes[i].owner]
	})
}

func (format) Settings(s *tree.Session, leaf int) (tree.Settings, error) {
	return tree.Settings{Model: s.ModelAt(leaf), ThinkingLevel: "off"}, nil
}

// Replay leaves out thoughts, which are never sent, and the replies that the client makes afresh after an interrupted turn.
func (f format) Replay(s *tree.Session, leaf int) iter.Seq2[tree.Message, error] {
	return func(yield func(tree.Message, error) bool) {
		r := newReplay(s, f.Window(s, leaf))
		for _, sl := range historyOf(s).listAt(leaf) {
			record, err := sl.read(s)
			if err != nil {
				yield(tree.Message{}, err)
				return
			}
			if record.Get("type").View() == replyType && !r.flush(yield) {
				return
			}
			r.take(sl.message, record)
		}
		r.answerLast()
		r.flush(yield)
	}
}

// A replay holds back a reply and what follows it, since only the next reply shows which results are missing.
type replay struct {
	s        *tree.Session
	resultAt map[resultKey]int // the entries that hold the results of replies

	held     []tree.Message
	reply    *message
	calls    jsonl.Value     // as that reply stores them
	answered map[string]bool // by the id that is sent
}

type resultKey struct {
	reply *message
	call  string
}

func newReplay(s *tree.Session, window []int) *replay {
	r := &replay{s: s, resultAt: map[resultKey]int{}, answered: map[string]bool{}}
	h := historyOf(s)
	for _, i := range window {
		for _, call := range h.pieces[s.Entries[i].Off].results {
			r.resultAt[resultKey{h.nodes[i].owner, call}] = i
		}
	}
	return r
}

func (r *replay) take(m *message, record jsonl.Value) {
	switch record.Get("type").View() {
	case replyType:
		r.reply = m
		r.calls = record.Get("toolCalls")
		reply := emptyReply(record)
		reply.Entry = m.first
		reply.Content = slices.DeleteFunc(replyBlocks(record), func(b tree.Block) bool { return b.Type == tree.Thinking })
		if len(reply.Content) > 0 {
			r.held = append(r.held, reply)
		}
	case userType:
		if !isDropped(opening(record.Get("content"))) {
			r.takeUser(m, record)
		}
	}
}

func (r *replay) takeUser(m *message, record jsonl.Value) {
	kind := tree.Other
	if !m.isEcho {
		kind = r.s.Entries[m.first].Kind
	}
	for _, said := range split(record.Get("content"), tree.ParseTime(record.Get("timestamp"))) {
		said.Entry = m.first
		if said.Role == tree.RoleToolResult {
			r.addResult(said, len(r.held))
			continue
		}
		switch kind {
		case tree.Compaction:
			said.Role = tree.RoleCompaction
		case tree.Prompt:
			said.Content = promptBlocks(record)
		}
		r.held = append(r.held, said)
	}
}

// addResult takes a result with its stored id, unless its call has one.
func (r *replay) addResult(result tree.Message, at int) {
	if entry, known := r.resultAt[resultKey{r.reply, result.ToolCallID}]; known {
		result.Entry = entry
	}
	result.ToolCallID = sentID(result.ToolCallID, result.ToolName)
	if !r.answered[result.ToolCallID] || result.ToolCallID == "" {
		r.answered[result.ToolCallID] = true
		r.held = slices.Insert(r.held, at, result)
	}
}

// afterResults is the place among the held messages for a further result.
func (r *replay) afterResults() int {
	for i, m := range slices.Backward(r.held) {
		if m.Role == tree.RoleToolResult || m.Role == tree.RoleAssistant {
			return i + 1
		}
	}
	return 0
}

const (
	interrupted = "Command execution was interrupted or cancelled before completion. " +
		"It may have executed partially or completed — check system state before running again."
	lost = "Response was lost or interrupted."
)

// answerStored gives each call that no message has answered the result that is stored with it, or else one that is made up.
func (r *replay) answerStored() {
	for call := range r.calls.Items() {
		block := callBlock(call)
		results := resultOf(call, 0)
		if len(results) == 0 {
			results = append(results, tree.MadeUpResult(&block, interrupted, tree.ParseTime(call.Get("timestamp"))))
		}
		results[0].Entry = r.reply.first
		results[0].ToolCallID = call.Get("id").View()
		r.addResult(results[0], r.afterResults())
	}
	r.calls = jsonl.Value{}
}

// answerLast makes up the results for calls that end the session, and that are stored only as content.
func (r *replay) answerLast() {
	r.answerStored()
	if len(r.held) != 1 {
		return
	}
	reply := r.held[0]
	for _, b := range reply.Content {
		if b.Type == tree.ToolCall {
			result := tree.MadeUpResult(&b, lost, reply.Time)
			result.Entry = reply.Entry
			r.held = append(r.held, result)
		}
	}
}

func (r *replay) flush(yield func(tree.Message, error) bool) bool {
	r.answerStored()
	for _, m := range r.held {
		if !yield(m, nil) {
			return false
		}
	}
	r.held = r.held[:0]
	r.answered = map[string]bool{}
	return true
}
