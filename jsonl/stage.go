package jsonl

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Staged file is being written beside its final place, under a name that no
// agent reads. It is locked, so a leftover of a killed process can be told
// from work in progress.
type Staged struct {
	Path string

	temp     *os.File // nil once it is parked
	name     string   // of the temporary file
	identity fs.FileInfo
	madeDirs []string
	written  int64
	started  int64 // how much is already on its way to the disk
}

const stagePrefix, stageSuffix = ".sess-", ".tmp"

// A staged file that is closed has no lock, so only its age tells that it is a leftover.
const (
	parkedSuffix = ".parked"
	parkedLife   = 24 * time.Hour
)

const privateFile, privateDir = 0o600, 0o700

// syncStride is how much is written before the disk is told to start on it.
const syncStride = 4 << 20

// staging tracks unfinished files. Its lock also makes publishing one step to [Abandon].
var staging struct {
	sync.Mutex
	files        []*Staged
	transactions []*Transaction
	swept        map[string]bool
}

// Stage starts a private file that is to appear at path, making directories
// as needed. Follow it with a deferred Discard.
func Stage(path string) (*Staged, error) {
	staging.Lock()
	defer staging.Unlock()
	s := &Staged{Path: path}
	dir := filepath.Dir(path)
	err := s.makeDirs(dir)
	if err == nil {
		sweep(dir)
		err = s.createTemp(dir)
	}
	if err != nil {
		s.discard()
		return nil, s.failure("create", err)
	}
	staging.files = append(staging.files, s)
	return s, nil
}

func (s *Staged) makeDirs(dir string) error {
	s.madeDirs = missingDirs(dir)
	return os.MkdirAll(dir, privateDir)
}

// missingDirs lists the directories that must be made for dir to exist, deepest first.
func missingDirs(dir string) (missing []string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

// removeDirs removes those that are empty.
func removeDirs(dirs []string) {
	for _, dir := range dirs {
		_ = os.Remove(dir)
	}
}

func (s *Staged) createTemp(dir string) error {
	for {
		if err := fault("create"); err != nil {
			return err
		}
		temp, err := os.CreateTemp(dir, stagePrefix+"*"+stageSuffix)
		if err != nil {
			return err
		}
		lock(temp)
		// Another process may have swept it before the lock was taken.
		if stillAt(temp, temp.Name()) {
			s.temp, s.name = temp, temp.Name()
			s.identity, err = temp.Stat()
			return err
		}
		_ = temp.Close()
	}
}

// stillAt reports whether path still names the open file.
func stillAt(f *os.File, path string) bool {
	opened, err1 := f.Stat()
	named, err2 := os.Stat(path)
	return err1 == nil && err2 == nil && os.SameFile(opened, named)
}

// sweep removes what killed processes left in dir.
func sweep(dir string) {
	if staging.swept[dir] {
		return
	}
	if staging.swept == nil {
		staging.swept = map[string]bool{}
	}
	staging.swept[dir] = true
	entries, _ := os.ReadDir(dir) // creating the file will report an unusable directory
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case !strings.HasPrefix(name, stagePrefix) || !entry.Type().IsRegular():
		case strings.HasSuffix(name, stageSuffix):
			removeIfUnlocked(filepath.Join(dir, name))
		case strings.HasSuffix(name, parkedSuffix):
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > parkedLife {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
	}
}

// park syncs and closes a file that is written, and may have long to wait.
func (s *Staged) park() error {
	if err := syncFile(s.temp); err != nil {
		return s.failure("sync", err)
	}
	staging.Lock()
	defer staging.Unlock()
	parked := strings.TrimSuffix(s.name, stageSuffix) + parkedSuffix
	if err := renameNew(s.name, parked); err != nil {
		return s.failure("create", err)
	}
	err := s.temp.Close()
	s.temp, s.name = nil, parked
	return s.failure("write", err)
}

// cause is the innermost error, which names no path.
func cause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// failure names the final path, since the temporary one means nothing to a user.
func (s *Staged) failure(op string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: s.Path, Err: cause(err)}
}

