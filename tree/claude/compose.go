package claude

import (
	"cmp"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/wire"
)

// The records that sess makes from neutral messages.

type recordJSON struct {
	Parent        tree.Optional `json:"parentUuid"`
	LogicalParent string        `json:"logicalParentUuid,omitempty"`
	Sidechain     bool          `json:"isSidechain"`
	Type          string        `json:"type"`
	Subtype       string        `json:"subtype,omitempty"`
	Content       string        `json:"content,omitempty"`
	Message       *messageJSON  `json:"message,omitempty"`
	Meta          bool          `json:"isMeta,omitempty"`
	Summary       bool          `json:"isCompactSummary,omitempty"`
	Empty         bool          `json:"sessPlaceholder,omitempty"`
	Compact       *compactJSON  `json:"compactMetadata,omitempty"`
	UUID          string        `json:"uuid"`
	Timestamp     tree.Millis   `json:"timestamp"`
	UserType      string        `json:"userType"`
	Cwd           string        `json:"cwd"`
	SessionID     string        `json:"sessionId"`
	Cost          *float64      `json:"costUSD,omitempty"`
	Provider      string        `json:"sessProvider,omitempty"`
	Origin        string        `json:"sessUsage,omitempty"`
}

type compactJSON struct {
	Trigger   string     `json:"trigger"`
	PreTokens int        `json:"preTokens"`
	Preserved *preserved `json:"preservedMessages,omitempty"`
}

type messageJSON struct {
	ID         string     `json:"id,omitempty"`
	Type       string     `json:"type,omitempty"`
	Role       string     `json:"role"`
	Model      string     `json:"model,omitempty"`
	Content    any        `json:"content"` // a string or blocks
	StopReason string     `json:"stop_reason,omitempty"`
	Usage      *usageJSON `json:"usage,omitempty"`
}

type usageJSON struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

type blockJSON struct {
	Type    string      `json:"type"`
	Text    jsonl.Value `json:"text,omitzero"`
	ID      string      `json:"id,omitempty"`
	Name    string      `json:"name,omitempty"`
	Input   jsonl.Value `json:"input,omitzero"`
	Source  *imageJSON  `json:"source,omitempty"`
	CallID  string      `json:"tool_use_id,omitempty"`
	Content []blockJSON `json:"content,omitzero"`
	IsError bool        `json:"is_error,omitempty"`
}

type imageJSON struct {
	Type      string      `json:"type"`
	MediaType string      `json:"media_type"`
	Data      jsonl.Value `json:"data"`
}

func content(m *tree.Message) []blockJSON {
	blocks := []blockJSON{}
	for _, b := range m.Content {
		switch b.Type {
		case tree.Text:
			blocks = append(blocks, blockJSON{Type: tree.Text, Text: b.Text})
		case tree.Image:
			blocks = append(blocks, blockJSON{Type: tree.Image, Source: &imageJSON{"base64", b.Name, b.Text}})
		case tree.ToolCall:
			blocks = append(blocks, blockJSON{Type: "tool_use", ID: b.ID, Name: b.Name, Input: b.Arguments()})
		}
	}
	if m.Role == tree.RoleToolResult {
		return []blockJSON{{Type: "tool_result", CallID: m.ToolCallID, Content: blocks, IsError: m.IsError}}
	}
	return blocks
}

func placeholder(r *recordJSON) { r.Meta, r.Empty = true, true }

func (w *writer) userRecord(id, parent string, t tree.Millis, content any, adjust func(*recordJSON)) *recordJSON {
	r := &recordJSON{
		Parent: tree.Optional(parent), Type: "user", Message: &messageJSON{Role: "user", Content: content},
		UUID: id, Timestamp: t, UserType: "external", Cwd: w.Cwd, SessionID: w.ID,
	}
	adjust(r)
	return r
}

func (w *writer) note(i int) {
	it := &w.Items[i]
	note, err := w.Note(i)
	w.out.Fail(err)
	if !note.Kind.IsMessage() {
		w.out.Record(aside(w.ID, *note))
		return
	}
	record := w.userRecord(it.ID, w.uuid(int(it.Parent)), note.Time, content(&note.Message), func(r *recordJSON) {
		switch note.Kind {
		case tree.Reply:
			asReply(r, &note.Message)
		case tree.Injected:
			r.Meta = true
		case tree.Compaction, tree.BranchSummary:
			r.Summary = true
			// A boundary acts on the whole file, so a branch that was left gets none.
			if note.Kind == tree.Compaction && w.active[i] {
				r.Parent = tree.Optional(w.boundary(i, *r))
			}
		}
	})
	if w.chained { // only the first of the chain needs more
		w.out.EncodeLater(wire.Weight(&note.Message), record)
	} else {
		w.chain(jsonl.Encode(record))
	}
}

func asReply(r *recordJSON, m *tree.Message) {
	vendor, model := tree.SplitModel(m.Model)
	r.Type = "assistant"
	if vendor != provider {
		r.Provider = vendor
	}
	u := cmp.Or(m.Usage, &tree.Usage{})
	*r.Message = messageJSON{
		ID: "msg_" + strings.ReplaceAll(r.UUID, "-", ""), Type: "message", Role: "assistant",
		Model: cmp.Or(model, "unknown"), Content: r.Message.Content,
		StopReason: cmp.Or(map[string]string{"toolUse": "tool_use", "length": "max_tokens"}[m.Stop()], "end_turn"),
		Usage:      &usageJSON{u.Input, u.CacheWrite, u.CacheRead, u.Output},
	}
	if m.Usage != nil {
		r.Origin, r.Cost = u.Origin(), u.RecordedCost()
	}
}

// boundary writes the record that precedes a summary, and returns its id.
func (w *writer) boundary(i int, summary recordJSON) string {
	r := recordJSON{
		Type: "system", Subtype: "compact_boundary", Content: "Conversation compacted", Compact: &compactJSON{Trigger: "manual"},
		UUID: w.NewID(), LogicalParent: string(summary.Parent),
		Timestamp: summary.Timestamp, UserType: summary.UserType, Cwd: summary.Cwd, SessionID: summary.SessionID,
	}
	var ids []string
	for _, item := range w.Kept(i) {
		ids = append(ids, w.uuid(item))
	}
	ids = slices.Compact(ids)
	if len(ids) > 0 {
		r.Compact.Preserved = &preserved{summary.UUID, ids, ids}
	}
	w.lastKept = kept{anchor: summary.UUID, ids: ids}
	w.chain(jsonl.Encode(r))
	return r.UUID
}
