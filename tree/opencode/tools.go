package opencode

import (
	"strconv"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/acting"
	"sess/tree/internal/lazy"
	"sess/tree/internal/patchtext"
)

// Touches implements [tree.Worker].
func (f format) Touches(call *tree.Block) (paths []string, edits bool) {
	return acting.Touches(f.Acts(tree.Step{Call: call}))
}

// Acts implements [tree.Actor].
func (format) Acts(step tree.Step) []tree.Act {
	switch step.Call.Name {
	case "read", "write", "edit", "multiedit":
		return fileActs(step)
	case "patch", "apply_patch":
		return patchtext.Acts(step.Call.Arguments().Get("patchText").View())
	case "bash":
		return shellActs(step)
	}
	return nil
}

// metadataOf is what the tool noted beside its result.
func metadataOf(step tree.Step) jsonl.Value {
	for part := range step.Record.Get("parts").Items() {
		if part.Get("callID").View() == step.Call.ID {
			return part.At("state", "metadata")
		}
	}
	return jsonl.Value{}
}

func fileActs(step tree.Step) []tree.Act {
	arguments := step.Call.Arguments()
	path := arguments.Get("filePath").Str()
	if path == "" {
		return nil
	}
	switch step.Call.Name {
	case "read":
		return readActs(path, step.Output())
	case "write":
		act := writeAct(path, arguments.Get("content"))
		act.Absent = metadataOf(step).Get("exists").Raw() == "false"
		return []tree.Act{act}
	case "edit":
		return []tree.Act{editAct(path, arguments, metadataOf(step).Get("filediff"))}
	}
	var acts []tree.Act
	for edit := range arguments.Get("edits").Items() {
		acts = append(acts, editAct(path, edit, jsonl.Value{}))
	}
	return acts
}

func writeAct(path string, content jsonl.Value) tree.Act {
	act := tree.Act{Verb: tree.Writes, Path: path}
	if content.IsString() {
		act.Text = content
	}
	return act
}

// editAct makes no use of the stored patch, whose lines have lost the indentation that they share.
// Earlier releases stored the whole file, before and after.
func editAct(path string, edit, stored jsonl.Value) tree.Act {
	old, replacement := edit.Get("oldString"), edit.Get("newString")
	switch {
	case !old.IsString():
		return tree.Act{Verb: tree.Edits, Path: path}
	case old.View() == "":
		return writeAct(path, replacement)
	}
	asked := tree.Replacement{Old: old.Str(), New: replacement.Str(), All: edit.Get("replaceAll").IsTrue()}
	return acting.Edited(path, stored.Get("before"), stored.Get("after"), asked)
}

var endOfFile = lazy.Regexp(`^\n\(End of file - total (\d+) lines\)`)

// longestLine is the length at which the client cuts a line, in characters, of which each takes a byte or more.
const longestLine = 2000

// readActs takes the numbered lines out of a result. Earlier releases wrote "00001| ", and counted what follows the last end as a line.
func readActs(path, output string) []tree.Act {
	separator := "| "
	rows, early := strings.CutPrefix(output, "<file>\n")
	if !early {
		separator = ": "
		_, rows, _ = strings.Cut(output, "<type>file</type>\n<content>")
		rows = strings.TrimPrefix(rows, "\n")
	}
	var lines []acting.Line
	for row := range strings.Lines(rows) {
		line, ok := acting.Numbered(row, separator)
		if !ok {
			break
		}
		rows = rows[len(row):]
		if len(line.Text) <= longestLine || !strings.Contains(line.Text[longestLine:], "...") {
			lines = append(lines, line)
		}
	}
	last := 0
	if match := endOfFile().FindStringSubmatch(rows); match != nil {
		last, _ = strconv.Atoi(match[1])
	}
	if n := len(lines) - 1; early && n >= 0 && lines[n].Number == last {
		lines[n].Text = strings.TrimSuffix(lines[n].Text, "\n")
	}
	acts := acting.Reads(path, lines, last)
	for i := range acts {
		acts[i].Assumed = !early // it shows neither a CR, nor whether the last line has an end
	}
	return acts
}

// shellActs also serves a command that the user ran, which is stored as a call, though without its exit code.
func shellActs(step tree.Step) []tree.Act {
	arguments := step.Call.Arguments()
	run := tree.Act{Verb: tree.Runs, Command: arguments.Get("command").Str(), Dir: arguments.Get("workdir").Str()}
	if run.Command == "" {
		return nil
	}
	if step.Result == nil {
		return []tree.Act{run}
	}
	output := step.Output()
	run.Refused = step.Failed() && acting.StartsWithAny(output, "The user rejected permission", "The user has specified a rule")
	metadata := metadataOf(step)
	if code := metadata.Get("exit"); code.IsNumber() {
		acting.Exited(&run, int(code.Int()))
	} else {
		output, run.Failed = withoutStopNote(output)
	}
	if output == "(no output)" {
		output = ""
	}
	run.Output = jsonl.Encode(output)
	run.Verbatim = run.Exit != nil && metadata.Get("truncated").Raw() == "false" && acting.Intact(output)
	return []tree.Act{run}
}

// withoutStopNote takes off the note on a command that was aborted or ran out of time.
func withoutStopNote(output string) (printed string, stopped bool) {
	for _, tag := range []string{"shell_metadata", "bash_metadata", "metadata"} {
		if at := strings.LastIndex(output, "\n\n<"+tag+">\n"); at >= 0 && strings.HasSuffix(output, "</"+tag+">") {
			return output[:at], true
		}
	}
	return output, false
}
