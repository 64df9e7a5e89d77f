package store

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/agents"
)

// A Summary is what the store knows of one file.
type Summary struct {
	tree.Info
	Stamp jsonl.Stamp
	Named bool  // it was asked for by name
	Grew  bool  // since the index last saw it, the file was only appended to
	Err   error // why it is no usable session

	record *record
}

// IsForeign reports whether an error only says that a file is no session.
func IsForeign(err error) bool {
	e, ok := errors.AsType[*tree.Error](err)
	return ok && e.Code == tree.Unusable
}

// List summarises the sessions that args name, or all of them, in order of path.
// A file that cannot be read is a warning, unless it was asked for by name;
// that error is returned along with the rest.
func (st *Store) List(args []string, withUsage bool) ([]*Summary, error) {
	files, err := st.Files(args)
	if err != nil {
		return nil, err
	}
	if len(args) > 0 {
		return st.Sessions(files, withUsage)
	}
	st.Forget(st.Roots(), files)
	sessions, err := st.Sessions(files, withUsage)
	st.catalog.inStore, st.catalog.hasStore = slices.Clone(sessions), true
	return sessions, err
}

// Sessions is [Store.List] for files that were already found.
func (st *Store) Sessions(files []File, withUsage bool) (sessions []*Summary, err error) {
	sessions = make([]*Summary, 0, len(files))
	for i, s := range st.Summarise(files, withUsage) {
		if s.Err == nil {
			sessions = append(sessions, s)
		} else {
			st.PassOver(files[i], s.Err, &err)
		}
	}
	st.catalog.add(sessions)
	return sessions, err
}

// PassOver lets a scan go on after a file that could not be read. The first
// such file that was asked for by name becomes the scan's failure.
func (st *Store) PassOver(f File, err error, failure *error) {
	switch {
	case f.Named && *failure == nil:
		*failure = err
	case f.Named || !IsForeign(err) && !errors.Is(err, fs.ErrNotExist):
		st.Warn(err)
	}
}

// Each loads the sessions among files, a few ahead, and uses them in order.
func (st *Store) Each(files []File, use func(File, *tree.Session) error) (failure error) {
	type loaded struct {
		session *tree.Session
		err     error
	}
	err := Ordered(len(files), func(i int) (l loaded) {
		l.session, l.err = st.Load(files[i].Path, tree.LoadOptions{})
		return l
	}, func(i int, l loaded) error {
		if l.err != nil {
			st.PassOver(files[i], l.err, &failure)
			return nil
		}
		defer l.session.Close()
		return use(files[i], l.session)
	})
	return cmp.Or(err, failure)
}

// Summarise brings the index up to date for files, and returns a summary of
// each. It does not save the index.
func (st *Store) Summarise(files []File, withUsage bool) []*Summary {
	ix := st.openIndex()
	withUsage = withUsage || ix.path != ""
	all := make([]Summary, len(files))
	var stale []int
	var unread []File
	for i, f := range files {
		if all[i].record = ix.records[f.Path]; !all[i].record.current(f, withUsage) {
			stale, unread = append(stale, i), append(unread, f)
		}
	}
	// Largest first, so that no processor is left alone with a big file at the end.
	slices.SortFunc(stale, func(a, b int) int { return cmp.Compare(files[b].Stamp.Size, files[a].Stamp.Size) })
	meter := st.Meter(unread)
	Parallel(len(stale), func(n int) {
		f, s := files[stale[n]], &all[stale[n]]
		s.record, s.Grew, s.Err = st.scan(f, s.record, withUsage)
		meter(f)
	})
	for _, i := range stale {
		if all[i].Err == nil && files[i].Stamp != (jsonl.Stamp{}) {
			ix.put(all[i].record)
		}
	}
	summaries := make([]*Summary, len(files))
	var infos []*tree.Info
	for i := range all {
		s := &all[i]
		if summaries[i], s.Path, s.Named = s, files[i].Path, files[i].Named; s.Err == nil {
			s.Info, s.Stamp, s.Err = s.record.info, s.record.stamp, s.record.err()
			infos = append(infos, &s.Info)
		}
	}
	complete(infos)
	return summaries
}

