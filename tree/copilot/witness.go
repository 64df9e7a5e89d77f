package copilot

import (
	"slices"

	"sess/tree"
	"sess/tree/internal/acting"
)

// Witness implements [tree.Witness], for the commands that the user ran and for the work of subagents.
// That lies on no way through the session, so it is told at the entry that is stored next.
func (format) Witness(s *tree.Session) func(e *tree.Entry) ([]tree.Act, error) {
	r := reader{s, decoderOf(s)}
	return func(e *tree.Entry) ([]tree.Act, error) {
		at := r.indexOf(e)
		if at == tree.None || e.Is(tree.Side) {
			return nil, nil
		}
		first, end := at, at+1
		for first > 0 && s.Entries[first-1].Is(tree.Side) {
			first--
		}
		if at == s.Head {
			end = len(s.Entries)
		}
		var acts []tree.Act
		for i := first; i < end; i++ {
			more, err := r.actsApart(i)
			if err != nil {
				return nil, err
			}
			acts = append(acts, more...)
		}
		return acts, nil
	}
}

// actsApart reads an entry that is the result of a command of the user's, or of a subagent's call.
func (r reader) actsApart(i int) ([]tree.Act, error) {
	e, f := &r.s.Entries[i], &r.facts[i]
	switch {
	case f.request != tree.None:
		return r.userCommand(i)
	case e.Is(tree.Side) && f.reply != tree.None:
		return r.subagentActs(e, f)
	}
	return nil, nil
}

func (r reader) userCommand(i int) ([]tree.Act, error) {
	command, err := r.commandOf(i)
	if command == "" {
		return nil, err
	}
	record, err := r.s.Record(&r.s.Entries[i])
	data := record.Get("data")
	run := tree.Act{Verb: tree.Runs, Command: command, Output: outputOf(data), Failed: !data.Get("success").IsTrue()}
	if code := data.At("shellExecution", "exitCode"); code.IsNumber() {
		acting.Exited(&run, int(code.Int()))
	}
	return []tree.Act{run}, err
}

func (r reader) subagentActs(e *tree.Entry, f *facts) ([]tree.Act, error) {
	reply, err := r.s.Read(f.reply)
	if err != nil {
		return nil, err
	}
	record, err := r.s.Record(e)
	if err != nil {
		return nil, err
	}
	result := format{}.Messages(r.s, e, record)[0]
	blocks := reply[0].Content
	at := slices.IndexFunc(blocks, func(b tree.Block) bool { return b.Type == tree.ToolCall && b.ID == result.ToolCallID })
	if at < 0 {
		return nil, nil
	}
	acts := format{}.Acts(tree.Step{Call: &blocks[at], Result: &result, Record: record})
	for i := range acts {
		acts[i].Call = result.ToolCallID
		acts[i].Subagent = f.subagent
		acts[i].Time = e.Time
		acts[i].Failed = acts[i].Failed || result.IsError
	}
	return acts, nil
}
