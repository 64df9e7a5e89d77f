package qwen

import (
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/parts"
)

// How the parts start that the client adds to a prompt.
const (
	filesOpening    = "\n--- Content from referenced files ---"
	filesClosing    = "\n--- End of content ---"
	hookOpening     = "<qwen:user-prompt-submit-context>"
	reminderOpening = "<system-reminder>"
)

// namedFile is the [tree.Block.Name] of text that tells of a file which the user named with @. Only its neighbours show that.
const namedFile = "named file"

func startsWith(b *tree.Block, opening string) bool {
	return b.Type == tree.Text && strings.HasPrefix(b.Text.Prefix(len(opening)), opening)
}

func promptBlocks(content jsonl.Value) []tree.Block {
	blocks := parts.Blocks(content)
	inFiles := false
	for i := range blocks {
		b := &blocks[i]
		inFiles = inFiles || startsWith(b, filesOpening)
		if inFiles && b.Type == tree.Text {
			b.Name = namedFile
		}
		inFiles = inFiles && !startsWith(b, filesClosing)
	}
	return blocks
}

// Unwrap implements [tree.Unwrapper].
func (format) Unwrap(b *tree.Block) (added, typed string) {
	const reminderClosing = "</system-reminder>"
	text := b.Text.View()
	if b.Name == namedFile || startsWith(b, hookOpening) {
		return text, ""
	}
	// The interactive client puts its reminders in front of the typed words, within their part.
	typed = text
	for strings.HasPrefix(typed, reminderOpening) && strings.Contains(typed, reminderClosing) {
		_, typed, _ = strings.Cut(typed, reminderClosing)
		typed = strings.TrimLeft(typed, "\n")
	}
	return text[:len(text)-len(typed)], typed
}
