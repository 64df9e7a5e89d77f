package store

import (
	"fmt"
	"path/filepath"

	"sess/tree"
	"sess/tree/agents"
	"sess/tree/internal/hashing"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
)

// SafeName is an id as a part of a file's name. One such as ../x is hashed, so that it cannot choose the directory.
func SafeName(id string) string {
	if words.SafeID(id) {
		return id
	}
	return fmt.Sprintf("%016x", hashing.Key(id))
}

func fileName(d *tree.Draft) string { return d.Format.FileName(SafeName(d.ID), d.Created) }

func inLayout(root string, d *tree.Draft) string {
	return filepath.Join(root, folderOf(root, d), fileName(d))
}

// A folderFinder is a format whose folders are looked up in each store. Only the folder tells a session's working directory.
type folderFinder interface {
	// FolderIn is [tree.Layout.Folder] for one store. Source, which may be nil, is the session that a new one is made from.
	FolderIn(root, cwd string, source *tree.Session) string
}

// folderOf goes by the working directory. A file that names none yet belongs in a folder like its source's.
func folderOf(root string, d *tree.Draft) string {
	if finder, finds := d.Format.(folderFinder); finds {
		return finder.FolderIn(root, d.Cwd, d.Source)
	}
	if s := d.Source; d.Cwd == "" && s != nil && d.Native() {
		if dir := filepath.Dir(s.Path); s.Format.Root(&s.Info) == filepath.Dir(dir) {
			return filepath.Base(dir)
		}
	}
	return d.Format.Folder(d.Cwd, d.Created)
}

// placeInStore is where a new or imported session goes.
func (st *Store) placeInStore(d *tree.Draft) (string, error) {
	stores := d.Format.Stores()
	if st.Dir == "" {
		if len(stores) == 0 {
			return "", tree.Errorf(tree.Misuse, "", "%s has no session directory to write into", d.Format.Traits().Title).
				Try("choose the place with -o FILE or --dir DIR")
		}
		return inStore(stores[0], d), nil
	}
	for _, own := range stores {
		if host.RealDir(own.Dir) == host.RealDir(st.Dir) {
			return inStore(own, d), nil
		}
	}
	if root := arranged(st.Dir, d.Format); root != "" {
		return inLayout(root, d), nil
	}
	return filepath.Join(st.Dir, fileName(d)), nil
}

func inStore(s tree.Store, d *tree.Draft) string {
	if s.Flat {
		return filepath.Join(s.Dir, fileName(d))
	}
	return inLayout(s.Dir, d)
}

// arranged is the directory that has the format's layout: dir itself, or the store inside it if dir is an agent's home. Else it is "".
func arranged(dir string, format tree.Format) string {
	if format.Arranged(dir) {
		return dir
	}
	for _, s := range format.Stores() {
		if inner := filepath.Join(dir, filepath.Base(s.Dir)); !s.Flat && format.Arranged(inner) {
			return inner
		}
	}
	return ""
}

// placeDerived is beside the source, or where the agent would look instead.
func (st *Store) placeDerived(d *tree.Draft) (string, error) {
	s := d.Source
	onDisk := s != nil && s.OnDisk()
	switch {
	case !onDisk && st.Dir == "" && len(d.Format.Stores()) == 0:
		return host.AbsDir(fileName(d)), nil
	case !onDisk || !d.Native() || st.InVault(s.Path):
		return st.placeInStore(d)
	}
	beside := filepath.Join(folderHolding(s.Path), fileName(d))
	root := s.Format.Root(&s.Info)
	switch {
	case root == "" && (d.MoveCwd == nil || st.holds(s.Path) || len(d.Format.Stores()) == 0):
		return beside, nil
	case root == "":
		return st.placeInStore(d)
	case !s.Subagent && filepath.Dir(filepath.Dir(s.Path)) == root && d.MoveCwd == nil:
		return beside, nil
	}
	return inLayout(root, d), nil
}

// Format finds a format by its agent's name.
func Format(name string) (tree.Format, error) {
	if format := agents.All.Named(name); format != nil {
		return format, nil
	}
	return nil, tree.Errorf(tree.Misuse, "", "unknown agent %q", name).Try("choose from %s", agents.Names())
}

// NeedDir checks that a session's working directory is there. The path names the session.
func NeedDir(path, cwd string) *tree.Error {
	switch {
	case cwd == "":
		return tree.Errorf(tree.NoCwd, path, "the session has no working directory")
	case !filepath.IsAbs(cwd):
		return tree.Errorf(tree.NoCwd, path, "the working directory %s is not an absolute path on this system", cwd)
	case isDir(cwd):
		return nil
	case exists(cwd):
		return tree.Errorf(tree.NoCwd, path, "the working directory %s is not a directory", cwd)
	}
	return tree.Errorf(tree.NoCwd, path, "the working directory %s does not exist", cwd)
}

// Cwd turns a directory that the user named into a session's working
// directory. Agents record it with symbolic links resolved.
func Cwd(dir string) (string, error) {
	cwd := host.RealDir(host.AbsDir(dir))
	if err := NeedDir("", cwd); err != nil {
		return "", err.Try("create it, or name another")
	}
	return cwd, nil
}
