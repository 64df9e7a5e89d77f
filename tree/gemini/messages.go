package gemini

import (
	"cmp"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/parts"
)

func (format) Messages(s *tree.Session, e *tree.Entry, record jsonl.Value) []tree.Message {
	if !e.Kind.IsMessage() {
		return nil
	}
	part, isPiece := historyOf(s).pieces[e.Off]
	switch {
	case e.Type == replyType && isPiece:
		return laterPiece(e, record, part)
	case e.Type == replyType:
		return wholeReply(e, record)
	case isPiece:
		return newResults(e, record.Get("content"), part)
	case e.Kind == tree.Prompt:
		return []tree.Message{{Role: e.Role, Time: e.Time, Content: promptBlocks(record)}}
	}
	return []tree.Message{{Role: e.Role, Time: e.Time, Content: parts.Blocks(record.Get("content"))}}
}

func (format) Caption(_ *tree.Entry, record jsonl.Value) string { return record.Get("content").Str() }

func emptyReply(record jsonl.Value) tree.Message {
	t := tree.ParseTime(record.Get("timestamp"))
	return tree.Message{
		Role: tree.RoleAssistant, Time: t, ReplyID: record.Get("id").View(),
		Model: tree.JoinModel(provider, record.Get("model").View()), Usage: usageOf(record, t),
	}
}

func wholeReply(e *tree.Entry, record jsonl.Value) []tree.Message {
	reply := emptyReply(record)
	reply.Content = replyBlocks(record)
	messages := []tree.Message{reply}
	for call := range record.Get("toolCalls").Items() {
		messages = append(messages, resultOf(call, e.Time)...)
	}
	return messages
}

// replyBlocks is what the client makes of a reply. Content that has calls or thoughts is all of it.
func replyBlocks(record jsonl.Value) (blocks []tree.Block) {
	content := slices.DeleteFunc(parts.Blocks(record.Get("content")), isEmptyText)
	if slices.ContainsFunc(content, func(b tree.Block) bool { return b.Type == tree.ToolCall || b.Type == tree.Thinking }) {
		for i := range content {
			content[i].ID = sentID(content[i].ID, content[i].Name)
		}
		return content
	}
	for thought := range record.Get("thoughts").Items() {
		blocks = append(blocks, thoughtBlock(thought))
	}
	blocks = append(blocks, content...)
	for call := range record.Get("toolCalls").Items() {
		blocks = append(blocks, callBlock(call))
	}
	return blocks
}

func isEmptyText(b tree.Block) bool { return b.Type == tree.Text && b.Text.Prefix(1) == "" }

func thoughtBlock(thought jsonl.Value) tree.Block {
	text := thought.Get("description")
	if subject := thought.Get("subject").View(); subject != "" {
		text = jsonl.Encode("**" + subject + "** " + text.View())
	}
	return tree.Block{Type: tree.Thinking, Text: text, Stored: thought}
}

func callBlock(call jsonl.Value) tree.Block {
	name := call.Get("name").View()
	return tree.Block{Type: tree.ToolCall, ID: sentID(call.Get("id").View(), name), Name: name, Text: call.Get("args")}
}

// sentID takes off the name of the tool, which the client puts in front of a call's id for its own use.
func sentID(stored, tool string) string { return strings.TrimPrefix(stored, tool+"__") }

// laterPiece reads what a further version of a reply adds.
func laterPiece(e *tree.Entry, record jsonl.Value, part piece) (messages []tree.Message) {
	reply := emptyReply(record)
	for call := range record.Get("toolCalls").Items() {
		id := call.Get("id").View()
		if slices.Contains(part.calls, id) {
			reply.Content = append(reply.Content, callBlock(call))
		}
		if slices.Contains(part.results, id) {
			messages = append(messages, resultOf(call, e.Time)...)
		}
	}
	if len(reply.Content) == 0 {
		return messages
	}
	return slices.Insert(messages, 0, reply)
}

// resultOf reads the result that is stored with a call, if there is one. After a resume that lists all the results of its turn.
// Files that follow a result are a part of it.
func resultOf(call jsonl.Value, t tree.Millis) []tree.Message {
	stored := call.Get("result")
	if stored.IsNil() {
		return nil
	}
	block := callBlock(call)
	result := tree.Message{Role: tree.RoleToolResult, Time: cmp.Or(tree.ParseTime(call.Get("timestamp")), t)}
	isOwn := true
	for _, b := range parts.Blocks(stored) {
		if b.Type != parts.Response {
			if isOwn {
				result.Content = append(result.Content, b)
			}
			continue
		}
		found := parts.Result(b.Stored, result.Time)
		isOwn = found.ToolCallID == call.Get("id").View() || found.ToolCallID == ""
		if isOwn {
			result = found
		}
	}
	result.ToolCallID, result.ToolName = block.ID, block.Name
	result.IsError = result.IsError || call.Get("status").View() == "error" || call.Get("status").View() == "cancelled"
	return []tree.Message{result}
}

// newResults reads a message of results, without those that an earlier entry has.
func newResults(e *tree.Entry, content jsonl.Value, part piece) (messages []tree.Message) {
	for _, m := range parts.Split(tree.Message{Time: e.Time, Content: parts.Blocks(content)}) {
		switch {
		case m.Role != tree.RoleToolResult:
			m.Role = tree.RoleCustom
		case !slices.Contains(part.results, m.ToolCallID):
			continue
		}
		m.ToolCallID = sentID(m.ToolCallID, m.ToolName)
		messages = append(messages, m)
	}
	return messages
}
