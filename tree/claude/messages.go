package claude

import (
	"cmp"

	"sess/jsonl"
	"sess/tree"
)

func readBlock(stored jsonl.Value) tree.Block {
	blockType := stored.Get("type").View()
	switch blockType {
	case tree.Text:
		return tree.Block{Type: tree.Text, Text: stored.Get("text")}
	case tree.Thinking:
		return tree.Block{Type: tree.Thinking, Text: stored.Get("thinking"), Signature: stored.Get("signature")}
	case "redacted_thinking":
		return tree.Block{Type: tree.Thinking, Redacted: true, Signature: stored.Get("data")}
	case tree.Image:
		source := stored.Get("source")
		if source.Get("url").Exists() || source.Get("file_id").Exists() {
			return tree.ImageBlock(source.Get("url").View())
		}
		return tree.Block{Type: tree.Image, Text: source.Get("data").Or(jsonl.Encode("")), Name: source.Get("media_type").View()}
	case tree.Document:
		return tree.Block{Type: blockType, File: tree.Document}
	case "tool_use":
		return tree.Block{Type: tree.ToolCall, ID: stored.Get("id").View(), Name: stored.Get("name").View(), Text: stored.Get("input")}
	}
	return tree.Block{Type: blockType}
}

var stopReasons = map[string]string{"end_turn": "stop", "stop_sequence": "stop", "tool_use": "toolUse", "max_tokens": "length"}

func (format) Messages(s *tree.Session, e *tree.Entry, record jsonl.Value) []tree.Message {
	if !e.Kind.IsMessage() || e.Kind == tree.Compaction || e.Role == "" {
		return nil
	}
	d, stored := s.Decoder.(*decoder), record.Get("message")
	m := tree.Message{Role: e.Role, Time: e.Time, Model: e.Model}
	switch e.Type {
	case "attachment":
		m.Content = attachedBlocks(record.Get("attachment"))
	case "queue-operation":
		m.Content = tree.Blocks(d.queue.taken[e.Off].content, readBlock)
	default:
		m.Content = tree.Blocks(stored.Or(record).Get("content"), readBlock)
	}
	switch e.Kind {
	case tree.Reply:
		m.ReplyID = stored.Get("id").View()
		m.StopReason = stopReasons[stored.Get("stop_reason").View()]
		if record.Get("isApiErrorMessage").IsTrue() {
			m.StopReason = "error"
		}
		if s.Loaded() && stored.Get("usage").IsObject() {
			m.Usage = new(readUsage(e, record, stored, d.facts[s.Index(e.ID)].call))
		}
	case tree.Result:
		return splitResults(d, m)
	case tree.Injected:
		m.Interjected = e.Role == tree.RoleUser
		if e.Role == tree.RoleCustom {
			m.Role = tree.RoleUser
		}
	}
	return []tree.Message{m}
}

// splitResults makes a message of each result in a record, and one of whatever else
// it holds, such as what the user typed on allowing the call.
func splitResults(d *decoder, whole tree.Message) (messages []tree.Message) {
	rest := tree.Message{Role: tree.RoleUser, Time: whole.Time}
	for _, b := range whole.Content {
		if b.Type != "tool_result" {
			rest.Content = append(rest.Content, b)
			rest.Interjected = rest.Interjected || (b.Type == tree.Text && classifyText(b.Text) == typedText && !isProseNotice(b.Text))
			continue
		}
		result := readResult(b.Stored)
		result.Time = whole.Time
		result.ToolName = d.calls[result.ToolCallID].tool
		messages = append(messages, result)
	}
	if len(rest.Content) > 0 {
		messages = append(messages, rest)
	}
	return messages
}

// readResult makes a message of a tool_result block.
func readResult(block jsonl.Value) tree.Message {
	return tree.Message{
		Role: tree.RoleToolResult, ToolCallID: block.Get("tool_use_id").View(),
		IsError: block.Get("is_error").IsTrue(), Content: tree.Blocks(block.Get("content"), readBlock),
	}
}

func (format) Caption(e *tree.Entry, record jsonl.Value) string {
	return cmp.Or(record.Get("content").View(), e.Tag)
}

func (format) Settings(s *tree.Session, leaf int) (tree.Settings, error) {
	return tree.Settings{Model: s.ModelAt(leaf), ThinkingLevel: "off"}, nil
}

// Mend implements [tree.Mender].
func (format) Mend(e *tree.Entry, record jsonl.Value) (jsonl.Value, string) {
	if !e.Is(tree.Calls) {
		return jsonl.Value{}, "the message or its content is null"
	}
	patch := record.Patch()
	for _, b := range tree.Blocks(record.At("message", "content"), readBlock) {
		if b.Type == tree.ToolCall && !b.Text.IsObject() {
			patch.Replace(b.Stored, jsonl.Set(b.Stored, b.Arguments(), "input"))
		}
	}
	return patch.Apply(), "the input of a tool call is not an object"
}

func (format) Identify(start jsonl.Value) (string, bool) {
	recordType := start.Get("type").View()
	cutBeforeType := recordType == "" && start.Get("parentUuid").Exists()
	return start.Get("uuid").Str(), recordType == "user" || recordType == "assistant" || cutBeforeType
}

// Placeholder implements [tree.Mender].
func (format) Placeholder(start jsonl.Value) jsonl.Value {
	if !start.Get("parentUuid").Exists() {
		return jsonl.Value{}
	}
	return jsonl.Set(jsonl.Set(jsonl.Delete(start, "message"), "system", "type"), "sess_lost", "subtype")
}

// Echoes implements [tree.Echoer]: a result is stored a second time, for the screen.
func (format) Echoes(record jsonl.Value) jsonl.Value { return record.Get("toolUseResult") }

// EchoedFile is the data of a file in a record's echo. The model may have got that file in another record.
func (f format) EchoedFile(record jsonl.Value) jsonl.Value {
	return f.Echoes(record).At("file", "base64")
}
