package store

import (
	"bufio"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/agents"
)

// The index is one file, replaced whole:
//
//	signature, length of the rows, their hash   8 bytes each
//	rows      what a list needs, one per file
//	details   usage, and the state to go on reading from; fetched only when needed
//
// It is a cache. Whatever cannot be read or written is worked out again.
type index struct {
	path    string // empty if the index is bypassed
	file    *os.File
	base    int64 // where the details start
	records map[string]*record
	dirty   bool
	damaged atomic.Bool
}

// A record is the index's knowledge of one file.
type record struct {
	info        tree.Info
	stamp       jsonl.Stamp
	racy        bool
	fingerprint uint64
	bases       uint64 // hashes the stamps of info.Bases

	failure     string // why it is no session
	failureLine int
	pastLimit   bool

	detail detail
}

// A detail has two parts, usage and then state, in memory or in the index file.
type detail struct {
	data  []byte
	off   int64
	sizes [2]int64
	sums  [2]uint64
}

const headerSize = 24

// signature differs between builds, since a new one may read files differently.
func signature() uint64 {
	text := "sess index 1"
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				text += setting.Value
			}
		}
	}
	return xxhash.Sum64String(text)
}

func indexPath() string {
	if dir := os.Getenv("SESS_CACHE"); dir != "" {
		return filepath.Join(tree.AbsDir(dir), "index")
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "sess", "index")
	}
	return ""
}

func (st *Store) openIndex() *index {
	if st.index == nil {
		st.index = &index{records: map[string]*record{}}
		if !st.NoIndex {
			st.index.path = indexPath()
			st.index.load()
		}
	}
	return st.index
}

func (ix *index) load() {
	stored, regular := Stat(ix.path)
	if !regular {
		return
	}
	f, err := os.Open(ix.path)
	if err != nil {
		return
	}
	ix.file = f
	var header [headerSize]byte
	_, err = f.ReadAt(header[:], 0)
	size := binary.LittleEndian.Uint64(header[8:])
	if err != nil || binary.LittleEndian.Uint64(header[:]) != signature() || size > uint64(stored.Stamp.Size) {
		return
	}
	rows := make([]byte, size)
	if _, err := f.ReadAt(rows, headerSize); err == nil && xxhash.Sum64(rows) == binary.LittleEndian.Uint64(header[16:]) {
		ix.base, ix.records = headerSize+int64(size), decodeRows(rows)
	}
}

func (ix *index) put(r *record) { ix.records[r.info.Path], ix.dirty = r, true }

// detail returns the usage or the state of a record, or nil if that is damaged.
func (ix *index) detail(r *record, usage bool) []byte {
	part, start := 0, int64(0)
	if !usage {
		part, start = 1, r.detail.sizes[0]
	}
	if r.detail.data != nil {
		return r.detail.data[start:][:r.detail.sizes[part]]
	}
	data := make([]byte, r.detail.sizes[part])
	if _, err := ix.file.ReadAt(data, ix.base+r.detail.off+start); err != nil || xxhash.Sum64(data) != r.detail.sums[part] {
		return nil
	}
	return data
}

// resume rebuilds the scan that made a record, or returns nil.
func (ix *index) resume(r *record, f *jsonl.File) *tree.Scan {
	format := agents.All.Named(r.info.Agent)
	if format == nil || r.detail.sizes[1] == 0 {
		return nil
	}
	sc := &tree.Scan{Info: r.info, Decoder: format.NewDecoder()}
	var ok bool
	if sc.Usage, ok = decodeUsage(&decoder{data: ix.detail(r, true)}, nil); !ok || !decodeState(ix.detail(r, false), sc) || !sc.Mark.Continues(f) {
		return nil
	}
	return sc
}

func (r *record) current(f File, withUsage bool) bool {
	return r != nil && r.stamp == f.Stamp && !r.racy && r.basesHold() && (!withUsage || r.failure != "" || r.detail.sizes[0] > 0)
}