func (s *Staged) Write(p []byte) (int, error) {
	if err := fault("write"); err != nil {
		return 0, s.failure("write", err)
	}
	n, err := s.temp.Write(p)
	s.written += int64(n)
	if s.written-s.started >= syncStride {
		go startSync(s.temp, s.started, s.written-s.started) // even starting takes nearly as long as the writing
		s.started = s.written
	}
	return n, s.failure("write", err)
}

// Size is the number of bytes written so far.
func (s *Staged) Size() int64 { return s.written }

// Discard removes the temporary file, and the directories made for it if they
// are empty. After publishing it only tidies up.
func (s *Staged) Discard() {
	staging.Lock()
	defer staging.Unlock()
	s.discard()
	// Files are discarded last first, so a search from the end keeps that linear.
	for i, other := range slices.Backward(staging.files) {
		if other == s {
			staging.files = slices.Delete(staging.files, i, i+1)
			break
		}
	}
}

func (s *Staged) discard() {
	if s.temp != nil {
		_ = s.temp.Close()
	}
	if s.name != "" {
		_ = os.Remove(s.name)
	}
	removeDirs(s.madeDirs)
	s.temp, s.name = nil, ""
	s.madeDirs = nil
}

// Abandon discards every staged file, undoes every open transaction and blocks all further
// writing. Call it just before exiting on a signal. A step that is under way finishes first.
func Abandon() {
	staging.Lock()
	for _, s := range slices.Backward(staging.files) {
		s.discard()
	}
	for _, t := range slices.Backward(staging.transactions) {
		_ = t.rollBack() // what stays is what a kill would leave
	}
}

// Publish makes all the files appear, synced, or none of them. It never
// replaces a file: that is an error matching [fs.ErrExist].
func Publish(files ...*Staged) error {
	if err := syncAll(files); err != nil {
		return err
	}
	staging.Lock()
	defer staging.Unlock()
	return place(files)
}

func syncAll(files []*Staged) error {
	for _, s := range files {
		if s.temp == nil { // it was synced on parking
			continue
		}
		if err := syncFile(s.temp); err != nil {
			return s.failure("sync", err)
		}
	}
	return nil
}

// place gives synced files their names, and syncs their directories.
func place(files []*Staged) (err error) {
	var placed []string
	defer func() {
		if err != nil {
			for _, path := range placed {
				_ = os.Remove(path)
			}
		}
	}()
	for _, s := range files {
		if err := renameNew(s.name, s.Path); err != nil {
			return s.failure("create", err)
		}
		placed = append(placed, s.Path)
	}
	synced := map[string]bool{}
	for _, s := range files {
		for _, path := range append([]string{s.Path}, s.madeDirs...) {
			if dir := filepath.Dir(path); !synced[dir] {
				if err := syncDir(dir); err != nil {
					return s.failure("sync", err)
				}
				synced[dir] = true
			}
		}
	}
	return nil
}

// Overwrite puts the file in the place of any other, in one step. It is for
// files that are not sessions; durable says whether it must survive a crash.
func (s *Staged) Overwrite(durable bool) error {
	if durable {
		if err := syncFile(s.temp); err != nil {
			return s.failure("sync", err)
		}
	}
	return s.failure("replace", rename(s.name, s.Path))
}

// WriteNew publishes a small file in one call.
func WriteNew(path, content string) error {
	return writeWhole(path, content, func(s *Staged) error { return Publish(s) })
}

// WriteOver is [WriteNew] for a file that may replace another, and so is no session.
func WriteOver(path, content string) error {
	return writeWhole(path, content, func(s *Staged) error { return s.Overwrite(true) })
}

func writeWhole(path, content string, finish func(*Staged) error) error {
	s, err := Stage(path)
	if err != nil {
		return err
	}
	defer s.Discard()
	if _, err := s.Write([]byte(content)); err != nil {
		return err
	}
	return finish(s)
}
