// Package parts reads the "parts" of the Gemini API, in which several agents store the content of a message.
package parts

import (
	"iter"
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// The members that say what a part is, besides "text".
const (
	Call     = "functionCall"
	Response = "functionResponse" // also the type of its block, until [Split] makes a message of that
)

// All yields the parts of content. The API takes a single part, or a string, in the place of a list.
func All(content jsonl.Value) iter.Seq[jsonl.Value] {
	return func(yield func(jsonl.Value) bool) {
		if content.IsString() || content.IsObject() {
			yield(content)
			return
		}
		for part := range content.Items() {
			if !yield(part) {
				return
			}
		}
	}
}

// Has reports whether some part of content has the member, such as [Call]. It decodes nothing.
func Has(content jsonl.Value, member string) bool {
	for part := range All(content) {
		if part.Get(member).IsObject() {
			return true
		}
	}
	return false
}

// Blocks reads content, with a block for each part.
func Blocks(content jsonl.Value) []tree.Block {
	var blocks []tree.Block
	for part := range All(content) {
		block := read(part)
		if content.IsArray() {
			block.Stored = part
		} else if block.Type == Response {
			block.Stored = content
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func read(part jsonl.Value) tree.Block {
	if part.IsString() {
		return tree.Block{Type: tree.Text, Text: part}
	}
	if call := part.Get(Call); call.IsObject() {
		return tree.Block{Type: tree.ToolCall, ID: call.Get("id").View(), Name: call.Get("name").View(), Text: call.Get("args")}
	}
	if part.Get(Response).IsObject() {
		return tree.Block{Type: Response}
	}
	if inline := part.Get("inlineData"); inline.IsObject() {
		return readInline(inline)
	}
	if file := part.Get("fileData"); file.IsObject() {
		return readReference(file)
	}
	text := part.Get("text")
	switch {
	case part.Get("thought").IsTrue():
		return tree.Block{Type: tree.Thinking, Text: text, Signature: part.Get("thoughtSignature")}
	case text.IsString():
		return tree.Block{Type: tree.Text, Text: text}
	}
	for member := range part.Members() {
		return tree.Block{Type: member}
	}
	return tree.Block{Type: "empty"}
}

func isImage(file jsonl.Value) bool { return strings.HasPrefix(file.Get("mimeType").View(), "image/") }

func readInline(inline jsonl.Value) tree.Block {
	if !isImage(inline) {
		return tree.Block{Type: tree.Document, File: tree.Document}
	}
	return tree.Block{Type: tree.Image, Name: inline.Get("mimeType").View(), Text: inline.Get("data").Or(jsonl.Encode(""))}
}

func readReference(file jsonl.Value) tree.Block {
	if !isImage(file) {
		return tree.Block{Type: tree.Document, File: tree.Document}
	}
	return tree.ImageBlock(file.Get("fileUri").View())
}

// Result reads a part that holds a [Response]. Files that a tool returned follow its text.
func Result(part jsonl.Value, t tree.Millis) tree.Message {
	stored := part.Get(Response)
	response := stored.Get("response")
	failure := response.Get("error")
	return tree.Message{
		Role:       tree.RoleToolResult,
		Time:       t,
		ToolCallID: stored.Get("id").View(),
		ToolName:   stored.Get("name").View(),
		IsError:    !failure.IsNil(),
		Content:    append(resultText(response), Blocks(stored.Get("parts"))...),
	}
}

// resultText is the output or the error. A tool may answer with any object instead, which the model then gets as JSON.
func resultText(response jsonl.Value) []tree.Block {
	if response.IsNil() {
		return nil
	}
	for _, text := range []jsonl.Value{response.Get("output"), response.Get("error"), response} {
		if text.IsString() {
			return []tree.Block{{Type: tree.Text, Text: text}}
		}
	}
	return []tree.Block{tree.TextBlock(response.Compact().Raw())}
}

// Split makes a message of each result among the blocks of whole. Whatever else it holds follows as one message of the user's role.
func Split(whole tree.Message) (messages []tree.Message) {
	rest := tree.Message{Role: tree.RoleUser, Time: whole.Time}
	for _, block := range whole.Content {
		if block.Type == Response {
			messages = append(messages, Result(block.Stored, whole.Time))
		} else {
			rest.Content = append(rest.Content, block)
		}
	}
	if len(rest.Content) > 0 {
		messages = append(messages, rest)
	}
	return messages
}
