package copilot

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"sess/tree"
)

// In which order the events of a draft are written. The client goes by nothing else.

// A step is one event to write.
type step struct {
	item  int // or [tree.None], for an aside and for an entry that the draft does not list
	from  *tree.Session
	entry *tree.Entry // nil for a new event

	forgotten bool // it is a prompt that stays only because a summary repeats it
}

func byOffset(a, b step) int { return cmp.Compare(a.entry.Off, b.entry.Off) }

// plan keeps the stored order within each run of items that follow one another in their file.
func (w *writer) plan() (steps []step) {
	asides := w.Asides()
	loose := w.looseEvents(asides[tree.None])
	summaries := w.newSummaries()
	var run []step
	finishRun := func() {
		slices.SortFunc(run, byOffset)
		if len(run) > 0 && run[0].from == w.Source {
			due, _ := slices.BinarySearchFunc(loose, run[len(run)-1], byOffset)
			run = append(run, loose[:due]...)
			loose = loose[due:]
			slices.SortFunc(run, byOffset)
		}
		steps = append(steps, run...)
		run = run[:0]
	}
	for i := range w.Items {
		it := &w.Items[i]
		summary, followsSummary := summaries[i]
		if i > 0 && (followsSummary || it.From == nil || it.From != w.Items[i-1].From || it.Index <= w.Items[i-1].Index) {
			finishRun()
		}
		if followsSummary {
			steps = append(steps, step{item: summary})
		}
		if it.From != nil {
			run = append(run, step{item: i, from: it.From, entry: it.Entry()})
			run = append(run, w.asideSteps(asides[i])...)
		} else if !isNewSummary(it) {
			steps = append(steps, step{item: i})
		}
	}
	finishRun()
	return withRest(steps, loose)
}

// withRest puts the loose events that are left before the new ones that end the plan.
func withRest(steps, loose []step) []step {
	end := len(steps)
	for end > 0 && steps[end-1].entry == nil {
		end--
	}
	return slices.Insert(steps, end, loose...)
}

// newSummaries maps items to the new compactions that are written before them. Each is written as a clearing, so it must come
// before what it keeps. One that would then come after a later one is left out.
func (w *writer) newSummaries() map[int]int {
	summaries := map[int]int{}
	limit := len(w.Items)
	for i := len(w.Items) - 1; i >= 0; i-- {
		if !isNewSummary(&w.Items[i]) {
			continue
		}
		if place := append(w.Kept(i), i)[0]; place < limit {
			summaries[place] = i
			limit = place
		}
	}
	return summaries
}

func isNewSummary(it *tree.Item) bool { return it.From == nil && it.Kind() == tree.Compaction }

// asideSteps leaves the powers to [writer.powerEvents].
func (w *writer) asideSteps(asides []*tree.Entry) (steps []step) {
	for _, aside := range asides {
		if w.wants(aside) && aside.Kind != tree.Permission {
			steps = append(steps, w.looseStep(aside))
		}
	}
	return steps
}

// wants is false for an aside that belongs to the source alone, or that may repeat what is taken out.
func (w *writer) wants(aside *tree.Entry) bool {
	switch {
	case w.Drops(aside.Kind):
		return false
	case aside.Kind == tree.Header:
		return w.Mode.KeepsIdentity() && !w.Mends()
	case aside.Kind == tree.Name:
		return w.Mode.KeepsIdentity()
	case aside.Type == assetEvent: // it is then written before the first event that still refers to it
		return !w.retracts
	case isRequestLog(aside.Type):
		return !w.retracts
	case aside.Type == "assistant.reasoning", strings.HasPrefix(aside.Type, "hook."):
		return !w.cuts
	}
	return !w.promotes || !strings.HasPrefix(aside.Type, "subagent.")
}

// looseEvents lists, in the stored order, the events of the source that stay although no item takes them along.
func (w *writer) looseEvents(ownerless []*tree.Entry) (loose []step) {
	if !w.Native() {
		return nil
	}
	loose = slices.Concat(w.subagentEvents(), w.quotedEvents(), w.powerEvents(), w.asideSteps(ownerless))
	slices.SortFunc(loose, byOffset)
	return loose
}

func (w *writer) looseStep(e *tree.Entry) step {
	return step{item: tree.None, from: w.Source, entry: e}
}

// subagentEvents gives a fork the work of the subagents up to its cut, as the client's own forks have it.
func (w *writer) subagentEvents() (steps []step) {
	if w.Link.Op != "" || w.promotes || w.Mode.KeepsIdentity() {
		return nil
	}
	s, horizon := w.Source, w.horizon()
	isBrought := func(i int) bool {
		return i != tree.None && s.Entries[i].Is(tree.Side) && s.Entries[i].Off < horizon && w.Position(s, i) == tree.None
	}
	for i := range s.Entries {
		if isBrought(i) {
			steps = append(steps, w.looseStep(&s.Entries[i]))
		}
	}
	var asides []*tree.Entry
	for a := range s.Asides {
		if aside := &s.Asides[a]; isBrought(int(aside.Parent)) {
			asides = append(asides, aside)
		}
	}
	return append(steps, w.asideSteps(asides)...)
}

// quotedEvents keeps of the history that a summary has replaced the prompts and skills that the client sends with it.
func (w *writer) quotedEvents() (steps []step) {
	s, since := w.Source, w.lastClearing()
	for i := range s.Entries {
		if e := &s.Entries[i]; w.Forgot(i) && decoderOf(s).facts[i].quoted && e.Off >= since {
			steps = append(steps, step{item: tree.None, from: s, entry: e, forgotten: true})
		}
	}
	for a := range s.Asides {
		if aside := &s.Asides[a]; invokesSkill(aside) && aside.Parent != tree.None && w.Forgot(int(aside.Parent)) && aside.Off >= since {
			steps = append(steps, w.looseStep(aside))
		}
	}
	return steps
}

// powerEvents neither go nor move with a turn: that could bring back a grant which a later one has ended.
func (w *writer) powerEvents() (steps []step) {
	horizon := w.horizon()
	for a := range w.Source.Asides {
		if aside := &w.Source.Asides[a]; aside.Kind == tree.Permission && w.wants(aside) && aside.Off < horizon {
			steps = append(steps, w.looseStep(aside))
		}
	}
	return steps
}

// lastClearing is the offset of the last entry of the source that empties the history, or 0. No summary reaches behind it.
func (w *writer) lastClearing() (off int64) {
	horizon := w.horizon()
	for i := range w.Source.Entries {
		if e := &w.Source.Entries[i]; empties(e) && !e.Is(tree.Side) && e.Off <= horizon {
			off = e.Off
		}
	}
	return off
}

// horizon is the offset in the source at which the draft ends.
func (w *writer) horizon() (end int64) {
	s := w.Source
	if s.Head == tree.None || w.Position(s, s.Head) != tree.None || w.Mode.KeepsState() {
		return math.MaxInt64
	}
	for i := range w.Items {
		if it := &w.Items[i]; it.From == s {
			end = max(end, it.Entry().Off)
		}
	}
	return end
}