// complete adds what formats keep outside their files.
func complete(all []*tree.Info) {
	byAgent := map[string][]*tree.Info{}
	for _, info := range all {
		byAgent[info.Agent] = append(byAgent[info.Agent], info)
	}
	for agent, infos := range byAgent {
		if completer, ok := agents.All.Named(agent).(tree.Completer); ok {
			completer.Complete(infos)
		}
	}
}

// Meter returns a function to call, from any goroutine, as each of the files is done.
func (st *Store) Meter(files []File) func(File) {
	var total int64
	var done atomic.Int64
	for _, f := range files {
		total += f.Stamp.Size
	}
	return func(f File) { st.Progress(done.Add(f.Stamp.Size), total) }
}

// scan reads a file, from where old left off if it has only grown since.
func (st *Store) scan(file File, old *record, withUsage bool) (r *record, grew bool, err error) {
	if file.Stamp == (jsonl.Stamp{}) {
		return st.scanStream(file.Path)
	}
	f, racy, err := openSettled(file.Path, st.index.path != "")
	if err != nil {
		return nil, false, err
	}
	defer f.Close()
	var sc *tree.Scan
	if grew = old.grownInto(f); grew {
		sc = st.index.resume(old, f)
	}
	if sc != nil {
		err = sc.Continue(f, agents.All.Named(sc.Agent))
	} else {
		sc, err = tree.Summarise(f, agents.All, withUsage)
	}
	r = &record{stamp: f.Stamp, racy: racy, info: tree.Info{Path: file.Path}}
	if err != nil {
		return r, false, r.remember(err)
	}
	r.info, r.bases = sc.Info, stampBases(sc.Bases)
	if withUsage {
		r.detail = encodeDetail(sc)
	}
	if f.Plain() && withUsage {
		r.fingerprint, err = f.Fingerprint(f.Stamp.Size)
	}
	return r, grew, err
}

func (st *Store) scanStream(path string) (*record, bool, error) {
	s, err := st.Load(path, tree.LoadOptions{Usage: true})
	if err != nil {
		return nil, false, err
	}
	return &record{info: s.Info, detail: encodeDetail(&tree.Scan{Usage: s.Usage})}, false, nil
}

// openSettled applies git's racy rule. A file changed within the current tick
// of the file system's clock can change again and keep its stamp, so what is
// read now cannot be trusted later. For a large file, waiting out the tick is
// cheaper than reading it twice.
func openSettled(path string, wait bool) (f *jsonl.File, racy bool, err error) {
	if f, err = jsonl.Open(path); err != nil {
		return nil, false, err
	}
	tick := 20 * time.Millisecond
	if f.Stamp.Changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	left := time.Until(time.Unix(0, f.Stamp.Changed).Add(tick))
	if wait && left > 0 && left <= 20*time.Millisecond && f.Stamp.Size > 4<<20 {
		time.Sleep(left)
		left = 0
	}
	return f, left > 0, nil
}

// Usage lists what a session spent. It must come from a call that asked for usage.
func (st *Store) Usage(s *Summary, into []tree.Usage) ([]tree.Usage, error) {
	if usage, ok := decodeUsage(&decoder{data: st.index.detail(s.record, true)}, into); ok {
		return usage, nil
	}
	// The index is damaged. The file is the truth.
	st.index.damaged.Store(true)
	f, err := jsonl.Open(s.Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	sc, err := tree.Summarise(f, agents.All, true)
	return sc.Usage, err
}

// WithDependants adds the sessions among files that read their history from one of these.
func (st *Store) WithDependants(sessions []*Summary, files []File) []*Summary {
	if !slices.ContainsFunc(sessions, func(s *Summary) bool { return agents.All.Named(s.Agent).Traits().Frozen }) {
		return sessions
	}
	given := map[string]bool{}
	for _, s := range sessions {
		given[s.Path] = true
	}
	return slices.DeleteFunc(st.Summarise(files, false), func(s *Summary) bool {
		return s.Err != nil || !given[s.Path] && !slices.ContainsFunc(s.Bases, func(base string) bool { return given[base] })
	})
}
