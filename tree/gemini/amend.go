package gemini

import (
	"cmp"
	"path/filepath"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/words"
)

func (f format) Amend(s *tree.Session, change tree.Note) (string, []jsonl.Value, error) {
	if err := f.NeedLog(s); err != nil {
		return "", nil, err
	}
	if change.Kind != tree.Pointer {
		return s.Path, []jsonl.Value{ownRecord(s.ID, &change)}, nil
	}
	leaf := s.Index(change.Target)
	record, err := switchRecord(s, historyOf(s).listAt(leaf), leaf, cmp.Or(change.Time, tree.Now()))
	return s.Path, []jsonl.Value{record}, err
}

// NeedLog refuses a session that is one document. With a line after it, the client could no longer load it, and would delete it.
func (format) NeedLog(s *tree.Session) error {
	if isOneDocument(s) {
		return tree.Errorf(tree.Unusable, s.Path, "cannot append to a session of the older form, which is one document").
			Try("resume it once in %s, or work on a fork: sess-branch %s", traits.Title, words.Quote(s.Path))
	}
	return nil
}

func isOneDocument(s *tree.Session) bool {
	d := s.Decoder.(*decoder)
	return d.isIndented || (d.isDocument && filepath.Ext(s.Path) == documentExtension)
}

// An ownJSON is a record of sess. The client reads only what it sets.
type ownJSON struct {
	Set    jsonl.Value `json:"$set,omitzero"`
	Type   string      `json:"type"`
	Time   tree.Millis `json:"timestamp"`
	Name   string      `json:"name,omitempty"`
	Target string      `json:"target,omitempty"`
	Label  string      `json:"label,omitempty"`
	Model  string      `json:"model,omitempty"`
	Head   string      `json:"sessHead,omitempty"`
	Data   jsonl.Value `json:"data,omitzero"`
}

func field(key string, value any) jsonl.Value { return jsonl.Set(jsonl.Value{}, value, key) }

func ownRecord(session string, note *tree.Note) jsonl.Value {
	record := ownJSON{Time: cmp.Or(note.Time, tree.Now())}
	switch note.Kind {
	case tree.Name:
		record.Type = nameType
		record.Name = note.Text
		record.Set = field("summary", note.Text)
	case tree.Label:
		record.Type = labelType
		record.Target = note.Target
		record.Label = note.Text
	case tree.Policy:
		record.Type = policyType
		record.Data = note.RulesJSON(session)
	default:
		record.Type = modelType
		record.Model = note.Text
	}
	return jsonl.Encode(record)
}

// switchRecord replaces the whole list, which every release that writes lines understands.
func switchRecord(s *tree.Session, slots []*slot, leaf int, t tree.Millis) (jsonl.Value, error) {
	messages := make([]jsonl.Value, 0, len(slots)+1)
	for _, sl := range slots {
		record, err := sl.read(s)
		if err != nil {
			return record, err
		}
		messages = append(messages, record)
	}
	if !hasConversation(slots) {
		messages = append(messages, placeholder(t.String()))
	}
	return jsonl.Encode(ownJSON{Set: field("messages", messages), Type: switchType, Time: t, Head: s.IDOf(leaf)}), nil
}

// renewal is the records after which the client takes a session for one that is in use.
func renewal(hasConversation bool) (records []jsonl.Value) {
	now := tree.Now()
	if !hasConversation {
		records = append(records, placeholder(now.String()))
	}
	return append(records, jsonl.Encode(ownJSON{Set: field("lastUpdated", now), Type: renewalType, Time: now}))
}
