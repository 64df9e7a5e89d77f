package rebuilding

import (
	"maps"
	"slices"
	"sort"

	"sess/cmd/internal/host"
	"sess/tree"
	"sess/tree/activity"
)

// A History is what a run of events shows of each file. A point in it is how many of the events have happened.
type History struct {
	Events []activity.Event
	files  map[string][]step
	others []int // the events that are no step of any file, and may have changed some
}

// A step is an event that tells of one file.
type step struct {
	at            int // among the events
	before, after content
	// basis is the latest event, up to this one, that showed or set the whole file. What came after it rests on that.
	basis   int
	sighted bool // before was stored with the event, and not carried from earlier ones
	changes bool
	edits   []tree.Replacement // by which before becomes after, if it does
}

// Of follows the events forwards.
func Of(events []activity.Event) *History {
	h := &History{Events: events, files: map[string][]step{}}
	for at := range events {
		switch e := &events[at]; {
		case e.Verb == 0 || e.Verb == tree.Notices:
			h.others = append(h.others, at)
		case e.Failed || e.Path == "":
		case e.Verb == tree.Deletes:
			h.delete(at, e)
		case e.To != "" && e.To != e.Path:
			h.move(at, e)
		default:
			h.files[e.Path] = append(h.files[e.Path], h.next(e.Path, at).take(e))
		}
	}
	return h
}

// next starts a step that changes nothing.
func (h *History) next(path string, at int) step {
	steps := h.files[path]
	if len(steps) == 0 {
		return step{at: at, basis: at}
	}
	last := steps[len(steps)-1]
	return step{at: at, before: last.after, after: last.after, basis: last.basis}
}

func (s step) sees(c content) step {
	s.before, s.after = c, c
	s.sighted = true
	s.basis = s.at
	return s
}

// hasFile reports whether the steps before this one have left a file.
func (s step) hasFile() bool { return s.basis != s.at && !s.before.absent }

func (s step) take(e *activity.Event) step {
	switch {
	case e.Absent && (!e.Assumed || !s.hasFile()):
		s = s.sees(noFile)
	case e.Verb == tree.Edits && e.Assumed && e.Before.Exists() && s.before.isButForEnds(e.Before.View()):
		s = s.sees(s.before)
	case e.Before.Exists():
		s = s.sees(whole(e.Before.View()))
	}
	s.changes = e.IsChange()
	switch {
	case e.Verb == tree.Writes:
		s.after = content{}
		if e.Text.Exists() {
			s.after = whole(e.Text.View())
		}
		s.basis = s.at
	case e.Verb == tree.Edits:
		s.edits = e.Changes
		s.after = s.before.edited(e.Changes)
	case !e.Text.Exists():
	case e.Assumed && s.before.holdsButForEnds(e.Text.View(), e.First, e.ToEnd):
		if e.First == 1 && e.ToEnd {
			s = s.sees(s.before)
		}
	case e.First == 1 && e.ToEnd:
		s = s.sees(whole(e.Text.View()))
	default:
		var contradicts bool
		s.after, contradicts = s.before.withLines(e.Text.View(), e.First, e.ToEnd)
		if contradicts || (s.before.lines == nil && !s.before.isWhole) {
			s.basis = s.at
		}
		s.sighted = s.after.isWhole && !s.before.isWhole
		s.before = s.after
	}
	return s
}

// delete also takes the known files below the path, which may be a directory.
func (h *History) delete(at int, e *activity.Event) {
	var gone []string
	for path := range h.files {
		if rest, below := host.Within(path, e.Path); below && rest != "" {
			gone = append(gone, path)
		}
	}
	if len(gone) == 0 {
		gone = []string{e.Path}
	}
	for _, path := range gone {
		s := h.next(path, at)
		if e.Before.Exists() {
			s = s.sees(whole(e.Before.View()))
		}
		h.files[path] = append(h.files[path], s.becomes(noFile))
	}
}

func (s step) becomes(c content) step {
	s.changes = !s.before.equals(c)
	s.after = c
	s.basis = s.at
	return s
}

func (h *History) move(at int, e *activity.Event) {
	source := h.next(e.Path, at)
	if e.Before.Exists() {
		source = source.sees(whole(e.Before.View()))
	}
	moved := source.before
	if len(e.Changes) > 0 {
		moved = moved.edited(e.Changes)
	}
	target := h.next(e.To, at)
	if len(h.files[e.To]) == 0 {
		target.before = noFile
	}
	h.files[e.To] = append(h.files[e.To], target.becomes(moved))
	h.files[e.Path] = append(h.files[e.Path], source.becomes(noFile))
}

// Paths lists the files that any event tells of.
func (h *History) Paths() []string { return slices.Sorted(maps.Keys(h.files)) }

// Changed reports whether a file is changed between two points.
func (h *History) Changed(path string, from, to int) bool {
	return slices.ContainsFunc(h.between(path, from, to), func(s step) bool { return s.changes })
}

// between is the steps of a file from one point up to another.
func (h *History) between(path string, from, to int) []step {
	steps := h.files[path]
	steps = steps[countBefore(steps, from):]
	return steps[:countBefore(steps, to)]
}

func countBefore(steps []step, point int) int {
	return sort.Search(len(steps), func(i int) bool { return steps[i].at >= point })
}
