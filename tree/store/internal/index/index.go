// Package index remembers what each file held when it was last read, so that a
// listing need only stat it. It is a cache: whatever cannot be read or written is
// worked out again, and no answer depends on it.
//
// The index is one file, replaced whole:
//
//	signature, length of the rows, their hash   8 bytes each
//	rows      what a list needs, one per file
//	details   usage, and the state to go on reading from; fetched only when needed
package index

import (
	"bufio"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/store/internal/walk"
)

// An Index holds a record for each file that it has summarised.
type Index struct {
	formats tree.Formats
	path    string // empty if nothing is read or saved
	file    *os.File
	base    int64 // where the details start
	records map[string]*record
	dirty   bool
	damaged atomic.Bool
}

const headerSize = 24

// DefaultPath is where the user's index is kept, or "" if there is no such place.
func DefaultPath() string {
	if dir := os.Getenv("SESS_CACHE"); dir != "" {
		return filepath.Join(host.AbsDir(dir), "index")
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "sess", "index")
	}
	return ""
}

// Open loads the index at path. With an empty path, it lives in memory alone.
func Open(path string, formats tree.Formats) *Index {
	if executable() == "" { // nothing would show who wrote it
		path = ""
	}
	ix := &Index{formats: formats, path: path, records: map[string]*record{}}
	ix.load()
	return ix
}

func (ix *Index) load() {
	stored, regular := walk.Stat(ix.path)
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
	signature := binary.LittleEndian.Uint64(header[0:])
	size := binary.LittleEndian.Uint64(header[8:])
	sum := binary.LittleEndian.Uint64(header[16:])
	if err != nil || signature != ix.signature() || size > uint64(stored.Stamp.Size) {
		return
	}
	rows := make([]byte, size)
	if _, err := f.ReadAt(rows, headerSize); err != nil || xxhash.Sum64(rows) != sum {
		return
	}
	ix.base = headerSize + int64(size)
	ix.records = decodeRows(rows)
}

func (ix *Index) put(r *record) {
	ix.records[r.info.Path] = r
	ix.dirty = true
}

// read returns one part of a record's detail, or nil if that is damaged.
func (ix *Index) read(r *record, which part) []byte {
	start := int64(0)
	if which == statePart {
		start = r.detail.sizes[usagePart]
	}
	if r.detail.data != nil {
		return r.detail.data[start:][:r.detail.sizes[which]]
	}
	data := make([]byte, r.detail.sizes[which])
	if _, err := ix.file.ReadAt(data, ix.base+r.detail.off+start); err != nil || xxhash.Sum64(data) != r.detail.sums[which] {
		return nil
	}
	return data
}

// Forget drops what the index holds at or below the directories, except for the files that are there.
func (ix *Index) Forget(dirs []string, present []walk.File) {
	keep := make(map[string]bool, len(present))
	for _, f := range present {
		keep[f.Path] = true
	}
	for path := range ix.records {
		holds := func(dir string) bool { return host.Holds(dir, path) }
		if !keep[path] && slices.ContainsFunc(dirs, holds) {
			ix.ForgetFile(path)
		}
	}
}

// ForgetFile drops what the index holds of one file.
func (ix *Index) ForgetFile(path string) {
	if ix.records[path] != nil {
		delete(ix.records, path)
		ix.dirty = true
	}
}

// Purge drops the records of some sessions, by whichever path they were read, and of all that lies in some directories.
// It replaces the file even if nothing was dropped, since one that another build wrote may hold them too.
func (ix *Index) Purge(ids, dirs []string) error {
	doomed := map[string]bool{}
	for _, name := range slices.Concat(ids, dirs) {
		doomed[name] = true
	}
	for path, r := range ix.records {
		if doomed[r.info.ID] || isBelowAny(path, doomed) {
			ix.ForgetFile(path)
		}
	}
	if ix.path == "" {
		return nil
	}
	ix.dirty = ix.dirty || ix.file != nil
	return errors.Join(ix.Save(), ix.purgeShelves(doomed))
}

func isBelowAny(path string, dirs map[string]bool) bool {
	dir := filepath.Dir(path)
	for !dirs[dir] && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dirs[dir]
}

// Save writes the index if it has changed.
func (ix *Index) Save() error {
	switch {
	case ix.path == "":
	case ix.damaged.Load():
		_ = os.Remove(ix.path) // the next command builds it anew
	case ix.dirty:
		if err := ix.write(); err != nil {
			return err
		}
		ix.dirty = false
	}
	return nil
}

// prune drops the records of files that are gone, and lists the others. It reads only
// the directories of the files that nobody has asked about since the last time.
func (ix *Index) prune() []*record {
	records := make([]*record, 0, len(ix.records))
	listings := map[string][]string{}
	exists := func(path string) bool {
		dir, name := filepath.Split(path)
		if _, known := listings[dir]; !known {
			listings[dir] = host.Names(dir)
		}
		_, found := slices.BinarySearch(listings[dir], name)
		return found
	}
	for path, r := range ix.records {
		if r.seen || exists(path) {
			records = append(records, r)
		} else {
			delete(ix.records, path)
		}
		r.seen = false
	}
	return records
}

func (ix *Index) write() error {
	out, err := jsonl.Stage(ix.path)
	if err != nil {
		return err
	}
	defer out.Discard()
	records := ix.prune()
	rows := encodeRows(records)
	w := bufio.NewWriterSize(out, 256<<10)
	for _, n := range []uint64{ix.signature(), uint64(len(rows)), xxhash.Sum64(rows)} {
		_, _ = w.Write(binary.LittleEndian.AppendUint64(nil, n)) // Flush reports a failure
	}
	_, _ = w.Write(rows)
	var buf []byte
	for _, r := range records {
		data := r.detail.data
		if size := r.detail.size(); data == nil && size > 0 {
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
