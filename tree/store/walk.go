package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// A File is a file that may hold a session.
type File struct {
	Path  string
	Stamp jsonl.Stamp // zero for a stream
	Entry string      // the ENTRY part of the selector that named it
	Link  bool        // found through a symbolic link, so its directory does not show its changes
	Named bool        // asked for by name, rather than found in a directory
}

// Candidate reports whether a file of this name is looked at in a directory.
func Candidate(name string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
	return strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".json") || strings.HasSuffix(name, ".ndjson")
}

// Skipped reports whether a directory of this name is never searched.
func Skipped(name string) bool {
	return name == ".git" || name == "node_modules" || name == trashedSide
}

// A walker lists directories. It follows symbolic links last, and enters no directory twice.
type walker struct {
	warn    func(error)
	enter   func(dir string)
	shallow bool
	entered map[[2]uint64]bool
	paths   []string
	links   []string
}

// Walk finds the candidate files below directories, sorted by path. If enter
// is not nil, it is called for each directory before that is listed.
func (st *Store) Walk(dirs []string, enter func(dir string)) []File {
	return (&walker{warn: st.Warn, enter: enter}).walk(dirs)
}

func (w *walker) walk(dirs []string) []File {
	w.entered = map[[2]uint64]bool{}
	for _, dir := range dirs {
		w.list(dir)
	}
	direct, linked := len(w.paths), map[string]bool{}
	for i := 0; i < len(w.links); i++ {
		if link := w.links[i]; isDir(link) && !w.shallow {
			w.list(link)
		} else if Candidate(link) {
			w.paths, linked[link] = append(w.paths, link), true
		}
	}
	files := make([]File, len(w.paths))
	Parallel(len(files), func(i int) {
		if info, err := os.Stat(w.paths[i]); err == nil && info.Mode().IsRegular() {
			files[i] = File{Path: w.paths[i], Stamp: jsonl.StampOf(info), Link: linked[w.paths[i]]}
		}
	})
	if len(files) > direct {
		dropAliases(files, direct)
	}
	files = slices.DeleteFunc(files, func(f File) bool { return f.Path == "" })
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// dropAliases blanks the files from linked on that are links to an earlier one.
func dropAliases(files []File, linked int) {
	seen := map[[2]uint64]bool{}
	for i, f := range files {
		key := [2]uint64{f.Stamp.Device, f.Stamp.Inode}
		if i >= linked && seen[key] && f.Stamp.Inode != 0 {
			files[i].Path = ""
		}
		seen[key] = true
	}
}

func (w *walker) list(dir string) {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return
	}
	stamp := jsonl.StampOf(info)
	key := [2]uint64{stamp.Device, stamp.Inode}
	if stamp.Inode == 0 {
		key[1] = tree.UsageKey(tree.RealDir(dir))
	}
	if w.entered[key] {
		return
	}
	if w.entered[key] = true; w.enter != nil {
		w.enter(dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.warn(err)
	}
	dir = strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case Skipped(name):
		case entry.Type()&fs.ModeSymlink != 0:
			w.links = append(w.links, dir+name)
		case entry.IsDir() && !w.shallow:
			w.list(dir + name)
		case entry.Type().IsRegular() && Candidate(name):
			w.paths = append(w.paths, dir+name)
		}
	}
}

// Files expands files, directories and selectors. With none, it is the whole store.
func (st *Store) Files(args []string) ([]File, error) {
	if len(args) == 0 {
		if _, err := os.Stat(st.Dir); st.Dir != "" && err != nil {
			return nil, tree.Errorf(tree.NotFound, st.Dir, "no such directory").Try("check --dir and SESS_DIR")
		}
		return st.Walk(st.Roots(), nil), nil
	}
	var files []File
	seen := map[string]int{}
	for _, arg := range args {
		found, err := st.expand(arg)
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			if at, repeated := seen[f.Path]; repeated {
				files[at].Named = files[at].Named || f.Named
			} else {
				seen[f.Path], files = len(files), append(files, f)
			}
		}
	}
	return files, nil
}

func (st *Store) expand(arg string) ([]File, error) {
	if isDir(arg) {
		return st.Walk([]string{tree.AbsDir(arg)}, nil), nil
	}
	path, entry, err := st.Resolve(arg)
	if err != nil {
		return nil, err
	}
	f, _ := Stat(path)
	f.Named, f.Entry = true, entry
	return []File{f}, nil
}

// Stat describes the file at path, and reports whether it is a regular one.
func Stat(path string) (File, bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || path == Stdin {
		return File{Path: path}, false
	}
	return File{Path: path, Stamp: jsonl.StampOf(info)}, true
}
