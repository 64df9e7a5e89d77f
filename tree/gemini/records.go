package gemini

import (
	"strings"
	"unicode"

	"sess/jsonl"
	"sess/tree/internal/parts"
)

// A recordKind is what a line does. Its keys decide that.
type recordKind int

const (
	otherRecord recordKind = iota
	rewindRecord
	patchRecord
	messageRecord
	setRecord
	headerRecord
)

const (
	rewindKey = "$rewindTo"
	patchKey  = "$patch"
	setKey    = "$set"
)

// The types of the messages that are sent. Any other is a notice for the screen.
const (
	userType  = "user"
	replyType = "gemini"
)

// The types of sess's own records. They have no id, or the client would take them for messages.
const (
	labelType   = "sess_label"
	modelType   = "sess_model"
	policyType  = "sess_policy"
	nameType    = "sess_name"    // also sets the summary
	switchType  = "sess_switch"  // also sets the list
	renewalType = "sess_renewal" // also sets the time of the last update
)

// kindOf asks in the client's order.
func kindOf(v jsonl.Value) recordKind {
	switch {
	case v.Get(rewindKey).IsString():
		return rewindRecord
	case v.Get(patchKey).IsObject():
		return patchRecord
	case v.Get("id").IsString():
		return messageRecord
	case v.Get(setKey).IsObject():
		return setRecord
	case v.Get("sessionId").IsString() && (v.Get("projectHash").IsString() || v.Get("startTime").IsString()):
		return headerRecord
	}
	return otherRecord
}

// openingLength is enough of a text to see which of the client's own it is.
const openingLength = 128

// opening is the start of what content says, without leading space. As for the client, a part that is no text counts as a bracket.
func opening(content jsonl.Value) string {
	isSpace := func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }
	for part := range parts.All(content) {
		if isNoText(part) {
			return "["
		}
		text := part.Get("text").Or(part)
		start := text.Prefix(openingLength)
		if trimmed := strings.TrimLeftFunc(start, isSpace); trimmed != "" && len(trimmed) == len(start) {
			return start
		}
		if rest := strings.TrimLeftFunc(text.View(), isSpace); rest != "" {
			return rest
		}
	}
	return ""
}

func isNoText(part jsonl.Value) bool {
	for key := range part.Members() {
		switch key {
		case "thought", parts.Call, parts.Response, "inlineData", "fileData", "videoMetadata", "executableCode", "codeExecutionResult":
			return true
		}
	}
	return false
}

const (
	contextTag = "<session_context>"
	hookTag    = "<hook_context>"
)

// isDropped reports whether the client leaves out a user message with that opening when it resumes.
func isDropped(start string) bool {
	return start == "" || start[0] == '/' || start[0] == '?' || strings.HasPrefix(start, contextTag) || strings.HasPrefix(start, hookTag)
}

// isConversation reports whether a message keeps its session from being deleted as empty.
func isConversation(message jsonl.Value) bool {
	start := opening(message.Get("content"))
	switch message.Get("type").View() {
	case userType:
		return !isDropped(start)
	case replyType:
		return start != "" || message.Get("toolCalls").Count() > 0 || message.Get("thoughts").Count() > 0
	}
	return false
}

// textOf joins the texts of content.
func textOf(content jsonl.Value) string {
	var text strings.Builder
	for part := range parts.All(content) {
		text.WriteString(part.Get("text").Or(part).View())
	}
	return text.String()
}

// placeholderID is that of a message with which sess keeps a session that has no conversation yet.
const placeholderID = "sess-placeholder"

// placeholder holds only a thought, which counts as conversation and is never sent.
func placeholder(t string) jsonl.Value {
	type thought struct {
		Subject     string `json:"subject"`
		Description string `json:"description"`
	}
	return jsonl.Encode(struct {
		ID       string    `json:"id"`
		Time     string    `json:"timestamp"`
		Type     string    `json:"type"`
		Content  string    `json:"content"`
		Thoughts []thought `json:"thoughts"`
	}{ID: placeholderID, Time: t, Type: replyType, Thoughts: []thought{{"New session", "Nothing has been said yet."}}})
}
