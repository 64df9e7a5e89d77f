package qwen

import (
	"cmp"
	"slices"

	"sess/jsonl"
	"sess/tree"
)

// The records that sess makes from notes.

type recordJSON struct {
	UUID       string        `json:"uuid"`
	Parent     tree.Optional `json:"parentUuid"`
	SessionID  string        `json:"sessionId"`
	Timestamp  tree.Millis   `json:"timestamp"`
	Type       string        `json:"type"`
	Provenance string        `json:"provenance"`
	Cwd        string        `json:"cwd"`
	Subtype    string        `json:"subtype,omitempty"`
	Model      string        `json:"model,omitempty"`
	Message    *messageJSON  `json:"message,omitempty"`
	Usage      *countsJSON   `json:"usageMetadata,omitempty"`
	Outcome    *outcomeJSON  `json:"toolCallResult,omitempty"`
	Payload    jsonl.Value   `json:"systemPayload,omitzero"`
	Summary    bool          `json:"sessSummary,omitempty"`
	Provider   string        `json:"sessProvider,omitempty"`
	Origin     string        `json:"sessUsage,omitempty"`
}

type messageJSON struct {
	Role  string     `json:"role"`
	Parts []partJSON `json:"parts"`
}

type partJSON struct {
	Text     jsonl.Value   `json:"text,omitzero"`
	File     *fileJSON     `json:"inlineData,omitempty"`
	Call     *functionJSON `json:"functionCall,omitempty"`
	Response *functionJSON `json:"functionResponse,omitempty"`
}

type fileJSON struct {
	MediaType string      `json:"mimeType"`
	Data      jsonl.Value `json:"data"`
}

// functionJSON is a call or a result.
type functionJSON struct {
	ID        string            `json:"id"`
	Name      string            `json:"name"`
	Arguments jsonl.Value       `json:"args,omitzero"`
	Response  map[string]string `json:"response,omitempty"`
	Files     []partJSON        `json:"parts,omitempty"`
}

// outcomeJSON is what the client's screen shows of a result.
type outcomeJSON struct {
	CallID string `json:"callId"`
	Status string `json:"status"`
}

// partOf reports false for a block that has no form as a part.
func partOf(b *tree.Block) (partJSON, bool) {
	switch b.Type {
	case tree.Text:
		return partJSON{Text: b.Text}, true
	case tree.Image:
		return partJSON{File: &fileJSON{b.Name, b.Text}}, true
	case tree.ToolCall:
		return partJSON{Call: &functionJSON{ID: b.ID, Name: b.Name, Arguments: b.Arguments()}}, true
	}
	return partJSON{}, false
}

func messageOf(m *tree.Message) *messageJSON {
	out := &messageJSON{Role: userRole, Parts: []partJSON{}}
	for i := range m.Content {
		if part, ok := partOf(&m.Content[i]); ok {
			out.Parts = append(out.Parts, part)
		}
	}
	switch m.Role {
	case tree.RoleAssistant:
		out.Role = modelRole
	case tree.RoleToolResult:
		key := "output"
		if m.IsError {
			key = "error"
		}
		files := slices.DeleteFunc(out.Parts, func(part partJSON) bool { return part.File == nil })
		result := &functionJSON{ID: m.ToolCallID, Name: m.ToolName, Response: map[string]string{key: m.Join("\n")}, Files: files}
		out.Parts = []partJSON{{Response: result}}
	}
	return out
}

// A place is where a new record goes.
type place struct{ id, parent, session, cwd string }

// systemRecord makes one with any payload.
func (at place) systemRecord(t tree.Millis, subtype string, payload any) recordJSON {
	return recordJSON{
		UUID: at.id, Parent: tree.Optional(at.parent), SessionID: at.session, Timestamp: t, Cwd: at.cwd,
		Type: systemType, Provenance: systemType, Subtype: subtype, Payload: jsonl.Encode(payload),
	}
}

// compose makes the record of any note but a compaction.
func (at place) compose(note *tree.Note) recordJSON {
	type payload = map[string]string
	switch note.Kind {
	case tree.Name:
		return at.systemRecord(note.Time, nameSubtype, payload{"customTitle": note.Text, "titleSource": "manual"})
	case tree.Pointer:
		return at.systemRecord(note.Time, pointerSubtype, map[string]int{"truncatedCount": 0})
	case tree.Label:
		return at.systemRecord(note.Time, labelSubtype, payload{"target": note.Target, "label": note.Text})
	case tree.ModelChange:
		return at.systemRecord(note.Time, modelSubtype, payload{"model": note.Text})
	case tree.Policy:
		return at.systemRecord(note.Time, policySubtype, note.RulesJSON(at.session))
	}
	return at.composeMessage(note)
}

func (at place) composeMessage(note *tree.Note) recordJSON {
	m := &note.Message
	r := recordJSON{
		UUID: at.id, Parent: tree.Optional(at.parent), SessionID: at.session, Timestamp: note.Time, Cwd: at.cwd,
		Type: userType, Provenance: "real_user", Message: messageOf(m),
	}
	switch note.Kind {
	case tree.Reply:
		r.asReply(m)
	case tree.Result:
		r.Type = resultType
		r.Provenance = resultType
		r.Outcome = &outcomeJSON{CallID: m.ToolCallID, Status: "success"}
		if m.IsError {
			r.Outcome.Status = "error"
		}
	case tree.Injected, tree.BranchSummary:
		r.Subtype = noticeSubtype
		r.Provenance = systemType
		r.Payload = jsonl.Encode(map[string]string{"displayText": "Added context"})
		r.Summary = note.Kind == tree.BranchSummary
	}
	return r
}

func (r *recordJSON) asReply(m *tree.Message) {
	vendor, model := tree.SplitModel(m.Model)
	r.Type = replyType
	r.Provenance = "assistant_output"
	r.Model = model
	if cmp.Or(vendor, provider) != provider {
		r.Provider = vendor
	}
	if m.Usage != nil {
		r.Usage = countsOf(m.Usage)
		r.Origin = m.Usage.Origin()
	}
}

type compactionJSON struct {
	Info    tokensJSON     `json:"info"`
	History []*messageJSON `json:"compressedHistory"`
}

// tokensJSON tells the client how full its context is. Without it, it would go by the last reply and compact once more.
type tokensJSON struct {
	Before    int  `json:"originalTokenCount"`
	After     int  `json:"newTokenCount"`
	Estimated bool `json:"newTokenCountIsEstimated"`
	Status    int  `json:"compressionStatus"`
}

// composeCompaction takes the summary, and after it the messages that are kept.
func (at place) composeCompaction(t tree.Millis, history []tree.Message) recordJSON {
	const (
		bytesPerToken = 4
		succeeded     = 1
	)
	var payload compactionJSON
	for i := range history {
		payload.History = append(payload.History, messageOf(&history[i]))
	}
	tokens := len(tree.Describe(history))/bytesPerToken + 1
	payload.Info = tokensJSON{Before: tokens, After: tokens, Estimated: true, Status: succeeded}
	return at.systemRecord(t, compactionSubtype, payload)
}
