package jsonl

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Supersede publishes s as the new form of old, which was used up to offset
// used, and leaves the old file at backup. If s.Path is old's own path, the
// two change places in one step.
//
// Whatever is appended to the old file meanwhile is carried over, in order.
// After a failure the old file is whole, at its path or at backup.
func (s *Staged) Supersede(old *File, used int64, backup string) error {
	held, err := openLocked(old.Path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer func() { _ = held.Close() }()
	if err := old.verify(held); err != nil {
		return err
	}
	if !old.Plain() {
		used = old.Stamp.Size
	}
	carry := func() error {
		n, err := io.Copy(s, io.NewSectionReader(held, used, 1<<62))
		used += n
		return err
	}
	if err := errors.Join(carry(), s.failure("sync", syncFile(s.temp))); err != nil {
		return err
	}
	staging.Lock()
	defer staging.Unlock()
	// Writers that open the new file wait until the old one has been drained.
	defer holdOpeners(s.temp)()
	if err := appendMode(s.temp); err != nil {
		return s.failure("replace", err)
	}
	if err := s.swap(old.Path, backup, carry); err != nil {
		return err
	}
	for wait := 0; wait < 4 || wait < 200 && hasWriter(held); wait++ {
		time.Sleep(5 * time.Millisecond)
	}
	return errors.Join(carry(), s.failure("sync", errors.Join(syncFile(s.temp), syncDir(filepath.Dir(s.Path)))))
}

func (s *Staged) swap(oldPath, backup string, carry func() error) error {
	if s.Path != oldPath {
		if err := renameNew(s.temp.Name(), s.Path); err != nil {
			return s.failure("create", err)
		}
		if err := syncDir(filepath.Dir(s.Path)); err != nil {
			return errors.Join(s.failure("sync", err), os.Remove(s.Path))
		}
		if err := renameNew(oldPath, backup); err != nil {
			return errors.Join(s.failure("move", err), os.Remove(s.Path))
		}
		return nil
	}
	if err := os.Link(oldPath, backup); err != nil {
		return &fs.PathError{Op: "back up", Path: oldPath, Err: errors.Unwrap(err)}
	}
	err := carry()
	if err == nil {
		err = s.failure("replace", rename(s.temp.Name(), s.Path))
	}
	if err != nil {
		_ = os.Remove(backup)
	}
	return err
}

// verify checks that now is still f's file, at most with more lines.
func (f *File) verify(now *os.File) error {
	info, err := now.Stat()
	if err != nil {
		return err
	}
	stamp := StampOf(info)
	rewritten := stamp.Size <= f.Stamp.Size || !f.Plain()
	if !stamp.SameFile(f.Stamp) || rewritten && (stamp.Modified != f.Stamp.Modified || stamp.Size != f.Stamp.Size) && !f.growing() {
		return f.changed()
	}
	return nil
}

// growing tells an append from a rewrite: an append sets the time a moment
// before it sets the size.
func (f *File) growing() bool {
	time.Sleep(20 * time.Millisecond)
	info, err := f.os.Stat()
	return err == nil && f.Plain() && info.Size() > f.Stamp.Size
}

// Verify returns an error matching [ErrChanged] if the file was rewritten,
// rather than appended to, since it was opened.
func (f *File) Verify() error {
	if !f.Plain() {
		return nil
	}
	return f.verify(f.os)
}

// HeldOpen reports whether some process keeps the file open for writing. Only
// Linux can tell. A writer that opens it anew for each line is not seen.
func (f *File) HeldOpen() bool {
	for try := 0; f.os != nil && hasWriter(f.os); try++ {
		if try == 100 {
			return true
		}
		time.Sleep(2 * time.Millisecond)
	}
	return false
}

// Move renames a file or directory without replacing anything, making
// directories as needed. Across file systems it copies, then removes.
func Move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	err := renameNew(from, to)
	if errors.Is(err, syscall.EXDEV) {
		if err = copyTree(from, to); err == nil {
			err = os.RemoveAll(from)
		}
	}
	if err != nil {
		return &fs.PathError{Op: "move", Path: from, Err: err}
	}
	_ = syncDir(filepath.Dir(to)) // after a crash the file is in one place or the other
	return nil
}

func copyTree(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		target := to + path[len(from):]
		if link, err := os.Readlink(path); err == nil {
			return errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.Symlink(link, target))
		}
		s, err := Stage(target)
		if err != nil {
			return err
		}
		defer s.Discard()
		if err := CopyFile(s, path); err != nil {
			return err
		}
		return Publish(s)
	})
}

// CopyFile writes the bytes of a file to w.
func CopyFile(w io.Writer, path string) error {
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, source)
	return errors.Join(err, source.Close())
}
