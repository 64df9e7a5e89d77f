package opencode

import (
	"cmp"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// The types of parts that hold conversation or shape it. The client sends nothing
// of the others: step-finish, snapshot, patch, retry and agent.
const (
	textPart       = "text"
	reasoningPart  = "reasoning"
	filePart       = "file"
	toolPart       = "tool"
	subtaskPart    = "subtask"
	compactionPart = "compaction"
	stepPart       = "step-start"
)

// What the client sends in the place of something stored.
const (
	question    = "What did we do so far?"
	delegated   = "The following tool was executed by the user"
	pruned      = "[Old tool result content cleared]"
	interrupted = "[Tool execution was interrupted]"
)

// fromUser decides what makes a prompt. One typed during a turn is a prompt like any other, as it is to the client.
func fromUser(part jsonl.Value) bool {
	switch part.Get("type").View() {
	case textPart, filePart, subtaskPart, "agent":
		return !part.Get("synthetic").IsTrue() && !part.Get("ignored").IsTrue()
	}
	return false
}

// Unwrap implements [tree.Unwrapper]. An ignored part is a notice for the screen: neither typed nor sent.
func (format) Unwrap(b *tree.Block) (added, typed string) {
	switch {
	case b.Stored.Get("ignored").IsTrue():
		return "", ""
	case b.Stored.Get("synthetic").IsTrue():
		return b.Text.View(), ""
	}
	return "", b.Text.View()
}

// A view is a way to read a message.
type view bool

const (
	asStored view = false
	asSent   view = true
)

// readMessages gives a reply as its steps, each followed by its results.
func readMessages(e *tree.Entry, parts []jsonl.Value, v view) []tree.Message {
	blank := tree.Message{Role: e.Role, Time: e.Time, Model: e.Model}
	if e.Role == tree.RoleCustom {
		blank.Role = tree.RoleUser
	}
	messages := []tree.Message{blank}
	step := 0 // the message of the current step
	for _, part := range parts {
		if part.Get("type").View() == stepPart && e.Kind == tree.Reply && len(messages[step].Content) > 0 {
			step = len(messages)
			messages = append(messages, blank)
		}
		b, shown := readPart(part, v)
		if v == asSent && shown {
			shown = isSent(part, blank.Role == tree.RoleUser)
		}
		if !shown {
			continue
		}
		messages[step].Content = append(messages[step].Content, b)
		if b.Type == tree.ToolCall {
			messages = append(messages, results(&b, part.Get("state"), e.Time, v)...)
		}
	}
	if step > 0 && len(messages[step].Content) == 0 {
		return messages[:step]
	}
	return messages
}

func readPart(part jsonl.Value, v view) (tree.Block, bool) {
	switch part.Get("type").View() {
	case textPart:
		return tree.Block{Type: tree.Text, Text: part.Get("text"), Stored: part}, true
	case reasoningPart:
		return tree.Block{Type: tree.Thinking, Text: part.Get("text")}, true
	case filePart:
		return fileBlock(part), true
	case toolPart:
		id, name := part.Get("callID").View(), part.Get("tool").View()
		return tree.Block{Type: tree.ToolCall, ID: id, Name: name, Text: part.At("state", "input")}, true
	case subtaskPart:
		if v == asSent {
			return tree.TextBlock(delegated), true
		}
		return tree.Block{Type: tree.Text, Text: part.Get("prompt")}, true
	}
	return tree.Block{}, false
}

// isSent judges a part that holds conversation.
func isSent(part jsonl.Value, ofUser bool) bool {
	switch part.Get("type").View() {
	case textPart:
		return !ofUser || (!part.Get("ignored").IsTrue() && part.Get("text").Prefix(1) != "")
	case filePart: // what a text file or a directory holds is in synthetic parts
		mime := part.Get("mime").View()
		return ofUser && mime != "text/plain" && mime != "application/x-directory"
	case subtaskPart:
		return ofUser
	}
	return !ofUser
}

func fileBlock(part jsonl.Value) tree.Block {
	b := tree.Block{Type: filePart, File: tree.Document, Name: part.Get("filename").View()}
	if strings.HasPrefix(part.Get("mime").View(), "image/") {
		b = tree.ImageBlock(part.Get("url").View())
	}
	b.Stored = part
	return b
}

// results is the one result of a call, or none if it never finished and none is made up.
func results(call *tree.Block, state jsonl.Value, t tree.Millis, v view) []tree.Message {
	m := tree.Message{Role: tree.RoleToolResult, Time: t, Done: tree.ParseTime(state.At("time", "end"))}
	m.ToolCallID, m.ToolName = call.ID, call.Name
	status := state.Get("status").View()
	standIn := sentInstead(state)
	switch {
	case v == asSent && standIn.Exists():
		m.Content = []tree.Block{{Type: tree.Text, Text: standIn}}
	case status == "completed":
		m.Content = []tree.Block{{Type: tree.Text, Text: state.Get("output")}}
		for attachment := range state.Get("attachments").Items() {
			m.Content = append(m.Content, fileBlock(attachment))
		}
	case status == "error":
		m.Content = []tree.Block{{Type: tree.Text, Text: state.Get("error")}}
		m.IsError = true
	case v == asSent:
		m = tree.MadeUpResult(call, interrupted, t)
	default:
		return nil
	}
	return []tree.Message{m}
}

// sentInstead is the text that takes the place of a stored result, if any does.
func sentInstead(state jsonl.Value) jsonl.Value {
	status := state.Get("status").View()
	partial := state.At("metadata", "output")
	switch {
	case status == "completed" && state.At("time", "compacted").Float() != 0:
		return jsonl.Encode(pruned)
	case status == "error" && state.At("metadata", "interrupted").IsTrue() && partial.IsString():
		return partial
	}
	return jsonl.Value{}
}

// failed reports whether the client drops a reply for its error. It keeps one that the user stopped, if that got beyond thinking.
func failed(stored jsonl.Value) bool {
	failure := stored.At("info", "error")
	if failure.Get("name").View() != abortError {
		return !failure.IsNil()
	}
	for part := range stored.Get("parts").Items() {
		if partType := part.Get("type").View(); partType != stepPart && partType != reasoningPart {
			return false
		}
	}
	return true
}

const abortError = "MessageAbortedError"

// failureText is what a reply says of its error.
func failureText(stored jsonl.Value) string {
	failure := stored.At("info", "error")
	return cmp.Or(failure.At("data", "message").View(), failure.Get("name").View())
}

// sendingFlags says whether a message is withheld or altered.
func sendingFlags(e *tree.Entry, stored jsonl.Value) (flags tree.Flags) {
	ofUser := e.Kind == tree.Prompt || e.Kind == tree.Injected
	sent, altered := false, false
	for part := range stored.Get("parts").Items() {
		switch part.Get("type").View() {
		case toolPart:
			flags |= tree.Calls
			altered = altered || sentInstead(part.Get("state")).Exists()
		case subtaskPart:
			altered = true
		case textPart, reasoningPart, filePart:
		default:
			continue
		}
		if isSent(part, ofUser) {
			sent = true
		} else {
			altered = true
		}
	}
	switch {
	case failed(stored), !sent && e.Kind != tree.Compaction:
		return flags | tree.Withheld
	case altered:
		return flags | tree.Altered
	}
	return flags
}

func (format) Messages(s *tree.Session, e *tree.Entry, record jsonl.Value) []tree.Message {
	if e.Role == "" {
		return nil
	}
	messages := readMessages(e, slices.Collect(record.Get("parts").Items()), asStored)
	first := &messages[0]
	if e.Kind == tree.Reply || e.Kind == tree.Compaction {
		first.Usage = new(s.Decoder.(*decoder).usage(e, record))
	}
	if failed(record) {
		first.StopReason = "error"
		first.Failure = failureText(record)
	}
	return messages
}

func (format) Caption(*tree.Entry, jsonl.Value) string { return "asks for a summary" }
