package gemini

import (
	"cmp"
	"slices"

	"sess/jsonl"
	"sess/tree"
)

type writer struct {
	*tree.Output
	out      *jsonl.Writer
	source   *decoder // of a source in this format, or else an empty one
	history  *history // likewise
	copied   int      // how many of the first items copy an entry of the source
	operates bool     // see [surgeon]
	speaks   bool     // the list that has been written has a conversation
}

// Write copies the source's lines where they still say what the draft does, and otherwise those of the one branch.
func (format) Write(out *jsonl.Writer, draft *tree.Draft) error {
	w := &writer{Output: draft.Output(), out: out, source: new(decoder), history: newHistory(nil)}
	if w.Native() {
		w.source = w.Source.Decoder.(*decoder)
		w.history = w.source.history
	}
	if err := w.countCopied(); err != nil {
		return err
	}
	w.operates = w.needsSurgery()
	w.out.Record(w.header())
	if w.operates {
		w.operate()
	} else {
		w.copyAndCompose()
	}
	if w.Name != "" {
		w.compose(&tree.Note{Kind: tree.Name, Text: w.Name, Time: tree.Now()})
	}
	for _, label := range w.KeptLabels() {
		w.compose(&tree.Note{Kind: tree.Label, Target: label.Target, Text: label.Text, Time: label.Time})
	}
	mendsEmptiness := w.Mends() && !w.speaks && !w.staysWhole()
	if !w.Mode.KeepsIdentity() || mendsEmptiness {
		for _, record := range renewal(w.speaks) {
			w.out.Record(record)
		}
	}
	return nil
}

func (w *writer) copyAndCompose() {
	if w.Native() {
		w.body()
	}
	for _, it := range w.Items[w.copied:] {
		w.compose(it.Note)
	}
}

// countCopied also refuses a draft that would need a conversion.
func (w *writer) countCopied() error {
	for w.copied < len(w.Items) && w.Native() && w.Items[w.copied].From == w.Source {
		w.copied++
	}
	for _, it := range w.Items[w.copied:] {
		isPlainNote := it.From == nil && (!it.Kind().IsMessage() || it.Kind() == tree.Injected)
		isEntry := it.From != nil && it.From.Format == Format && w.Native()
		if !isPlainNote && !isEntry {
			return tree.Errorf(tree.Unusable, "", "sess cannot convert a session to %s", traits.Title).
				Try("start one from a digest: sess-new --agent %s --summary-of SESSION", traits.Name)
		}
	}
	return nil
}

// staysWhole reports whether the header is written with the messages that it holds.
func (w *writer) staysWhole() bool {
	return w.source.isDocument && w.Mode.KeepsIdentity() && !w.operates && w.isWhole() && !w.source.isCut
}

func (w *writer) header() jsonl.Value {
	header := w.Header(struct{}{})
	if w.staysWhole() {
		e := w.source.header.entry()
		e.Kind = tree.Header
		header = w.fetch(e)
	}
	header = w.adapt(jsonl.Set(header, w.ID, "sessionId"))
	if header.Get("projectHash").View() == "" {
		header = jsonl.Set(header, hashOf(w.Cwd), "projectHash")
	}
	if !w.Mode.KeepsIdentity() {
		header = jsonl.Set(header, w.Created, "startTime")
		header = jsonl.Set(header, w.Created, "lastUpdated")
		header = jsonl.Delete(jsonl.Set(header, "main", "kind"), "sess")
	}
	// The client keeps the directory outside the file, so a copy that is taken elsewhere would not know it.
	isNews := w.MoveCwd != nil || (!w.Mode.KeepsIdentity() && !header.Get("cwd").Exists())
	if isNews && w.Cwd != "" {
		header = jsonl.Set(header, w.Cwd, "cwd")
	}
	if stamp, ok := w.Stamp(); ok {
		header = jsonl.Set(header, stamp.JSON(), "sess")
	}
	return header
}

// adapt fits the fields of a header or of a $set to the new file. The client takes the last id that it finds.
func (w *writer) adapt(fields jsonl.Value) jsonl.Value {
	patch := fields.Patch()
	if id := fields.Get("sessionId"); id.View() != w.ID {
		patch.Replace(id, w.ID)
	}
	if w.MoveCwd != nil {
		patch.Replace(fields.Get("projectHash"), hashOf(w.Cwd))
		for dir := range fields.Get("directories").Items() {
			patch.Replace(dir, w.MoveCwd(dir.View()))
		}
	}
	fields = patch.Apply()
	wasSubagent := w.Native() && w.Source.Subagent
	becomesMain := wasSubagent && !w.Mode.KeepsIdentity()
	if becomesMain {
		fields = jsonl.Delete(jsonl.Delete(fields, "summary"), "kind")
	}
	if becomesMain || (w.Drops(tree.Permission) && !wasSubagent) {
		fields = jsonl.Delete(fields, "directories")
	}
	return fields
}

