// Package acting holds what the formats share in reading their tools.
package acting

import (
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// Touches answers [tree.Worker] from the acts of a call.
func Touches(acts []tree.Act) (paths []string, edits bool) {
	for _, act := range acts {
		if act.Path != "" {
			paths = append(paths, act.Path)
			edits = edits || act.Verb != tree.Reads
		}
	}
	return paths, edits
}

// Code reads a call that runs code, which can do whatever a shell command can.
func Code(step tree.Step, code string) []tree.Act {
	if code == "" {
		return nil
	}
	run := tree.Act{Verb: tree.Runs, Command: code, IsCode: true}
	if step.Result != nil {
		run.Output = jsonl.Encode(step.Output())
	}
	return []tree.Act{run}
}

// KeepingEnds is what a client writes that gives a text the CRLF of the file which it replaces, after it has noted the text.
func KeepingEnds(before, text jsonl.Value) jsonl.Value {
	if !strings.Contains(before.View(), "\r\n") || !text.IsString() {
		return text
	}
	return jsonl.Encode(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text.View()))
}

// Edited is an edit of a file. The whole file before and after counts, where both are stored, and otherwise what the model asked for.
func Edited(path string, before, after jsonl.Value, asked tree.Replacement) tree.Act {
	if before.IsString() && after.IsString() {
		return tree.Act{Verb: tree.Edits, Path: path, Before: before, Changes: Rewritten(before.Str(), after.Str())}
	}
	return tree.Act{Verb: tree.Edits, Path: path, Changes: []tree.Replacement{asked}}
}
