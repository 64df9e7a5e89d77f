// Package checking checks many sessions: each file by itself, then its place among the others.
package checking

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"sess/cmd/internal/host"
	"sess/tree"
	"sess/tree/check"
	"sess/tree/redact"
	"sess/tree/store"
)

// MostShown is how many findings of one rule and severity in one file are of use to a reader.
const MostShown = 100

// A Query says what to check, and which findings to leave out.
type Query struct {
	Paths      []string // files, directories and selectors
	WholeStore bool     // in the place of Paths; an empty list alone means nothing to check
	InShard    func(path string) bool

	CheckCwd bool
	Secrets  *redact.Redactor // nil looks for none
	Imposed  []tree.Rule      // a policy for every session

	Disable  []string // ids of rules
	Baseline check.Baseline
	Most     int // how many findings of one rule and severity to list for a file

	accepting sync.Mutex // guards Baseline
}

// Run returns a report on each session of the shard. An error about a file
// that was asked for by name comes along with the reports on the others.
func (q *Query) Run(st *store.Store) ([]*check.Report, error) {
	if len(q.Paths) == 0 && !q.WholeStore {
		return nil, nil
	}
	files, err := st.Files(q.Paths)
	if err != nil {
		return nil, err
	}
	var shard, others []store.File
	for _, f := range files {
		if q.InShard(f.Path) {
			shard = append(shard, f)
		} else {
			others = append(others, f)
		}
	}
	reports, sessions, failure := q.checkFiles(st, shard)
	// A parent or a duplicate may lie in another shard.
	for _, s := range st.Summarise(others, false) {
		if s.Err == nil {
			sessions = append(sessions, &s.Info)
		}
	}
	slices.SortFunc(sessions, func(a, b *tree.Info) int { return cmp.Compare(a.Path, b.Path) })
	st.Introduce(sessions)
	archive := &check.Archive{Parent: st.Parent, Sessions: sessions, CheckCwd: q.CheckCwd, Imposed: q.Imposed, Apart: ofTwoMachines}
	for _, r := range reports {
		archive.Check(r)
		r.Sort()
	}
	if failure != nil {
		return reports, failure
	}
	return reports, q.needSessions(st, sessions)
}

// checkFiles checks each file by itself. Sessions lists those that could be read.
func (q *Query) checkFiles(st *store.Store, files []store.File) (reports []*check.Report, sessions []*tree.Info, failure error) {
	results := make([]*check.Report, len(files))
	errs := make([]error, len(files))
	done := st.Meter(files)
	options := check.Options{Redactor: q.Secrets, Omit: q.leavesOut, Most: q.Most}
	batches := q.batches(files)
	store.Parallel(len(batches), func(batch int) {
		for _, i := range batches[batch] {
			results[i], errs[i] = options.File(st.Loader(files[i].Path))
			done(files[i])
		}
	})
	// In a directory, a file that is no session is a finding only if it is named like one.
	sessionName := regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}([/\\].*)?\.jsonl`)
	for i, f := range files {
		switch {
		case errs[i] == nil:
			reports = append(reports, results[i])
			sessions = append(sessions, &results[i].Info)
		case store.IsForeign(errs[i]) && (f.Named || !sessionName.MatchString(store.NameOf(f.Path))):
			st.PassOver(f, errs[i], &failure)
		default:
			reports = append(reports, options.Failed(f.Path, errs[i]))
		}
	}
	return reports, sessions, failure
}

// batches groups the files that must be checked one after another. Those of one name draw on
// the same lines of a baseline, and which of them gets a line must not depend on timing.
func (q *Query) batches(files []store.File) (batches [][]int) {
	batchOf := map[string]int{}
	for i, f := range files {
		name := filepath.Base(f.Path)
		if batch, seen := batchOf[name]; seen && len(q.Baseline) > 0 {
			batches[batch] = append(batches[batch], i)
			continue
		}
		batchOf[name] = len(batches)
		batches = append(batches, []int{i})
	}
	return batches
}

func (q *Query) leavesOut(f *check.Finding) bool {
	if slices.Contains(q.Disable, f.Rule) {
		return true
	}
	q.accepting.Lock()
	defer q.accepting.Unlock()
	return q.Baseline.Accepts(f)
}

// needSessions refuses a directory without sessions, so that a wrong path in CI does not pass for a clean check.
func (q *Query) needSessions(st *store.Store, sessions []*tree.Info) error {
	if q.WholeStore && len(sessions) == 0 {
		return tree.Errorf(tree.Unusable, st.Dir, "there is no session to check").Try("name a directory of sessions")
	}
	for _, path := range q.Paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			continue
		}
		dir := host.AbsDir(path)
		inDir := func(s *tree.Info) bool {
			_, below := host.Within(s.Path, dir)
			return below
		}
		if !slices.ContainsFunc(sessions, inDir) {
			return tree.Errorf(tree.Unusable, path, "there is no session in this directory").Try("check the path")
		}
	}
	return nil
}

// ofTwoMachines reports whether two paths part at the top of a vault, where each machine has a folder.
func ofTwoMachines(a, b string) bool {
	for dir := filepath.Dir(a); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, holdsBoth := host.Within(b, dir); holdsBoth {
			return store.IsVault(dir)
		}
	}
	return false
}
