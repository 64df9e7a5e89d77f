package jsonl

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Replacement is a new form of a file that an agent may still be appending to.
type Replacement struct {
	Old  *File
	Used int64 // the offset up to which Write stands for the old file
	// Write writes the new content. Whatever the old file has from Used on follows it, in order.
	Write func(io.Writer) error
	// Carry, if set, may change each record that follows in that way.
	Carry func(Value) Value

	Path     string // where the new file goes; it may be the old one's own path
	Backup   string // where the old file goes
	KeepTime bool   // it keeps the time of modification too, besides the owner and the mode
}

// Replace publishes the new form of a file, and leaves the old one at its backup.
// If both have one path, they change places in one step. It returns an error
// matching [ErrChanged] if the old file was rewritten since it was opened.
func (t *Transaction) Replace(r Replacement) error {
	s, err := Stage(r.Path)
	if err != nil {
		return err
	}
	defer s.Discard()
	if err := r.Write(s); err != nil {
		return err
	}
	_, err = t.supersede(s, r)
	return err
}

// Supersede is [Transaction.Replace] by itself, for a file that is staged already.
// After a failure the old file is whole, at its path or at backup.
func (s *Staged) Supersede(old *File, used int64, backup string) error {
	return Transact(func(t *Transaction) error {
		defer s.Discard() // undoing needs its lock
		_, err := t.supersede(s, Replacement{Old: old, Used: used, Path: s.Path, Backup: backup})
		return err
	})
}

// A swap is one replacement under way.
type swap struct {
	Replacement
	staged *Staged
	held   *os.File // the old file, whatever its name is by now
	was    fs.FileInfo
	copied bool // the backup is a copy, so it does not gain what the old file does
}

func (t *Transaction) supersede(s *Staged, r Replacement) (*swap, error) {
	held, release, err := t.hold(r.Old.Path)
	if err != nil {
		return nil, err
	}
	defer release()
	w := &swap{Replacement: r, staged: s, held: held}
	if err := w.prepare(); err != nil {
		return nil, err
	}
	staging.Lock()
	defer staging.Unlock()
	// Writers that open the new file wait until the old one has been drained.
	defer holdOpeners(s.temp)()
	if err := w.exchange(); err != nil {
		return nil, err
	}
	made := s.madeDirs
	t.undo = append(t.undo, func() error {
		defer removeDirs(made)
		return w.reverse(t)
	})
	return w, w.drain()
}

// prepare brings the staged file up to date, and gives it what the old one has besides its bytes.
func (w *swap) prepare() (err error) {
	s := w.staged
	if err := w.Old.verify(w.held); err != nil {
		return err
	}
	if w.was, err = w.held.Stat(); err != nil {
		return err
	}
	if !w.Old.Plain() {
		w.Used = w.Old.Stamp.Size
	}
	adopt(s.temp, w.was)
	adoptOwner(w.was, s.madeDirs...)
	if err := w.carry(false); err != nil {
		return err
	}
	if err := syncFile(s.temp); err != nil {
		return s.failure("sync", err)
	}
	return s.failure("replace", appendMode(s.temp))
}

// carry copies what the old file has gained since the last call. An unfinished line waits for the last call.
func (w *swap) carry(last bool) error {
	gained, err := readRest(w.held, w.Used)
	if err != nil {
		return err
	}
	var out strings.Builder
	for line := range strings.Lines(string(gained)) {
		if !last && !strings.HasSuffix(line, "\n") {
			break
		}
		w.Used += int64(len(line))
		out.WriteString(w.carried(line))
	}
	if out.Len() > 0 {
		_, err = io.WriteString(w.staged, out.String())
	}
	return err
}

func (w *swap) carried(line string) string {
	if w.Carry == nil {
		return line
	}
	record, err := Parse(line)
	if err != nil || !record.IsObject() {
		return line
	}
	if changed := w.Carry(record); changed.Raw() != record.Raw() {
		return changed.Raw() + "\n"
	}
	return line
}

func (w *swap) exchange() error {
	if w.Path != w.Old.Path {
		return w.relocate()
	}
	if err := w.backUp(); err != nil {
		return &fs.PathError{Op: "back up", Path: w.Old.Path, Err: cause(err)}
	}
	err := w.carry(false)
	if err == nil {
		err = w.staged.failure("replace", rename(w.staged.name, w.Path))
	}
	if err != nil {
		_ = os.Remove(w.Backup)
	}
	return err
}

// relocate has the session in both places for a moment, and never in neither.
func (w *swap) relocate() error {
	s := w.staged
	if err := renameNew(s.name, w.Path); err != nil {
		return s.failure("create", err)
	}
	err := s.failure("sync", syncDir(filepath.Dir(w.Path)))
	if err == nil {
		err = s.failure("move", renameNew(w.Old.Path, w.Backup))
	}
	if err != nil {
		return errors.Join(err, os.Remove(w.Path))
	}
	return nil
}

// backUp gives the old file a second name, or where the file system has no hard links, a copy.
func (w *swap) backUp() error {
	err := os.Link(w.Old.Path, w.Backup)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	if !stillAt(w.held, w.Old.Path) { // it has gone with its directory, and a copy would bring it back
		return ErrChanged
	}
	w.copied = true
	return copyNew(w.Backup, io.NewSectionReader(w.held, 0, w.Used), w.was)
}

func (w *swap) drain() error {
	s := w.staged
	// A line from the instant of the swap is copied at once, since a kill during the wait would leave it in the backup only.
	awaitClose(w.held)
	if err := w.carry(false); err != nil {
		return err
	}
	awaitWriters(w.held)
	if err := w.completeBackup(); err != nil {
		return err
	}
	if err := w.carry(true); err != nil {
		return err
	}
	if now, err := w.held.Stat(); err == nil && w.KeepTime {
		_ = os.Chtimes(w.Path, now.ModTime(), now.ModTime()) // some file systems keep no times
	}
	return s.failure("sync", errors.Join(syncFile(s.temp), syncDir(filepath.Dir(w.Path))))
}

// completeBackup adds to a copy what has reached the old file since.
func (w *swap) completeBackup() error {
	if !w.copied {
		return nil
	}
	info, err := os.Stat(w.Backup)
	if err != nil {
		return err
	}
	return appendRest(w.Backup, w.held, info.Size(), 0)
}

// Overwrite writes a file that is no session, in the place of any other.
func (t *Transaction) Overwrite(path string, write func(io.Writer) error) error {
	was, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := t.Create(path, write); err != nil {
			return err
		}
		return t.Publish()
	}
	old, err := openRaw(path)
	if err != nil {
		return err
	}
	defer old.Close()
	backup := asideName(path)
	t.tidy = append(t.tidy, func() error { return os.Remove(backup) })
	return t.Replace(Replacement{Old: old, Used: was.Size(), Write: write, Path: path, Backup: backup})
}

// Edit changes the content of a file that is no session, if edit changes anything, and leaves the old one at backup.
func (t *Transaction) Edit(path, backup string, edit func(content string) string) error {
	old, err := openRaw(path)
	if err != nil {
		return err
	}
	defer old.Close()
	data := make([]byte, old.size)
	if err := old.readFull(data, 0); err != nil {
		return err
	}
	content := view(data)
	edited := edit(content)
	if edited == content {
		return nil
	}
	info, err := old.os.Stat()
	if err != nil {
		return err
	}
	if err := t.makeDirs(filepath.Dir(backup), info); err != nil {
		return err
	}
	return t.Replace(Replacement{Old: old, Used: int64(len(content)), Write: Content(edited), Path: path, Backup: backup})
}

// Content is a function that writes a fixed text.
func Content(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}
