package codex

import (
	"cmp"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/words"
)

func readSummary(e *tree.Entry, compacted jsonl.Value) tree.Message {
	return tree.Message{Role: tree.RoleCompaction, Time: e.Time, Content: tree.Blocks(compacted.Get("message"), readBlock)}
}

func (format) Messages(s *tree.Session, e *tree.Entry, record jsonl.Value) []tree.Message {
	d := s.Decoder.(*decoder)
	payload := payloadOf(record)
	if e.Kind == tree.Compaction {
		return []tree.Message{readSummary(e, payload)}
	}
	if e.Role == "" {
		return nil
	}
	m := d.readItem(payload, e.Type, e.Time)
	m.Model = e.Model
	m.Usage = d.usage[s.Index(e.ID)]
	return []tree.Message{m}
}

func (format) Caption(e *tree.Entry, record jsonl.Value) string {
	if e.Kind == tree.Pointer {
		return "undoes " + words.Count(int(record.At("payload", "num_turns").Int()), "turn")
	}
	return ""
}

func (format) Settings(s *tree.Session, leaf int) (tree.Settings, error) {
	settings := tree.Settings{Model: cmp.Or(s.ModelAt(leaf), s.Model), ThinkingLevel: "off"}
	for a := len(s.Asides) - 1; a >= 0; a-- {
		if aside := &s.Asides[a]; aside.Type == contextRecord && int(aside.Parent) <= leaf {
			record, err := s.Record(aside)
			settings.ThinkingLevel = cmp.Or(record.At("payload", "effort").Str(), "off")
			return settings, err
		}
	}
	return settings, nil
}
