package qwen

import (
	"cmp"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/headless"
)

type writer struct {
	*tree.Output
	out     *jsonl.Writer
	session string      // what every record names: the session, or a subagent's parent
	stamp   jsonl.Value // still to be put on the first record
	begun   bool

	stale  map[int]bool // the entries of the source that echo what the new file lacks
	pieces reply
}

func (format) Write(out *jsonl.Writer, draft *tree.Draft) error {
	d := draft.Output()
	w := &writer{Output: d, out: out, session: d.ID, stale: staleEchoes(d)}
	if d.Mode.KeepsIdentity() && d.Source.Subagent {
		w.session = cmp.Or(d.Link.ParentID, d.Source.Decoder.(*decoder).Owner)
	}
	w.stamp = headless.Stamp(d)
	asides := d.Asides()
	// The client finds a session by the first record, which an aside need not serve for.
	leading := asides[tree.None]
	for i := range d.Items {
		if err := w.item(i); err != nil {
			return err
		}
		w.asides(append(leading, asides[i]...))
		leading = nil
	}
	w.ending()
	w.asides(leading)
	return nil
}

func (w *writer) item(i int) error {
	it := &w.Items[i]
	if it.From != nil {
		return w.copy(i)
	}
	note, err := w.Note(i)
	if err != nil {
		return err
	}
	at := w.placeUnder(w.IDOf(int(it.Parent)), it.ID)
	if note.Kind != tree.Compaction {
		w.chain(jsonl.Encode(at.compose(note)))
		return nil
	}
	history, err := w.kept(i, note.Message)
	w.chain(jsonl.Encode(at.composeCompaction(note.Time, history)))
	return err
}

// kept is the history that the new compaction i leaves. Its record holds copies of all that.
func (w *writer) kept(i int, summary tree.Message) ([]tree.Message, error) {
	history := []tree.Message{summary}
	for _, k := range w.Kept(i) {
		it := &w.Items[k]
		if it.From != nil {
			record, err := w.Record(k)
			if err != nil {
				return nil, err
			}
			history = append(history, Format.Messages(it.From, it.Entry(), record)...)
			continue
		}
		note, err := w.Note(k)
		if err != nil {
			return nil, err
		}
		if note.Kind.IsMessage() {
			history = append(history, note.Message)
		}
	}
	return history, nil
}

func (w *writer) placeUnder(parent, id string) place {
	return place{id: id, parent: parent, session: w.session, cwd: w.Cwd}
}

// chain writes a record of the chain. The first carries our stamp, and the directory in which the client will find the session.
func (w *writer) chain(record jsonl.Value) {
	if w.stamp.Exists() {
		if !isTelling(record) { // it is damaged, and may be the only one
			w.stamp = jsonl.Set(w.stamp, traits.Name, "agent")
		}
		record = jsonl.Set(record, w.stamp, "sess")
		w.stamp = jsonl.Value{}
	}
	if !w.begun && w.Cwd != "" && record.Get("cwd").View() != w.Cwd {
		record = jsonl.Set(record, w.Cwd, "cwd")
	}
	w.begun = true
	w.out.Record(record)
}

// ending appends labels and the name under the head. The last line is where the client resumes, so a head elsewhere needs one.
func (w *writer) ending() {
	var notes []tree.Note
	keepsHead := w.Mode.KeepsIdentity() && !w.Rearranged()
	if w.Head != len(w.Items)-1 && !keepsHead {
		notes = append(notes, tree.Note{Kind: tree.Pointer, Time: tree.Now()})
	}
	for _, b := range w.KeptLabels() {
		notes = append(notes, tree.Note{Kind: tree.Label, Target: b.Target, Text: b.Text, Time: b.Time})
	}
	if w.Name != "" {
		notes = append(notes, tree.Note{Kind: tree.Name, Text: w.Name, Time: tree.Now()})
	}
	parent := w.IDOf(w.Head)
	for _, note := range notes {
		at := w.placeUnder(parent, w.NewID())
		w.chain(jsonl.Encode(at.compose(&note)))
		parent = at.id
	}
	if !w.begun { // the format has no header, and the client finds no session in an empty file
		w.chain(jsonl.Encode(w.placeUnder("", w.NewID()).systemRecord(w.Created, emptySubtype, struct{}{})))
	}
}

// Amend implements [tree.Writer].
func (f format) Amend(s *tree.Session, change tree.Note) (string, []jsonl.Value, error) {
	at := place{id: f.NewEntryID(), parent: s.IDOf(s.Head), session: cmp.Or(s.Decoder.(*decoder).Owner, s.ID), cwd: s.Cwd}
	if change.Kind == tree.Pointer {
		at.parent = change.Target
	}
	return s.Path, []jsonl.Value{jsonl.Encode(at.compose(&change))}, nil
}

// Rehang implements [tree.Rehanger].
func (format) Rehang(record jsonl.Value, to func(id string) string) jsonl.Value {
	return tree.MapIDs(record, to, "parentUuid")
}
