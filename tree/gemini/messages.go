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
		return newResults(e, record.Get("content"), func(id string) bool { return slices.Contains(part.results, id) })
	case e.Kind == tree.Result:
		return newResults(e, record.Get("content"), func(string) bool { return true })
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

// isAllOfReply reports whether the client takes content as it is, without the thoughts and the calls that are stored beside it.
func isAllOfReply(content []tree.Block) bool {
	return slices.ContainsFunc(content, func(b tree.Block) bool { return b.Type == tree.ToolCall || b.Type == tree.Thinking })
}

// replyBlocks is what the client makes of a reply.
func replyBlocks(record jsonl.Value) (blocks []tree.Block) {
	content := slices.DeleteFunc(parts.Blocks(record.Get("content")), isEmptyText)
	if isAllOfReply(content) {
		for i := range content {
			content[i].ID = sentID(content[i].ID, content[i].Name)
		}
		return content
	}
	blocks = append(thoughtsOf(record), content...)
	for call := range record.Get("toolCalls").Items() {
		blocks = append(blocks, callBlock(call))
	}
	return blocks
}

func isEmptyText(b tree.Block) bool { return b.Type == tree.Text && b.Text.Prefix(1) == "" }

// thoughtsOf keeps the subject of a thought apart from its description. A search relies on each text being stored as it is shown.
func thoughtsOf(record jsonl.Value) (blocks []tree.Block) {
	for thought := range record.Get("thoughts").Items() {
		for _, text := range []jsonl.Value{thought.Get("subject"), thought.Get("description")} {
			if text.Prefix(1) != "" {
				blocks = append(blocks, tree.Block{Type: tree.Thinking, Text: text, Stored: thought})
			}
		}
	}
	return blocks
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

// split makes a message of each result in content, with its stored id. Files that follow a result are a part of it, since older
// models take none within one. Anything else comes last, as one message of the user's role.
func split(content jsonl.Value, t tree.Millis) (messages []tree.Message) {
	rest := tree.Message{Role: tree.RoleUser, Time: t}
	for _, b := range parts.Blocks(content) {
		switch last := len(messages) - 1; {
		case b.Type == parts.Response:
			messages = append(messages, parts.Result(b.Stored, t))
		case b.Holds() != "" && last >= 0:
			messages[last].Content = append(messages[last].Content, b)
		case !isEmptyText(b):
			rest.Content = append(rest.Content, b)
		}
	}
	if len(rest.Content) > 0 {
		messages = append(messages, rest)
	}
	return messages
}

// answers reports whether a result of that stored id is a call's.
func answers(id string, call jsonl.Value) bool { return id == "" || id == call.Get("id").View() }

// resultOf reads the result that is stored with a call, if there is one. After a resume that lists all the results of its turn.
func resultOf(call jsonl.Value, t tree.Millis) []tree.Message {
	stored := call.Get("result")
	if stored.IsNil() {
		return nil
	}
	t = cmp.Or(tree.ParseTime(call.Get("timestamp")), t)
	result := tree.Message{Time: t}
	all := split(stored, t)
	if own := slices.IndexFunc(all, func(m tree.Message) bool { return answers(m.ToolCallID, call) }); own >= 0 {
		result = all[own]
	}
	block := callBlock(call)
	result.Role = tree.RoleToolResult
	result.ToolCallID, result.ToolName = block.ID, block.Name
	result.IsError = result.IsError || call.Get("status").View() == "error" || call.Get("status").View() == "cancelled"
	return []tree.Message{result}
}

// newResults reads a message of results, without those that an earlier entry has.
func newResults(e *tree.Entry, content jsonl.Value, isNew func(id string) bool) (messages []tree.Message) {
	for _, m := range split(content, e.Time) {
		switch {
		case m.Role != tree.RoleToolResult:
			m.Role = tree.RoleCustom
		case !isNew(m.ToolCallID):
			continue
		}
		m.ToolCallID = sentID(m.ToolCallID, m.ToolName)
		messages = append(messages, m)
	}
	return messages
}
