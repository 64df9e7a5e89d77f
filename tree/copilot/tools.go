package copilot

import (
	"slices"
	"strconv"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/acting"
	"sess/tree/internal/lazy"
	"sess/tree/internal/patchtext"
)

// Acts implements [tree.Actor].
func (format) Acts(step tree.Step) []tree.Act {
	switch tool := step.Call.Name; tool {
	case "view", "create", "edit":
		return fileActs(step, tool)
	case "str_replace_editor": // early releases had this one tool for the three
		return fileActs(step, step.Call.Arguments().Get("command").View())
	case "apply_patch":
		return patchtext.Acts(step.Call.Arguments().Get("input").View())
	case "bash", "powershell":
		return shellActs(step)
	}
	return nil
}

func fileActs(step tree.Step, tool string) []tree.Act {
	arguments := step.Call.Arguments()
	act := tree.Act{Verb: tree.Edits, Path: arguments.Get("path").Str()}
	old, content := arguments.Get("old_str"), arguments.Get("file_text")
	switch {
	case act.Path == "":
		return nil
	case tool == "view":
		return viewActs(step, act.Path)
	case tool == "create" && content.IsString(): // it never replaces a file
		act.Verb = tree.Writes
		act.Text = content
		act.Absent = true
	case old.IsString():
		act.Changes = []tree.Replacement{{Old: old.Str(), New: arguments.Get("new_str").Str()}}
	case tool != "insert": // it is another agent's tool of that name
		return nil
	}
	return []tree.Act{act}
}

// viewActs takes a file's text from a result. That is proved by the diff beside it, which has the same lines after a space.
// Earlier releases put a number and a full stop before each line.
func viewActs(step tree.Step, path string) []tree.Act {
	diff := step.Record.At("data", "result", "detailedContent").View()
	heading, rows, _ := strings.Cut(diff, " @@\n")
	isListing := strings.Contains(heading, "\ncreate file mode") // of a directory
	output := step.Output()
	if !acting.Succeeded(step) || output == "" || isListing {
		return acting.Reads(path, nil, 0)
	}
	span := step.Call.Arguments().Get("view_range")
	if rows != " "+strings.ReplaceAll(strings.ReplaceAll(output, "\r\n", "\n"), "\n", "\n ")+"\n" {
		return acting.Reads(path, numberedLines(output), 0)
	}
	act := tree.Act{Verb: tree.Reads, Path: path, First: 1, ToEnd: true}
	if bounds := slices.Collect(span.Items()); len(bounds) == 2 {
		act.First = int(bounds[0].Int())
		act.ToEnd = bounds[1].Int() == -1
	}
	if !act.ToEnd { // the last line is shown without its end, and may have none
		output = output[:strings.LastIndexByte(output, '\n')+1]
	}
	if act.First < 1 || output == "" || !acting.Intact(output) {
		return acting.Reads(path, nil, 0)
	}
	act.Text = jsonl.Encode(output)
	return []tree.Act{act}
}

// numberedLines leaves out the last, which may be what follows the file's last end of line.
func numberedLines(output string) (lines []acting.Line) {
	for row := range strings.Lines(output) {
		line, ok := acting.Numbered(row, ". ")
		if !ok || !strings.HasSuffix(row, "\n") {
			break
		}
		lines = append(lines, line)
	}
	return lines
}

// exitNote matches the line that the client adds to what a command has printed.
var exitNote = lazy.Regexp(`\n?<(?:shellId: \S+ completed|exited|command with id: \S+ exited) with exit code (-?\d+)>$`)

// shellActs gives no verbatim output, since the client trims it and mixes in the errors.
func shellActs(step tree.Step) []tree.Act {
	arguments := step.Call.Arguments()
	run := tree.Act{Verb: tree.Runs, Command: arguments.Get("command").Str(), IsCode: step.Call.Name == "powershell"}
	if run.Command == "" {
		return nil
	}
	if step.Result == nil {
		return []tree.Act{run}
	}
	output := step.Output()
	cause := step.Record.At("data", "error", "code").View()
	run.Refused = step.Failed() && (cause == "denied" || cause == "rejected" || strings.HasPrefix(output, "Invalid inputs"))
	lastLine := max(strings.LastIndexByte(output, '\n'), 0)
	if note := exitNote().FindStringSubmatch(output[lastLine:]); note != nil {
		code, _ := strconv.Atoi(note[1])
		acting.Exited(&run, code)
		output = strings.TrimSuffix(output, note[0])
	}
	run.Output = jsonl.Encode(output)
	return []tree.Act{run}
}
