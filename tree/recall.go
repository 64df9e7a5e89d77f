package tree

import (
	"cmp"
	"strings"
)

// An outline is all that a draft keeps of a message that it can fetch again. Items with the same outline share one note.
type outline struct {
	kind        Kind
	model, tool string
}

// AddRecalled is [Draft.Add] for a message that Recall makes from an entry of the source. The item's note
// has only the kind, the model and the tool's name, and must not be changed. [Draft.Note] gives all of it.
func (d *Draft) AddRecalled(kind Kind, entry int, m *Message) *Item {
	note := d.outlines[outline{kind, m.Model, m.ToolName}]
	if note == nil {
		note = &Note{Kind: kind, Message: Message{Model: strings.Clone(m.Model), ToolName: strings.Clone(m.ToolName)}, recalled: true}
		if d.outlines == nil {
			d.outlines = map[outline]*Note{}
		}
		d.outlines[outline{kind, note.Message.Model, note.Message.ToolName}] = note
	}
	return d.push(Item{Index: int32(entry), Change: &Change{Note: note}})
}

// Note is the content of the new item i. If that has to be fetched, it is a new note each time.
func (d *Draft) Note(i int) (*Note, error) { return d.noteInto(new(Note), i) }

// Note is the content of the new item i. It is never nil, even with an error.
func (o *Output) Note(i int) (*Note, error) { return o.draft.noteInto(new(Note), i) }

// noteInto is apart so that its callers are inlined, and a note that is used at once makes no garbage.
func (d *Draft) noteInto(fetched *Note, i int) (*Note, error) {
	it := &d.Items[i]
	if !it.Note.recalled {
		return it.Note, nil
	}
	m, err := d.Recall(int(it.Index))
	m.ToolName = it.Note.Message.ToolName
	*fetched = Note{Kind: it.Note.Kind, Message: m, Time: cmp.Or(m.Time, d.Created)}
	return fetched, err
}
