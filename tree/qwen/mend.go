package qwen

import (
	"cmp"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/parts"
)

// isSound reports whether the client can load and send a stored message.
func isSound(message jsonl.Value) bool {
	role := message.Get("role").View()
	content := message.Get("parts")
	return (role == userRole || role == modelRole) && content.IsArray() && all(content, jsonl.Value.IsObject)
}

// Mend implements [tree.Mender].
func (format) Mend(e *tree.Entry, record jsonl.Value) (jsonl.Value, string) {
	switch {
	case isSkipped(e):
		return mendLink(e, record)
	case e.Line == 1 && !record.Get("cwd").IsString() && (e.Type == systemType || isSound(record.Get("message"))):
		return jsonl.Set(record, "", "cwd"), "the first record names no working directory" // the writer fills it in
	case e.Kind == tree.Compaction:
		return mendCompaction(record), "the history that the compaction leaves is not a list of messages"
	case !record.Get("message").IsObject():
		return jsonl.Value{}, "the message is not an object"
	}
	role := userRole
	if e.Kind == tree.Reply {
		role = modelRole
	}
	return jsonl.Set(record, mendMessage(record.Get("message"), role), "message"), "the message lacks its role, or a list of parts"
}

// mendLink makes a record one that the client follows. The writer sees to the session's id.
func mendLink(e *tree.Entry, record jsonl.Value) (jsonl.Value, string) {
	const loss = ", so nothing before this record is resumed"
	record = jsonl.Set(record, tree.Optional(e.ParentID), "parentUuid")
	if isKnownType(e.Type) {
		return record, "sessionId or parentUuid is missing or mistyped" + loss
	}
	record = jsonl.Set(record, cmp.Or(e.Type, emptySubtype), "subtype")
	return jsonl.Set(record, systemType, "type"), "the type " + jsonl.Encode(e.Type).Raw() + " is unknown" + loss
}

// mendCompaction takes away a history of which nothing can be read, so that the messages before the record count again.
func mendCompaction(record jsonl.Value) jsonl.Value {
	var history []jsonl.Value
	for message := range record.At("systemPayload", "compressedHistory").Items() {
		role := userRole
		if stored := message.Get("role").View(); stored == modelRole || stored == replyType {
			role = modelRole
		}
		if message.IsObject() {
			history = append(history, mendMessage(message, role))
		}
	}
	if history == nil {
		return jsonl.Value{}
	}
	return jsonl.Set(record, history, "systemPayload", "compressedHistory")
}

func mendMessage(message jsonl.Value, role string) jsonl.Value {
	content := []jsonl.Value{}
	for part := range parts.All(message.Get("parts").Or(message.Get("content"))) {
		if part.IsString() {
			part = jsonl.Encode(partJSON{Text: part})
		}
		if part.IsObject() {
			content = append(content, part)
		}
	}
	return jsonl.Set(jsonl.Set(message, role, "role"), content, "parts")
}

// Placeholder implements [tree.Mender].
func (format) Placeholder(start jsonl.Value) jsonl.Value {
	if !start.Get("parentUuid").Exists() {
		return jsonl.Value{}
	}
	if !start.Get("sessionId").Exists() { // or it would be skipped in its turn
		start = jsonl.Set(start, lostSession, "sessionId")
	}
	return emptied(start)
}

// lostSession stands in a placeholder for an id that was cut off, until the record is written.
const lostSession = "lost"

// emptied is a record that keeps its place in the chain, and nothing of its content.
func emptied(record jsonl.Value) jsonl.Value {
	for _, key := range []string{"message", "toolCallResult", "usageMetadata", "model"} {
		record = jsonl.Delete(record, key)
	}
	record = jsonl.Set(record, systemType, "type")
	record = jsonl.Set(record, emptySubtype, "subtype")
	return jsonl.Set(record, struct{}{}, "systemPayload")
}
