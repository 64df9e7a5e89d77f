// Package quirk passes to check and repair what only a format can tell of a session. Unlike a [tree.Fault], it does not
// make the file a damaged one, so no other command warns of it.
package quirk

import "sess/tree"

// A Finding is one case of a rule of sess-check.
type Finding struct {
	Rule    string
	Line    int32
	Entry   string
	Message string
	Cost    string // what the agent does about it
	Serious bool   // it fails, or loses history
	Repair  string // if merely writing the file anew mends it, that step in the past tense
}

// The rules.
const (
	DroppedPrompt = "dropped-prompt"
	WillBeDeleted = "will-be-deleted"
)

// Of asks a session's format, if that has any.
func Of(s *tree.Session) []Finding {
	if f, finds := s.Format.(finder); finds {
		return f.Quirks(s)
	}
	return nil
}

type finder interface {
	Quirks(s *tree.Session) []Finding
}
