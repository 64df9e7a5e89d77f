package qwen

import (
	"iter"
	"slices"

	"sess/jsonl"
	"sess/tree"
)

// Window implements [tree.Reader].
func (format) Window(s *tree.Session, leaf int) []int {
	var messages []int
	for i := leaf; i != tree.None && !isSkipped(&s.Entries[i]); i = s.Parent(i) {
		e := &s.Entries[i]
		if e.Kind == tree.Compaction {
			messages = append(messages, i)
			break
		}
		if e.Kind.IsMessage() && e.Type != systemType {
			messages = append(messages, i)
		}
	}
	slices.Reverse(messages)
	return withoutWithheld(s, messages)
}

// withoutWithheld also leaves out the replies next to a hollow one, since the client drops such a run as a whole.
func withoutWithheld(s *tree.Session, messages []int) []int {
	window := make([]int, 0, len(messages))
	run := 0 // where in the window the latest run of replies starts
	spoiled := false
	for _, i := range messages {
		e := &s.Entries[i]
		isReply := e.Kind == tree.Reply
		if isReply && e.Is(tree.Withheld) && e.Tag == "" {
			window = window[:run]
			spoiled = true
		}
		if !e.Is(tree.Withheld) && (!isReply || !spoiled) {
			window = append(window, i)
		}
		if !isReply || e.Is(tree.Calls) { // a result follows, if only a made-up one
			run = len(window)
			spoiled = false
		}
	}
	return window
}

// isHollow reports whether the client takes the parts of a reply for a failure: there are none, or one is empty.
func isHollow(content jsonl.Value) bool {
	return content.Count() == 0 || !all(content, func(part jsonl.Value) bool {
		if part.Get("text").Raw() != `""` {
			return part.Raw() != "{}"
		}
		return part.Get("thought").IsTrue() || part.Get("thoughtSignature").View() != "" || part.Get("functionCall").Exists()
	})
}

// Replay implements [tree.Reader].
func (f format) Replay(s *tree.Session, leaf int) iter.Seq2[tree.Message, error] {
	return func(yield func(tree.Message, error) bool) {
		x := exchange{used: map[string]bool{}}
		flush := func() bool {
			return !slices.ContainsFunc(x.close(), func(m tree.Message) bool { return !yield(m, nil) })
		}
		for m, err := range storedMessages(s, f.Window(s, leaf)) {
			if err != nil {
				yield(m, err)
				return
			}
			if m.Role == tree.RoleAssistant && !flush() {
				return
			}
			x.add(m)
		}
		flush()
	}
}

// storedMessages yields the messages of a window, with those that its compaction holds.
func storedMessages(s *tree.Session, window []int) iter.Seq2[tree.Message, error] {
	if len(window) == 0 || s.Entries[window[0]].Kind != tree.Compaction {
		return s.Gather(window)
	}
	return func(yield func(tree.Message, error) bool) {
		e := &s.Entries[window[0]]
		record, err := s.Record(e)
		if err != nil {
			yield(tree.Message{}, err)
			return
		}
		for _, m := range s.Contents(e, record) {
			m.Entry = window[0]
			if !yield(m, nil) {
				return
			}
		}
		s.Gather(window[1:])(yield)
	}
}
