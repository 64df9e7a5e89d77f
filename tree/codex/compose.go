package codex

import (
	"slices"
	"strconv"

	"sess/jsonl"
	"sess/tree"
)

// The records that sess makes from neutral messages.

func envelope(recordType string, t tree.Millis, payload any) jsonl.Value {
	return jsonl.Encode(struct {
		Timestamp tree.Millis `json:"timestamp"`
		Type      string      `json:"type"`
		Payload   any         `json:"payload"`
	}{t, recordType, payload})
}

type itemJSON struct {
	Type      string      `json:"type"`
	Role      string      `json:"role,omitempty"`
	Content   []blockJSON `json:"content,omitempty"`
	Name      string      `json:"name,omitempty"`
	Arguments string      `json:"arguments,omitempty"`
	CallID    string      `json:"call_id,omitempty"`
	Output    jsonl.Value `json:"output,omitzero"`
	Failed    bool        `json:"sessError,omitempty"`
	Injected  bool        `json:"sessInjected,omitempty"`
}

type blockJSON struct {
	Type     string      `json:"type"`
	Text     jsonl.Value `json:"text,omitzero"`
	ImageURL string      `json:"image_url,omitempty"`
}

type compactedJSON struct {
	Message string     `json:"message"`
	History []itemJSON `json:"replacement_history"`
}

type usageJSON struct {
	Thread   string `json:"thread_id"`
	Response string `json:"response_id"`
	Model    string `json:"model"`
	Usage    struct {
		Input      int64 `json:"input_tokens"`
		CacheRead  int64 `json:"cached_input_tokens"`
		CacheWrite int64 `json:"cache_write_input_tokens"`
		Output     int64 `json:"output_tokens"`
		Reasoning  int64 `json:"reasoning_output_tokens"`
		Total      int64 `json:"total_tokens"`
	} `json:"usage"`
}

func textTypeOf(role string) string {
	if role == tree.RoleAssistant {
		return outputText
	}
	return inputText
}

func content(m *tree.Message) (blocks []blockJSON) {
	for _, b := range m.Content {
		switch b.Type {
		case tree.Text:
			blocks = append(blocks, blockJSON{Type: textTypeOf(m.Role), Text: b.Text})
		case tree.Image:
			blocks = append(blocks, blockJSON{Type: "input_image", ImageURL: b.URL()})
		}
	}
	return blocks
}

func items(note *tree.Note) (list []itemJSON) {
	m := &note.Message
	blocks := content(m)
	switch note.Kind {
	case tree.Result:
		output := jsonl.Encode(m.Join("\n"))
		if slices.ContainsFunc(blocks, func(b blockJSON) bool { return b.ImageURL != "" }) {
			output = jsonl.Encode(blocks)
		}
		return []itemJSON{{Type: "function_call_output", CallID: m.ToolCallID, Output: output, Failed: m.IsError}}
	case tree.Reply:
		if len(blocks) > 0 {
			list = append(list, itemJSON{Type: messageItem, Role: tree.RoleAssistant, Content: blocks})
		}
		for _, b := range m.Content {
			if b.Type == tree.ToolCall {
				list = append(list, itemJSON{Type: "function_call", Name: b.Name, Arguments: b.Arguments().Raw(), CallID: b.ID})
			}
		}
		return list
	case tree.ModelChange:
		return nil
	}
	return []itemJSON{{Type: messageItem, Role: tree.RoleUser, Content: blocks, Injected: note.Kind != tree.Prompt}}
}

func (w *writer) note(i int) *tree.Note {
	note, err := w.Note(i)
	w.out.Fail(err)
	return note
}

// compose writes a new item.
func (w *writer) compose(i int) {
	note := w.note(i)
	switch note.Kind {
	case tree.ModelChange:
		w.line(ownRecord(w.ID, note), true)
	case tree.Compaction:
		history := items(note)
		for _, kept := range w.Kept(i) {
			history = append(history, items(w.note(kept))...)
		}
		w.line(envelope(compactedRecord, note.Time, compactedJSON{note.Message.Join("\n"), history}), true)
	case tree.Result:
		w.composeMessage(i, note)
	default:
		w.inTask(note.Time, func() { w.composeMessage(i, note) })
	}
}

// composeMessage writes a message twice: as items for the model, and as an event for the screen.
func (w *writer) composeMessage(i int, note *tree.Note) {
	m := &note.Message
	t := note.Time
	if text := m.Join("\n"); note.Kind == tree.Reply && text != "" {
		w.show(tree.Reply, shown{text: text}, t)
	}
	for _, item := range items(note) {
		record := envelope(itemRecord, t, item)
		if _, shortened := sentContent(record, item.Type); shortened && note.Kind == tree.Result {
			// The source's agent sent all of it. The limit in a record overrides the client's own.
			record = jsonl.Set(record, tokens(len(item.Output.Raw())), "metadata", limitField)
		}
		if m.Model != "" && m.Model != w.model {
			record = jsonl.Set(record, m.Model, "sessModel")
			w.model = m.Model
		}
		w.noteSpoken(i, record)
		w.line(record, true)
	}
	replacesTurns := note.Kind == tree.Injected && w.Native()
	if note.Kind == tree.Prompt || replacesTurns {
		w.show(tree.Prompt, shown{text: m.Join("\n")}, t)
		w.prompted = true
	}
	if m.Usage != nil && m.Usage.Tokens() > 0 {
		w.line(w.usageRecord(m, t), true)
	}
}

func (w *writer) usageRecord(m *tree.Message, t tree.Millis) jsonl.Value {
	u := m.Usage
	spent := usageJSON{Thread: w.ID, Response: strconv.FormatUint(u.Key, 16)}
	_, spent.Model = tree.SplitModel(m.Model)
	spent.Usage.Input = u.Input + u.CacheRead + u.CacheWrite // the client's input includes what was cached
	spent.Usage.CacheRead = u.CacheRead
	spent.Usage.CacheWrite = u.CacheWrite
	spent.Usage.Output = u.Output
	spent.Usage.Total = u.Tokens()
	record := jsonl.Set(envelope(usageRecord, t, spent), u.Origin(), tree.UsageField)
	if cost := u.RecordedCost(); cost != nil {
		record = jsonl.Set(record, *cost, "sessCost")
	}
	return record
}
