package copilot

import (
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// An event is the members of one record.
type event struct {
	record, data, id, parent, time, agent jsonl.Value
	kind                                  string      // its type
	at                                    tree.Millis // its time, or 0
	line                                  int32       // set only while a file is scanned
}

func readEvent(record jsonl.Value) event {
	v := event{record: record}
	for key, member := range record.Members() {
		switch key {
		case "type":
			v.kind = member.View()
		case "data":
			v.data = member
		case "id":
			v.id = member
		case "parentId":
			v.parent = member
		case "timestamp":
			v.time = member
			v.at = tree.ParseTime(member)
		case "agentId":
			v.agent = member
		}
	}
	return v
}

// subagent names the one whose event this is, or is "". Early releases name it only by the call that started it.
func (v *event) subagent() string { return v.agent.Or(v.data.Get("parentToolCallId")).View() }

// isTyped reports whether the data of a user.message are a person's words.
func isTyped(data jsonl.Value) bool {
	source := data.Get("source").View()
	return (source == "" || source == "user") && !data.Get("isAutopilotContinuation").IsTrue()
}

// isSteering reports whether the user typed them while the agent was working.
func isSteering(data jsonl.Value) bool {
	return isTyped(data) && data.Get("delivery").View() == "steering"
}

// isQuoted reports whether a later summary repeats the message. Orders from another agent count as the user's.
func isQuoted(data jsonl.Value) bool {
	source := data.Get("source").View()
	return source == "" || source == "user" || strings.HasPrefix(source, "agent-")
}

// injectedRole tells the words of the user, or a subagent's orders, from what the client adds by itself.
func (v *event) injectedRole() string {
	if v.kind == userEvent && isQuoted(v.data) && !v.data.Get("isAutopilotContinuation").IsTrue() {
		return tree.RoleUser
	}
	return tree.RoleCustom
}

func hasText(v jsonl.Value) bool { return v.IsString() && v.Raw() != `""` }

// entryKind classifies the events that are entries. It reports false for an aside.
func (v *event) entryKind() (kind tree.Kind, isEntry bool) {
	switch v.kind {
	case userEvent:
		if isTyped(v.data) && !isSteering(v.data) {
			return tree.Prompt, true
		}
		return tree.Injected, true
	case replyEvent:
		return tree.Reply, true
	case resultEvent:
		if v.data.Get("isUserRequested").IsTrue() {
			return tree.Injected, true
		}
		return tree.Result, true
	case noticeEvent, modeNoticeEvent, skillTextEvent, skillTextRefEvent:
		return tree.Injected, true
	case compactedEvent:
		return tree.Compaction, v.data.Get("success").IsTrue() && hasText(v.data.Get("summaryContent"))
	case clearedEvent:
		return clearingKind(v.data), !v.clearsForSummary()
	case errorEvent, userCallEvent: // they are shown, but not sent
		return tree.Injected, true
	case abortEvent:
		return tree.Other, true
	case infoEvent: // as an entry, a rewind parts the session from a copy that still has the later turns
		return tree.Other, v.data.Get("infoType").View() == "rewind"
	}
	return tree.Other, false
}

func clearingKind(data jsonl.Value) tree.Kind {
	if hasText(data.Get("initialMessage")) {
		return tree.Injected
	}
	return tree.Other
}

// clearsForSummary reports whether an event is the first half of a converted compaction; see summaryField.
func (v *event) clearsForSummary() bool {
	return v.kind == clearedEvent && v.data.Get(summaryField).IsTrue()
}

// asideKind classifies the others.
func (v *event) asideKind() tree.Kind {
	switch v.kind {
	case startEvent:
		return tree.Header
	case systemEvent:
		return tree.Instruction
	case infoEvent:
		return ownKind(v.data.Get("infoType").View())
	case shutdownEvent, "session.usage_checkpoint":
		return tree.State
	}
	switch {
	case isRequestLog(v.kind):
		return tree.State
	case v.isPower():
		return tree.Permission
	}
	return tree.Other
}

func ownKind(infoType string) tree.Kind {
	switch infoType {
	case nameType:
		return tree.Name
	case labelType:
		return tree.Label
	case policyType:
		return tree.Policy
	}
	return tree.Other
}

// isRequestLog reports whether events of a type trace a request for a summary. Some hold the whole conversation.
func isRequestLog(eventType string) bool { return strings.HasPrefix(eventType, "model.") }

// comesAhead reports whether an aside is stored before the entry that it belongs to.
func (v *event) comesAhead() bool {
	switch v.kind {
	case "assistant.turn_start", "assistant.reasoning", "subagent.started", usageEvent, assetEvent, skillEvent, skillRefEvent:
		return true
	}
	return isRequestLog(v.kind) || v.clearsForSummary()
}
