package qwen

import (
	"cmp"
	"strconv"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/acting"
)

// Acts implements [tree.Actor]. The client stores a second copy of each result for its screen, which says more than the model got.
func (f format) Acts(step tree.Step) []tree.Act {
	args := step.Call.Arguments()
	echo := f.Echoes(step.Record)
	var act tree.Act
	switch step.Call.Name {
	case "run_shell_command":
		return command(step, echo)
	case "read_file": // it trims each line, so what it shows is not what the file holds
		act = tree.Act{Verb: tree.Reads}
	case "write_file":
		act = write(step, echo)
	case "edit":
		act = edit(args, echo)
	case "notebook_edit":
		act = tree.Act{Verb: tree.Edits}
	}
	act.Path = args.Get("file_path").Or(args.Get("absolute_path")).Or(args.Get("notebook_path")).Str()
	if act.Verb == 0 || act.Path == "" {
		return nil
	}
	return []tree.Act{act}
}

// whole is a file's content as an echo has it under a key, unless the client has cut that short.
func whole(echo jsonl.Value, key string) jsonl.Value {
	if content := echo.Get(key); content.IsString() && !echo.Get(key+"Truncated").IsTrue() {
		return content
	}
	return jsonl.Value{}
}

func write(step tree.Step, echo jsonl.Value) tree.Act {
	act := tree.Act{Verb: tree.Writes, Text: whole(echo, "newContent").Or(step.Call.Arguments().Get("content"))}
	act.Absent = strings.HasPrefix(step.Output(), "Successfully created")
	if !act.Absent {
		act.Before = whole(echo, "originalContent")
	}
	act.Text = acting.KeepingEnds(act.Before, act.Text)
	return act
}

func edit(args, echo jsonl.Value) tree.Act {
	old, replacement := args.Get("old_string"), args.Get("new_string")
	before, after := whole(echo, "originalContent"), whole(echo, "newContent")
	act := tree.Act{Verb: tree.Edits, Before: before, Assumed: before.Exists()} // it has plain line feeds, whatever the file has
	switch {
	case !old.IsString():
		return tree.Act{}
	case old.View() == "": // that is how it makes a file
		return tree.Act{Verb: tree.Writes, Text: after.Or(replacement), Absent: true}
	case before.Exists() && after.Exists(): // the user may have changed the edit, and the client makes it fit the file
		act.Changes = acting.Rewritten(before.Str(), after.Str())
		return act
	}
	change := tree.Replacement{Old: old.Str(), New: replacement.Str(), All: args.Get("replace_all").IsTrue()}
	change.TakesEnd = change.New == "" && !strings.HasSuffix(change.Old, "\n")
	act.Changes = []tree.Replacement{change}
	return act
}

func command(step tree.Step, echo jsonl.Value) []tree.Act {
	args := step.Call.Arguments()
	act := tree.Act{Verb: tree.Runs, Command: args.Get("command").Str(), Dir: args.Get("directory").Str()}
	if act.Command == "" {
		return nil
	}
	if step.Result == nil {
		return []tree.Act{act}
	}
	output, status := readReport(step.Output())
	if code, err := strconv.Atoi(cmp.Or(echo.Get("exitCode").Raw(), status)); err == nil {
		acting.Exited(&act, code)
	}
	act.Output = echo.Get("output").Or(jsonl.Encode(output))
	notStarted := step.Record.At("toolCallResult", "executionStatus").View() == "not_started"
	act.Refused = notStarted || (step.Failed() && acting.StartsWithAny(output, "Qwen Code requires permission", "[Operation Cancelled]"))
	return []tree.Act{act}
}

// readReport takes apart the form in which the model is told of a command. Any other text is all output.
func readReport(report string) (output, status string) {
	const outputLabel, errorLabel, statusLabel = "\nOutput: ", "\nError: ", "\nExit Code: "
	end := strings.LastIndex(report, statusLabel)
	if end < 0 {
		return report, ""
	}
	status, _, _ = strings.Cut(report[end+len(statusLabel):], "\n")
	_, output, _ = strings.Cut(report[:end], outputLabel)
	if at := strings.LastIndex(output, errorLabel); at >= 0 {
		output = output[:at]
	}
	if output == "(empty)" {
		return "", status
	}
	return output, status
}
