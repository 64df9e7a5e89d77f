package codex

import (
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/acting"
)

// A fragment is a text that the client writes under the role of the user.
type fragment struct {
	start, end string
	kind       tree.Kind // Instruction for standing context, which the client makes afresh
	startsTurn bool      // a rollback counts it as a turn, as it does a prompt
}

const summaryStart = "Another language model started to solve this problem"

var fragments = []fragment{
	{start: "<environment_context>", end: "</environment_context>", kind: tree.Instruction},
	{start: "# AGENTS.md instructions", end: "</INSTRUCTIONS>", kind: tree.Instruction},
	{start: "<recommended_plugins>", end: "</recommended_plugins>", kind: tree.Instruction},
	{start: "<permissions instructions>", end: "</permissions instructions>", kind: tree.Instruction},
	{start: "<user_instructions>", end: "</user_instructions>", kind: tree.Instruction, startsTurn: true},

	{start: "<turn_aborted>", end: "</turn_aborted>", kind: tree.Injected},
	{start: "<skill>", end: "</skill>", kind: tree.Injected},
	{start: "<user_shell_command>", end: "</user_shell_command>", kind: tree.Injected},
	{start: "<subagent_notification>", end: "</subagent_notification>", kind: tree.Injected},
	{start: "<agent_message_board_notification>", end: "</agent_message_board_notification>", kind: tree.Injected},
	{start: "<hook_prompt ", end: "</hook_prompt>", kind: tree.Injected},
	{start: "<codex_internal_context ", end: "</codex_internal_context>", kind: tree.Injected},
	{start: "<goal_context>", end: "</goal_context>", kind: tree.Injected},
	{start: "<external_", end: ">", kind: tree.Injected},
	{start: "<user_action>", end: "</user_action>", kind: tree.Injected, startsTurn: true},
	{start: "Warning: apply_patch was requested via ", end: "instead of exec_command.", kind: tree.Injected},
	{start: "Warning: The maximum number of unified exec processes", kind: tree.Injected},
	{start: "Warning: Your account was flagged for potentially high-risk", kind: tree.Injected},
	{start: summaryStart, kind: tree.Injected},
}

// longestStart bounds how much of a text is decoded to tell whether it can be a fragment.
const longestStart = 64

// fragmentOf finds the fragment that a text is, or returns nil. Like the client, it ignores case and surrounding space.
func fragmentOf(text jsonl.Value) *fragment {
	start := startOf(text)
	for i := range fragments {
		if f := &fragments[i]; startsFolded(start, f.start) && endsFolded(text, f.end) {
			return f
		}
	}
	return nil
}

// startOf is a text without the space in front, exact for as long as any tag is.
func startOf(text jsonl.Value) string {
	stored := strings.TrimPrefix(text.Raw(), `"`)
	start := stored[:min(len(stored), longestStart)]
	if strings.HasPrefix(start, " ") || strings.HasPrefix(start, `\`) || strings.Contains(start, `\u`) {
		return strings.TrimSpace(text.Prefix(longestStart))
	}
	return start // no tag holds a character that needs an escape
}

func startsFolded(text, start string) bool {
	return len(text) >= len(start) && strings.EqualFold(text[:len(start)], start)
}

func endsFolded(text jsonl.Value, end string) bool {
	if strings.HasSuffix(strings.TrimSuffix(text.Raw(), `"`), end) { // the usual case needs no decoding
		return true
	}
	decoded := strings.TrimSpace(text.View())
	return strings.EqualFold(decoded[max(0, len(decoded)-len(end)):], end)
}

// customType names an item that the client adds by itself: one that it does not send by its type, and a fragment by its tag.
func customType(e *tree.Entry, item jsonl.Value) string {
	if e.Kind == tree.Other && item.IsObject() {
		return e.Type
	}
	if e.Kind != tree.Injected || e.Type != messageItem {
		return ""
	}
	for block := range item.Get("content").Items() {
		if f := fragmentOf(block.Get("text")); f != nil && strings.HasPrefix(f.start, "<") {
			return strings.Trim(f.start, "<> _")
		}
	}
	return ""
}

// classifyUser decides what is a prompt. One typed during a turn is a prompt like any other, as it is to the client.
func classifyUser(item jsonl.Value) tree.Kind {
	kind := tree.Prompt
	// Newer clients say where each block came from.
	for origin := range item.At(passthrough, "content_item_kinds").Items() {
		switch origin.View() {
		case "user.text", "user.image", "user.audio":
			return tree.Prompt
		case "unknown":
		default:
			kind = tree.Injected
		}
	}
	if item.Get("sessInjected").IsTrue() {
		kind = tree.Injected
	}
	byText := kind
	for block := range item.Get("content").Items() {
		text := block.Get("text")
		switch f := fragmentOf(text); {
		case f != nil && byText != tree.Instruction:
			byText = f.kind
		case f == nil && !strings.HasPrefix(startOf(text), "<"): // among fragments, an unknown tag is most likely another
			return kind
		}
	}
	return byText
}

// The editor extension and the desktop app put context in front of a prompt. It starts with one of
// contextHeadings, and ends with a line of requestHeadings. A person may well type either, but hardly both.
var (
	contextHeadings = []string{
		"# Context from my IDE setup:", "# Selected text:", "# Files mentioned by the user:", "# Applications mentioned by the user:",
		"# Response annotations:", "# Diff comments:", "# Browser comments:", "# MCP app context:",
		"# Failing PR checks:", "# Pull request merge conflict:", "# Chrome tabs:", "# In app browser:", "<in-app-browser-context",
		"## Prior conversation with Codex:", "## Referenced chats with Codex:", "## Referenced ChatGPT conversation:",
		"## Code review guidelines:", "## Pull request fix:", "## Pull request merge task:", "## Auto resolve merge:",
	}
	requestHeadings = []string{"## My request for Codex:", "## My request:"}
)

func startsWithContext(text string) bool {
	return acting.StartsWithAny(strings.TrimSpace(text), contextHeadings...)
}

// Unwrap implements [tree.Unwrapper].
func (format) Unwrap(b *tree.Block) (added, typed string) {
	text := b.Text.View()
	f := fragmentOf(b.Text)
	if isMediaTag(text) || (f != nil && f.end != "") { // a mere start may be that of something pasted
		return text, ""
	}
	if !startsWithContext(text) {
		return "", text
	}
	read := 0
	for line := range strings.Lines(text) {
		read += len(line)
		if slices.Contains(requestHeadings, strings.TrimSpace(line)) {
			return text[:read], strings.TrimSpace(text[read:])
		}
	}
	return "", text
}

// isMediaTag recognises the blocks that the client puts around an attachment.
func isMediaTag(text string) bool {
	switch text {
	case "<image>", "</image>", "<audio>", "</audio>":
		return true
	}
	named := strings.HasPrefix(text, "<image name=") || strings.HasPrefix(text, "<audio name=")
	return named && strings.HasSuffix(text, ">") && !strings.Contains(text, "\n")
}
