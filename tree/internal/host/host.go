// Package host answers questions about this machine: its directories, paths and processes.
package host

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Home joins a path onto the user's home directory. It is empty if there is none.
func Home(parts ...string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, filepath.Join(parts...))
}

// AbsDir resolves a configured directory, which may start with a tilde. Empty stays empty.
func AbsDir(dir string) string {
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		return Home(dir[1:])
	}
	if abs, err := filepath.Abs(dir); err == nil && dir != "" {
		return abs
	}
	return dir
}

// Absolute keeps the absolute paths. One that was built on an unknown directory is relative, and would mean the current one.
func Absolute(paths ...string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !filepath.IsAbs(path) })
}

// RealDir resolves symbolic links where the directory exists.
func RealDir(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && dir != "" {
		return resolved
	}
	return dir
}

// Within returns the rest of path below dir, starting with its separator.
func Within(path, dir string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, strings.TrimRight(dir, `/\`))
	return rest, ok && dir != "" && (rest == "" || rest[0] == '/' || rest[0] == '\\')
}

// Holds reports whether a path is dir, or lies below it.
func Holds(dir, path string) bool {
	_, ok := Within(path, dir)
	return ok
}

// Stem is a file's name without its directory and its session extensions.
// It takes either separator, since paths come from other machines.
func Stem(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	for _, extension := range []string{".gz", ".zst", ".jsonl", ".json", ".ndjson"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// Names lists a directory. One that cannot be read is empty.
func Names(dir string) []string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// Alive reports whether a process exists.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	process, err := os.FindProcess(pid)
	return err == nil && !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// Exists reports whether anything has that name, even a broken link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
