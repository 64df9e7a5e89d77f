package pi

import (
	"cmp"
	"iter"
	"slices"

	"sess/jsonl"
	"sess/tree"
)

func readBlock(stored jsonl.Value) tree.Block {
	b := tree.Block{Type: stored.Get("type").View()}
	switch b.Type {
	case tree.Text:
		b.Text = stored.Get("text")
	case tree.Thinking:
		b.Text, b.Signature, b.Redacted = stored.Get("thinking"), stored.Get("thinkingSignature"), stored.Get("redacted").IsTrue()
	case tree.Image:
		b.Text, b.Name = stored.Get("data"), stored.Get("mimeType").View()
	case tree.ToolCall:
		b.ID, b.Name, b.Text = stored.Get("id").View(), stored.Get("name").View(), stored.Get("arguments")
	}
	return b
}

func readMessage(stored jsonl.Value, e *tree.Entry) tree.Message {
	m := tree.Message{Stored: stored, Time: e.Time, Model: e.Model}
	for key, v := range stored.Members() {
		switch key {
		case "role":
			m.Role = v.View()
		case "content":
			m.Content = tree.Blocks(v, readBlock)
		case "stopReason":
			m.StopReason = v.View()
		case "errorMessage":
			m.Failure = v.View()
		case "toolCallId":
			m.ToolCallID = v.View()
		case "toolName":
			m.ToolName = v.View()
		case "isError":
			m.IsError = v.IsTrue()
		}
	}
	// Shell runs, summaries and system prompts keep their text elsewhere.
	if e.Kind > tree.Result {
		for _, key := range []string{"command", "code", "output", "summary"} {
			m.Content = append(m.Content, tree.Blocks(stored.Get(key), readBlock)...)
		}
		for _, section := range stored.Get("sections").Members() {
			m.Content = append(m.Content, tree.Blocks(section, readBlock)...)
		}
	}
	return m
}

// Messages implements [tree.Reader].
func (f *Dialect) Messages(s *tree.Session, e *tree.Entry, record jsonl.Value) []tree.Message {
	m, usage := tree.Message{Time: e.Time}, record.Get("usage")
	switch e.Type {
	case "message":
		stored := record.Get("message")
		if e.Role == "" {
			return nil
		}
		m, usage = readMessage(stored, e), stored.Get("usage")
		m.Role = e.Role
	case "custom_message":
		m.Role, m.Content = tree.RoleCustom, tree.Blocks(record.Get("content"), readBlock)
	case "compaction":
		m.Role, m.Content = tree.RoleCompaction, tree.Blocks(record.Get("summary"), readBlock)
	case "branch_summary":
		m.Role, m.Content = tree.RoleBranch, tree.Blocks(record.Get("summary"), readBlock)
	default:
		return nil
	}
	if usage.IsObject() && s.Loaded() {
		m.Usage = new(ReadUsage(record, usage, e.ID, e.Model))
	}
	messages := []tree.Message{m}
	if f.Adjust != nil && s.Loaded() {
		f.Adjust(s, messages)
	}
	return messages
}

// Caption implements [tree.Reader].
func (*Dialect) Caption(e *tree.Entry, record jsonl.Value) string {
	switch {
	case e.Kind == tree.Label:
		return cmp.Or(record.Get("label").View(), "cleared") + " on " + e.Ref
	case e.Is(tree.Hides):
		return "hides " + e.Ref
	case e.Kind == tree.Edit:
		return "replaces " + e.Ref
	}
	for _, key := range []string{"name", "title", "thinkingLevel", "mode", "kind", "model"} {
		if text := record.Get(key).View(); text != "" {
			return text
		}
	}
	return cmp.Or(e.Model, e.Tag)
}

// selection is the part of the branch that compactions leave, in the order
// sent, and the last edit of each entry in it.
func (f *Dialect) selection(s *tree.Session, leaf int) (entries []int, edits map[string]int) {
	entries = s.Branch(leaf)
	for at, i := range slices.Backward(entries) {
		if s.Entries[i].Is(tree.Resets) {
			entries = entries[at:]
			break
		}
		if s.Entries[i].Kind != tree.Compaction {
			continue
		}
		first := slices.IndexFunc(entries[:at], func(j int) bool { return s.Entries[j].ID == s.Entries[i].Ref })
		if first < 0 {
			first = at
		}
		kept := slices.DeleteFunc(slices.Clone(entries[first:at]), func(j int) bool {
			return s.Entries[j].Kind == tree.Instruction || s.Entries[j].Kind == tree.Compaction
		})
		entries = slices.Concat([]int{i}, kept, entries[at+1:])
		break
	}
	edits = map[string]int{}
	for _, i := range entries {
		if s.Entries[i].Kind == tree.Edit {
			edits[s.Entries[i].Ref] = i
		}
	}
	return slices.DeleteFunc(entries, func(i int) bool {
		e := &s.Entries[i]
		edit, edited := edits[e.ID]
		sent := e.Kind.IsMessage() || e.Kind == tree.Instruction && !f.NoEdits
		return !sent || e.Is(tree.Withheld) || edited && s.Entries[edit].Is(tree.Hides)
	}), edits
}

// Window implements [tree.Reader].
func (f *Dialect) Window(s *tree.Session, leaf int) []int {
	entries, _ := f.selection(s, leaf)
	return entries
}

