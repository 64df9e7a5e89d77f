package qwen

import (
	"cmp"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/parts"
)

func (format) Messages(s *tree.Session, e *tree.Entry, record jsonl.Value) []tree.Message {
	content := record.At("message", "parts")
	m := tree.Message{Role: e.Role, Time: e.Time}
	switch e.Kind {
	case tree.Compaction:
		summary, _ := compacted(e, record)
		return []tree.Message{summary}
	case tree.Prompt:
		m.Content = promptBlocks(content)
	case tree.Reply:
		return []tree.Message{readReply(e, record)}
	case tree.Result:
		m.Content = parts.Blocks(content)
		return parts.Split(m)
	case tree.Injected:
		m.Role = tree.RoleUser
		m.Interjected = e.Role == tree.RoleUser
		m.Content = promptBlocks(content)
	case tree.BranchSummary:
		m.Content = parts.Blocks(content)
	default:
		return nil
	}
	return []tree.Message{m}
}

func readReply(e *tree.Entry, record jsonl.Value) tree.Message {
	m := tree.Message{Role: tree.RoleAssistant, Time: e.Time, Model: e.Model}
	if e.Type == systemType {
		m.StopReason = "error"
		m.Failure = record.At("systemPayload", "uiEvent", "error_message").View()
		return m
	}
	m.Content = parts.Blocks(record.At("message", "parts"))
	if record.Get("usageMetadata").IsObject() {
		m.Usage = new(readUsage(e, record))
	}
	return m
}

// Nested implements [tree.Nester].
func (format) Nested(_ *tree.Session, e *tree.Entry, record jsonl.Value) []tree.Message {
	if e.Kind != tree.Compaction {
		return nil
	}
	_, rest := compacted(e, record)
	return rest
}

// compacted reads the history that a compaction leaves. That is a summary, a made-up answer to it, and recent files.
// After /compress-fast it is the conversation without old tool output, and the first prompt stands for the summary.
func compacted(e *tree.Entry, record jsonl.Value) (summary tree.Message, rest []tree.Message) {
	for stored := range record.At("systemPayload", "compressedHistory").Items() {
		m := tree.Message{Role: tree.RoleAssistant, Time: e.Time, Content: parts.Blocks(stored.Get("parts"))}
		if stored.Get("role").View() == modelRole {
			rest = append(rest, m)
		} else {
			rest = append(rest, parts.Split(m)...)
		}
	}
	for len(rest) > 0 && isStartupContext(&rest[0]) {
		rest = rest[1:]
	}
	summary = tree.Message{Role: tree.RoleCompaction, Time: e.Time}
	if len(rest) == 0 || rest[0].Role != tree.RoleUser || rest[0].Content[0].Type != tree.Text {
		return summary, rest
	}
	first := &rest[0]
	summary.Content = first.Content[:1:1]
	first.Content = first.Content[1:]
	if len(first.Content) == 0 {
		return summary, rest[1:]
	}
	return summary, rest
}

// isStartupContext reports whether a message holds only what the client supplies anew whenever it starts.
func isStartupContext(m *tree.Message) bool {
	isOther := func(b tree.Block) bool { return !startsWith(&b, reminderOpening) }
	return m.Role == tree.RoleUser && !slices.ContainsFunc(m.Content, isOther)
}

func (format) Caption(e *tree.Entry, record jsonl.Value) string {
	payload := record.Get("systemPayload")
	switch e.Kind {
	case tree.Name:
		return payload.Get("customTitle").View()
	case tree.Label:
		return payload.Get("label").View()
	case tree.ModelChange:
		return e.Model
	}
	event := strings.TrimPrefix(payload.At("uiEvent", "event.name").View(), "qwen-code.")
	return cmp.Or(payload.Get("rawCommand").View(), event, e.Tag)
}

func (format) Settings(s *tree.Session, leaf int) (tree.Settings, error) {
	return tree.Settings{Model: s.ModelAt(leaf), ThinkingLevel: "off"}, nil
}

// Echoes implements [tree.Echoer]: a result is stored a second time, for the screen.
func (format) Echoes(record jsonl.Value) jsonl.Value {
	return record.At("toolCallResult", "resultDisplay")
}

// DropDerived implements [tree.Deriver]: a signature no longer fits a thought in which something was masked.
func (format) DropDerived(original, masked jsonl.Value) (jsonl.Value, string) {
	if original.Raw() == masked.Raw() {
		return masked, ""
	}
	patch := masked.Patch()
	dropped := ""
	for _, b := range blocksOf(masked) {
		if b.Type == tree.Thinking && b.Signature.View() != "" && strings.Contains(b.Text.Raw(), tree.MaskMark) {
			patch.Replace(b.Stored, partJSON{Text: jsonl.Encode(tree.MaskMark + "thinking]")})
			dropped = "signed thinking"
		}
	}
	return patch.Apply(), dropped
}

// blocksOf lists the parts of a record's message, or of all the messages that it holds as a compaction.
func blocksOf(record jsonl.Value) []tree.Block {
	blocks := parts.Blocks(record.At("message", "parts"))
	for stored := range record.At("systemPayload", "compressedHistory").Items() {
		blocks = append(blocks, parts.Blocks(stored.Get("parts"))...)
	}
	return blocks
}
