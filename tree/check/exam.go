package check

import (
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/ancestry"
	"sess/tree/internal/hashing"
	"sess/tree/internal/wire"
)

// A Loader loads the file under examination. It may be called more than once.
type Loader func(tree.LoadOptions) (*tree.Session, error)

// An Exam is a loaded session with what was noted of each entry in passing.
type Exam struct {
	*tree.Session
	facts    []fact          // by entry
	calls    []uint64        // the hashed ids of all tool calls
	BadText  []int32         // lines that are not UTF-8
	wanted   map[string]bool // the ids of missing parents
	secrets  []leak
	surveyor *wire.Surveyor
	forest   *ancestry.Forest // see LostTarget
}

// A fact is what the rules about requests need of one entry's messages.
type fact struct {
	// Exam.calls[firstCall:firstAnswer] are the calls that the entry makes, and [firstAnswer:end] those that it answers.
	firstCall, firstAnswer, end int32
	aborted, unsigned           bool
	survey                      wire.Survey
}

// Examine loads a session in a single pass. Secrets may be nil.
func Examine(load Loader, options tree.LoadOptions, secrets Secrets) (*Exam, error) {
	x := new(Exam)
	inspect := func(line int32, entry string, record jsonl.Value) {
		if !record.IsUTF8() {
			x.BadText = append(x.BadText, line)
		}
		if secrets != nil {
			if kinds := secrets(record.Raw()); len(kinds) > 0 {
				x.secrets = append(x.secrets, leak{location{line, entry}, kinds})
			}
		}
	}
	options.Visit = func(s *tree.Session, e *tree.Entry, record jsonl.Value, aside bool) {
		if e.File == 0 {
			inspect(e.Line, e.ID, record)
		}
		if !aside {
			x.note(s, e, record)
		}
	}
	var err error
	if x.Session, err = load(options); err != nil {
		return nil, err
	}
	inspect(x.HeaderLine, "", x.Header)
	return x, nil
}

func (x *Exam) note(s *tree.Session, e *tree.Entry, record jsonl.Value) {
	messages := s.Format.Messages(s, e, record)
	f := fact{firstCall: int32(len(x.calls))}
	if len(x.facts) == 0 {
		x.surveyor = wire.NewSurveyor(s.Format)
	}
	if e.Kind == tree.Compaction { // it may hold the history that it leaves
		f.survey = x.surveyor.Survey(s.Contents(e, record))
	} else {
		f.survey = x.surveyor.Survey(messages)
	}
	for m := range messages {
		f.aborted = f.aborted || messages[m].Aborted()
		for i := range messages[m].Content {
			switch b := &messages[m].Content[i]; b.Type {
			case tree.ToolCall:
				x.calls = append(x.calls, hashing.Key(b.ID))
			case tree.Thinking:
				f.unsigned = f.unsigned || wire.LacksSignature(s.Format, b)
			}
		}
	}
	f.firstAnswer = int32(len(x.calls))
	for m := range messages {
		if messages[m].Role == tree.RoleToolResult {
			x.calls = append(x.calls, hashing.Key(messages[m].ToolCallID))
		}
	}
	f.end = int32(len(x.calls))
	x.facts = slices.Grow(x.facts, cap(s.Entries)-len(x.facts)) // the loader has guessed how many there will be
	x.facts = append(x.facts, f)
}

// Unsigned reports whether a thinking block has a signature that is empty.
func Unsigned(b *tree.Block) bool { return b.Type == tree.Thinking && b.Signature.Raw() == `""` }
