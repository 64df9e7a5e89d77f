// Package host deals with this machine's paths and programs. It passes on what the commands need of
// tree/internal/host, which Go keeps from them.
package host

import (
	"os"
	"os/exec"
	"path/filepath"

	"sess/tree"
)

// Home joins a path onto the user's home directory.
func Home(parts ...string) string { return tree.Home(parts...) }

// AbsDir resolves a configured directory, which may start with a tilde.
func AbsDir(dir string) string { return tree.AbsDir(dir) }

// RealDir resolves symbolic links where the directory exists.
func RealDir(dir string) string { return tree.RealDir(dir) }

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Program looks for a program beside this executable, whose directory need not be on PATH, and then on PATH.
func Program(name string) (path string, found bool) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
			return path, true
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", false
	}
	return path, true
}

// Within returns the rest of path below dir, starting with its separator.
func Within(path, dir string) (rest string, ok bool) { return tree.Within(path, dir) }
