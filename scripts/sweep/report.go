package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// report names each promise that the session broke, with its first violation.
func (t *trial) report() string {
	var out strings.Builder
	for _, promise := range []string{works, sound, whole, same, resumes} {
		broken := slices.DeleteFunc(slices.Clone(t.violations), func(v violation) bool { return v.promise != promise })
		if len(broken) == 0 {
			continue
		}
		fmt.Fprintf(&out, "%s: %s: %s\n", printable(t.path), promise, t.portable(broken[0].what))
		for _, command := range broken[0].commands {
			fmt.Fprintf(&out, "    %s\n", t.portable(command))
		}
		if len(broken) > 1 {
			fmt.Fprintf(&out, "    # and %d more\n", len(broken)-1)
		}
	}
	return out.String()
}

// portable makes a command run in any empty directory, where each result is a file named after its step.
func (t *trial) portable(text string) string {
	result := regexp.MustCompile(regexp.QuoteMeta(t.scratch) + `/(out-\d+)(/[\w.-]+)*`)
	return printable(strings.ReplaceAll(result.ReplaceAllString(text, "./$1.jsonl"), t.scratch, "."))
}

// printable keeps the text of a session from acting on the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
