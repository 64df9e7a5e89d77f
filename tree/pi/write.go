package pi

import (
	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/wire"
	"sess/tree/internal/words"
)

// Write implements [tree.Writer].
func (f *Dialect) Write(w *jsonl.Writer, draft *tree.Draft) error {
	d := draft.Output()
	// An old version stays only where the same session is written with the same records.
	sameSession := d.Mode.KeepsIdentity()
	upgrade := false
	if d.Native() && version(d.Source) < currentVersion {
		upgrade = !sameSession || d.Rearranged() || len(d.Source.Asides) > 0
	}
	upgradeEntries := upgrade || !sameSession
	header := []jsonl.Value{f.header(d, upgrade)}
	if f.WriteHeader != nil {
		header = f.WriteHeader(draft, header[0])
	}
	for _, line := range header {
		w.Record(line)
	}
	for i := range d.Items {
		it := &d.Items[i]
		switch {
		case it.From == nil:
			keeps := i
			if it.Keeps > 0 {
				keeps = int(it.Keeps - 1)
			}
			note, err := d.Note(i)
			w.Fail(err)
			parent, kept := d.IDOf(int(it.Parent)), d.IDOf(keeps)
			w.Later(wire.Weight(&note.Message), func() jsonl.Value { return f.compose(note, it.ID, parent, kept, d.ID) })
		case copiable(d, i, upgradeEntries):
			w.Copy(it.From.Files[0], it.Entry().Span)
		default:
			record, err := rewrite(d, i, upgradeEntries)
			if err != nil {
				return err
			}
			w.Record(record)
		}
	}
	f.writeEnding(w, d)
	return nil
}

// copiable reports whether item i can be written without being read.
func copiable(d *tree.Output, i int, upgrade bool) bool {
	it := &d.Items[i]
	outdated := upgrade && version(it.From) < currentVersion
	mayHoldDropped := d.DropsAny() && it.Kind() == tree.Compaction // it can hold a system message
	return d.Untouched(i) && !outdated && !mayHoldDropped
}

func (f *Dialect) header(d *tree.Output, upgrade bool) jsonl.Value {
	h := d.Header(struct {
		Type    string `json:"type"`
		Version int    `json:"version"`
	}{"session", currentVersion})
	if upgrade {
		h = jsonl.Set(h, currentVersion, "version")
	}
	if !d.Mode.KeepsIdentity() || d.Source.Headless {
		h = jsonl.Set(jsonl.Set(h, d.ID, "id"), d.Created, "timestamp")
		h = jsonl.Delete(h, "sess")
	}
	if !d.Native() || d.Cwd != d.Source.Cwd || !h.Get("cwd").Exists() {
		h = jsonl.Set(h, d.Cwd, "cwd")
	}
	if !d.Mode.KeepsIdentity() || d.Link != d.Source.Link {
		h = jsonl.Delete(h, "branchedFrom")
		if d.Link.ParentPath != "" {
			h = jsonl.Set(h, d.Link.ParentPath, "parentSession")
		} else {
			h = jsonl.Delete(h, "parentSession")
		}
	}
	if stamp, ok := d.Stamp(); ok {
		stamp.Link.ParentPath = ""
		h = jsonl.Set(h, stamp.JSON(), "sess")
	}
	return h
}

// rewrite changes the links of an entry, and brings one of an old version up to date as pi does.
func rewrite(d *tree.Output, i int, upgrade bool) (jsonl.Value, error) {
	record, err := d.Record(i)
	if err != nil {
		return record, err
	}
	it := &d.Items[i]
	e := it.Entry()
	upgrade = upgrade && version(it.From) < currentVersion
	needsID := e.Is(tree.Positional) && (upgrade || it.Change != nil)
	if id := d.IDOf(i); id != e.ID || needsID {
		record = jsonl.Set(record, id, "id")
	}
	if d.Moved(i) || needsID {
		record = jsonl.Set(record, tree.Optional(d.IDOf(int(it.Parent))), "parentId")
	}
	ref := e.Ref
	if it.Change != nil && it.Ref != "" {
		ref = it.Ref
	}
	keptByIndex := needsID && ref != "" // version 1 gives a position, which must become an id
	switch {
	case e.Kind == tree.Compaction && (ref != e.Ref || keptByIndex):
		record = jsonl.Delete(jsonl.Set(record, ref, "firstKeptEntryId"), "firstKeptEntryIndex")
	case ref != e.Ref:
		record = jsonl.Set(record, ref, "targetId")
	case upgrade && e.Type == "message" && e.Role == tree.RoleCustom:
		record = jsonl.Set(record, e.Role, "message", "role")
	}
	if e.Kind == tree.Compaction && d.Drops(tree.Instruction) {
		record = jsonl.Delete(record, "systemMessage")
	}
	return record, nil
}

// writeEnding appends labels and the name under the head. The last line is
// where pi resumes, so a head elsewhere needs a line of its own.
func (f *Dialect) writeEnding(w *jsonl.Writer, d *tree.Output) {
	var notes []tree.Note
	for _, b := range d.KeptLabels() {
		notes = append(notes, tree.Note{Kind: tree.Label, Target: b.Target, Text: b.Text, Time: b.Time})
	}
	if d.Name != "" {
		notes = append(notes, tree.Note{Kind: tree.Name, Text: d.Name, Time: tree.Now()})
	}
	if d.Head != len(d.Items)-1 {
		notes = append([]tree.Note{{Kind: tree.Pointer, Time: tree.Now()}}, notes...)
	}
	parent := d.IDOf(d.Head)
	for _, note := range notes {
		id := d.NewID()
		w.Record(f.compose(&note, id, parent, "", d.ID))
		parent = id
	}
}

// Amend implements [tree.Writer].
func (f *Dialect) Amend(s *tree.Session, change tree.Note) (string, []jsonl.Value, error) {
	if f.Refuse != nil {
		if err := f.Refuse(s, change); err != nil {
			return "", nil, err
		}
	}
	parent := s.IDOf(s.Head)
	if change.Kind == tree.Pointer {
		parent = change.Target
	}
	if version(s) == linearVersion && (change.Kind == tree.Pointer || change.Kind == tree.Label) {
		return "", nil, tree.Errorf(tree.Unusable, s.Path, "a version 1 file has no entry ids to refer to").
			Try("make a version 3 copy: sess-branch %s", words.Quote(s.Path))
	}
	id := f.NewEntryID()
	for s.Index(id) != tree.None {
		id = f.NewEntryID()
	}
	record := f.compose(&change, id, parent, "", s.ID)
	if version(s) == linearVersion {
		record = jsonl.Delete(jsonl.Delete(record, "id"), "parentId")
	}
	return s.Path, []jsonl.Value{record}, nil
}

// Rehang implements [tree.Rehanger].
func (*Dialect) Rehang(record jsonl.Value, to func(id string) string) jsonl.Value {
	return tree.MapIDs(record, to, "parentId")
}
