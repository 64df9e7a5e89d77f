// Package store handles sessions in directories. It resolves selectors, and places and
// governs every write. Walking, the index, lineage and the trash are packages beneath it.
package store

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/agents"
	"sess/tree/internal/host"
	"sess/tree/internal/parallel"
	"sess/tree/policy"
	"sess/tree/store/internal/index"
	"sess/tree/store/internal/lineage"
)

// Options configure a [Store]. Any may be left out.
type Options struct {
	Dir      string       // search here instead of in the agents' own directories
	Vault    string       // unless Dir is set, commands that read also see the sessions that only this vault holds
	Formats  tree.Formats // by default, those of all agents
	NoIndex  bool
	NoHooks  bool
	Stdin    io.Reader // the session named "-"
	Stdout   io.Writer // the output named "-"
	Stderr   io.Writer // for the output of hooks
	Warn     func(error)
	Progress func(done, total int64) // in bytes, from any goroutine
}

// A Store is a set of directories that hold sessions. It is not safe for concurrent use.
type Store struct {
	Options
	index     *index.Index // opened when first needed
	known     *lineage.Finder
	policies  policy.Resolver
	planned   map[string]string                // the ids of the sessions that were placed where an agent cleans up, by their paths
	subagents map[string]map[string][]*Summary // by the archive that they lie in, then by their parent's id
	streams   struct {
		sync.Mutex
		open map[string]*jsonl.File
	}
}

// New opens a store. It touches nothing until it is used.
func New(options Options) *Store {
	st := &Store{Options: options}
	st.Dir = host.AbsDir(st.Dir)
	st.Vault = host.AbsDir(st.Vault)
	if st.Warn == nil {
		st.Warn = func(error) {}
	}
	if st.Progress == nil {
		st.Progress = func(_, _ int64) {}
	}
	if st.Formats == nil {
		st.Formats = agents.All
	}
	st.planned = map[string]string{}
	st.streams.open = map[string]*jsonl.File{}
	st.forgetLineage()
	return st
}

// Roots lists the directories that are searched, whether or not they exist yet.
func (st *Store) Roots() []string {
	if st.Dir != "" {
		return []string{st.Dir}
	}
	var roots []string
	for _, format := range st.Formats {
		for _, s := range format.Stores() {
			if !slices.Contains(roots, s.Dir) {
				roots = append(roots, s.Dir)
			}
		}
	}
	return roots
}

// holds reports whether a path lies in the directories that are searched.
func (st *Store) holds(path string) bool { return liesIn(st.Roots(), path) }

func liesIn(roots []string, path string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return host.Holds(root, path) })
}

// Parallel calls work for each number below n, on all processors.
func Parallel(n int, work func(i int)) { parallel.Each(n, work) }

// Ordered computes results on all processors and hands them to use in order,
// holding only a few at a time. It stops at the first error from use.
func Ordered[T any](n int, work func(i int) T, use func(i int, result T) error) error {
	return parallel.Ordered(n, work, use)
}

// Newest orders sessions by their last activity, then their creation, latest first.
func Newest(a, b *Summary) int {
	if a.Modified != b.Modified {
		return cmp.Compare(b.Modified, a.Modified)
	}
	return cmp.Or(cmp.Compare(b.Created, a.Created), cmp.Compare(b.Path, a.Path))
}

// Oldest orders sessions by their creation.
func Oldest(a, b *Summary) int {
	return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Path, b.Path))
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// enclosing is the one among the keys of dirs that holds path, or "". One whose value is that path is its own, and does not count.
func enclosing(path string, dirs map[string]string) string {
	file := path
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if owner, ok := dirs[dir]; ok && owner != file {
			return dir
		}
	}
	return ""
}