// Replay implements [tree.Reader].
func (f *Dialect) Replay(s *tree.Session, leaf int) iter.Seq2[tree.Message, error] {
	return func(yield func(tree.Message, error) bool) {
		entries, edits := f.selection(s, leaf)
		for at, i := range entries {
			e := &s.Entries[i]
			stored, err := f.project(s, e, edits)
			if err == nil && f.DropsLoneCall && e.Is(tree.Calls) {
				stored[0], err = withoutLoneCalls(s, stored[0], entries[at+1:])
			}
			if err != nil {
				yield(tree.Message{}, err)
				return
			}
			for _, v := range stored {
				messages := []tree.Message{readMessage(v, e)}
				if messages[0].Entry = i; f.Adjust != nil {
					f.Adjust(s, messages)
				}
				if !yield(messages[0], nil) {
					return
				}
			}
		}
	}
}

// derived is a message that pi makes from an entry of another type.
type derived struct {
	Role         string      `json:"role"`
	CustomType   jsonl.Value `json:"customType,omitzero"`
	Content      jsonl.Value `json:"content,omitzero"`
	Display      jsonl.Value `json:"display,omitzero"`
	Details      jsonl.Value `json:"details,omitzero"`
	Summary      jsonl.Value `json:"summary,omitzero"`
	FromID       jsonl.Value `json:"fromId,omitzero"`
	TokensBefore jsonl.Value `json:"tokensBefore,omitzero"`
	Timestamp    int64       `json:"timestamp"`
}

var noBlocks = []struct{}{}

// project builds the messages that pi makes of one entry.
func (f *Dialect) project(s *tree.Session, e *tree.Entry, edits map[string]int) ([]jsonl.Value, error) {
	record, err := s.Record(e)
	if err != nil {
		return nil, err
	}
	message := record.Get("message")
	made := derived{Summary: record.Get("summary"), Timestamp: int64(e.Time)}
	switch e.Type {
	case "compaction":
		made.Role, made.TokensBefore = tree.RoleCompaction, record.Get("tokensBefore")
		if system := record.Get("systemMessage"); system.IsObject() && !f.NoEdits {
			return []jsonl.Value{system, jsonl.Encode(made)}, nil
		}
		return []jsonl.Value{jsonl.Encode(made)}, nil
	case "branch_summary":
		if made.Role, made.FromID = tree.RoleBranch, record.Get("fromId"); made.Summary.View() == "" {
			return nil, nil
		}
		return []jsonl.Value{jsonl.Encode(made)}, nil
	case "custom_message":
		message = jsonl.Encode(derived{
			Role: tree.RoleCustom, CustomType: record.Get("customType"), Content: record.Get("content").Or(jsonl.Encode(noBlocks)),
			Display: record.Get("display"), Details: record.Get("details"), Timestamp: made.Timestamp,
		})
	}
	if message.Get("role").View() != e.Role {
		message = jsonl.Set(message, e.Role, "role")
	}
	if message.Get("content").IsNil() && e.Kind == tree.Instruction {
		message = jsonl.Set(message, "", "content")
	} else if message.Get("content").IsNil() && e.Kind <= tree.Result {
		message = jsonl.Set(message, noBlocks, "content")
	}
	if at, edited := edits[e.ID]; edited && (e.Kind <= tree.Result || e.Role == tree.RoleCustom) {
		edit, err := s.Record(&s.Entries[at])
		if err != nil {
			return nil, err
		}
		content := edit.At("replacement", "content")
		if content.IsString() && (e.Kind == tree.Reply || e.Kind == tree.Result) {
			content = textBlocks(content)
		}
		message = jsonl.Set(message, content, "content")
	}
	return []jsonl.Value{message}, nil
}

func textBlocks(text jsonl.Value) jsonl.Value {
	return jsonl.Encode([]jsonl.Value{tree.StoredText(text)})
}

func withoutLoneCalls(s *tree.Session, reply jsonl.Value, later []int) (jsonl.Value, error) {
	if next := slices.IndexFunc(later, func(i int) bool { return s.Entries[i].Kind == tree.Reply }); next >= 0 {
		later = later[:next]
	}
	answered := map[string]bool{}
	for m, err := range s.Stream(later) {
		if err != nil {
			return reply, err
		}
		answered[m.ToolCallID] = true
	}
	patch := reply.Patch()
	for _, b := range tree.Blocks(reply.Get("content"), readBlock) {
		if b.Type == tree.ToolCall && !answered[b.ID] {
			patch.Remove(b.Stored)
		}
	}
	return patch.Apply(), nil
}

// Settings implements [tree.Reader].
func (f *Dialect) Settings(s *tree.Session, leaf int) (tree.Settings, error) {
	settings := tree.Settings{ThinkingLevel: "off", Model: s.ModelAt(leaf)}
	for i := leaf; i != tree.None && f.ChosenModel; i = s.Parent(i) {
		if e := &s.Entries[i]; e.Kind == tree.ModelChange && e.Model != "" {
			settings.Model = e.Model
			break
		}
	}
	for i := leaf; i != tree.None; i = s.Parent(i) {
		if s.Entries[i].Type == "thinking_level_change" {
			record, err := s.Record(&s.Entries[i])
			settings.ThinkingLevel = cmp.Or(record.Get("thinkingLevel").Str(), "off")
			return settings, err
		}
	}
	return settings, nil
}
