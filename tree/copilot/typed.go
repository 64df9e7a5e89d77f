package copilot

import (
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// A prompt is stored twice: as it was typed, which is its message, and as it is sent, which only a replay shows.

// wrapping is the [tree.Block.Name] of a text that the client has put around a prompt.
const wrapping = "wrapping"

// Unwrap implements [tree.Unwrapper].
func (format) Unwrap(b *tree.Block) (added, typed string) {
	if b.Name == wrapping {
		return b.Text.View(), ""
	}
	return "", b.Text.View()
}

// isWrapped reports whether the data of a user.message may be sent with more than was typed.
func isWrapped(data jsonl.Value) bool {
	return data.Get("transformedContent").IsString() || data.Get("attachments").Count() > 0
}

// timeEnd ends the time of day, which the client puts first.
const timeEnd = "</current_datetime>\n\n"

// sentBlocks are the pieces of the one text that is sent: what the client put in front, the prompt, and what it appended.
// The prompt is not what was typed if that was the command of a skill.
func sentBlocks(data jsonl.Value) (blocks []tree.Block) {
	typed := data.Get("content").View()
	sent := data.Get("transformedContent").Or(data.Get("content")).View()
	start, end := 0, len(sent)
	if at := strings.Index(sent, timeEnd); at >= 0 && sent != typed && strings.HasPrefix(sent, "<current_datetime>") {
		start = at + len(timeEnd)
	}
	if at := strings.Index(sent[start:], typed); typed != "" && (at == 0 || (at > 0 && typed[0] != '/')) {
		start += at
		end = start + len(typed)
	}
	wrap := func(text string) {
		if text != "" {
			blocks = append(blocks, tree.Block{Type: tree.Text, Name: wrapping, Text: jsonl.Encode(text)})
		}
	}
	wrap(sent[:start])
	blocks = append(blocks, tree.TextBlock(sent[start:end]))
	wrap(sent[end:] + taggedFiles(data))
	return blocks
}

// taggedFiles lists those that a prompt mentions.
func taggedFiles(data jsonl.Value) string {
	list := ""
	for attachment := range data.Get("attachments").Items() {
		if line := attachment.Get("taggedFilesEntry").View(); line != "" {
			list += line + "\n"
		}
	}
	if list == "" {
		return ""
	}
	return "\n\n\n\n<tagged_files>\n" + list + "</tagged_files>"
}
