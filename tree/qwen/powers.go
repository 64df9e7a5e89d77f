package qwen

import (
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// What the client obeys when it resumes.

const goalSubtype = "goal_state"

// hasActiveGoal reports whether a record sets a goal that the client would go on working towards, with no prompt.
func hasActiveGoal(e *tree.Entry, record jsonl.Value) bool {
	return e.Tag == goalSubtype && record.At("systemPayload", "snapshot", "goal", "status").View() == "active"
}

// withGoalPaused leaves it to the user to take the goal up again.
func withGoalPaused(record jsonl.Value) jsonl.Value {
	return jsonl.Set(record, "paused", "systemPayload", "snapshot", "goal", "status")
}

// Runs implements [tree.Runner]. The client wakes a subagent with the approval mode, sandbox and server that this file names.
func (format) Runs(side string) string {
	if strings.HasSuffix(strings.ToLower(side), metaEnding) { // some file systems ignore case
		return "subagent under its stored permissions"
	}
	return ""
}
