package copilot

import (
	"strings"
	"sync"

	"github.com/google/uuid"

	"sess/jsonl"
	"sess/tree"
)

// The client refuses a whole session for one event of a type that it knows, if that lacks a field or has one of another type.

// A need is a member that an object must have, or may have only with one type.
type need struct {
	key      string
	fits     func(jsonl.Value) bool
	optional bool
}

func text(key string) need   { return need{key: key, fits: jsonl.Value.IsString} }
func number(key string) need { return need{key: key, fits: jsonl.Value.IsNumber} }
func flag(key string) need   { return need{key: key, fits: isFlag} }

func isFlag(v jsonl.Value) bool { return v.IsTrue() || v.Raw() == "false" }

// listOf is an optional list of objects that have some texts.
func listOf(key string, texts ...string) need {
	return need{key: key, optional: true, fits: func(list jsonl.Value) bool {
		for item := range list.Items() {
			if !hasTexts(item, texts) {
				return false
			}
		}
		return list.IsArray()
	}}
}

// objectOf is an optional object that has some texts.
func objectOf(key string, texts ...string) need {
	return need{key: key, optional: true, fits: func(object jsonl.Value) bool { return hasTexts(object, texts) }}
}

func hasTexts(object jsonl.Value, keys []string) bool {
	for _, key := range keys {
		if !object.Get(key).IsString() {
			return false
		}
	}
	return object.IsObject()
}

// needs lists them for the data of the usual events, by type.
var needs = sync.OnceValue(func() map[string][]need {
	context := objectOf("context", "cwd")
	return map[string][]need{
		startEvent:             {text("sessionId"), number("version"), text("producer"), text("copilotVersion"), text("startTime"), context},
		resumeEvent:            {text("resumeTime"), number("eventCount"), context},
		shutdownEvent:          {text("shutdownType"), number("totalApiDurationMs"), number("sessionStartTime")},
		contextEvent:           {text("cwd")},
		clearedEvent:           {number("messagesCleared")},
		modelEvent:             {text("newModel")},
		errorEvent:             {text("errorType"), text("message")},
		usageEvent:             {objectOf("usage", "model")},
		assetEvent:             {text("assetId"), text("type"), text("mimeType"), number("byteLength"), text("data")},
		compactingEvent:        {},
		compactedEvent:         {flag("success")},
		userEvent:              {text("content"), listOf("attachments", "type")},
		replyEvent:             {text("messageId"), text("content"), listOf("toolRequests", "toolCallId", "name")},
		systemEvent:            {text("content"), text("role")},
		noticeEvent:            {text("content")},
		abortEvent:             {text("reason")},
		userCallEvent:          {text("toolCallId"), text("toolName")},
		callEvent:              {text("toolCallId"), text("toolName")},
		resultEvent:            {text("toolCallId"), flag("success"), objectOf("result", "content"), objectOf("error", "message")},
		skillEvent:             {text("name"), text("path"), text("content")},
		skillTextEvent:         {text("content"), text("source")},
		skillTextRefEvent:      {text("contentId"), text("source")},
		answerEvent:            {text("requestId")},
		permissionsEvent:       {},
		"permission.requested": {text("requestId")},
		"assistant.turn_start": {text("turnId")},
		"assistant.turn_end":   {text("turnId")},
		infoEvent:              {text("infoType"), text("message")},
		"subagent.started":     {text("toolCallId"), text("agentName")},
		"subagent.completed":   {text("toolCallId"), text("agentName")},
		"hook.start":           {text("hookInvocationId"), text("hookType")},
		"hook.end":             {text("hookInvocationId"), text("hookType"), flag("success")},
	}
})

// fault names the first field for which the client would refuse the event, or is "".
func (v *event) fault() string {
	list, known := needs()[v.kind]
	switch {
	case !known:
		return ""
	case !isUUID(v.id.View()):
		return "id"
	case v.at == 0 || !hasZone(v.time):
		return "timestamp"
	case v.parent.Raw() != "null" && !isUUID(v.parent.View()):
		return "parentId"
	case v.agent.Exists() && !v.agent.IsString():
		return "agentId"
	case !v.data.IsObject():
		return "data"
	}
	for i := range list {
		n := &list[i]
		if member := v.data.Get(n.key); !n.fits(member) && (!n.optional || !member.IsNil()) {
			return "data." + n.key
		}
	}
	return ""
}

// hasZone reports whether a time in ISO 8601 says its offset.
func hasZone(t jsonl.Value) bool {
	const shortest = len(`"2006-01-02T15:04:05Z"`)
	raw := t.Raw()
	return len(raw) >= shortest && strings.ContainsAny(raw[shortest-2:], "Z+-")
}

// writable is a time that the client takes: t, unless that is unknown or has no year of four digits.
func writable(t tree.Millis) tree.Millis {
	const lastYear = 9999
	if t <= 0 || t.Time().UTC().Year() > lastYear {
		return tree.Now()
	}
	return t
}

// Mend implements [tree.Mender]. It names the first fault, and mends all.
func (format) Mend(e *tree.Entry, record jsonl.Value) (jsonl.Value, string) {
	v := readEvent(record)
	first := v.fault()
	for field := first; field != "" && record.Exists(); field = v.fault() {
		record = mendField(&v, field, e.Time)
		v = readEvent(record)
	}
	if first == "id" {
		return record, "the id of this " + e.Type + " is no UUID"
	}
	return record, "this " + e.Type + " has no valid " + first
}

// mendField returns nothing for an event that is of no use without the field.
func mendField(v *event, field string, t tree.Millis) jsonl.Value {
	path := strings.Split(field, ".")
	stored := v.record.At(path...)
	switch field {
	case "id", "data.messageId": // the same file always gets the same
		return jsonl.Set(v.record, uuid.NewSHA1(uuid.Nil, []byte(v.record.Raw())).String(), path...)
	case "timestamp":
		return jsonl.Set(v.record, writable(t), path...)
	case "parentId":
		return jsonl.Set(v.record, nil, path...)
	case "agentId", "data.attachments", "data.context":
		return jsonl.Delete(v.record, path...)
	case "data.content":
		return jsonl.Set(v.record, asText(stored), path...)
	case "data.success":
		return jsonl.Set(v.record, v.data.Get("error").IsNil(), path...)
	case "data.result":
		return jsonl.Set(v.record, asText(stored.Get("content").Or(stored)), "data", "result", "content")
	case "data.error":
		return jsonl.Set(v.record, asText(stored.Get("message").Or(stored)), "data", "error", "message")
	case "data.toolRequests":
		return jsonl.Set(v.record, mendedRequests(stored), path...)
	}
	return jsonl.Value{}
}

// asText keeps what a value of another type says.
func asText(v jsonl.Value) jsonl.Value {
	if v.IsString() {
		return v
	}
	return jsonl.Encode(v.Or(jsonl.Value{}).Raw())
}

// mendedRequests leaves out the calls that no result could answer.
func mendedRequests(stored jsonl.Value) []jsonl.Value {
	requests := []jsonl.Value{}
	for request := range stored.Items() {
		switch {
		case !request.Get("toolCallId").IsString():
		case request.Get("name").IsString():
			requests = append(requests, request)
		default:
			requests = append(requests, jsonl.Set(request, "unknown", "name"))
		}
	}
	return requests
}

// Placeholder implements [tree.Mender]. Nothing hangs from an event.
func (format) Placeholder(jsonl.Value) jsonl.Value { return jsonl.Value{} }
