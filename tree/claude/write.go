package claude

import (
	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/headless"
	"sess/tree/internal/words"
)

type writer struct {
	*tree.Output
	out     *jsonl.Writer
	stamp   jsonl.Value // still to be put on the first record of the chain
	active  []bool
	chained bool

	retracts bool // see [tree.Output.Retracts]

	lastKept kept                 // of the last compaction written
	queued   map[*tree.Entry]bool // the queue's operations to write

	leastFollowing func(entry, depth int) int // see holdsChain
}

func (format) Write(out *jsonl.Writer, draft *tree.Draft) error {
	d := draft.Output()
	active := d.OnBranch()
	if err := checkHead(d, active); err != nil {
		return err
	}
	w := &writer{Output: d, out: out, active: active}
	w.stamp = headless.Stamp(d)
	asides := d.Asides()
	w.retracts = d.Native() && d.Retracts()
	w.queued = wholeQueueings(d, asides)
	w.asides(asides[tree.None])
	for i := range d.Items {
		if d.Items[i].From == nil {
			w.note(i)
		} else if err := w.copy(i); err != nil {
			return err
		}
		w.asides(asides[i])
	}
	w.ending()
	return nil
}

// checkHead refuses a head from which the client would replay another branch's compaction.
func checkHead(d *tree.Output, active []bool) error {
	for i := range d.Items {
		if it := &d.Items[i]; it.From != nil && it.Kind() == tree.Compaction && !active[i] && d.Head != d.Position(it.From, it.From.Head) {
			return behindCompaction(it.From)
		}
	}
	return nil
}

func behindCompaction(s *tree.Session) error {
	return tree.Errorf(tree.Unusable, s.Path, "Claude Code cannot resume behind a compaction in the same file").
		Try("make a file without it: sess-branch %s:ENTRY", words.Quote(s.Path))
}

// rehome gives a record the new session's id and working directory.
func (w *writer) rehome(record jsonl.Value) jsonl.Value {
	patch := record.Patch()
	if !w.Mode.KeepsIdentity() {
		patch.Replace(record.Get("sessionId"), w.ID)
	}
	if cwd := record.Get("cwd"); w.MoveCwd != nil && w.MoveCwd(cwd.View()) != cwd.View() {
		patch.Replace(cwd, w.MoveCwd(cwd.View()))
	}
	return patch.Apply()
}

// chain writes a record of the chain. The first carries our stamp, where the client's own forks copy it.
func (w *writer) chain(record jsonl.Value) {
	if w.stamp.Exists() {
		record, w.stamp = jsonl.Set(record, w.stamp, "sess"), jsonl.Value{}
	}
	if !w.chained && w.Cwd != "" && record.Get("cwd").View() != w.Cwd && (!w.Mode.KeepsIdentity() || w.MoveCwd != nil) {
		record = jsonl.Set(record, w.Cwd, "cwd")
	}
	w.chained = true
	w.out.Record(record)
}

// uuid is the id under which children of item i hang. A change of model is no record of the chain.
func (w *writer) uuid(i int) string {
	for i != tree.None && w.Items[i].From == nil && w.Items[i].Kind() == tree.ModelChange {
		i = int(w.Items[i].Parent)
	}
	return w.IDOf(i)
}

// ending writes the labels, the name and the pointer to the head.
func (w *writer) ending() {
	if !w.chained && !w.Mode.KeepsIdentity() {
		// The client finds no conversation in a file without a message, but one that is not the leaf is never sent.
		w.chain(jsonl.Encode(w.userRecord(w.NewID(), "", w.Created, jsonl.Encode("(empty session)"), placeholder)))
	}
	for _, b := range w.KeptLabels() {
		w.out.Record(aside(w.ID, tree.Note{Kind: tree.Label, Target: b.Target, Text: b.Text, Time: b.Time}))
	}
	if w.Name != "" {
		w.out.Record(aside(w.ID, tree.Note{Kind: tree.Name, Text: w.Name}))
	}
	if !w.Mode.KeepsIdentity() || w.Rearranged() || w.retracts {
		w.out.Record(aside(w.ID, tree.Note{Kind: tree.Pointer, Target: w.lastKept.leafFor(w.uuid(w.Head))}))
	}
}

// leafFor is what a pointer must name for the client to resume at head. It hangs
// the kept messages under the anchor, and would stop short of them.
func (k *kept) leafFor(head string) string {
	if head == k.anchor && k.last() != "" {
		return k.last()
	}
	return head
}

type asideJSON struct {
	Type      string         `json:"type"`
	Title     *string        `json:"customTitle,omitempty"`
	Leaf      *tree.Optional `json:"leafUuid,omitempty"`
	Explicit  bool           `json:"explicit,omitempty"`
	Target    string         `json:"target,omitempty"`
	Label     string         `json:"label,omitempty"`
	Model     string         `json:"model,omitempty"`
	Data      jsonl.Value    `json:"data,omitzero"`
	Timestamp tree.Millis    `json:"timestamp,omitzero"`
	SessionID string         `json:"sessionId"`
}

func aside(session string, note tree.Note) jsonl.Value {
	var out asideJSON
	switch note.Kind {
	case tree.Name:
		out = asideJSON{Type: "custom-title", Title: &note.Text}
	case tree.Pointer:
		out = asideJSON{Type: "last-prompt", Leaf: new(tree.Optional(note.Target)), Explicit: true}
	case tree.Label:
		out = asideJSON{Type: labelType, Target: note.Target, Label: note.Text, Timestamp: note.Time}
	case tree.ModelChange:
		out = asideJSON{Type: modelType, Model: note.Text, Timestamp: note.Time}
	default:
		out = asideJSON{Type: policyType, Data: note.RulesJSON(session), Timestamp: note.Time}
	}
	out.SessionID = session
	return jsonl.Encode(out)
}

func (format) Amend(s *tree.Session, change tree.Note) (string, []jsonl.Value, error) {
	if change.Kind == tree.Pointer {
		active := s.OnBranch(s.Index(change.Target))
		for i := range s.Entries {
			if s.Entries[i].Kind == tree.Compaction && !active[i] {
				return "", nil, behindCompaction(s)
			}
			if k := s.Decoder.(*decoder).facts[i].kept; k != nil && s.Entries[i].Ref == "" {
				change.Target = k.leafFor(change.Target)
			}
		}
	}
	return s.Path, []jsonl.Value{aside(s.ID, change)}, nil
}

// Rehang implements [tree.Rehanger].
func (format) Rehang(record jsonl.Value, to func(id string) string) jsonl.Value {
	return tree.MapIDs(record, to, "parentUuid", "leafUuid")
}
