package copilot

import (
	"cmp"
	"iter"
	"slices"

	"sess/tree"
)

// What the client sends when it resumes.

func (format) Window(s *tree.Session, leaf int) []int {
	way := sinceClearing(s, leaf)
	opening := openingOf(s, way)
	for at, i := range slices.Backward(way) {
		if s.Entries[i].Kind != tree.Compaction {
			continue
		}
		var kept []int
		if first := slices.Index(way[:at], s.Index(s.Entries[i].Ref)); first >= 0 {
			kept = way[first:at]
		}
		way = slices.Concat([]int{i}, kept, way[at+1:])
		break
	}
	way = slices.DeleteFunc(way, func(i int) bool { return !s.Entries[i].Kind.IsMessage() || s.Entries[i].Is(tree.Withheld) })
	return opening.placeIn(way)
}

// sinceClearing is the way to leaf, from the last entry that empties the history.
func sinceClearing(s *tree.Session, leaf int) []int {
	way := s.Branch(leaf)
	for at, i := range slices.Backward(way) {
		if empties(&s.Entries[i]) {
			return way[at:]
		}
	}
	return way
}

// empties reports whether an entry is a clearing, or a converted summary, which comes with one.
func empties(e *tree.Entry) bool {
	return e.Is(tree.Resets) || (e.Kind == tree.Compaction && e.Type == userEvent)
}

// The results that the client makes up: for a call of the last reply, and for one that the conversation has gone past.
const (
	lostResult = "Tool execution was interrupted before a result was recorded. Its effects may be absent, partial, or already complete, " +
		"and other tools may have completed successfully. Check the current state before retrying; " +
		"do not assume success or replay this operation blindly."
	skippedResult = "The execution of this tool, or a previous tool was interrupted."
)

// Replay puts the results right after their reply, in the order of its calls. A result that has no call is left out.
func (f format) Replay(s *tree.Session, leaf int) iter.Seq2[tree.Message, error] {
	return func(yield func(tree.Message, error) bool) {
		p := replayer{reader: reader{s, decoderOf(s)}, leaf: leaf, results: map[int][]int{}}
		var spoken []int
		for _, i := range f.Window(s, leaf) {
			if s.Entries[i].Kind == tree.Result {
				p.results[p.facts[i].reply] = append(p.results[p.facts[i].reply], i)
			} else {
				spoken = append(spoken, i)
			}
		}
		for len(spoken) > 0 {
			size := 1
			for size < len(spoken) && s.Entries[spoken[size]].Is(tree.Continues) {
				size++
			}
			messages, err := p.exchange(spoken[:size])
			if err != nil {
				yield(tree.Message{}, err)
				return
			}
			for _, m := range messages {
				if !yield(m, nil) {
					return
				}
			}
			spoken = spoken[size:]
		}
	}
}

type replayer struct {
	reader
	leaf    int
	results map[int][]int // by the reply that holds their calls
}

// exchange is what the client sends for one message, which may be stored in pieces: that, and the results of its calls.
func (p *replayer) exchange(pieces []int) ([]tree.Message, error) {
	var whole tree.Message
	var results []tree.Message
	for n, i := range pieces {
		m, err := p.sent(i)
		if err != nil {
			return nil, err
		}
		answers, err := p.answers(&m)
		if err != nil {
			return nil, err
		}
		results = append(results, answers...)
		if n == 0 {
			whole = m
		} else {
			whole.Absorb(m)
		}
	}
	return append([]tree.Message{whole}, results...), nil
}

func (p *replayer) sent(i int) (tree.Message, error) {
	e := &p.s.Entries[i]
	record, err := p.s.Record(e)
	if err != nil {
		return tree.Message{}, err
	}
	m := p.s.Format.Messages(p.s, e, record)[0]
	m.Entry = i
	data := record.Get("data")
	switch {
	case e.Kind == tree.Reply:
		m.Content = slices.DeleteFunc(m.Content, func(b tree.Block) bool { return b.Type == tree.Thinking })
	case e.Type == compactedEvent:
		text, err := p.summary(i, m.Join(""))
		m.Content = []tree.Block{tree.TextBlock(text)}
		return m, err
	case e.Type == skillTextRefEvent:
		m.Content = []tree.Block{tree.TextBlock(data.Get("prefix").View() + p.skillText(data).View() + data.Get("suffix").View())}
	case p.facts[i].request != tree.None:
		command, err := p.commandOf(i)
		m.Content = []tree.Block{tree.TextBlock(shellText(command, m.Join(""), data.Get("success").IsTrue()))}
		return m, err
	case e.Type == userEvent && len(m.Content) > 0 && m.Content[0].Type == tree.Text:
		m.Content = append(sentBlocks(data), m.Content[1:]...)
	}
	return m, nil
}

// shellText words a command that the user ran, as the client does.
func shellText(command, output string, succeeded bool) string {
	ending := "non-zero exit code"
	if succeeded {
		ending = "exit code 0"
	}
	return "<user_shell_command_output>\nThe user executed a shell command directly in their terminal (" + ending + ").\n\n" +
		"Command:\n" + command + "\n\nOutput:\n" + output + "\n</user_shell_command_output>"
}

func (p *replayer) answers(reply *tree.Message) (answers []tree.Message, err error) {
	var stored []tree.Message
	for result, err := range p.s.Stream(p.results[reply.Entry]) {
		if err != nil {
			return nil, err
		}
		stored = append(stored, result)
	}
	for _, b := range reply.Content {
		if b.Type != tree.ToolCall {
			continue
		}
		if at := slices.IndexFunc(stored, func(m tree.Message) bool { return m.ToolCallID == b.ID }); at >= 0 {
			answers = append(answers, stored[at])
			continue
		}
		madeUp := tree.MadeUpResult(&b, p.excuse(reply.Entry), reply.Time)
		madeUp.Entry = tree.None
		answers = append(answers, madeUp)
	}
	return answers, nil
}

// excuse is the made-up result for a call of a reply.
func (p *replayer) excuse(reply int) string {
	for i := p.leaf; i != reply; i = p.s.Parent(i) {
		if kind := p.s.Entries[i].Type; kind == userEvent || kind == replyEvent || kind == abortEvent {
			return skippedResult
		}
	}
	return lostResult
}

func (format) Settings(s *tree.Session, leaf int) (tree.Settings, error) {
	selected := tree.JoinModel(provider, s.Header.At("data", "selectedModel").View())
	settings := tree.Settings{Model: cmp.Or(s.ModelAt(leaf), selected), ThinkingLevel: "off"}
	return settings, nil
}
