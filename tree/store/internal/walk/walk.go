// Package walk finds the files that may hold sessions.
package walk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree/internal/hashing"
	"sess/tree/internal/host"
	"sess/tree/internal/parallel"
)

// A File is a file that may hold a session.
type File struct {
	Path  string
	Stamp jsonl.Stamp // zero for a stream
	Entry string      // the ENTRY part of the selector that named it
	Link  bool        // found through a symbolic link, so its directory does not show its changes
	Named bool        // asked for by name, rather than found in a directory
}

// Stream is the path of standard input or output.
const Stream = "-"

// TrashedSide is the name of a side directory in the trash, whose sessions are removed ones.
const TrashedSide = "side.trashed"

// Stat describes the file at path, and reports whether it is a regular one.
func Stat(path string) (File, bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || path == Stream {
		return File{Path: path}, false
	}
	return File{Path: path, Stamp: jsonl.StampOf(info)}, true
}

// Candidate reports whether a file of this name is looked at in a directory.
func Candidate(name string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
	return strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".json") || strings.HasSuffix(name, ".ndjson")
}

// Skipped reports whether a directory of this name is never searched.
func Skipped(name string) bool {
	return name == ".git" || name == "node_modules" || name == TrashedSide
}

// Options adjust [Dirs]. Any may be left out.
type Options struct {
	Warn    func(error)      // told of a directory that cannot be listed
	Enter   func(dir string) // called for each directory before it is listed
	Shallow bool             // stay out of subdirectories
	// OwnsFolder reports whether a file has its directory to itself, so that no other session lies below that.
	OwnsFolder func(path string) bool
}

// An inode identifies a file or a directory, whatever the path to it.
type inode struct{ device, number uint64 }

type walker struct {
	Options
	entered map[inode]bool
	paths   []string
	links   []string
}

// Dirs finds the candidate files below directories, sorted by path. It follows
// symbolic links last, so that a file is known by its real path if it has one
// here, and it enters no directory twice.
func Dirs(dirs []string, options Options) []File {
	w := &walker{Options: options, entered: map[inode]bool{}}
	for _, dir := range dirs {
		w.list(dir)
	}
	direct := len(w.paths)
	linked := w.followLinks()
	files := make([]File, len(w.paths))
	parallel.Each(len(files), func(i int) {
		if f, regular := Stat(w.paths[i]); regular {
			f.Link = linked[f.Path]
			files[i] = f
		}
	})
	if len(files) > direct {
		dropAliases(files, direct)
	}
	files = slices.DeleteFunc(files, func(f File) bool { return f.Path == "" })
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// followLinks adds what the links lead to, and returns those that are files themselves.
func (w *walker) followLinks() map[string]bool {
	linked := map[string]bool{}
	for i := 0; i < len(w.links); i++ { // listing may add more
		link := w.links[i]
		if info, err := os.Stat(link); err == nil && info.IsDir() && !w.Shallow {
			w.list(link)
		} else if Candidate(link) {
			w.paths = append(w.paths, link)
			linked[link] = true
		}
	}
	return linked
}

// dropAliases clears the path of each file that was found through a link, if it is the same file as an earlier one.
// Those found through links start at index linked.
func dropAliases(files []File, linked int) {
	seen := map[inode]bool{}
	for i, f := range files {
		key := inode{f.Stamp.Device, f.Stamp.Inode}
		if i >= linked && seen[key] && f.Stamp.Inode != 0 {
			files[i].Path = ""
		}
		seen[key] = true
	}
}

// isNew reports whether dir is a directory that has not been entered yet, and notes that it is now.
func (w *walker) isNew(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return false
	}
	stamp := jsonl.StampOf(info)
	key := inode{stamp.Device, stamp.Inode}
	if stamp.Inode == 0 { // the system has no inodes
		key.number = hashing.Key(host.RealDir(dir))
	}
	if w.entered[key] {
		return false
	}
	w.entered[key] = true
	return true
}

func (w *walker) list(dir string) {
	if !w.isNew(dir) {
		return
	}
	if w.Enter != nil {
		w.Enter(dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && w.Warn != nil {
		w.Warn(err)
	}
	dir = strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	descends := !w.Shallow && !w.isOwned(dir, entries)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case Skipped(name):
		case entry.Type()&fs.ModeSymlink != 0:
			w.links = append(w.links, dir+name)
		case entry.IsDir() && descends:
			w.list(dir + name)
		case entry.Type().IsRegular() && Candidate(name):
			w.paths = append(w.paths, dir+name)
		}
	}
}

// mostInOwnFolder spares a folder of many sessions the question for each of them.
const mostInOwnFolder = 32

func (w *walker) isOwned(dir string, entries []fs.DirEntry) bool {
	if w.OwnsFolder == nil || len(entries) > mostInOwnFolder {
		return false
	}
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return Candidate(entry.Name()) && w.OwnsFolder(dir+entry.Name()) })
}
