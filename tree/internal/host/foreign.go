package host

import (
	"path"
	"strings"

	"sess/tree/internal/lazy"
)

// Resolve makes a path from a session absolute and clean. The session may come from another system,
// so the path and the working directory say whether it is one of Windows.
func Resolve(cwd, name string) string {
	switch {
	case isWindows(name):
		return cleanWindows(name)
	case strings.HasPrefix(name, "~/"):
		return inHome(cwd, name)
	case path.IsAbs(name):
		return path.Clean(name)
	case isWindows(cwd):
		return cleanWindows(cwd + `\` + name)
	}
	return path.Join(cwd, name)
}

// homeOfUser matches the start of a path below the usual places of homes.
var homeOfUser = lazy.Regexp(`^(/home/|/Users/|[A-Za-z]:[\\/]Users[\\/])[^\\/]+`)

// inHome resolves a tilde. If the working directory lies in a home that this machine lacks, the session was run there.
func inHome(cwd, name string) string {
	if home := homeOfUser().FindString(cwd); home != "" && !Exists(home) {
		return Resolve(home, "."+strings.TrimPrefix(name, "~"))
	}
	return AbsDir(name)
}

// isWindows reports whether a path starts with a drive or a share.
func isWindows(name string) bool {
	return strings.HasPrefix(name, `\\`) || (len(name) > 2 && name[1] == ':' && (name[2] == '\\' || name[2] == '/'))
}

// cleanWindows keeps the first two characters, which are the drive or the start of a share.
func cleanWindows(name string) string {
	root := strings.ToUpper(name[:2])
	rest := path.Clean(strings.ReplaceAll(name[2:], `\`, "/"))
	return root + strings.ReplaceAll(rest, "/", `\`)
}
