package parts_test

import (
	"fmt"
	"strings"
	"testing"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/parts"
)

func TestContentIsReadInEveryShape(t *testing.T) {
	for stored, want := range map[string]string{
		`"hello"`:            `user: text(hello)`,
		`{"text":"hello"}`:   `user: text(hello)`,
		`["a",{"text":"b"}]`: `user: text(a) text(b)`,
		`null`:               ``,
		`[{"text":"hm","thought":true},{"executableCode":{}},{}]`:               `user: thinking(hm) executableCode() empty()`,
		`[{"functionCall":{"id":"c","name":"ls","args":{}}}]`:                   `user: toolCall(cls)`,
		`[{"inlineData":{"mimeType":"image/png","data":"AA"}}]`:                 `user: image(image/pngAA)`,
		`[{"inlineData":{"mimeType":"application/pdf","data":"AA"}}]`:           `user: document()`,
		`[{"fileData":{"mimeType":"image/png","fileUri":"gs://a"}}]`:            `user: text([image gs://a])`,
		`{"functionResponse":{"id":"c","response":{"error":"no"}}}`:             `toolResult c failed: text(no)`,
		`[{"functionResponse":{"id":"c","response":{"rows": 2}}}]`:              `toolResult c: text({"rows":2})`,
		`["also",{"functionResponse":{"id":"c","response":"a","parts":["b"]}}]`: `toolResult c: text(a) text(b); user: text(also)`,
	} {
		content, err := jsonl.Parse(stored)
		if err != nil {
			t.Fatal(err)
		}
		if got := outline(parts.Split(tree.Message{Content: parts.Blocks(content)})); got != want {
			t.Errorf("%s reads as %s, want %s", stored, got, want)
		}
		if got := parts.Has(content, parts.Response); got != strings.HasPrefix(want, tree.RoleToolResult) {
			t.Errorf("%s has a result: %v", stored, got)
		}
	}
}

func outline(messages []tree.Message) string {
	var lines []string
	for _, m := range messages {
		line := strings.TrimSpace(m.Role + " " + m.ToolCallID)
		if m.IsError {
			line += " failed"
		}
		line += ":"
		for _, b := range m.Content {
			line += fmt.Sprintf(" %s(%s%s%s)", b.Type, b.ID, b.Name, b.Text.View())
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}
