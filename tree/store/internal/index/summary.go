package index

import (
	"cmp"
	"slices"
	"time"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/parallel"
	"sess/tree/store/internal/walk"
)

// A Summary is what is known of one file.
type Summary struct {
	tree.Info
	Stamp jsonl.Stamp
	Named bool  // it was asked for by name
	Grew  bool  // since the index last saw it, the file was only appended to
	Err   error // why it is no usable session

	record *record
}

// A Request says what [Index.Summarise] needs beyond the files.
type Request struct {
	Usage bool
	// Meter gets the files that have to be read, and returns what to call as each is done.
	Meter func(unread []walk.File) func(walk.File)
	// Stream loads, with its usage, a session that is no regular file.
	Stream func(path string) (*tree.Session, error)
}

// Summarise brings the index up to date for files, and returns a summary of each.
func (ix *Index) Summarise(files []walk.File, request Request) []*Summary {
	request.Usage = request.Usage || ix.path != "" // the next command may want it
	all := make([]Summary, len(files))
	var stale []int
	for i, f := range files {
		all[i].record = ix.records[f.Path]
		if !all[i].record.current(f, request.Usage) {
			stale = append(stale, i)
		}
	}
	ix.refresh(files, all, stale, request)
	summaries := make([]*Summary, len(files))
	var infos []*tree.Info
	for i := range all {
		s := &all[i]
		summaries[i] = s
		s.Path, s.Named = files[i].Path, files[i].Named
		if s.Err == nil {
			s.record.seen = true
			s.Info, s.Stamp = s.record.info, s.record.stamp
			s.Err = s.record.err()
			infos = append(infos, &s.Info)
		}
	}
	ix.accompany(summaries)
	Complete(ix.formats, infos)
	return summaries
}

// refresh reads the stale ones among the files.
func (ix *Index) refresh(files []walk.File, all []Summary, stale []int, request Request) {
	// Largest first, so that no processor is left alone with a big file at the end.
	slices.SortFunc(stale, func(a, b int) int { return cmp.Compare(files[b].Stamp.Size, files[a].Stamp.Size) })
	unread := make([]walk.File, len(stale))
	for n, i := range stale {
		unread[n] = files[i]
	}
	done := request.Meter(unread)
	parallel.Each(len(stale), func(n int) {
		f, s := unread[n], &all[stale[n]]
		if f.Stamp == (jsonl.Stamp{}) {
			s.record, s.Err = scanStream(f.Path, request)
		} else {
			s.Err = ix.scan(f.Path, s, request.Usage)
		}
		done(f)
	})
	for _, i := range stale {
		if all[i].Err == nil && files[i].Stamp != (jsonl.Stamp{}) {
			ix.put(all[i].record)
		}
	}
}

// Complete adds what formats keep outside their files.
func Complete(formats tree.Formats, all []*tree.Info) {
	byAgent := map[string][]*tree.Info{}
	for _, info := range all {
		byAgent[info.Agent] = append(byAgent[info.Agent], info)
	}
	for agent, infos := range byAgent {
		if completer, ok := formats.Named(agent).(tree.Completer); ok {
			completer.Complete(infos)
		}
	}
}

// scan replaces a summary's record. It reads on from where the old one left off, if the file has only grown since.
func (ix *Index) scan(path string, s *Summary, withUsage bool) error {
	f, err := jsonl.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	old := s.record
	r := &record{stamp: f.Stamp, racy: ix.isRacy(f.Stamp), info: tree.Info{Path: path}}
	s.record = r
	grew := old.grownInto(f)
	var sc *tree.Scan
	if grew {
		sc = ix.resume(old, f)
	}
	if sc != nil {
		err = sc.Continue(f, ix.formats.Named(sc.Agent))
	} else {
		sc, err = tree.Summarise(f, ix.formats, withUsage)
	}
	if err != nil {
		return r.remember(err)
	}
	s.Grew = grew
	r.info, r.bases = sc.Info, stampBases(sc.Bases)
	if withUsage {
		r.detail = encodeDetail(sc)
	}
	if f.Plain() && withUsage {
		r.fingerprint, err = f.Fingerprint(f.Stamp.Size)
	}
	return err
}

// resume rebuilds the scan that made a record, or returns nil.
func (ix *Index) resume(r *record, f *jsonl.File) *tree.Scan {
	format := ix.formats.Named(r.info.Agent)
	if format == nil || r.detail.sizes[statePart] == 0 {
		return nil
	}
	usage, ok := decodeUsage(ix.read(r, usagePart), nil)
	sc := &tree.Scan{Info: r.info, Decoder: format.NewDecoder(), Usage: usage}
	if !ok || !decodeState(ix.read(r, statePart), sc) || !sc.Mark.Continues(f) {
		return nil
	}
	return sc
}

func scanStream(path string, request Request) (*record, error) {
	s, err := request.Stream(path)
	if err != nil {
		return nil, err
	}
	return &record{info: s.Info, detail: encodeDetail(&tree.Scan{Usage: s.Usage})}, nil
}

// How long the clock that stamps files may stand still.
const (
	fineTick   = 20 * time.Millisecond
	coarseTick = 2 * time.Second // on a file system that keeps only whole seconds
)

// worthWaiting is the size from which sitting out a fine tick is cheaper than reading the file again next time.
const worthWaiting = 4 << 20

// IsRacy applies git's rule. A file changed within the current tick of the file system's clock
// can change again and keep its stamp, so what is read of it at that time cannot be trusted later.
func IsRacy(stamp jsonl.Stamp, read time.Time) bool { return read.Before(endOfTick(stamp)) }

func endOfTick(stamp jsonl.Stamp) time.Time {
	tick := fineTick
	if stamp.Changed%int64(time.Second) == 0 {
		tick = coarseTick
	}
	return time.Unix(0, stamp.Changed).Add(tick)
}

// isRacy is [IsRacy] for a file that is about to be read. For a large one it waits a short tick out instead.
func (ix *Index) isRacy(stamp jsonl.Stamp) bool {
	left := time.Until(endOfTick(stamp))
	if left > 0 && left <= fineTick && stamp.Size > worthWaiting && ix.path != "" {
		time.Sleep(left)
		return false
	}
	return left > 0
}

// Usage lists what a session spent. The summary must come from a request for usage.
func (ix *Index) Usage(s *Summary, into []tree.Usage) ([]tree.Usage, error) {
	if usage, ok := decodeUsage(ix.read(s.record, usagePart), into); ok {
		return usage, nil
	}
	// The index is damaged. The file is the truth.
	ix.damaged.Store(true)
	f, err := jsonl.Open(s.Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	sc, err := tree.Summarise(f, ix.formats, true)
	return sc.Usage, err
}
