package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/acting"
	"sess/tree/internal/lazy"
)

// Touches implements [tree.Worker].
func (f format) Touches(call *tree.Block) (paths []string, edits bool) {
	return acting.Touches(f.Acts(tree.Step{Call: call}))
}

// Acts implements [tree.Actor]. The client stores a second copy of each result for its screen, which says more than the model got.
func (f format) Acts(step tree.Step) []tree.Act {
	args := step.Call.Arguments()
	echo := f.Echoes(step.Record)
	act := tree.Act{Path: cmp.Or(args.Get("file_path").Str(), args.Get("notebook_path").Str())}
	switch step.Call.Name {
	case "Bash":
		return command(step, echo)
	case "Read":
		act = read(act.Path, step, echo)
	case "NotebookRead":
		act.Verb = tree.Reads
	case "Write":
		act.Verb = tree.Writes
		act.Text = echo.Get("content").Or(args.Get("content"))
		act.Before = echo.Get("originalFile")
		act.Absent = echo.Get("type").View() == "create" || strings.HasPrefix(step.Output(), "File created successfully")
	case "Edit", "MultiEdit":
		act = edit(act.Path, args, echo)
	case "NotebookEdit":
		act.Verb = tree.Edits
		act.Before = echo.Get("original_file")
		if after := echo.Get("updated_file"); after.Prefix(1) != "" {
			act.Verb, act.Text = tree.Writes, after
		}
	}
	if act.Verb == 0 || act.Path == "" {
		return nil
	}
	return []tree.Act{act}
}

func edit(path string, args, echo jsonl.Value) tree.Act {
	act := tree.Act{Verb: tree.Edits, Path: path, Before: echo.Get("originalFile").Or(echo.Get("originalFileContents"))}
	given := slices.Collect(args.Get("edits").Items())
	if len(given) == 0 {
		given = []jsonl.Value{args}
	}
	for _, e := range given {
		r := tree.Replacement{Old: e.Get("old_string").Str(), New: e.Get("new_string").Str(), All: e.Get("replace_all").IsTrue()}
		// The user may have changed the edit, and the client makes quotes fit the file.
		if len(given) == 1 && echo.Get("newString").IsString() {
			r.Old, r.New = echo.Get("oldString").Str(), echo.Get("newString").Str()
		}
		// Where nothing takes the place of a text that ends its line, the client removes that end too.
		r.TakesEnd = r.New == "" && !strings.HasSuffix(r.Old, "\n")
		act.Changes = append(act.Changes, r)
	}
	if first := act.Changes[0]; first.Old == "" && len(given) == 1 { // that is how it makes a file
		return tree.Act{Verb: tree.Writes, Path: path, Text: jsonl.Encode(first.New), Absent: true}
	}
	if act.Before.Raw() == `""` { // newer clients store nothing for a large file
		act.Before = jsonl.Value{}
	}
	return act
}

// What the client shows of a file at most.
const (
	mostLinesRead   = 2000
	longestLineRead = 2000
)

func read(path string, step tree.Step, echo jsonl.Value) tree.Act {
	if file := echo.Get("file"); echo.Get("type").View() == tree.Text && file.Get("content").IsString() {
		return shown(path, file)
	}
	act := tree.Act{Verb: tree.Reads, Path: path}
	first, lines := numberedLines(step.Output())
	if len(lines) == 0 || slices.ContainsFunc(lines, func(line string) bool { return len(line) >= longestLineRead }) {
		return act
	}
	act.First = first
	act.ToEnd = len(lines) < cmp.Or(int(step.Call.Arguments().Get("limit").Int()), mostLinesRead)
	act.Text = linesText(strings.Join(lines, "\n"), act.ToEnd)
	return act
}

// shown reads the client's record of what it has shown. It counts the empty text after the last line feed as a line.
func shown(path string, file jsonl.Value) tree.Act {
	act := tree.Act{Verb: tree.Reads, Path: path, First: max(int(file.Get("startLine").Int()), 1), Text: file.Get("content")}
	lines := file.Get("numLines").Int()
	act.ToEnd = int64(act.First)+lines > file.Get("totalLines").Int()
	switch {
	case lines == 0 && act.First > 1:
		return tree.Act{Verb: tree.Reads, Path: path}
	case !act.ToEnd:
		act.Text = linesText(act.Text.View(), false)
	}
	return act
}

func linesText(joined string, toEnd bool) jsonl.Value {
	if toEnd {
		return jsonl.Encode(joined)
	}
	return jsonl.Encode(joined + "\n")
}

var lineNumber = lazy.Regexp(`^ *(\d+)(?:→|\t|$)`)

// numberedLines takes the numbers off the lines that start a result.
func numberedLines(output string) (first int, lines []string) {
	for line := range strings.SplitSeq(output, "\n") {
		found := lineNumber().FindStringSubmatch(line[:min(len(line), 16)])
		if found == nil {
			break
		}
		n, _ := strconv.Atoi(found[1])
		if len(lines) == 0 {
			first = n
		}
		if n != first+len(lines) {
			break
		}
		lines = append(lines, line[len(found[0]):])
	}
	return first, lines
}

var exitCode = lazy.Regexp(`^Exit code (\d+)\n?`)

func command(step tree.Step, echo jsonl.Value) []tree.Act {
	args := step.Call.Arguments()
	act := tree.Act{Verb: tree.Runs, Command: args.Get("command").Str()}
	if act.Command == "" {
		return nil
	}
	// The shell keeps its directory, and a result names the one that it ended in.
	if !strings.Contains(act.Command, "cd ") {
		act.Dir = step.Record.Get("cwd").Str()
	}
	output := step.Output()
	switch status := exitCode().FindStringSubmatch(output); {
	case status != nil && step.Failed():
		code, _ := strconv.Atoi(status[1])
		act.Exit = &code
		output = output[len(status[0]):]
	case acting.Succeeded(step) && !echo.Get("backgroundTaskId").Exists() && !args.Get("run_in_background").IsTrue():
		act.Exit = new(0)
	}
	act.Refused = step.Failed() && act.Exit == nil && neverRan(output)
	act.Output = jsonl.Encode(output)
	return []tree.Act{act}
}

// neverRan reports whether an error says that the command never ran.
func neverRan(output string) bool {
	return acting.StartsWithAny(output, "The user doesn't want", "Permission ", "<tool_use_error>", "This command requires approval")
}
