package codex

import (
	"sess/jsonl"
	"sess/tree"
)

type writer struct {
	*tree.Output
	out     *jsonl.Writer
	source  *decoder // of a source in this format, or else an empty one
	origins map[*tree.Session]*origin

	// What is planned. The maps are by item.
	choice  choice
	rewinds map[int]rewind
	skipped map[int]bool
	mayThin bool // some rollback reaches behind a compaction without a stored history
	mixed   bool // some run is a guest, so ids may come twice

	// What has been written so far.
	run       *run   // the current one, or nil between two
	ownTurn   string // the id of the last task that sess made
	written   int    // how many items
	reached   int    // the latest entry of the source among them
	previous  int    // the entry of the source whose asides came last
	prompted  bool   // there was a prompt
	disturbed bool   // they are not the source's history as it was
	undone    bool   // until the next reply, running totals repeat those of turns that were left out
	reply     unlinker
	model     string
	next      int64                  // the next ordinal
	ids       map[string]bool        // of items, if they may come twice
	latest    map[string]*tree.Entry // the last aside of each type
	revisions map[int]*revision
	spoken    map[int]jsonl.Value
	originals *originals
	labels    relabeller
}

// Write always makes a rollout that stands alone: what a fork refers to is copied in.
func (format) Write(out *jsonl.Writer, draft *tree.Draft) error {
	w := &writer{
		Output: draft.Output(), out: out, source: new(decoder), origins: map[*tree.Session]*origin{},
		rewinds: map[int]rewind{}, skipped: map[int]bool{}, reached: tree.None, previous: tree.None,
		ids: map[string]bool{}, latest: map[string]*tree.Entry{}, revisions: map[int]*revision{}, spoken: map[int]jsonl.Value{},
	}
	if w.Native() {
		w.source = w.originOf(w.Source).decoder
	}
	runs := w.planRuns()
	for _, r := range runs {
		w.mixed = w.mixed || r.guest
		w.mayThin = w.mayThin || len(r.from.rollbacks.thinning) > 0
	}
	if err := w.needBases(); err != nil {
		return err
	}
	w.choice = w.chosen()
	w.planRewinds()
	w.planLabels()
	w.line(w.header(), true)
	w.body(runs)
	w.restoreSettings()
	w.announceChoice()
	w.writeLabels()
	return nil
}

func (w *writer) originOf(s *tree.Session) *origin {
	if w.origins[s] == nil {
		w.origins[s] = newOrigin(s)
	}
	return w.origins[s]
}

// needBases refuses to copy from a fork whose start is missing.
func (w *writer) needBases() error {
	for s := range w.origins {
		for _, fault := range s.Faults {
			if fault.Rule == tree.BaseMissing && w.Link.Op != tree.Repair {
				return tree.Errorf(tree.Unusable, s.Path, "%s", fault.Message).At(fault.Line).Try("put that file beside this one")
			}
		}
	}
	return nil
}

func (w *writer) body(runs []*run) {
	strays := w.strays()
	for _, aside := range strays[tree.None] {
		w.stray(aside)
	}
	for i := range w.Items {
		w.labels.current = w.IDOf(i)
		if w.Items[i].From == nil {
			w.compose(i)
		} else {
			if w.run == nil {
				w.open(runs[0])
			}
			w.copy(i)
		}
		w.written++
		for _, aside := range strays[i] {
			w.stray(aside)
		}
		if w.run != nil && i == w.run.lastItem() {
			runs = runs[1:]
			w.close(len(runs) == 0)
		}
	}
}

