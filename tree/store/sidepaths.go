package store

import (
	"maps"
	"path/filepath"
	"slices"

	"sess/jsonl"
	"sess/tree"
)

// movedDirs maps the side directories that move to their new places, or to "" if that is the trash.
type movedDirs map[string]string

// spillDirOf is the directory of output that a session owns, or "". It can move even if it cannot be listed.
func spillDirOf(format tree.Format, info *tree.Info) string {
	spill, _ := tree.SpillOf(format, info)
	return spill.Dir
}

// follow is where a path is once they have moved.
func (dirs movedDirs) follow(path string) string {
	if dir := enclosing(path, dirs); dir != "" {
		return dirs[dir] + path[len(dir):]
	}
	return path
}

// followIn follows the paths that records hold. Large tool output is kept in a side directory, and named by its absolute path.
func (dirs movedDirs) followIn() func(*tree.Session, *tree.Entry, jsonl.Value) jsonl.Value {
	folders := dirs.byFolder()
	return func(_ *tree.Session, _ *tree.Entry, record jsonl.Value) jsonl.Value {
		for _, folder := range folders {
			if !folder.needle.In(record.Raw()) {
				continue
			}
			for _, dir := range folder.dirs {
				record = jsonl.ReplaceText(record, dir+"/", dirs[dir]+"/")
			}
		}
		return record
	}
}

// A folder holds side directories. Few records name it, so the rest need not be searched for each of them.
type folder struct {
	needle *jsonl.Needle
	dirs   []string
}

func (dirs movedDirs) byFolder() (folders []folder) {
	inFolder := map[string][]string{}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		inFolder[filepath.Dir(dir)] = append(inFolder[filepath.Dir(dir)], dir)
	}
	for _, path := range slices.Sorted(maps.Keys(inFolder)) {
		folders = append(folders, folder{jsonl.NewNeedle(path, false), inFolder[path]})
	}
	return folders
}

// namedBy reports whether any record of a session holds a path into one of the directories.
func (dirs movedDirs) namedBy(s *tree.Session) (bool, error) {
	if len(dirs) == 0 {
		return false, nil
	}
	follow := dirs.followIn()
	for _, e := range s.InFileOrder() {
		record, err := s.Record(e)
		if err != nil || follow(s, e, record).Raw() != record.Raw() {
			return true, err
		}
	}
	return false, nil
}
