package copilot

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/words"
)

type writer struct {
	*tree.Output
	out *jsonl.Writer

	retracts bool // see [tree.Output.Retracts]
	cuts     bool // see [tree.Output.Cuts]
	promotes bool // a subagent's conversation becomes a session of its own

	// What has been written so far.
	last      string                 // the id of the last event
	assets    map[string]bool        // by their ids
	skills    map[string]bool        // by the hashes of their texts
	arguments map[string]jsonl.Value // of the calls that were changed, by their ids
}

func (format) Write(out *jsonl.Writer, draft *tree.Draft) error {
	w := &writer{Output: draft.Output(), out: out, assets: map[string]bool{}, skills: map[string]bool{}, arguments: map[string]jsonl.Value{}}
	if w.Native() {
		w.cuts = w.Cuts()
		w.retracts = w.cuts || w.Retracts()
		head := w.headEntry()
		w.promotes = head != nil && head.Is(tree.Side)
	}
	w.line(w.header())
	for _, step := range w.plan() {
		if step.entry != nil {
			w.copy(step)
		} else {
			w.compose(step.item)
		}
	}
	for _, b := range w.KeptLabels() {
		w.line(ownEvent(w.ID, &tree.Note{Kind: tree.Label, Target: b.Target, Text: b.Text, Time: b.Time}))
	}
	if w.Name != "" { // outside a folder of its own, the session has no other place for it
		w.line(ownEvent(w.ID, &tree.Note{Kind: tree.Name, Text: w.Name}))
	}
	return nil
}

// headEntry is the last entry that the draft copies on the way to its head, or nil.
func (w *writer) headEntry() *tree.Entry {
	for i := w.Head; i != tree.None; i = int(w.Items[i].Parent) {
		if e := w.Items[i].Entry(); e != nil {
			return e
		}
	}
	return nil
}

func (w *writer) line(record jsonl.Value) {
	if !utf8.ValidString(record.Raw()) { // the client would delete the line
		record = jsonl.Mend(record)
	}
	if id := record.Get("id").View(); isUUID(id) {
		w.last = id
	}
	w.out.Record(record)
}

type eventJSON struct {
	Type   string        `json:"type"`
	Data   any           `json:"data"`
	ID     string        `json:"id"`
	Time   tree.Millis   `json:"timestamp"`
	Parent tree.Optional `json:"parentId"`
}

func (w *writer) event(eventType, id string, t tree.Millis, data any) jsonl.Value {
	return jsonl.Encode(eventJSON{eventType, data, id, writable(cmp.Or(t, w.Created)), tree.Optional(w.last)})
}

type startJSON struct {
	SessionID string      `json:"sessionId"`
	Version   int         `json:"version"`
	Producer  string      `json:"producer"`
	Release   string      `json:"copilotVersion"`
	Start     tree.Millis `json:"startTime"`
}

func (w *writer) header() jsonl.Value {
	created := writable(w.Created)
	header := w.event(startEvent, w.NewID(), created, startJSON{w.ID, 1, "sess", "0.0.0", created})
	if w.Native() && w.Source.Header.Exists() {
		header = w.settle(w.Source, completed(w.Header(nil), header))
	}
	header = jsonl.Set(header, w.ID, "data", "sessionId")
	if !w.Mode.KeepsIdentity() {
		header = jsonl.Delete(jsonl.Set(header, created, "data", "startTime"), "sess")
	}
	if w.Cwd != "" && header.At("data", "context", "cwd").View() == "" {
		header = jsonl.Set(header, w.Cwd, "data", "context", "cwd")
	}
	// The client's own note of a fork may be among what is left out.
	if stamp, ok := w.Stamp(); ok || (w.retracts && w.Link.Linked()) {
		header = jsonl.Set(header, stamp.JSON(), "sess")
	}
	return header
}

// completed takes from a fresh header each field for which the client would refuse a stored one.
func completed(header, fresh jsonl.Value) jsonl.Value {
	for {
		v := readEvent(header)
		field := v.fault()
		if field == "" {
			return header
		}
		path := strings.Split(field, ".")
		if value := fresh.At(path...); value.Exists() {
			header = jsonl.Set(header, value, path...)
		} else {
			header = jsonl.Delete(header, path...)
		}
	}
}

type nameJSON struct {
	Name string `json:"name"`
}

type labelJSON struct {
	Target string `json:"target"`
	Label  string `json:"label,omitempty"`
}

type modelJSON struct {
	Model string `json:"newModel"`
}

// ownEvent is the event for a change that is no message.
func ownEvent(session string, note *tree.Note) jsonl.Value {
	out := eventJSON{Type: infoEvent, ID: Format.NewEntryID(), Time: writable(note.Time)}
	switch note.Kind {
	case tree.Name:
		out.Data = info(nameType, "sess named this session.", nameJSON{note.Text})
	case tree.Label:
		out.Data = info(labelType, "sess changed a label.", labelJSON{note.Target, note.Text})
	case tree.ModelChange:
		_, model := tree.SplitModel(note.Text)
		out.Type, out.Data = modelEvent, modelJSON{model}
	default:
		out.Data = info(policyType, "sess changed this session's policy.", note.RulesJSON(session))
	}
	return jsonl.Encode(out)
}

// info adds to our own data what the client needs of a note for its screen.
func info(infoType, message string, data any) jsonl.Value {
	return jsonl.Set(jsonl.Set(jsonl.Encode(data), infoType, "infoType"), message, "message")
}

func (f format) Amend(s *tree.Session, change tree.Note) (string, []jsonl.Value, error) {
	companion := f.Companion(&s.Info)
	switch {
	case change.Kind == tree.Pointer:
		return "", nil, tree.Unsupported(s, "switching branches").Try("fork there instead: sess-branch %s:ENTRY", words.Quote(s.Path))
	case change.Kind != tree.Name || companion == "":
		return s.Path, []jsonl.Value{ownEvent(s.ID, &change)}, nil
	case s.Unopenable != "": // a rename keeps no backup of what it cannot read
		return "", nil, tree.Errorf(tree.Unusable, s.Path, "cannot rename: %s", s.Unopenable).
			Try("sess-repair --in-place %s", words.Quote(s.Path))
	}
	return companion, nil, nil
}
