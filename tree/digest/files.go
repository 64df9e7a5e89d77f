// Package digest sums a branch up without a model: its files, its prompts, its outcome.
package digest

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"sess/tree"
	"sess/tree/activity"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
)

// The states of a file, compared with when the session last saw it.
const (
	Fresh   = "fresh"
	Changed = "changed"
	Gone    = "gone"
)

// A File is one that the session read or edited.
type File struct {
	Path   string      `json:"path"`
	Action string      `json:"action"` // read, edited or deleted
	State  string      `json:"state"`
	Seen   tree.Millis `json:"timestamp"`
	Ref    string      `json:"ref"`
}

// Stale reports whether the model's picture of the file is out of date.
func (f File) Stale() bool { return f.State != Fresh }

// What a session did to a file.
const (
	read    = "read"
	edited  = "edited"
	deleted = "deleted"
)

// A Digest is what happened in a run of entries.
type Digest struct {
	Summary    string // of the latest compaction
	Prompts    []string
	LastReply  string
	Files      []File
	ToolCalls  int
	ToolErrors int
	Usage      []tree.Usage
}

// Of reads the entries. Files are only looked at, never opened.
func Of(s *tree.Session, entries []int) (*Digest, error) { return Among(nil, s, entries) }

// Among is [Of] with a way to find the session's subagents and former directories, whose work counts too.
func Among(relatives activity.Relatives, s *tree.Session, entries []int) (*Digest, error) {
	d := &Digest{Prompts: []string{}}
	for m, err := range s.Gather(entries) {
		if err != nil {
			return nil, err
		}
		d.note(s, &m)
	}
	events, err := activity.Of(s, entries, relatives)
	d.Files = filesOf(s, events)
	return d, err
}

func (d *Digest) note(s *tree.Session, m *tree.Message) {
	if m.Usage != nil {
		d.Usage = append(d.Usage, *m.Usage)
	}
	switch {
	case m.Role == tree.RoleCompaction:
		d.Summary = m.Join("\n")
	case s.Entries[m.Entry].Kind == tree.Prompt:
		d.Prompts = append(d.Prompts, tree.Describe([]tree.Message{tree.Unwrap(s.Format, *m).Typed}))
	case m.Role == tree.RoleAssistant:
		d.LastReply = cmp.Or(m.Join("\n"), d.LastReply)
		for _, b := range m.Content {
			if b.Type == tree.ToolCall {
				d.ToolCalls++
			}
		}
	case m.IsError:
		d.ToolErrors++
	}
}

func filesOf(s *tree.Session, events []activity.Event) []File {
	files := map[string]File{} // by path
	touch := func(e *activity.Event, path, action string) {
		if action == read && files[path].Action == edited { // reading it again does not undo that
			action = edited
		}
		files[path] = File{Path: path, Action: action, Seen: e.Time, Ref: s.Ref(e.Entry)}
	}
	for i := range events {
		switch e := &events[i]; {
		case e.Failed || e.Path == "":
		case e.Verb == tree.Reads:
			touch(e, e.Path, read)
		case e.Verb == tree.Deletes:
			for path := range files {
				if host.Holds(e.Path, path) {
					touch(e, path, deleted)
				}
			}
			touch(e, e.Path, deleted)
		case e.To != "":
			touch(e, e.Path, deleted)
			touch(e, e.To, edited)
		case e.IsChange():
			touch(e, e.Path, edited)
		}
	}
	all := []File{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		f := files[path]
		f.State = f.stateNow()
		all = append(all, f)
	}
	return all
}

func (f File) stateNow() string {
	info, err := os.Stat(f.Path)
	switch {
	case f.Action == deleted && err != nil:
		return Fresh
	case f.Action == deleted:
		return Changed
	case err != nil:
		return Gone
	case f.Seen != 0 && tree.Millis(info.ModTime().UnixMilli()) > f.Seen:
		return Changed
	}
	return Fresh
}

// Short is the file's path as seen from a working directory.
func (f File) Short(cwd string) string {
	if rest, ok := host.Within(f.Path, cwd); ok && rest != "" {
		return rest[1:]
	}
	return f.Path
}

// Text writes the digest for a model to start from.
func (d *Digest) Text(s *tree.Session) string {
	var out strings.Builder
	section := func(title, body string) {
		if body != "" {
			out.WriteString("\n## " + title + "\n\n" + strings.TrimRight(body, "\n") + "\n")
		}
	}
	var prompts, files strings.Builder
	for _, prompt := range d.Prompts {
		prompts.WriteString("- " + words.OneLine(prompt, 1000) + "\n")
	}
	for _, f := range d.Files {
		files.WriteString("- " + f.Short(s.Cwd) + " (" + f.Action)
		if f.Stale() {
			files.WriteString("; stale: " + f.State + " since")
		}
		files.WriteString(")\n")
	}
	out.WriteString("# Digest of an earlier session: " + words.OneLine(cmp.Or(s.Title(), s.ID), 80) + "\n")
	section("Latest summary", d.Summary)
	section("The user's prompts", prompts.String())
	section("The last reply", d.LastReply)
	section("Files touched", files.String())
	return out.String()
}
