package omp

import (
	"cmp"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/acting"
	"sess/tree/internal/shellrun"
)

// readStep reads oh-my-pi's tools. Their results hold details that the model does not get, and those tell the most.
func readStep(step tree.Step) []tree.Act {
	details := step.Record.At("message", "details")
	switch step.Call.Name {
	case "read":
		return readActs(step, details)
	case "write":
		return writeActs(step, details)
	case "edit", "apply_patch":
		return editActs(step, details)
	case "bash":
		return shellActs(step, details)
	case "eval", "python":
		return evalActs(step, details)
	}
	return nil
}

// isFile tells a path from the address of a page or of one of the agent's own resources.
func isFile(path string) bool { return path != "" && !strings.Contains(path, "://") }

// isPart reports whether a path leads into an archive or a database. A drive's colon comes earlier.
func isPart(path string) bool { return strings.LastIndex(path, ":") > 1 }

// whole is a string, unless the agent cut it when it saved the session.
func whole(text jsonl.Value) jsonl.Value {
	if !text.IsString() || strings.HasSuffix(text.View(), "[Session persistence truncated large content]") {
		return jsonl.Value{}
	}
	return text
}

func writeActs(step tree.Step, details jsonl.Value) []tree.Act {
	arguments := step.Call.Arguments()
	path := withoutTag(arguments.Get("path").Str())
	if !isFile(path) {
		return nil
	}
	act := tree.Act{Verb: tree.Writes, Path: cmp.Or(details.Get("resolvedPath").Str(), path)}
	if !isPart(path) && !strings.Contains(step.Output(), "auto-stripped hashline") {
		act.Text = whole(arguments.Get("content"))
	}
	return []tree.Act{act}
}

func shellActs(step tree.Step, details jsonl.Value) []tree.Act {
	arguments := step.Call.Arguments()
	run := tree.Act{Verb: tree.Runs, Command: arguments.Get("command").Str(), Dir: arguments.Get("cwd").Str()}
	if run.Command == "" {
		return nil
	}
	if step.Result == nil {
		return []tree.Act{run}
	}
	run.Failed = details.Get("timedOut").IsTrue()
	run.Refused = shellrun.NeverRan(step) || (step.Failed() && acting.StartsWithAny(step.Output(), "Blocked: ", "Tool call denied by user"))
	if code := details.Get("exitCode"); code.IsNumber() {
		acting.Exited(&run, int(code.Int()))
	} else if details.IsObject() && !run.Failed && !step.Failed() && !details.Get("async").Exists() {
		acting.Exited(&run, 0)
	}
	output := step.Output()
	notes := strings.LastIndex(output, "\n\nWall time: ") // the first of the agent's notes
	if notes >= 0 {
		output = output[:notes]
	}
	if output == "(no output)" {
		output = ""
	}
	run.Output = jsonl.Encode(output)
	shortened := details.Get("meta").Exists() || strings.Contains(output, "artifact://")
	run.Verbatim = notes >= 0 && run.Exit != nil && !shortened && !arguments.Get("pty").IsTrue() && acting.Intact(output)
	run.Assumed = true // it drops each CR
	return []tree.Act{run}
}

// Witness implements [tree.Witness]. It adds to pi's the code that the user ran, and the files that the user named with @.
func (f format) Witness(s *tree.Session) func(e *tree.Entry) ([]tree.Act, error) {
	asPi := f.Dialect.Witness(s)
	return func(e *tree.Entry) ([]tree.Act, error) {
		if e.Role != rolePython && e.Role != roleMention {
			return asPi(e)
		}
		record, err := s.Record(e)
		if err != nil {
			return nil, err
		}
		message := record.Get("message")
		if e.Role == roleMention {
			return mentionActs(message), nil
		}
		run := shellrun.Act(message)
		run.Command = message.Get("code").Str()
		run.IsCode = true
		return []tree.Act{run}, nil
	}
}

func mentionActs(message jsonl.Value) (acts []tree.Act) {
	for file := range message.Get("files").Items() {
		if path := file.Get("path").Str(); isFile(path) && !file.Get("skippedReason").Exists() {
			acts = append(acts, tree.Act{Verb: tree.Reads, Path: path})
		}
	}
	return acts
}
