package store

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sess/tree"
	"sess/tree/internal/backup"
	"sess/tree/internal/host"
)

// A Backup is an old form of a file that sess has replaced.
type Backup struct {
	Path  string `json:"path"`
	Of    string `json:"of"`    // where the file was
	Bytes int64  `json:"bytes"` // with the damaged lines and side files that go with it
}

// Backups lists the backups in directories, or those of sessions. With no argument, it is the whole store.
func (st *Store) Backups(args []string) (found []Backup, err error) {
	if len(args) == 0 {
		args = slices.DeleteFunc(st.Roots(), func(root string) bool { return !isDir(root) })
	}
	for _, arg := range args {
		if isDir(arg) {
			found = append(found, st.backupsBelow(host.AbsDir(arg))...)
			continue
		}
		backups, err := st.backupsNamed(arg)
		if err != nil {
			return nil, err
		}
		found = append(found, backups...)
	}
	slices.SortFunc(found, func(a, b Backup) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(found), nil
}

// BackupsLeftBy lists the backups that still lie where removed sessions were.
func (st *Store) BackupsLeftBy(items []*Trashed) (found []Backup) {
	paths := map[string]bool{}
	dirs := map[string]bool{}
	for _, item := range items {
		paths[item.Path] = true
		dirs[filepath.Dir(item.Path)] = true
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		found = append(found, st.backupsIn(dir, func(of string) bool { return paths[of] })...)
	}
	return found
}

// backupsNamed takes a selector, or the path that a session had before it was removed.
func (st *Store) backupsNamed(arg string) ([]Backup, error) {
	s, err := st.Find(arg)
	if err == nil {
		return st.backupsOf(s), nil
	}
	if left := st.backupsOfFile(host.AbsDir(arg)); len(left) > 0 && arg != "" {
		return left, nil
	}
	return nil, err
}

func (st *Store) backupsOf(s *Summary) []Backup {
	found := st.backupsOfFile(s.Path)
	if dir := tree.SideDirOf(st.Formats.Named(s.Agent), &s.Info); isDir(dir) {
		found = append(found, st.backupsBelow(dir)...)
	}
	return found
}

// backupsOfFile looks beside the file itself, which a link may lead to.
func (st *Store) backupsOfFile(path string) []Backup {
	if isLink(path) {
		path = host.RealDir(path)
	}
	return st.backupsIn(filepath.Dir(path), func(of string) bool { return of == path })
}

// backupsBelow looks wherever a search for sessions does.
func (st *Store) backupsBelow(dir string) (found []Backup) {
	enter := func(dir string) {
		found = append(found, st.backupsIn(dir, func(of string) bool { return of != "" })...)
	}
	for _, f := range st.Walk([]string{dir}, enter) {
		if f.Link {
			found = append(found, st.backupsOfFile(f.Path)...)
		}
	}
	return found
}

func (st *Store) backupsIn(dir string, wanted func(of string) bool) (found []Backup) {
	for _, name := range host.Names(dir) {
		if path := filepath.Join(dir, name); wanted(backup.Of(path)) {
			found = append(found, st.asBackup(path)...)
		}
	}
	return found
}

// asBackup describes a file that is named like a backup, if it is one. A name is no proof, so it must hold a session.
func (st *Store) asBackup(path string) []Backup {
	if _, regular := Stat(path); !regular || isLink(path) || backup.IsPart(path) {
		return nil
	}
	s, err := st.Load(path, tree.LoadOptions{})
	if err != nil {
		return nil
	}
	s.Close()
	b := Backup{Path: path, Of: backup.Of(path)}
	for _, part := range backup.Parts(path) {
		_ = filepath.Walk(part, func(_ string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() {
				b.Bytes += info.Size()
			}
			return nil // most have no other parts
		})
	}
	return []Backup{b}
}

// PurgeBackups deletes backups for good.
func PurgeBackups(backups []Backup) error {
	for _, b := range backups {
		for _, part := range backup.Parts(b.Path) {
			if err := os.RemoveAll(part); err != nil {
				return err
			}
		}
	}
	return nil
}