// copy writes item i of the current run, with the asides that go with it.
func (w *writer) copy(i int) {
	r := w.run
	first, last := w.span(i)
	w.disturbed = w.disturbed || w.Moved(i)
	if !r.guest {
		w.undone = w.undone || first != w.previous+1
		w.previous = last
		w.reached = max(w.reached, last)
	}
	for entry := first; entry <= last; entry++ {
		e := &r.from.Entries[entry]
		held := entry == w.entryOf(i)
		w.asidesAround(entry, tree.Ahead, held)
		if held && !w.skipped[i] {
			w.item(i)
		} else {
			w.reply.pass(e.Type, jsonl.Value{})
		}
		if !r.guest && (e.Kind == tree.Reply || e.Kind == tree.Compaction) {
			w.undone = false
		}
		w.asidesAround(entry, 0, held)
	}
	if rev := w.revisions[i]; rev != nil && !rev.revised {
		delete(w.revisions, i)
	}
}

// item writes the record of a copied item.
func (w *writer) item(i int) {
	e := w.Items[i].Entry()
	rev := w.revision(i)
	switch {
	case e.Kind == tree.Pointer:
		w.rollBack(i, rev.record)
	case e.Kind == tree.Compaction:
		w.compaction(i, rev)
	case rev.isEmptied():
		w.reply.pass(e.Type, jsonl.Value{})
	default:
		w.responseItem(i, rev.record)
	}
	w.disturbed = w.disturbed || rev.revised
}

func (w *writer) compaction(i int, rev *revision) {
	record := w.disarm(compactedRecord, w.reviseCompaction(i, rev))
	if w.disturbed && !w.prompted && w.run.framed {
		w.showKeptPrompts(record, w.Items[i].Entry().Time)
		w.prompted = true
	}
	w.noteSpoken(i, record)
	w.line(record, false)
}

func (w *writer) responseItem(i int, record jsonl.Value) {
	e := w.Items[i].Entry()
	isBare := w.run.from.Bare && isBareItem(record)
	if isBare {
		record = envelope(itemRecord, e.Time, record)
	}
	record = w.run.renameTurn(record)
	item := record.Get("payload")
	if fit := w.withFitID(e.Type, item); fit.Raw() != item.Raw() {
		record = jsonl.Set(record, fit, "payload")
	}
	needsEvent := e.Type == messageItem && w.speaksOtherwise() && (isBare || w.run.guest)
	if needsEvent && e.Kind == tree.Reply {
		w.show(e.Kind, shownOf(item), e.Time)
	}
	w.noteSpoken(i, record)
	w.line(record, isBare)
	if needsEvent && e.Kind == tree.Prompt {
		w.show(e.Kind, shownOf(item), e.Time)
	}
	w.prompted = w.prompted || e.Kind == tree.Prompt
}

// withFitID takes from an item an id that a provider would refuse: one that has come before, or that leads to lost reasoning.
func (w *writer) withFitID(itemType string, item jsonl.Value) jsonl.Value {
	item = w.reply.pass(itemType, item)
	id := item.Get("id")
	switch {
	case !w.mixed || !id.IsString():
	case w.ids[id.View()]:
		return jsonl.Delete(item, "id")
	default:
		w.ids[id.Str()] = true
	}
	return item
}

// stored reads a record as it is.
func (w *writer) stored(s *tree.Session, e *tree.Entry) jsonl.Value {
	record, err := s.Record(e)
	w.out.Fail(err)
	return record
}

// fetch reads a record through the transforms.
func (w *writer) fetch(s *tree.Session, e *tree.Entry) jsonl.Value {
	record, err := w.Fetch(s, e)
	w.out.Fail(err)
	return record
}

// line numbers a record. A file that keeps its identity keeps its numbers too, since gaps do no harm.
func (w *writer) line(record jsonl.Value, fresh bool) {
	if w.source.Paginated && (fresh || !w.Mode.KeepsIdentity()) {
		record = jsonl.Set(record, w.next, "ordinal")
	}
	if !record.IsUTF8() { // one bad byte, and the client refuses the file
		record = jsonl.Mend(record)
	}
	w.next = record.Get("ordinal").Int() + 1
	w.labels.pass(record)
	w.out.Record(record)
}
