// Package omp describes oh-my-pi's dialect of pi's format.
package omp

import (
	"cmp"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/pi"
)

type format struct{ *pi.Dialect }

// Format is oh-my-pi's.
var Format tree.Format = format{dialect}

var dialect = &pi.Dialect{
	Layout:  layout{},
	Facts:   tree.Traits{Name: "oh-my-pi", Title: "oh-my-pi", Branches: true, Editable: true, LinksByPath: true},
	NoEdits: true, ChosenModel: true, DropsLoneCall: true,

	Claims: claims, Preamble: readSlot, ReadHeader: readHeader, ReadEntry: readEntry, Adjust: fillBlobs,
	WriteHeader: writeHeader, WriteNote: writeNote,
	Refuse: func(s *tree.Session, change tree.Note) error {
		if change.Kind != tree.Name {
			return nil
		}
		return tree.Errorf(tree.Unusable, s.Path, "oh-my-pi keeps the name in the file's first line, and sess only appends").
			Try("rename it in oh-my-pi, or name a fork: sess-branch --name NAME %s", tree.Quote(s.Path))
	},
}

func claims(head []jsonl.Value) bool {
	return slices.ContainsFunc(head, func(v jsonl.Value) bool {
		recordType := v.Get("type").View()
		return recordType == "title" || recordType == "session_init" || v.Get("titleSource").Exists() ||
			recordType == "model_change" && v.Get("model").IsString()
	})
}

func readSlot(sc *tree.Scan, rec *jsonl.Record) bool {
	if rec.Get("type").View() != "title" {
		return false
	}
	sc.Name, sc.HasName = rec.Get("title").Str(), true
	sc.AddAside(&tree.Entry{Type: "title", Kind: tree.Name}, rec)
	return true
}

func readHeader(sc *tree.Scan, state *pi.State, header jsonl.Value) {
	if !sc.HasName {
		sc.Name = header.Get("title").Str()
	}
	if parent := sc.Link.ParentPath; parent != "" && !strings.ContainsAny(parent, `/\`) && !strings.HasSuffix(parent, ".jsonl") {
		sc.Link.ParentID, sc.Link.ParentPath = parent, ""
	}
	state.Stamped = header.At("sess", "session").View() == sc.ID
}

func readEntry(sc *tree.Scan, state *pi.State, e *tree.Entry, record jsonl.Value) {
	message := record.Get("message")
	switch {
	case e.Kind == tree.ModelChange && cmp.Or(record.Get("role").View(), "default") == "default":
		e.Model = sc.UseModel(tree.SplitModel(record.Get("model").View()))
	case e.Type == "title_change" && !sc.HasName:
		sc.Name = record.Get("title").Str()
	case e.Type == "session_init":
		if e.Kind = tree.Instruction; !state.Stamped && sc.Link.Linked() {
			sc.Link.Kind, sc.Subagent = tree.Child, true
		}
	case e.Type == "reset_boundary":
		e.Flags |= tree.Resets
	case e.Type == "credential_pin":
		e.Kind = tree.Permission
	case e.Kind == tree.Reply:
		empty := len(message.Get("content").Raw()) <= len("[]")
		if !message.Get("retryRecovery").IsNil() || empty && message.Get("stopReason").View() == "error" {
			e.Flags |= tree.Withheld
		}
	case e.Kind == tree.Result && e.Tag == "task" && sc.WantsUsage():
		spent := pi.ReadUsage(record, message.At("details", "usage"), e.ID, sc.Model)
		spent.Flags |= tree.Delegated
		sc.Spend(spent)
	}
}

type slotJSON struct {
	Type    string      `json:"type"`
	Version int         `json:"v"`
	Title   string      `json:"title"`
	Source  string      `json:"source"`
	Updated tree.Millis `json:"updatedAt"`
	Pad     string      `json:"pad"`
}

// slot is exactly 256 bytes with its newline, because a rename overwrites that many.
func slot(title string, t tree.Millis) jsonl.Value {
	s := slotJSON{Type: "title", Version: 1, Title: tree.Cut(title, 255), Source: "user", Updated: t}
	for len(jsonl.Encode(s).Raw()) > 255 {
		s.Title = tree.Cut(s.Title, len([]rune(s.Title))-1)
	}
	s.Pad = strings.Repeat(" ", 255-len(jsonl.Encode(s).Raw()))
	return jsonl.Encode(s)
}

func writeHeader(d *tree.Draft, header jsonl.Value) []jsonl.Value {
	if d.Same && d.Name == "" {
		if len(d.Source.Asides) == 0 || d.Source.Asides[0].Type != "title" {
			return []jsonl.Value{header}
		}
		if stored, err := d.Fetch(d.Source, &d.Source.Asides[0]); err == nil && len(stored.Raw()) == 255 {
			return []jsonl.Value{stored, header}
		}
	}
	title := d.Name
	if title == "" && d.Native() {
		title = d.Altered(d.Source, &tree.Entry{Kind: tree.Name}, jsonl.Set(jsonl.Value{}, d.Source.Name, "title")).Get("title").View()
	}
	if !d.Same {
		header = jsonl.Delete(jsonl.Delete(header, "previousSessionFiles"), "providerPromptCacheKey")
	}
	return []jsonl.Value{slot(title, d.Created), header}
}

func writeNote(note *tree.Note, record jsonl.Value) jsonl.Value {
	switch note.Kind {
	case tree.ModelChange:
		return jsonl.Set(jsonl.Delete(jsonl.Delete(record, "provider"), "modelId"), note.Text, "model")
	case tree.Name:
		record = jsonl.Set(jsonl.Delete(record, "name"), "title_change", "type")
		return jsonl.Set(jsonl.Set(record, note.Text, "title"), "user", "source")
	}
	return record
}
