package convert

import (
	"cmp"
	"io/fs"
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/wire"
)

// recallFrom returns what reads a message of s again, for an entry that the conversion did nothing else to.
func recallFrom(s *tree.Session) func(entry int) (tree.Message, error) {
	counted := Losses{} // they were, when the conversion was planned
	return func(entry int) (tree.Message, error) {
		messages, err := s.Read(entry)
		if err != nil {
			return tree.Message{}, err
		}
		if len(messages) != 1 {
			return tree.Message{}, &fs.PathError{Op: "read", Path: s.Path, Err: jsonl.ErrChanged}
		}
		m := messages[0]
		if s.Entries[entry].Kind == tree.Prompt {
			m = tree.Unwrap(s.Format, m).Typed
		}
		return portable(m, counted), nil
	}
}

// portable is a message without the blocks that no other agent can take.
func portable(m tree.Message, losses Losses) tree.Message {
	m.Stored = jsonl.Value{}
	if len(m.Content) == 1 && isSoundText(&m.Content[0]) { // as most are, which saves a copy
		m.Content = slices.Clip(m.Content)
		return m
	}
	blocks := slices.Clone(m.Content)
	for i := range blocks {
		blocks[i].Text = jsonl.Mend(blocks[i].Text)
	}
	m.Content = slices.DeleteFunc(blocks, func(b tree.Block) bool {
		switch {
		case b.Type == tree.Text:
			return wire.IsBlank(&b) // providers reject it
		case b.Type == tree.ToolCall, b.Type == tree.Image && !b.Missing:
			return false
		case b.Type == tree.Thinking && b.Signature.View() != "":
			losses.add(lostSigned, 1)
		default:
			losses.add(cmp.Or(wire.Plain(b.Type), "unknown")+" block", 1)
		}
		return true
	})
	return m
}

func isSoundText(b *tree.Block) bool {
	return b.Type == tree.Text && !wire.IsBlank(b) && jsonl.Mend(b.Text).Raw() == b.Text.Raw()
}
