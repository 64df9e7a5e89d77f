package store

import (
	"os"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/store/internal/walk"
)

// A File is a file that may hold a session: its Path and Stamp, the Entry part of the
// selector that named it, whether it was Named, and whether it was found through a Link.
type File = walk.File

// Candidate reports whether a file of this name is looked at in a directory.
func Candidate(name string) bool { return walk.Candidate(name) }

// Skipped reports whether a directory of this name is never searched.
func Skipped(name string) bool { return walk.Skipped(name) }

// Stat describes the file at path, and reports whether it is a regular one.
func Stat(path string) (File, bool) { return walk.Stat(path) }

// Walk finds the candidate files below directories, sorted by path. If enter
// is not nil, it is called for each directory before that is listed.
func (st *Store) Walk(dirs []string, enter func(dir string)) []File {
	return walk.Dirs(dirs, walk.Options{Warn: st.Warn, Enter: enter, OwnsFolder: ownsFolder})
}

// Files expands files, directories and selectors. With none, it is the whole store.
func (st *Store) Files(args []string) ([]File, error) {
	if len(args) == 0 {
		if _, err := os.Stat(st.Dir); st.Dir != "" && err != nil {
			return nil, tree.Errorf(tree.NotFound, st.Dir, "no such directory").Try("check --dir and SESS_DIR")
		}
		return st.Walk(st.Roots(), nil), nil
	}
	if len(args) == 1 { // then no file can come twice
		return st.expand(args[0])
	}
	var files []File
	position := map[string]int{}
	for _, arg := range args {
		found, err := st.expand(arg)
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			if at, repeated := position[f.Path]; repeated {
				files[at].Named = files[at].Named || f.Named
				continue
			}
			position[f.Path] = len(files)
			files = append(files, f)
		}
	}
	return files, nil
}

func (st *Store) expand(arg string) ([]File, error) {
	if isDir(arg) {
		return st.Walk([]string{host.AbsDir(arg)}, nil), nil
	}
	path, entry, err := st.Resolve(arg)
	if err != nil {
		return nil, err
	}
	f, _ := Stat(path)
	f.Named = true
	f.Entry = entry
	return []File{f}, nil
}
