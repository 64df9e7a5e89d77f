// Package agents lists the formats that sess knows.
package agents

import (
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/claude"
	"sess/tree/codex"
	"sess/tree/copilot"
	"sess/tree/gemini"
	"sess/tree/internal/acting"
	"sess/tree/omp"
	"sess/tree/opencode"
	"sess/tree/pi"
	"sess/tree/prime"
	"sess/tree/qwen"
)

// All holds every format, each dialect before the format it extends.
var All = tree.Formats{
	omp.Format,
	prime.Format,
	pi.Format,
	codex.Format,
	qwen.Format,
	claude.Format,
	copilot.Format,
	opencode.Format,
	gemini.Format,
}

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

// Acts is [tree.Actor.Acts] for a step in a session of some format. A converted
// session keeps the calls of the agent that made them, so the others are asked too.
func Acts(own tree.Format, step tree.Step) []tree.Act {
	for _, format := range append(tree.Formats{own}, All...) {
		var acts []tree.Act
		if actor, ok := format.(tree.Actor); ok {
			acts = actor.Acts(step)
		} else if worker, ok := format.(tree.Worker); ok {
			acts = touched(worker, step.Call)
		}
		if len(acts) > 0 {
			return acts
		}
		step.Record = jsonl.Value{}
	}
	return nil
}

func touched(worker tree.Worker, call *tree.Block) (acts []tree.Act) {
	paths, edits := worker.Touches(call)
	verb := tree.Reads
	if edits {
		verb = tree.Edits
	}
	for _, path := range paths {
		if path != "" {
			acts = append(acts, tree.Act{Verb: verb, Path: path})
		}
	}
	return acts
}

// Touches lists the paths that a call names, and says whether it changes them.
func Touches(own tree.Format, call *tree.Block) (paths []string, edits bool) {
	return acting.Touches(Acts(own, tree.Step{Call: call}))
}
