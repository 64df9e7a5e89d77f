package qwen_test

import (
	"testing"

	"sess/tree/internal/treetest"
	"sess/tree/qwen"
)

func echo(display string) string { return `{"toolCallResult":{"resultDisplay":` + display + `}}` }

func TestEachFormOfCallGivesItsActs(t *testing.T) {
	const edit = `{"file_path":"a","old_string":"x","new_string":"y","replace_all":true}`
	treetest.Acts(t, qwen.Format, map[string]treetest.Call{
		"a read proves no content": {Tool: "read_file", Arguments: `{"file_path":"a"}`, Result: "x\n", Want: `reads a`},
		"a write that the user changed": {
			Tool: "write_file", Arguments: `{"file_path":"a","content":"x"}`, Record: echo(`{"newContent":"y"}`), Want: `writes a "y"`,
		},
		"an edit as it came out": {
			Tool: "edit", Arguments: edit, Record: echo(`{"originalContent":"x\n","newContent":"z\n"}`), Want: `edits a "x\n">"z\n" at 1`,
		},
		"an edit whose echo was cut": {
			Tool: "edit", Arguments: edit, Record: echo(`{"originalContent":"x","newContent":"y…","newContentTruncated":true}`),
			Want: `edits a "x">"y" everywhere`,
		},
		"an edit of nothing writes": {Tool: "edit", Arguments: `{"file_path":"a","old_string":"","new_string":"y"}`, Want: `writes a "y"`},
		"another agent's edit":      {Tool: "edit", Arguments: `{"path":"a","oldText":"x","newText":"y"}`},
		"a command without an echo": {
			Tool: "run_shell_command", Arguments: `{"command":"make","directory":"/b"}`, IsError: true,
			Result: "Command: make\nDirectory: /b\nOutput: one\nError: two\nError: (none)\nExit Code: 2\nSignal: (none)",
			Want:   `runs make in /b "one\nError: two" exit 2 failed`,
		},
		"a command with one": {
			Tool: "run_shell_command", Arguments: `{"command":"ls"}`, Result: "Tool output was too large",
			Record: echo(`{"exitCode":0,"output":"a"}`), Want: `runs ls "a" exit 0`,
		},
		"a refused command": {
			Tool: "run_shell_command", Arguments: `{"command":"ls"}`, IsError: true, Result: "no",
			Record: `{"toolCallResult":{"executionStatus":"not_started"}}`, Want: `runs ls "no" refused`,
		},
	})
}
