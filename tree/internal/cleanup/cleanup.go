// Package cleanup is what the store asks of an agent that deletes files by what they hold, so that no write leads to a deletion.
package cleanup

import (
	"sess/jsonl"
	"sess/tree"
)

// A Cleaner is the format of such an agent.
type Cleaner interface {
	// Sweeps reports whether the agent's clean-up looks at a file of that path.
	Sweeps(path string) bool
	// Apart returns path, or another name in its folder if the agent would take the session for one with another file.
	// Planned has the ids of the sessions that are about to be written, by their paths.
	Apart(path, id string, planned map[string]string) string
	// Judge says what a file at a path that is swept needs in order to last. It fails if that file or another would be deleted even so.
	Judge(change Change) (Remedy, error)
	// NeedLog refuses a session that the agent could not load with a line appended.
	NeedLog(s *tree.Session) error
}

// A Change is a file as it is about to be.
type Change struct {
	Kind    Kind
	Path    string
	Session *tree.Session     // as the agent would read it; nil if it is not one of that agent
	Planned map[string]string // as for Apart
}

// A Kind says what was at the path before.
type Kind int

// The kinds of changes.
const (
	Arrives Kind = iota // nothing
	Returns             // nothing, but it was there once
	Stays               // the same session
	Grows               // the same session, which gains the records of another copy
)

// A Remedy is what keeps a file from being deleted. The zero value says that it needs nothing.
type Remedy struct {
	Records []jsonl.Value // to append
	// Header, if set, changes the first record instead, in a file that can have no other.
	Header func(jsonl.Value) jsonl.Value
}

// At finds the format that sweeps a path, or returns nil.
func At(formats tree.Formats, path string) (tree.Format, Cleaner) {
	for _, format := range formats {
		if cleaner, cleans := format.(Cleaner); cleans && cleaner.Sweeps(path) {
			return format, cleaner
		}
	}
	return nil, nil
}
