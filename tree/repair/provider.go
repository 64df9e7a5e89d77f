package repair

import (
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/wire"
)

// A mending is the work on one request.
type mending struct {
	*planner
	*wire.Request
	flaws map[int][]wire.Flaw // those to mend, by entry
}

// provider mends what the provider would refuse, and then deals with a refusal that is stored.
func (p *planner) provider() error {
	client := wire.ClientOf(p.Format)
	if client == nil {
		return nil
	}
	window := p.window()
	request, err := wire.At(p.Session, p.Head, window, client)
	if err != nil {
		return err
	}
	request.Read = p.messages
	flaws, err := request.Flaws(window)
	if err != nil {
		return err
	}
	m := &mending{planner: p, Request: request, flaws: map[int][]wire.Flaw{}}
	m.choose(flaws)
	for _, step := range []func() error{m.calls, m.contents} {
		if err := step(); err != nil {
			return err
		}
	}
	for _, f := range flaws {
		if f.Kind == wire.SplitServerTool {
			p.rejoin(f.Call, f.Entry)
		}
	}
	if request.Refusal == nil || request.Refusal.Topic == wire.AboutAccount {
		return nil
	}
	// A flaw that the agent copes with excuses a refusal only for as long as it is there.
	if len(m.flaws) == 0 && request.Excuse(flaws, p.freed) != "" {
		return nil
	}
	return m.refusal()
}

// window is that of the draft. The session has the draft's parents by now, and borrows its compaction targets for a moment.
func (p *planner) window() []int {
	swap := func() {
		for i, it := range p.Draft.Items {
			if e := &p.Entries[i]; e.Kind == tree.Compaction && it.Change != nil && it.Ref != "" && e.Ref != "" {
				e.Ref, it.Ref = it.Ref, e.Ref
			}
		}
	}
	swap()
	defer swap()
	return slices.DeleteFunc(p.Format.Window(p.Session, p.Head), func(i int) bool { return p.removed[i] })
}

// choose picks the flaws to mend. One whose mending takes something away needs a guess, and is no cause to ask for one if the agent copes.
func (m *mending) choose(flaws []wire.Flaw) {
	asked := map[wire.Kind]bool{}
	for _, f := range flaws {
		switch {
		case f.Elsewhere, f.Unproven:
		case !f.Kind.IsLossy() || m.Guess:
			m.flaws[f.Entry] = append(m.flaws[f.Entry], f)
		case f.Fails() && !asked[f.Kind]:
			asked[f.Kind] = true
			m.mayGuess(m.Entries[f.Entry].Line, "%s, since %s", lossyPlan(f.Kind), f.Detail)
		}
	}
}

func lossyPlan(kind wire.Kind) string {
	switch kind {
	case wire.StaleReference:
		return "take out references to tools"
	case wire.UnreadImage:
		return "put a note in the place of an image"
	case wire.ExcessImage, wire.ExcessBytes:
		return "put notes in the place of the oldest files"
	}
	return "scale images down"
}

// did records the mending of a flaw.
func (m *mending) did(f *wire.Flaw, what string) {
	m.Steps = append(m.Steps, Step{Line: m.Entries[f.Entry].Line, Message: what + ": " + f.Detail, Guess: f.Kind.IsLossy()})
}

// isRewritten reports whether the repair has given an entry another record.
func (p *planner) isRewritten(i int) bool {
	it := &p.Draft.Items[i]
	return it.Change != nil && it.Record.Exists()
}

// record is an entry as the repair has it so far.
func (p *planner) record(i int) (jsonl.Value, error) {
	if p.isRewritten(i) {
		return p.Draft.Items[i].Record, nil
	}
	return p.Record(&p.Entries[i])
}

func (p *planner) messages(i int) ([]tree.Message, error) {
	record, err := p.record(i)
	if err != nil {
		return nil, err
	}
	return p.Contents(&p.Entries[i], record), nil
}

// change patches an entry, and saves its stored form if it is the first change.
func (p *planner) change(i int, edit func(*jsonl.Patch, jsonl.Value)) error {
	record, err := p.record(i)
	if err != nil {
		return err
	}
	patch := record.Patch()
	edit(patch, record)
	if !patch.Changed() {
		return nil
	}
	change := p.Draft.Items[i].Changed()
	if !change.Record.Exists() {
		p.Lost = append(p.Lost, record.Raw())
	}
	change.Record = patch.Apply()
	return nil
}

// setAside leaves an entry out, and saves it.
func (p *planner) setAside(i int) error {
	if p.removed[i] {
		return nil
	}
	p.removed[i] = true
	if p.isRewritten(i) {
		return nil
	}
	record, err := p.Record(&p.Entries[i])
	p.Lost = append(p.Lost, record.Raw())
	return err
}

// rejoin moves what stands between a server tool's call and its result to after their reply.
func (p *planner) rejoin(call, result int) {
	path := p.Branch(p.Head)
	first, last := slices.Index(path, call), slices.Index(path, result)
	if first < 0 || last < first {
		return
	}
	for at := last + 1; at < len(path); at++ {
		if e := &p.Entries[path[at]]; e.Kind == tree.Result || e.Is(tree.Continues) {
			last = at
		} else if e.Kind == tree.Prompt || e.Kind == tree.Reply || e.Kind == tree.Compaction {
			break
		}
	}
	var reply, between []int
	for _, i := range path[first : last+1] {
		if kind := p.Entries[i].Kind; kind == tree.Reply || kind == tree.Result {
			reply = append(reply, i)
		} else {
			between = append(between, i)
		}
	}
	p.rechain(slices.Concat(path[:first], reply, between, path[last+1:]))
	p.report(p.Entries[result].Line, "moved the server tool's result up to its call")
}
