package turns

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"sess/cmd/internal/host"
	"sess/cmd/internal/job/rebuilding"
	"sess/jsonl"
	"sess/tree"
	"sess/tree/store"
	"sess/tree/usage"
)

// A Query asks for turns in any number of sessions.
type Query struct {
	Files  []store.File
	Args   []string // that led to the files; several may choose from one session
	File   string   // if set, only the turns that changed it
	During func(tree.Millis) bool
	Choose func([]*store.Summary) ([]*store.Summary, error)
}

type found struct {
	session *tree.Session
	turns   []*Turn
	err     error
}

// Run hands over each session that has such turns, the oldest first. A turn that a fork has from its parent comes once.
func (q *Query) Run(st *store.Store, use func(*tree.Session, []*Turn) error) error {
	sessions, failure := st.Sessions(q.Files, false)
	sessions = slices.DeleteFunc(sessions, func(s *store.Summary) bool { return (s.Subagent || s.Superseded) && !s.Named })
	sessions, err := q.Choose(sessions)
	if err != nil {
		return err
	}
	slices.SortStableFunc(sessions, func(a, b *store.Summary) int { return usage.Order(&a.Info, &b.Info) })
	selectors := q.selectors(st)
	relatives := &sharedStore{store: st}
	isFile := FileMatcher(q.File)
	load := func(i int) (f found) {
		if q.mayHaveFile(sessions[i], relatives) {
			f.session, f.err = st.Load(sessions[i].Path, tree.LoadOptions{})
		}
		if f.session != nil {
			f.turns, f.err = q.turnsOfAll(f.session, selectors[sessions[i].Path], relatives, isFile)
		}
		return f
	}
	shown := map[identity]bool{}
	err = store.Ordered(len(sessions), load, func(i int, f found) error {
		if f.session != nil {
			defer f.session.Close()
		}
		if f.err != nil {
			st.PassOver(store.File{Named: sessions[i].Named}, f.err, &failure)
			return nil
		}
		turns := slices.DeleteFunc(f.turns, func(t *Turn) bool { return shown[t.identity()] && !sessions[i].Named })
		for _, t := range turns {
			shown[t.identity()] = true
		}
		if len(turns) == 0 {
			return nil
		}
		return use(f.session, turns)
	})
	return cmp.Or(err, failure)
}

// selectors lists the entries and ranges that were asked of each session, by its path.
func (q *Query) selectors(st *store.Store) map[string][]string {
	selectors := map[string][]string{}
	for _, arg := range q.Args {
		if info, err := os.Stat(arg); err == nil && info.IsDir() {
			continue
		}
		if path, entry, err := st.Resolve(arg); err == nil { // it has led to a file before
			selectors[path] = append(selectors[path], entry)
		}
	}
	return selectors
}

// An identity is the same for a turn in a fork, a copy or a conversion, as long as it was answered alike.
type identity struct {
	time              tree.Millis
	prompt            string
	commands, changes int
	output            int64
}

func (t *Turn) identity() identity {
	return identity{t.Time, t.Prompt, len(t.Commands), len(t.Changes), t.Usage.Output}
}

// mayHaveFile looks for the file's name in the stored bytes, which spares loading most sessions.
func (q *Query) mayHaveFile(s *store.Summary, relatives *sharedStore) bool {
	if q.File == "" || s.Named {
		return true
	}
	needle := []*jsonl.Needle{jsonl.NewNeedle(filepath.Base(q.File), false)}
	paths := slices.Concat(s.Bases, withSubagents(nil, &s.Info, relatives))
	return slices.ContainsFunc(paths, func(path string) bool {
		f, err := jsonl.Open(path)
		if err != nil {
			return true // loading it will say why
		}
		defer f.Close()
		may, err := f.MayContain(needle)
		return may || err != nil
	})
}

