package copilot_test

import (
	"fmt"
	"strings"
	"testing"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/treetest"
)

// Builders of events. Each gives the members after the envelope, and log adds that.

const sessionID = "00000009-0000-4000-8000-000000000009"

func event(eventType, data string, args ...any) string {
	return fmt.Sprintf(`"type":%q,"data":{%s}`, eventType, fmt.Sprintf(data, args...))
}

var (
	start = event("session.start", `"sessionId":%q,"version":1,"producer":"p","copilotVersion":"1","startTime":"2026-03-01T10:00:00.000Z",`+
		`"selectedModel":"m","context":{"cwd":"/shop"}`, sessionID)
	compacting = event("session.compaction_start", "")
)

func prompt(text string) string {
	return event("user.message", `"content":%s`, jsonl.Encode(text).Raw())
}

func reply(text string, calls ...string) string {
	var requests []string
	for _, id := range calls {
		requests = append(requests, fmt.Sprintf(`{"toolCallId":%q,"name":"t","arguments":{}}`, id))
	}
	const data = `"messageId":"m","content":%s,"toolRequests":[%s]`
	return event("assistant.message", data, jsonl.Encode(text).Raw(), strings.Join(requests, ","))
}

func result(id, text string) string {
	return event("tool.execution_complete", `"toolCallId":%q,"success":true,"result":{"content":%s}`, id, jsonl.Encode(text).Raw())
}

func compacted(summary string) string {
	return event("session.compaction_complete", `"success":true,"summaryContent":%q`, summary)
}

// with adds members to the data of an event.
func with(event, members string) string { return strings.TrimSuffix(event, "}") + "," + members + "}" }

func by(subagent, event string) string { return fmt.Sprintf(`"agentId":%q,%s`, subagent, event) }

// idOf is the id of the nth event after the header.
func idOf(n int) string { return fmt.Sprintf("%08d-0000-4000-8000-000000000000", n) }

// log is a file of these events after a header. None names a parent, since that does not count.
func log(events ...string) string {
	var lines []string
	for n, members := range append([]string{start}, events...) {
		const created = 1772359200000
		lines = append(lines, fmt.Sprintf(`{%s,"id":%q,"timestamp":%q,"parentId":null}`, members, idOf(n), tree.Millis(created+n*1000)))
	}
	return treetest.Lines(lines...)
}

// sent is the context in one line, without the client's fixed words.
func sent(t *testing.T, stored string) string {
	t.Helper()
	return strings.NewReplacer(
		"Some of the conversation history has been summarized to free up context.\n\n", "",
		"You were originally given instructions from a user over one or more turns. Here were the user messages:\n", "",
		"<user_message>\n", "(", "\n</user_message>\n", ")", "\nHere is a summary of the prior context:\n<summary>\n", " ", "\n</summary>\n", "",
		"The execution of this tool, or a previous tool was interrupted.", "skipped",
	).Replace(treetest.Sent(t, treetest.Load(t, stored)))
}
