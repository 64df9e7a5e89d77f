package store

import (
	"path/filepath"

	"sess/tree/agents"
	"sess/tree/internal/host"
)

// Most agents name a file for its session. Some name its folder for that instead; see [tree.Traits.OwnFolder].

// NameOf is the end of a path that tells a session's file from those of others: its name, with its folder if that is its own.
func NameOf(path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	folder := filepath.Base(dir)
	for _, format := range agents.All {
		if format.Traits().OwnFolder && format.SideDir(path, folder) == dir {
			return filepath.Join(folder, name)
		}
	}
	return name
}

func ownsFolder(path string) bool { return NameOf(path) != filepath.Base(path) }

// stemOf is the part of [NameOf] in which an agent puts the id.
func stemOf(path string) string {
	if folder := filepath.Dir(NameOf(path)); folder != "." {
		return folder
	}
	return host.Stem(path)
}

// folderHolding is the directory in which a session lies among others.
func folderHolding(path string) string {
	if ownsFolder(path) {
		path = filepath.Dir(path)
	}
	return filepath.Dir(path)
}

// sessionIn is the file of the session whose own folder a directory is, or "".
func sessionIn(dir string) string {
	dir = host.AbsDir(dir)
	for _, format := range agents.All {
		path := filepath.Join(filepath.Dir(dir), format.FileName(filepath.Base(dir), 0))
		if format.Traits().OwnFolder && format.SideDir(path, filepath.Base(dir)) == dir && exists(path) {
			return path
		}
	}
	return ""
}
