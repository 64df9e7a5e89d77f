package rebuilding

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sess/cmd/internal/host"
	"sess/jsonl"
	"sess/tree"
	"sess/tree/store"
)

// outside is the folder for the files that lay outside the session's directory.
const outside = "_outside"

// Place is where a file goes within a directory. A partial one gets another name, so that nothing takes it for the whole.
func Place(v Version, cwd string) string {
	name, inside := Short(v.Path, cwd)
	if !inside {
		name = filepath.Join(outside, strings.ReplaceAll(slashed(name), ":", ""))
	}
	if v.State == Partial {
		name += ".partial"
	}
	return filepath.FromSlash(name)
}

// A Writer puts rebuilt files into a directory, all or none.
type Writer struct {
	Dir    string
	Force  bool // replace files that differ
	Backup bool // and keep each beside its replacement
	DryRun bool

	Backups []string // that were made
	Left    []string // files that did not exist then, and stay for want of Force
}

// Write takes the versions by their places.
func (w *Writer) Write(files map[string]Version) error {
	modes := map[string]fs.FileMode{}
	err := jsonl.Transact(func(tx *jsonl.Transaction) error {
		for _, place := range slices.Sorted(maps.Keys(files)) {
			if v := files[place]; v.State == Unknown || (v.Absent && !exists(filepath.Join(w.Dir, place))) {
				continue
			}
			path, err := w.within(place)
			if err != nil {
				return err
			}
			if old, err := os.Lstat(path); err == nil && old.Mode().IsRegular() {
				modes[path] = old.Mode().Perm()
			}
			if err := w.write(tx, path, files[place]); err != nil {
				return err
			}
		}
		return nil
	})
	for path, mode := range modes {
		if err == nil && !w.DryRun {
			_ = os.Chmod(path, mode) // it fails only for a file that was removed
		}
	}
	return err
}

// within refuses a place that would lead out of the directory, by its name or through a link, or into git's own files, which git runs.
func (w *Writer) within(place string) (string, error) {
	path := filepath.Join(w.Dir, place)
	existing := filepath.Dir(path)
	for existing != w.Dir && !exists(existing) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
	}
	resolved, broken := filepath.EvalSymlinks(existing)
	rest, inside := host.Within(resolved, host.RealDir(w.Dir))
	if !filepath.IsLocal(place) || isGits(rest+"/"+place) || (exists(existing) && (broken != nil || !inside)) {
		return "", tree.Errorf(tree.Refused, path, "this path leads out of %s, or into git's own files", w.Dir).
			Try("name the other files, and print this one with -o -")
	}
	return path, nil
}

func isGits(path string) bool {
	return slices.ContainsFunc(strings.Split(slashed(path), "/"), func(part string) bool { return strings.EqualFold(part, ".git") })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (w *Writer) write(tx *jsonl.Transaction, path string, v Version) error {
	old, err := os.Lstat(path)
	isThere := err == nil
	switch {
	case (v.Absent && (!isThere || old.IsDir())) || (isThere && !v.Absent && holds(path, old, v.Text)):
		return nil
	case isThere && !w.Force && v.Absent:
		w.Left = append(w.Left, path)
		return nil
	case isThere && (!w.Force || old.IsDir()):
		return tree.Errorf(tree.Refused, path, "the file exists, and differs").Try("--force replaces it, and keeps a backup")
	case w.DryRun:
		return nil
	case isThere:
		if err := w.clear(tx, path); err != nil {
			return err
		}
	}
	if v.Absent {
		return nil
	}
	if err := store.NeedUnswept(path); err != nil {
		return err
	}
	return tx.Create(path, jsonl.Content(v.Text))
}

func holds(path string, info fs.FileInfo, text string) bool {
	if !info.Mode().IsRegular() || info.Size() != int64(len(text)) {
		return false
	}
	content, err := os.ReadFile(path)
	return err == nil && string(content) == text
}

func (w *Writer) clear(tx *jsonl.Transaction, path string) error {
	if !w.Backup {
		return tx.Remove(path)
	}
	stem := path + "." + time.Now().UTC().Format("20060102T150405")
	backup := stem + ".orig"
	for n := 1; exists(backup); n++ {
		backup = fmt.Sprint(stem, "-", n, ".orig")
	}
	w.Backups = append(w.Backups, backup)
	return tx.Move(path, backup)
}
