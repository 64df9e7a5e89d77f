package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sess/tree/internal/backup"
	"sess/tree/internal/host"
)

// A session is a unit: its file, and the side files that it provably owns.

// SideDirOf is the directory of side files that a session owns, or "". It need not exist.
// [Layout.SideDir] only says where the agent would look, and any copy of a session gets the same answer.
func SideDirOf(format Format, info *Info) string {
	dir := format.SideDir(info.Path, info.ID)
	if dir == "" || info.ID == "" {
		return ""
	}
	isNamedFor := func(path string) bool { return strings.HasSuffix(host.Stem(path), info.ID) }
	var owns bool
	switch {
	case format.Traits().OwnFolder:
		owns = !isPackedCopy(info.Path)
	case !isNamedFor(dir): // a name that anything could have counts only within another session's directory
		owns = info.Subagent && hasNamesake(filepath.Dir(info.Path))
	case host.Stem(info.Path) == filepath.Base(dir):
		owns = !isPackedCopy(info.Path)
	default:
		owns = host.Exists(dir) && !hasRival(format, info)
	}
	if !owns {
		return ""
	}
	return dir
}

// hasNamesake reports whether a session file lies beside a directory, under its name.
func hasNamesake(dir string) bool { return host.Exists(dir+".jsonl") || host.Exists(dir+".jsonl.gz") }

// isPackedCopy reports whether a file is kept in a plainer form as well.
func isPackedCopy(path string) bool {
	plain := filepath.Join(filepath.Dir(path), host.Stem(path)+".jsonl")
	for _, form := range []string{plain, plain + ".gz", plain + ".zst"} {
		if form == path {
			break
		}
		if host.Exists(form) {
			return true
		}
	}
	return false
}

// A sessionNamer is a format whose agent goes by the name of a file, so that most need not be opened.
type sessionNamer interface {
	MayHold(name, id string) bool
}

// hasRival reports whether another file in the same directory holds the session too, or might.
func hasRival(format Format, info *Info) bool {
	dir := filepath.Dir(info.Path)
	return slices.ContainsFunc(host.Names(dir), func(name string) bool {
		path := filepath.Join(dir, name)
		if path == info.Path || host.Stem(name) == name {
			return false
		}
		if namer, ok := format.(sessionNamer); ok && !namer.MayHold(name, info.ID) {
			return false
		}
		other, err := Open(path, Formats{format}, LoadOptions{})
		if err != nil {
			return errors.Is(err, fs.ErrPermission)
		}
		other.Close()
		return other.ID == info.ID && !other.Superseded
	})
}

// Sides are the side files of a session.
type Sides struct {
	Dir   string   // "" if it can have none
	Files []string // relative to Dir
	// Others are links and special files. They move with the directory, but are never read, since they could lead anywhere.
	Others []string
}

// Sides lists the session's side files. It fails if some cannot be listed, so that no caller takes a part for the whole.
func (s *Session) Sides() (Sides, error) {
	if !s.OnDisk() {
		return Sides{}, nil
	}
	return SidesOf(s.Format, &s.Info)
}

// SidesOf is [Session.Sides] for a session on disk that is not loaded.
func SidesOf(format Format, info *Info) (Sides, error) {
	return sidesIn(SideDirOf(format, info), format, info)
}

func sidesIn(dir string, format Format, info *Info) (Sides, error) {
	sides := Sides{Dir: dir}
	if !host.Exists(sides.Dir) {
		return sides, nil
	}
	err := filepath.WalkDir(sides.Dir, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path[len(sides.Dir):], string(os.PathSeparator))
		switch {
		case err != nil:
			return err
		case backup.Of(path) != "" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() || backup.Of(path) != "" || !isSideFile(format, info, path):
		case entry.Type().IsRegular() && name != "":
			sides.Files = append(sides.Files, name)
		default:
			sides.Others = append(sides.Others, name)
		}
		return nil
	})
	return sides, err
}

// isSideFile is false for the other files that a side directory may hold: the session itself, its companion, and locks.
func isSideFile(format Format, info *Info, path string) bool {
	for pattern := range strings.FieldsSeq(format.Traits().Transient) {
		if matches, _ := filepath.Match(pattern, filepath.Base(path)); matches {
			return false
		}
	}
	return path != info.Path && path != CompanionOf(format, info)
}

// Path is where a side file is.
func (s Sides) Path(name string) string { return filepath.Join(s.Dir, name) }

// Unread has a warning for each of Others.
func (s Sides) Unread() (warnings []error) {
	for _, name := range s.Others {
		warnings = append(warnings, Errorf(Refused, s.Path(name), "not read, since it is a link or a special file"))
	}
	return warnings
}

// SideFiles lists a session's own files, as copies into another directory.
//
// Deprecated: use [Session.Sides], which says what could not be listed.
func (s *Session) SideFiles(to string) (copies []Copy) {
	if to == "" {
		return nil
	}
	sides, _ := s.Sides()
	for _, name := range sides.Files {
		copies = append(copies, Copy{From: sides.Path(name), To: to + string(os.PathSeparator) + name})
	}
	return copies
}
