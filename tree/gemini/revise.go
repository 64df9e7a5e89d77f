package gemini

import (
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/parts"
)

// What becomes of one record that an operation has changed.

// Nested implements [tree.Nester]. A reply whose content is all of it has its thoughts a second time.
func (format) Nested(_ *tree.Session, e *tree.Entry, record jsonl.Value) []tree.Message {
	if e.Kind != tree.Reply || e.Is(tree.Continues) || !isAllOfReply(parts.Blocks(record.Get("content"))) {
		return nil
	}
	repeated := tree.Message{Role: tree.RoleAssistant, Content: thoughtsOf(record)}
	if len(repeated.Content) == 0 {
		return nil
	}
	return []tree.Message{repeated}
}

// entryFor describes a message that has no entry, so that a transform reaches its content.
func entryFor(record jsonl.Value) *tree.Entry {
	e := &tree.Entry{Type: record.Get("type").View(), Kind: tree.Injected, Role: tree.RoleCustom}
	e.Off = -1 // that of no piece
	switch {
	case e.Type == replyType:
		e.Kind, e.Role = tree.Reply, tree.RoleAssistant
	case parts.Has(record.Get("content"), parts.Response):
		e.Kind, e.Role = tree.Result, tree.RoleToolResult
	}
	return e
}

// joined is the next version of a reply: the last one, with the calls and results that a piece adds.
func joined(last, next jsonl.Value, part piece) jsonl.Value {
	earlier := slices.Collect(last.Get("toolCalls").Items())
	var calls []jsonl.Value
	for call := range next.Get("toolCalls").Items() {
		switch n := len(calls); {
		case n >= len(earlier):
		case slices.Contains(part.results, call.Get("id").View()):
			call = jsonl.Set(call, earlier[n].Get("args"), "args")
		default:
			call = earlier[n]
		}
		calls = append(calls, call)
	}
	patch := next.Patch()
	patch.Replace(next.Get("toolCalls"), calls)
	for _, key := range []string{"id", "content", "thoughts"} {
		patch.Replace(next.Get(key), last.Get(key))
	}
	return patch.Apply()
}

// withoutStaleEchoes takes from a reply what repeats a result that has changed: what the screen showed, and the lists of all the
// turn's results that a resume gives each call. It reports whether any has changed.
func withoutStaleEchoes(revised, stored jsonl.Value) (record jsonl.Value, changed bool) {
	before := slices.Collect(stored.Get("toolCalls").Items())
	patch := revised.Patch()
	for n, call := range slices.Collect(revised.Get("toolCalls").Items()) {
		result := call.Get("result")
		if n < len(before) && result.Raw() != before[n].Get("result").Raw() {
			patch.Remove(call.Get("resultDisplay"))
			changed = true
		}
		isOwn := true
		for part := range result.Items() {
			if response := part.Get(parts.Response); response.IsObject() {
				isOwn = answers(response.Get("id").View(), call)
			}
			if !isOwn {
				patch.Remove(part)
			}
		}
	}
	return patch.Apply(), changed
}

// withoutStaleDisplay takes what was typed out of a prompt that has been reworded.
func withoutStaleDisplay(revised, stored jsonl.Value) jsonl.Value {
	if textOf(revised.Get("content")) == textOf(stored.Get("content")) {
		return revised
	}
	return jsonl.Delete(revised, "displayContent")
}

// inClientTerms mends the texts that a filter has put in the place of files. The API knows no type in a part, and takes
// only files within a result. One beside a result would pass for words of the user.
func inClientTerms(record jsonl.Value) jsonl.Value {
	patch := record.Patch()
	mend := func(list jsonl.Value) {
		holdsResults := parts.Has(list, parts.Response)
		for part := range list.Items() {
			if isStandIn(part) && holdsResults {
				patch.Remove(part)
			} else if isStandIn(part) {
				patch.Remove(part.Get("type"))
			}
			for inner := range part.At(parts.Response, "parts").Items() {
				if isStandIn(inner) {
					patch.Remove(inner)
				}
			}
		}
	}
	mend(record.Get("content"))
	for call := range record.Get("toolCalls").Items() {
		mend(call.Get("result"))
	}
	return patch.Apply()
}

// isStandIn knows a [tree.StoredText].
func isStandIn(part jsonl.Value) bool { return part.Get("type").View() == tree.Text }