// withSubagents adds the path of a session, and those of its subagents at any depth.
func withSubagents(paths []string, info *tree.Info, relatives *sharedStore) []string {
	if slices.Contains(paths, info.Path) { // parents may form a cycle
		return paths
	}
	paths = append(paths, info.Path)
	for _, child := range relatives.Subagents(info) {
		paths = withSubagents(paths, child, relatives)
	}
	return paths
}

// turnsOfAll gives each turn once, however many of the selectors have it. With none, it takes the whole session.
func (q *Query) turnsOfAll(s *tree.Session, selectors []string, relatives *sharedStore, isFile matcher) (all []*Turn, err error) {
	if len(selectors) == 0 {
		return q.turnsOf(s, "", relatives, isFile)
	}
	for _, selector := range slices.Compact(selectors) {
		turns, err := q.turnsOf(s, selector, relatives, isFile)
		if err != nil {
			return nil, err
		}
		isListed := func(t *Turn) bool {
			return slices.ContainsFunc(all, func(other *Turn) bool { return other.Entry == t.Entry && other.Last == t.Last })
		}
		all = append(all, slices.DeleteFunc(turns, isListed)...)
	}
	return all, nil
}

type matcher = func(path, cwd string) bool

func (q *Query) turnsOf(s *tree.Session, selector string, relatives *sharedStore, isFile matcher) ([]*Turn, error) {
	after, last, _, err := s.SelectRange(selector)
	if err != nil {
		return nil, err
	}
	// A range of turns takes in the whole of its last, and none of the one that it starts after.
	turns, err := Of(s, endOfTurn(s, after, last), endOfTurn(s, last, s.Head), relatives)
	for _, t := range turns {
		if q.File != "" {
			t.Changes = slices.DeleteFunc(t.Changes, func(c rebuilding.Change) bool { return !isFile(c.Path, s.Cwd) })
		}
	}
	return slices.DeleteFunc(turns, func(t *Turn) bool { return !q.During(t.Time) || (q.File != "" && len(t.Changes) == 0) }), err
}

// endOfTurn is the last entry of the turn that a prompt starts, on the way to another entry. Any other entry stands for itself.
func endOfTurn(s *tree.Session, prompt, towards int) int {
	if prompt == tree.None || s.Entries[prompt].Kind != tree.Prompt {
		return prompt
	}
	way := s.Branch(towards)
	at := slices.Index(way, prompt)
	if at < 0 {
		return prompt
	}
	for at+1 < len(way) && s.Entries[way[at+1]].Kind != tree.Prompt {
		at++
	}
	return way[at]
}

// FileMatcher tells a file in any checkout of its project. One that is here is known by its path within the repository,
// and any other by the end of its path.
func FileMatcher(name string) func(path, cwd string) bool {
	here := host.AbsDir(name)
	if host.Exists(here) {
		name = inRepository(here)
	}
	return func(path, cwd string) bool {
		if !rebuilding.EndsWith(path, name) {
			return path == here
		}
		// A README.md at the top is not the one of each directory below.
		short, inside := rebuilding.Short(path, cwd)
		return path == here || !host.Exists(here) || !inside || len(short) <= len(name)
	}
}

// inRepository is a file's path from the top of its repository, with slashes. Outside of one, the current directory is the top.
func inRepository(path string) string {
	top := filepath.Dir(path)
	for !host.Exists(filepath.Join(top, ".git")) {
		if top == filepath.Dir(top) {
			top = host.AbsDir(".")
			break
		}
		top = filepath.Dir(top)
	}
	if short, inside := rebuilding.Short(path, top); inside {
		return filepath.ToSlash(short)
	}
	return filepath.Base(path)
}

// A sharedStore lets several goroutines ask a store about relatives.
type sharedStore struct {
	mutex sync.Mutex
	store *store.Store
}

func (s *sharedStore) Parent(info *tree.Info) *tree.Info {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.store.Parent(info)
}

func (s *sharedStore) Subagents(info *tree.Info) []*tree.Info {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.store.Subagents(info)
}
