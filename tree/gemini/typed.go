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

// fileMark is the Name of a text block that holds a file which the prompt names, or the client's words around that.
const fileMark = "@"

// promptBlocks reads a prompt so that [format.Unwrap] can tell each block by itself. If it is a command, the first
// block has what was typed as its Name.
func promptBlocks(record jsonl.Value) []tree.Block {
	blocks := slices.DeleteFunc(parts.Blocks(record.Get("content")), isEmptyText)
	shown := textOf(record.Get("displayContent"))
	inFiles := false
	for i := range blocks {
		b := &blocks[i]
		inFiles = inFiles || strings.HasPrefix(b.Text.Prefix(len(filesStart)), filesStart)
		switch {
		case b.Type != tree.Text:
		case inFiles:
			b.Name = fileMark
		case i == 0 && strings.HasPrefix(shown, "/"):
			b.Name = shown
		}
	}
	return blocks
}

// Unwrap implements [tree.Unwrapper].
func (format) Unwrap(b *tree.Block) (added, typed string) {
	text := b.Text.View()
	switch {
	case b.Name == fileMark:
		return text, ""
	case b.Name != "":
		return text, b.Name
	case strings.HasPrefix(text, hookTag):
		if hook, rest, closed := strings.Cut(text, hookEnd); closed {
			return hook + hookEnd, strings.TrimLeft(rest, "\n")
		}
	}
	return "", text
}
