package gemini

import (
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/acting"
	"sess/tree/internal/parts"
)

// injectedKey marks a message that sess has put in, and that nobody typed.
const injectedKey = "sessInjected"

const (
	filesStart = "\n--- Content from referenced files ---"
	hookEnd    = "</hook_context>"
	shellStart = "I ran the following shell command:\n```sh\n"
)

// isFromClient reports whether the client has written all of a user message, whose text has that start.
func isFromClient(start string, content jsonl.Value) bool {
	if strings.HasPrefix(start, hookTag) {
		return strings.HasSuffix(strings.TrimSpace(textOf(content)), hookEnd)
	}
	return start == "" || acting.StartsWithAny(start, shellStart, "[System: ", "System: Please continue.", "System: Potential loop detected.",
		"Here is the user's editor context", "Here is a summary of changes in the user's editor context")
}

// promptBlocks reads a prompt so that [format.Unwrap] can tell each block by itself. The texts of the files that it names are
// made one block. If it is a command, the first block has what was typed as its Name.
func promptBlocks(record jsonl.Value) []tree.Block {
	blocks := joinFiles(parts.Blocks(record.Get("content")))
	shown := textOf(record.Get("displayContent"))
	if strings.HasPrefix(shown, "/") && len(blocks) > 0 && blocks[0].Type == tree.Text {
		blocks[0].Name = shown
	}
	return blocks
}

func joinFiles(blocks []tree.Block) []tree.Block {
	first := slices.IndexFunc(blocks, func(b tree.Block) bool {
		return b.Type == tree.Text && strings.HasPrefix(b.Text.Prefix(len(filesStart)), filesStart)
	})
	if first < 0 {
		return blocks
	}
	var text strings.Builder
	joined := slices.Clone(blocks[:first])
	for _, b := range blocks[first:] {
		if b.Type == tree.Text {
			text.WriteString(b.Text.View())
		} else {
			joined = append(joined, b)
		}
	}
	return append(joined, tree.TextBlock(text.String()))
}

// Unwrap implements [tree.Unwrapper].
func (format) Unwrap(b *tree.Block) (added, typed string) {
	text := b.Text.View()
	switch {
	case b.Name != "":
		return text, b.Name
	case strings.HasPrefix(text, filesStart):
		return text, ""
	case strings.HasPrefix(text, hookTag):
		if hook, rest, closed := strings.Cut(text, hookEnd); closed {
			return hook + hookEnd, strings.TrimLeft(rest, "\n")
		}
	}
	return "", text
}
