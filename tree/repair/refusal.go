package repair

import (
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/wire"
	"sess/tree/internal/words"
)

// refusal frees a branch that ends in one. If its cause has been mended, only the notes of it go. Otherwise the likely cause does.
func (m *mending) refusal() error {
	switch {
	case len(m.Declined) > 0: // it may yet be explained
		return nil
	case m.freed || len(m.flaws) > 0 || slices.ContainsFunc(m.Window, m.wasMended):
		m.report(m.Refusal.Note.Line, "set aside the stored refusal, whose likely cause is mended")
		return m.forget()
	}
	cause, err := m.Cause(nil)
	if cause == tree.None || err != nil {
		return err
	}
	before, err := m.Before(cause)
	if err != nil {
		return err
	}
	path := m.Branch(m.Head)
	left := path[slices.Index(path, before)+1:]
	var tally tree.Tally
	for _, i := range left {
		if !m.Entries[i].Is(tree.Withheld) {
			tally.Add(&m.Entries[i])
		}
	}
	const plan = "resume before line %d, the likely cause of the refusal, without %s"
	if !m.mayGuess(m.Refusal.Note.Line, plan, m.Entries[cause].Line, words.Count(tally.Messages(), "message")) {
		return nil
	}
	return m.stepBack(before, left)
}

func (p *planner) wasMended(i int) bool {
	return p.isRewritten(i) || p.Entries[i].Flaws&jsonl.LoneSurrogate != 0
}

// forget takes the failures since the last good reply out of the session.
func (m *mending) forget() error {
	for _, i := range m.Refusal.Failed {
		if err := m.setAside(i); err != nil {
			return err
		}
	}
	forgiver, ok := m.Client.(wire.Forgiver)
	if !ok {
		return nil
	}
	for _, aside := range m.Refusal.Asides {
		if _, err := m.saveIfChanged(aside, false, true); err != nil {
			return err
		}
	}
	isNote := func(e *tree.Entry) bool {
		return slices.ContainsFunc(m.Refusal.Asides, func(aside *tree.Entry) bool { return aside.Span == e.Span && aside.File == e.File })
	}
	m.Draft.Transform(tree.Transform{Reaches: isNote, Apply: func(_ *tree.Session, e *tree.Entry, record jsonl.Value) jsonl.Value {
		if isNote(e) {
			return forgiver.Forgive(record)
		}
		return record
	}})
	return nil
}

// stepBack makes the session resume at an entry. What followed it stays as a branch, where the agent can go past one.
func (p *planner) stepBack(to int, left []int) error {
	p.resumeAt(to)
	branches := p.Format.Traits().Branches
	if branches && !slices.ContainsFunc(left, func(i int) bool { return p.Entries[i].Kind == tree.Compaction }) {
		return nil
	}
	goes := make([]bool, len(p.Entries))
	for _, i := range p.TopDown() {
		parent := p.Parent(i)
		goes[i] = i == left[0] || (parent != tree.None && goes[parent]) || (!branches && i > to)
		if !goes[i] {
			continue
		}
		if err := p.setAside(i); err != nil {
			return err
		}
	}
	return nil
}
