// Package backup names the files in which sess keeps what it has replaced.
// Their names end in nothing that an agent or sess would take for a session.
package backup

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sess/tree/internal/host"
	"sess/tree/internal/lazy"
)

// Sides ends the name of the directory that goes with a backup, and holds its replaced side files.
const Sides = ".side"

// Name is a name for the backup of a file that nothing has yet.
func Name(path string) string {
	stem := path + "." + time.Now().UTC().Format("20060102T150405")
	name := stem + ".orig"
	for n := 1; taken(name); n++ {
		name = fmt.Sprint(stem, "-", n, ".orig")
	}
	return name
}

func taken(name string) bool { return slices.ContainsFunc(Parts(name), host.Exists) }

// Parts lists what may be set aside with a backup, and then the backup itself.
func Parts(path string) []string { return []string{path + ".lost", path + Sides, path} }

// IsPart reports whether a backup's name is that of the damaged lines or the side files of another.
func IsPart(path string) bool {
	return strings.HasSuffix(path, ".lost") || strings.HasSuffix(path, Sides)
}

// ending matches a backup, the damaged lines and side files that go with one, and a file that a killed command had set aside.
var ending = lazy.Regexp(`\.(\d{8}T\d{6}(-\d+)?\.orig(\.lost|\.side)?|sess-[A-Z2-7]{8}\.old)$`)

// Of is the path of the file that a backup was made of, or "" if that is no backup's name.
func Of(path string) string {
	if !strings.Contains(path, ".orig") && !strings.HasSuffix(path, ".old") {
		return ""
	}
	if at := ending().FindStringIndex(path); at != nil {
		return path[:at[0]]
	}
	return ""
}
