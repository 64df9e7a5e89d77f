// Package agents lists the formats that sess knows.
package agents

import (
	"slices"
	"strings"

	"sess/tree"
	"sess/tree/claude"
	"sess/tree/codex"
	"sess/tree/omp"
	"sess/tree/opencode"
	"sess/tree/pi"
	"sess/tree/prime"
)

// All holds every format, each dialect before the format it extends.
var All = tree.Formats{omp.Format, prime.Format, pi.Format, codex.Format, claude.Format, opencode.Format}

// Default is the format of a new session when none is named.
var Default tree.Format = pi.Format

// Names lists the agents for a message.
func Names() string {
	var names []string
	for _, format := range All {
		names = append(names, format.Traits().Name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}