func (w *writer) fetch(e *tree.Entry) jsonl.Value {
	record, err := w.Fetch(w.Source, e)
	w.out.Fail(err)
	return record
}

// isPrefix reports whether the copied items are the source's first entries, in their order.
func (w *writer) isPrefix() bool {
	for i, it := range w.Items[:w.copied] {
		if int(it.Index) != i {
			return false
		}
	}
	return true
}

func (w *writer) isWhole() bool { return w.copied == len(w.Source.Entries) && w.isPrefix() }

// branch lists the source's entries that lead to the draft's head.
func (w *writer) branch() (entries []int) {
	for i := w.Head; i != tree.None; i = int(w.Items[i].Parent) {
		if i < w.copied {
			entries = append(entries, int(w.Items[i].Index))
		}
	}
	slices.Reverse(entries)
	return entries
}

func (w *writer) body() {
	branch := w.branch()
	leaf := tree.None
	if len(branch) > 0 {
		leaf = branch[len(branch)-1]
	}
	isRelinked := slices.ContainsFunc(w.Items[:w.copied], func(it tree.Item) bool { return it.Change != nil })
	wanted := w.history.listAt(leaf)
	if isRelinked {
		wanted = w.history.listAlong(branch)
	}
	// A placeholder does not count, since a new session gets its own.
	w.speaks = slices.ContainsFunc(wanted, func(s *slot) bool { return s.speaks && s.isConversation })
	end := w.history.endOf(leaf)
	switch {
	case !isRelinked && w.isPrefix() && w.endsBetweenLines(end):
		w.copyLines(end)
	case w.isWhole():
		w.copyLines(never)
		record, err := switchRecord(w.Source, wanted, leaf, tree.Now())
		w.out.Fail(err)
		w.out.Record(w.Transformed(w.Source, &tree.Entry{Type: listType}, record))
	default:
		w.copyBranch(branch, wanted)
	}
}

// endsBetweenLines reports whether the file up to an offset is whole records that hold just the copied entries.
func (w *writer) endsBetweenLines(end int64) bool {
	s := w.Source
	holdsMore := w.copied < len(s.Entries) && s.Entries[w.copied].Off < end
	holdsLess := w.copied > 0 && s.Entries[w.copied-1].Off >= end
	isCut := func(e tree.Entry) bool { return e.Off < end && end < e.End() }
	return !holdsMore && !holdsLess && !slices.ContainsFunc(s.Asides, isCut)
}

// copyLines writes the records before an offset. The messages of a header become lines, unless that has stayed whole.
func (w *writer) copyLines(end int64) {
	var within jsonl.Span // the last record, whose inner messages are done with it
	if w.staysWhole() {
		within = w.source.header.Span
	}
	for _, e := range w.Source.InFileOrder() {
		isInner := e.Off > within.Off && e.Off < within.End()
		if e.Off >= end || isInner {
			continue
		}
		within = e.Span
		if w.keeps(e) {
			w.copy(e)
		}
	}
}

// keeps is false for the records that a new session gets anew.
func (w *writer) keeps(e *tree.Entry) bool {
	return w.Mode.KeepsIdentity() || (e.Kind != tree.Label && e.Kind != tree.Header)
}

func (w *writer) copy(e *tree.Entry) {
	record := w.fetch(e)
	switch e.Type {
	case headerType:
		record = w.adaptHeader(record)
	case setKey, listType:
		if fields := w.adapt(record.Get(setKey)); fields.Raw() != record.Get(setKey).Raw() {
			record = jsonl.Set(record, fields, setKey)
		}
	}
	w.out.Record(record)
}

// adaptHeader fits a further header, which overrules the first.
func (w *writer) adaptHeader(header jsonl.Value) jsonl.Value {
	if !w.Mode.KeepsIdentity() {
		header = jsonl.Set(header, w.Created, "startTime")
	}
	return w.adapt(header)
}

// compose writes a note, and returns its id if it is a message.
func (w *writer) compose(note *tree.Note) (id string) {
	if note.Kind != tree.Injected {
		w.out.Record(ownRecord(w.ID, note))
		return ""
	}
	id = w.NewID()
	text := note.Message.Join("\n")
	if isDropped(opening(jsonl.Encode(text))) {
		text = "Context:\n" + text
	}
	type part struct {
		Text string `json:"text"`
	}
	record := jsonl.Encode(struct {
		ID      string      `json:"id"`
		Time    tree.Millis `json:"timestamp"`
		Type    string      `json:"type"`
		Content []part      `json:"content"`
	}{id, cmp.Or(note.Time, w.Created), userType, []part{{text}}})
	w.out.Record(jsonl.Set(record, true, injectedKey))
	w.speaks = true
	return id
}
