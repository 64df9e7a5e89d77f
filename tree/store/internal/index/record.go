package index

import (
	"errors"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/store/internal/walk"
)

// A record is the index's knowledge of one file.
type record struct {
	info        tree.Info
	stamp       jsonl.Stamp
	racy        bool // the file could have changed again without changing its stamp
	fingerprint uint64
	bases       uint64 // hashes the stamps of info.Bases

	companion *companion // nil if it has none

	failure     string // why it is no session
	failureLine int
	pastLimit   bool

	detail detail
	seen   bool // the file was there when this process last looked; it is not saved
}

// A detail is what only some commands need of a file. It is in memory, or at an offset in the index.
type detail struct {
	data  []byte
	off   int64
	sizes [2]int64 // by part
	sums  [2]uint64
}

type part int

const (
	usagePart part = iota
	statePart      // where the scan stopped, to go on from
)

func (d *detail) size() int64 { return d.sizes[usagePart] + d.sizes[statePart] }

// current reports whether the record still tells all that is wanted of the file.
func (r *record) current(f walk.File, withUsage bool) bool {
	if r == nil || r.stamp != f.Stamp || r.racy || !r.basesHold() {
		return false
	}
	return !withUsage || r.failure != "" || r.detail.sizes[usagePart] > 0
}

func (r *record) basesHold() bool {
	return r.bases == stampBases(r.info.Bases) && r.bases != unknownBases
}

// grownInto reports whether f is the recorded file with more at its end.
func (r *record) grownInto(f *jsonl.File) bool {
	return r != nil && r.failure == "" && f.GrewFrom(r.stamp, r.fingerprint) && r.basesHold()
}

// unknownBases stands for the hash when a base is missing. Such a record is never trusted, since the base could turn up at any time.
const unknownBases = 1

func stampBases(paths []string) (sum uint64) {
	for _, path := range paths {
		f, ok := walk.Stat(path)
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
		r.failure, r.failureLine = limit.Cause, limit.Line
		r.pastLimit = true
		return nil
	}
	if e, ok := errors.AsType[*tree.Error](err); ok && e.Code == tree.Unusable {
		r.failure, r.failureLine = e.Message, e.Line
		return nil
	}
	return err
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
