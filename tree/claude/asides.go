package claude

import (
	"cmp"
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// aside reads a record that stands outside the chain.
func (d *decoder) aside(sc *tree.Scan, e *tree.Entry, rec *jsonl.Record) {
	e.Kind = asideKind(e.Type)
	switch e.Type {
	case "last-prompt":
		d.point(sc, rec.Value)
	case "custom-title":
		d.Titles.Custom, sc.HasName = rec.Get("customTitle").Str(), true
	case "ai-title":
		d.Titles.AI = rec.Get("aiTitle").Str()
	case "summary":
		e.Ref = rec.Get("leafUuid").View()
		d.Titles.offer(sc, rec.Get("summary").Str(), e.Ref)
	case "progress":
		d.noteProgress(sc, e, rec.Value)
	case "queue-operation":
		if s := sc.Session(); s != nil {
			d.queue.operate(s, e, rec)
		}
	case "cost-state":
		d.spendTotals(sc, rec.Value)
	case labelType:
		e.Ref = rec.Get("target").View()
		sc.SetLabel(e.Ref, rec.Get("label").View(), e.Time)
	case policyType:
		sc.ReadRules(rec.Get("data"), rec.Line)
	case modelType:
		e.Model = sc.UseModel(tree.SplitModel(rec.Get("model").View()))
	}
	if e.Kind == tree.Name {
		sc.Name = d.Titles.best()
	}
	sc.AddAside(e, rec)
}

func (d *decoder) point(sc *tree.Scan, record jsonl.Value) {
	leaf := record.Get("leafUuid")
	if !leaf.Exists() || sc.Session() == nil {
		return
	}
	next := pointer{set: true, explicit: record.Get("explicit").IsTrue(), leaf: leaf.Str(), entries: len(d.facts)}
	if next.explicit || next.leaf != d.pointer.leaf { // a plain repeat does not clear the flag
		d.pointer = next
	}
}

// noteProgress remembers a record that entries may hang from, although it is no part of the tree.
func (d *decoder) noteProgress(sc *tree.Scan, e *tree.Entry, record jsonl.Value) {
	if e.ID == "" {
		return
	}
	d.Titles.meet(sc, e.ID)
	missing, adrift := d.Adrift[e.ParentID]
	if !adrift && e.ParentID != "" && !sc.Has(e.ParentID) {
		missing, adrift = strings.Clone(e.ParentID), true
	}
	if adrift {
		if d.Adrift == nil {
			d.Adrift = map[string]string{}
		}
		d.Adrift[strings.Clone(e.ID)] = missing
	}
	sc.Know(e.ID)
	if sc.Session() != nil {
		clears := e.ParentID == "" && record.At("data", "hookName").View() == "SessionStart:clear"
		// A record takes over where its parent leads, so that a long run of them is not walked again and again.
		leads, inRun := d.progress[e.ParentID]
		if !inRun {
			leads = progress{strings.Clone(e.ParentID), clears}
		}
		d.progress[strings.Clone(e.ID)] = leads
	}
}

// titles are the names that a file gives its session, in order of precedence.
type titles struct {
	Custom, AI, Summary string
	// Older clients also store summaries of other sessions. One counts once the record that it ends at has been seen.
	Waiting map[string]string `json:",omitempty"`
}

func (t *titles) best() string { return strings.TrimSpace(cmp.Or(t.Custom, t.AI, t.Summary)) }

func (t *titles) offer(sc *tree.Scan, summary, leaf string) {
	if leaf == "" || sc.Has(leaf) {
		t.Summary = summary
		return
	}
	if t.Waiting == nil {
		t.Waiting = map[string]string{}
	}
	t.Waiting[strings.Clone(leaf)] = summary
}

// meet takes up the summary that waits for a record.
func (t *titles) meet(sc *tree.Scan, id string) {
	if summary, waits := t.Waiting[id]; waits {
		delete(t.Waiting, id)
		t.Summary = summary
		sc.Name = t.best()
	}
}
