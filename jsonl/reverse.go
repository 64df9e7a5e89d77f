package jsonl

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
)

// Undoing a replacement.

// reverse puts the old file back, with whatever others have appended to the new one.
func (w *swap) reverse(t *Transaction) error {
	defer t.relock(w.Path)()
	defer t.relock(w.Backup)() // or another command could take it away before it has those lines
	current, err := os.Open(w.Path)
	if err != nil {
		return err
	}
	defer func() { _ = current.Close() }()
	if info, err := current.Stat(); err != nil || !os.SameFile(info, w.staged.identity) {
		return &fs.PathError{Op: "put back", Path: w.Path, Err: ErrChanged}
	}
	// The new file keeps a name until then, so that neither a kill nor a full disk loses them.
	aside := asideName(w.Path)
	isKept := os.Link(w.Path, aside) == nil // some file systems have no hard links
	// The lines so far go first, or the agent's next one would come before them.
	done := catchUp(w.Backup, current, w.staged.written)
	if err := w.putBack(); err != nil {
		_ = os.Remove(aside)
		return err
	}
	awaitWriters(current)
	err = appendRest(w.Old.Path, current, w.staged.written, done)
	if err != nil && isKept {
		return fmt.Errorf("%w; its last lines are in %s", err, aside)
	}
	_ = os.Remove(aside)
	return err
}

func (w *swap) putBack() error {
	if w.Path == w.Old.Path {
		return rename(w.Backup, w.Path)
	}
	if err := renameNew(w.Backup, w.Old.Path); err != nil {
		return err
	}
	return os.Remove(w.Path)
}

func readRest(from *os.File, offset int64) ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(from, offset, math.MaxInt64-offset))
}

// catchUp appends the whole lines that from has beyond an offset, and returns how many bytes it wrote.
// It must be quick, so it leaves syncing, and any failure, to [appendRest].
func catchUp(path string, from *os.File, offset int64) (done int) {
	rest, _ := readRest(from, offset)
	whole := rest[:bytes.LastIndexByte(rest, '\n')+1]
	if len(whole) == 0 {
		return 0
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return 0
	}
	done, _ = f.Write(whole)
	_ = f.Close()
	return done
}

// appendRest appends what from has beyond an offset, of which some bytes may be done already.
func appendRest(path string, from *os.File, offset int64, done int) error {
	rest, err := readRest(from, offset)
	if err != nil || len(rest) == 0 {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(rest[min(done, len(rest)):])
	return errors.Join(err, f.Sync(), f.Close())
}
