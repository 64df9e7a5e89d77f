// Command sess runs sess-NAME, found beside it or on PATH.
package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/agnivade/levenshtein"

	"sess/cmd/internal/catalog"
)

func main() {
	args := os.Args[1:]
	if len(args) == 2 && args[0] == "help" {
		args = []string{args[1], "--help"}
	}
	// The flag that every command has may come before the command's name.
	var leading []string
	if len(args) > 2 && (args[0] == "-d" || args[0] == "--dir") {
		leading, args = args[:2], args[2:]
	} else if len(args) > 1 && strings.HasPrefix(args[0], "--dir=") {
		leading, args = args[:1], args[1:]
	}
	switch {
	case len(args) == 0 || args[0] == "help" || args[0] == "--help" || args[0] == "-h":
		overview(os.Stdout)
	case args[0] == "--version" || args[0] == "version":
		fmt.Println("sess", catalog.Version())
	default:
		path, found := find(args[0])
		if !found {
			fmt.Fprintf(os.Stderr, "sess: %q is not a sess command\nhint: %s\n", args[0], suggest(args[0]))
			os.Exit(2)
		}
		err := become(path, append(append([]string{path}, leading...), args[1:]...))
		fmt.Fprintf(os.Stderr, "sess: %s: %v\n", path, err)
		os.Exit(7)
	}
}

func overview(w io.Writer) {
	fmt.Fprint(w, "Usage: sess COMMAND [ARGS]\n\ngit for the conversations of coding agents.\n")
	task := ""
	for _, c := range catalog.Commands {
		if c.Task != task {
			task = c.Task
			fmt.Fprintf(w, "\n%s:\n", task)
		}
		fmt.Fprintf(w, "  %-8s %s\n", c.Name, c.Summary)
	}
	fmt.Fprint(w, `
A SESSION is a path, an id or one end of it, a name, or @ for the current one.
An ENTRY is an id, a label, HEAD, u3 (third prompt) or L12 (line), plus ~N.

Examples:
  sess ls --here        the sessions of this directory
  sess tree @           the latest of them, as a tree
  sess branch @:u3      fork it at its third prompt
  sess help branch      the flags of one command
`)
}

func find(name string) (string, bool) {
	if name == "" || strings.ContainsAny(name, `/\`) {
		return "", false
	}
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), "sess-"+name)); err == nil {
			return path, true
		}
	}
	path, err := exec.LookPath("sess-" + name)
	return path, err == nil
}

// synonyms are what git and the agents call our commands.
var synonyms = map[string]string{
	"list": "ls", "log": "tree", "cat": "show", "fork": "branch", "clone": "branch", "search": "grep", "usage": "stat",
	"fsck": "check", "verify": "check", "fix": "repair", "checkout": "switch", "rename": "name", "tag": "label",
	"move": "mv", "delete": "rm", "remove": "rm", "convert": "export", "redact": "filter", "cherry-pick": "rebase",
}

func suggest(typed string) string {
	best, least := synonyms[typed], 3
	for _, c := range catalog.Commands {
		if d := levenshtein.ComputeDistance(typed, c.Name); d < least && d < max(len(typed), len(c.Name)) && synonyms[typed] == "" {
			best, least = c.Name, d
		}
	}
	switch {
	case least == 0:
		return "sess-" + typed + " is not installed beside sess or on PATH"
	case best != "":
		return "did you mean sess " + best + "?"
	}
	return "sess alone lists the commands"
}