func (r *record) basesHold() bool {
	return r.bases == stampBases(r.info.Bases) && r.bases != unknownBases
}

// grownInto reports whether f is the recorded file with more at its end.
func (r *record) grownInto(f *jsonl.File) bool {
	return r != nil && r.failure == "" && f.GrewFrom(r.stamp, r.fingerprint) && r.basesHold()
}

// unknownBases marks a session whose base is missing, and could turn up at any time.
const unknownBases = 1

func stampBases(paths []string) (sum uint64) {
	for _, path := range paths {
		f, ok := Stat(path)
		if !ok {
			return unknownBases
		}
		sum = sum*31 + uint64(f.Stamp.Changed+f.Stamp.Size) + f.Stamp.Inode
	}
	return sum
}

// remember keeps an error that follows from the file's content, and returns any other.
func (r *record) remember(err error) error {
	if limit, ok := errors.AsType[*jsonl.LimitError](err); ok {
		r.failure, r.failureLine, r.pastLimit = limit.Cause, limit.Line, true
	} else if e, ok := errors.AsType[*tree.Error](err); ok && IsForeign(e) {
		r.failure, r.failureLine = e.Message, e.Line
	} else {
		return err
	}
	return nil
}

func (r *record) err() error {
	switch {
	case r.failure == "":
		return nil
	case r.pastLimit:
		return &jsonl.LimitError{Path: r.info.Path, Line: r.failureLine, Cause: r.failure}
	}
	return &tree.Error{Code: tree.Unusable, Path: r.info.Path, Line: r.failureLine, Message: r.failure}
}

// Forget drops what the index holds at or below the paths, except for the files that are there.
func (st *Store) Forget(paths []string, present []File) {
	keep := make(map[string]bool, len(present))
	for _, f := range present {
		keep[f.Path] = true
	}
	for path := range st.openIndex().records {
		for i := 0; i < len(paths) && !keep[path]; i++ {
			if _, below := tree.Within(path, paths[i]); below {
				st.ForgetFile(path)
			}
		}
	}
}

// ForgetFile drops what the index holds of one file.
func (st *Store) ForgetFile(path string) {
	if ix := st.openIndex(); ix.records[path] != nil {
		delete(ix.records, path)
		ix.dirty = true
	}
}

// SaveIndex writes the index if it has changed. No answer depends on it, so most callers ignore a failure.
func (st *Store) SaveIndex() (err error) {
	ix := st.index
	switch {
	case ix == nil || ix.path == "":
	case ix.damaged.Load():
		_ = os.Remove(ix.path) // or the next save replaces it
	case ix.dirty:
		err = ix.save()
		ix.dirty = err != nil
	}
	return err
}

func (ix *index) save() error {
	out, err := jsonl.Stage(ix.path)
	if err != nil {
		return err
	}
	defer out.Discard()
	records := make([]*record, 0, len(ix.records))
	dirs := map[string]bool{}
	for path, r := range ix.records {
		dir := filepath.Dir(path)
		if _, known := dirs[dir]; !known {
			dirs[dir] = isDir(dir)
		}
		if dirs[dir] {
			records = append(records, r)
		}
	}
	rows := encodeRows(records)
	w := bufio.NewWriterSize(out, 256<<10)
	for _, n := range []uint64{signature(), uint64(len(rows)), xxhash.Sum64(rows)} {
		_, _ = w.Write(binary.LittleEndian.AppendUint64(nil, n)) // Flush reports a failure
	}
	_, _ = w.Write(rows)
	var buf []byte
	for _, r := range records {
		data := r.detail.data
		if size := r.detail.sizes[0] + r.detail.sizes[1]; data == nil && size > 0 {
			buf = append(buf[:0], make([]byte, size)...)
			_, _ = ix.file.ReadAt(buf, ix.base+r.detail.off) // its hash will show a failure
			data = buf
		}
		_, _ = w.Write(data)
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return out.Overwrite(false)
}
