package gemini

import (
	"strconv"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/acting"
	"sess/tree/internal/lazy"
)

// Acts implements [tree.Actor].
func (format) Acts(step tree.Step) []tree.Act {
	arguments := step.Call.Arguments()
	if step.Call.Name == "run_shell_command" {
		return shellActs(step, arguments)
	}
	path := arguments.Get("file_path").Or(arguments.Get("absolute_path")).Str()
	switch {
	case path == "":
	case step.Call.Name == "read_file":
		return readActs(step, path)
	case step.Call.Name == "write_file":
		return []tree.Act{writeAct(path, arguments.Get("content"), displayOf(step))}
	case step.Call.Name == "replace":
		return []tree.Act{editAct(path, arguments, displayOf(step))}
	}
	return nil
}

// displayOf is what the client showed of a call's outcome.
func displayOf(step tree.Step) jsonl.Value {
	for call := range step.Record.Get("toolCalls").Items() {
		if callBlock(call).ID == step.Call.ID {
			return call.Get("resultDisplay")
		}
	}
	return jsonl.Value{}
}

// writeAct prefers the stored outcome, since the client corrects escapes, and lets the user change the text.
func writeAct(path string, content, display jsonl.Value) tree.Act {
	act := tree.Act{Verb: tree.Writes, Path: path, Text: display.Get("newContent").Or(content)}
	act.Absent = display.Get("isNewFile").IsTrue()
	if !act.Absent {
		act.Before = display.Get("originalContent")
	}
	act.Text = acting.KeepingEnds(act.Before, act.Text)
	return act
}

func editAct(path string, arguments, display jsonl.Value) tree.Act {
	old, replacement := arguments.Get("old_string"), arguments.Get("new_string")
	switch {
	case !old.IsString():
		return tree.Act{Verb: tree.Edits, Path: path}
	case old.View() == "":
		return writeAct(path, replacement, display)
	}
	all := arguments.Get("allow_multiple").IsTrue() || arguments.Get("expected_replacements").Int() > 1
	asked := tree.Replacement{Old: old.Str(), New: replacement.Str(), All: all}
	act := acting.Edited(path, display.Get("originalContent"), display.Get("newContent"), asked)
	act.Assumed = act.Before.Exists() // it is stored with plain line feeds, whatever the file has
	return act
}

var shownLines = lazy.Regexp(`^\nIMPORTANT: The file content has been truncated\.\nStatus: Showing lines (\d+)-`)

// isShortened reports whether the client has put something else in the place of a tool's output.
func isShortened(output string) bool {
	return acting.StartsWithAny(output, "<tool_output_masked>", "Output too large.") || !acting.Intact(output)
}

// readActs takes the text as the file's, but for its ends of lines: the client shows none as CRLF.
func readActs(step tree.Step, path string) []tree.Act {
	act := tree.Act{Verb: tree.Reads, Path: path}
	output, _, _ := strings.Cut(step.Output(), "\n\n--- Newly Discovered Project Context ---\n")
	isBinary := acting.StartsWithAny(output, "Binary content ", "Cannot display content of ")
	if !acting.Succeeded(step) || len(step.Result.Content) != 1 || isBinary || isShortened(output) {
		return []tree.Act{act}
	}
	if match := shownLines().FindStringSubmatch(output); match != nil {
		first, _ := strconv.Atoi(match[1])
		_, text, _ := strings.Cut(output, "--- FILE CONTENT (truncated) ---\n")
		return excerptActs(path, first, text)
	}
	act.Text = jsonl.Encode(output)
	act.First = 1
	act.ToEnd = true
	act.Assumed = true
	return []tree.Act{act}
}

// excerptActs leaves out the lines that the client has shortened.
func excerptActs(path string, first int, text string) []tree.Act {
	var lines []acting.Line
	for n, row := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		if !strings.HasSuffix(row, "... [truncated]") {
			lines = append(lines, acting.Line{Number: first + n, Text: row + "\n"})
		}
	}
	acts := acting.Reads(path, lines, 0)
	for i := range acts {
		acts[i].Assumed = true
	}
	return acts
}

// shellEnding matches what the client adds to a command's output. It leaves out an exit code of 0.
// Earlier releases give every line, with "(none)" where they have nothing to say.
var shellEnding = lazy.Regexp(`(?:\nError: \(none\))?(?:\nExit Code: (?:(\d+)|\(none\)))?(?:\nSignal: (?:0|\(none\)|(\S+)))?` +
	`(?:\nBackground PIDs: (?:[\d, ]+|\(none\)))?\nProcess Group PGID: (?:\d+|\(none\))$`)

// shellOpening matches what comes before that output. Earlier releases repeat the command there.
var shellOpening = lazy.Regexp(`^(?:Command: (?s:.*?)\nDirectory: .*\n)?Output: `)

// shellActs gives no verbatim output, since the client takes it from a terminal and trims it.
func shellActs(step tree.Step, arguments jsonl.Value) []tree.Act {
	run := tree.Act{Verb: tree.Runs, Command: arguments.Get("command").Str()}
	run.Dir = arguments.Get("dir_path").Or(arguments.Get("directory")).Str()
	if run.Command == "" {
		return nil
	}
	if step.Result == nil {
		return []tree.Act{run}
	}
	output := strings.TrimSuffix(strings.TrimPrefix(step.Output(), "<untrusted_context>\n"), "\n</untrusted_context>")
	run.Refused = step.Failed() && acting.StartsWithAny(output, "[Operation Cancelled] Reason: User denied",
		"Tool execution denied by policy", "Tool execution for ", `Tool "run_shell_command" not found`)
	run.Failed = acting.StartsWithAny(output, "Command was cancelled", "Command was automatically cancelled")
	if start := shellOpening().FindString(output); start != "" {
		output = withoutEnding(&run, output[len(start):])
	}
	run.Output = jsonl.Encode(output)
	return []tree.Act{run}
}

// withoutEnding notes how a command ended, and returns what it printed.
func withoutEnding(run *tree.Act, output string) string {
	const longestEnding = 512
	tail := output[max(len(output)-longestEnding, 0):]
	match := shellEnding().FindStringSubmatch(tail)
	if match == nil {
		return output
	}
	if signal := match[2]; signal != "" {
		run.Failed = true
	} else {
		code, _ := strconv.Atoi(match[1])
		acting.Exited(run, code)
	}
	output = strings.TrimSuffix(output, match[0])
	if output == "(empty)" {
		return ""
	}
	return output
}

// Witness implements [tree.Witness], for the commands that the user ran.
func (format) Witness(s *tree.Session) func(*tree.Entry) ([]tree.Act, error) {
	return func(e *tree.Entry) ([]tree.Act, error) {
		if e.Kind != tree.Injected {
			return nil, nil
		}
		record, err := s.Record(e)
		told, isRun := strings.CutPrefix(textOf(record.Get("content")), shellStart)
		command, output, hasOutput := strings.Cut(told, "\n```\n\nThis produced the following result:\n```\n")
		if !isRun || !hasOutput {
			return nil, err
		}
		return []tree.Act{{Verb: tree.Runs, Command: command, Output: jsonl.Encode(strings.TrimSuffix(output, "\n```"))}}, err
	}
}
