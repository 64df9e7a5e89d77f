package omp

import (
	"cmp"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/acting"
	"sess/tree/internal/lazy"
)

const rangePattern = `L?\d+(([-+]|\.\.)(L?\d+)?)?`

// selector matches what may follow a path to say which lines are wanted, and how.
var selector = lazy.Regexp(`(?i)(:(` + rangePattern + `(,` + rangePattern + `)*|-\d+|raw|conflicts|img)){1,2}$`)

// cutMark ends a line that was too long to show.
const cutMark = "…"

func readActs(step tree.Step, details jsonl.Value) []tree.Act {
	asked := strings.TrimPrefix(step.Call.Arguments().Get("path").Str(), "@")
	path := selector().ReplaceAllString(asked, "")
	if !isFile(path) {
		return nil
	}
	onlyPart := isPart(path)
	if source := details.At("meta", "source"); source.Get("type").View() == "path" {
		path = cmp.Or(source.Get("value").Str(), path) // the agent also finds a file by the end of its path
	}
	if !acting.Succeeded(step) || onlyPart || details.Get("summary").Exists() {
		return acting.Reads(path, nil, 0)
	}
	lines := shownLines(details)
	raw := strings.Contains(strings.ToLower(selector().FindString(asked)), "raw")
	lines, last := settleEnd(lines, details, raw)
	if size := details.Get("fileSize"); !size.IsNumber() { // the text was made from a document or a notebook
		lines = nil
	}
	return acting.Reads(path, lines, last)
}

// shownLines are those that the model got in full. The agent keeps them for the screen, without their numbers and with any CR.
func shownLines(details jsonl.Value) (lines []acting.Line) {
	shown := details.Get("displayContent")
	numbers := slices.Collect(shown.Get("lineNumbers").Items())
	texts := strings.Split(whole(shown.Get("text")).View(), "\n")
	if len(numbers) != len(texts) || details.At("truncation", "firstLineExceedsLimit").IsTrue() {
		return nil
	}
	someCut := details.At("meta", "limits", "columnTruncated").Exists()
	for i, text := range texts {
		cut := someCut && strings.HasSuffix(text, cutMark)
		if number := int(numbers[i].Int()); number > 0 && !cut {
			lines = append(lines, acting.Line{Number: number, Text: text + "\n"})
		}
	}
	return lines
}

// settleEnd finds out whether the file's last line has an end. Last is its number, or 0 if it is not shown or that cannot be told.
func settleEnd(lines []acting.Line, details jsonl.Value, raw bool) (settled []acting.Line, last int) {
	total := int(details.Get("totalLines").Int())
	if len(lines) == 0 || lines[len(lines)-1].Number != total {
		return lines, 0
	}
	size := 0
	for _, line := range lines {
		size += len(line.Text)
	}
	entire := len(lines) == total
	surplus := size - int(details.Get("fileSize").Int())
	switch {
	case entire && surplus == 0:
		return lines, total
	case raw, entire && surplus == 1: // a raw read counts what follows the last end as a line
		final := &lines[len(lines)-1]
		final.Text = strings.TrimSuffix(final.Text, "\n")
		return lines, total
	}
	return lines[:len(lines)-1], 0
}
