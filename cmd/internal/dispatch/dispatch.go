// Package dispatch chooses the command to run: one that is built in, or as git does, a sess-NAME beside it or on PATH.
package dispatch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"sess/cmd/internal/catalog"
	"sess/cmd/internal/host"
	"sess/tree"
)

// Main runs the command that the executable is named after, or else that which its first argument names.
func Main() {
	self := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	if name, linked := strings.CutPrefix(self, "sess-"); linked && builtin[name] != nil {
		builtin[name]()
		return
	}
	args := os.Args[1:]
	if len(args) == 2 && args[0] == "help" {
		args = []string{args[1], "--help"}
	}
	leading, args := cutDir(args)
	switch {
	case len(args) == 0:
		welcome(os.Stdout)
	case args[0] == "help" || args[0] == "--help" || args[0] == "-h":
		overview(os.Stdout)
	case args[0] == "--version" || args[0] == "version":
		fmt.Println("sess", catalog.Version())
	default:
		run(args[0], slices.Concat(leading, args[1:]))
	}
}

// cutDir takes off --dir, which every command has and which may come before the command's name.
func cutDir(args []string) (flag, rest []string) {
	switch {
	case len(args) > 2 && (args[0] == "-d" || args[0] == "--dir"):
		return args[:2], args[2:]
	case len(args) > 1 && strings.HasPrefix(args[0], "--dir="):
		return args[:1], args[1:]
	}
	return nil, args
}

func run(name string, args []string) {
	if command := builtin[name]; command != nil {
		os.Args = append([]string{"sess-" + name}, args...)
		command()
		return
	}
	path, found := find(name)
	if !found {
		fmt.Fprintf(os.Stderr, "sess: %q is not a sess command\nhint: %s\n", name, suggest(name))
		os.Exit(int(tree.Misuse))
	}
	err := become(path, append([]string{path}, args...))
	fmt.Fprintf(os.Stderr, "sess: %s: %v\n", path, err)
	os.Exit(int(tree.Failed))
}

// find looks for an external sess-NAME beside this executable, then on PATH.
func find(name string) (string, bool) {
	if name == "" || strings.ContainsAny(name, `/\`) {
		return "", false
	}
	return host.Program("sess-" + name)
}

// synonyms are what git and the agents call our commands.
var synonyms = map[string]string{
	"list": "ls", "history": "log", "cat": "show", "fork": "branch", "clone": "branch", "search": "find", "usage": "stat",
	"fsck": "check", "verify": "check", "fix": "repair", "checkout": "switch", "rename": "name", "tag": "label",
	"move": "mv", "delete": "rm", "remove": "rm", "convert": "export", "redact": "filter", "cherry-pick": "rebase",
	"backup": "push", "sync": "push", "fetch": "pull",
}

func suggest(typed string) string {
	if best := cmp.Or(synonyms[typed], nearest(typed)); best != "" {
		return "did you mean sess " + best + "?"
	}
	return "sess help lists the commands"
}

// nearest is the command that is at most two edits away from what was typed, or "".
func nearest(typed string) string {
	best, least := "", 3
	for _, c := range catalog.Commands {
		if d := levenshtein.ComputeDistance(typed, c.Name); d < least && d < max(len(typed), len(c.Name)) {
			best, least = c.Name, d
		}
	}
	return best
}
