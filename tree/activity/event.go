// Package activity lists what was done in a session: to files, and in the shell, by the agent and by its subagents.
// Each format reads its own tools. This package pairs calls with results, reads shell commands, and resolves paths.
package activity

import (
	"path"
	"slices"
	"strings"

	"sess/tree"
	"sess/tree/activity/internal/shell"
	"sess/tree/glob"
	"sess/tree/internal/host"
	"sess/tree/internal/lazy"
)

// An Event is an act in its place. Its paths are absolute, and lead to where the project is now.
// An event without a verb only says that its command may have changed files.
type Event struct {
	tree.Act
	Entry   int    // by which it had happened
	Named   string // the path as the session named it
	Commits []Commit

	reach shell.Reach
	paths []string // patterns
	words []string
}

// A Commit is one that a command printed.
type Commit struct {
	Hash    string `json:"hash"` // abbreviated
	Subject string `json:"subject"`
}

// IsChange reports whether the event is known to have changed a file.
func (e *Event) IsChange() bool {
	return !e.Failed && (e.Verb == tree.Writes || e.Verb == tree.Edits || e.Verb == tree.Deletes)
}

// A Suspicion is how likely a command is to have changed a file.
type Suspicion uint8

// The suspicions.
const (
	None     Suspicion = iota
	Possible           // it could have changed anything
	Likely             // it rewrites files, or names this one
)

// Suspects says whether the event may have changed a file in a way that no act tells of.
func (e *Event) Suspects(file string) Suspicion {
	covers := func(pattern string) bool {
		return host.Holds(pattern, file) || (strings.ContainsAny(pattern, "*?") && (glob.Match(pattern, file) || glob.Match(pattern+"/*", file)))
	}
	mentions := func(word string) bool { return strings.Contains(word, path.Base(strings.ReplaceAll(file, `\`, "/"))) }
	switch {
	case e.Verb == tree.Notices && e.Path == file:
		return Likely
	case e.reach == shell.Named && slices.ContainsFunc(e.paths, covers):
		if slices.Contains(e.paths, "/*") { // a variable, most often for a temporary file
			return Possible
		}
		return Likely
	case e.reach == shell.Tree, e.reach == shell.Anything && slices.ContainsFunc(e.words, mentions):
		return Likely
	case e.reach == shell.Anything:
		return Possible
	}
	return None
}

// withEffects is an act, followed by what it did if it is a command.
func withEffects(act tree.Act, entry int, cwd string) []Event {
	dir := host.Resolve(cwd, act.Dir)
	events := []Event{resolved(act, entry, dir)}
	if act.Verb != tree.Runs {
		return events
	}
	events[0].Commits = commitsIn(&act)
	for _, effect := range shell.Effects(&act) {
		effect.Call, effect.Time = act.Call, act.Time
		effect.Subagent = act.Subagent
		effect.Command = act.Command
		effect.Assumed = act.Assumed
		e := resolved(effect.Act, entry, dir)
		e.reach, e.words = effect.Reach, effect.Words
		for _, pattern := range effect.Paths {
			e.paths = append(e.paths, host.Resolve(dir, pattern))
		}
		events = append(events, e)
	}
	return events
}

func resolved(act tree.Act, entry int, dir string) Event {
	e := Event{Act: act, Entry: entry, Named: act.Path}
	e.Dir = dir
	for _, name := range []*string{&e.Path, &e.To} {
		if *name != "" {
			*name = host.Resolve(dir, *name)
		}
	}
	return e
}

var commitLine = lazy.Regexp(`(?m)^\[[^\]\n]+ ([0-9a-f]{7,64})\] (.*)$`)

func commitsIn(run *tree.Act) (commits []Commit) {
	commitsSomething := func(verb string) bool { return strings.Contains(run.Command, verb) }
	if !slices.ContainsFunc([]string{"commit", "cherry-pick", "revert", "--continue"}, commitsSomething) {
		return nil
	}
	for _, found := range commitLine().FindAllStringSubmatch(run.Output.View(), -1) {
		commits = append(commits, Commit{Hash: strings.Clone(found[1]), Subject: strings.Clone(strings.TrimSpace(found[2]))})
	}
	return commits
}
