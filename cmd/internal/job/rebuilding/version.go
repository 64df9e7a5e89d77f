package rebuilding

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/activity"
)

// The states of a rebuilt file.
const (
	Exact   = "exact"
	Partial = "partial"
	Unknown = "unknown"
)

// A Version is a file as it was at one point.
type Version struct {
	Path   string
	State  string
	Absent bool        // there was no such file
	Text   string      // of a partial one, the known lines with nothing between them
	Reason string      // how it is known, or why not
	Doubt  string      // why it may differ all the same, or ""
	Time   tree.Millis // of the event that it is known from
}

// A finding is what one direction in time says of a file.
type finding struct {
	content
	from      *activity.Event
	suspicion int // the sum over all events between from and the point
	suspect   *activity.Event
}

// At rebuilds a file. It goes forwards from what was last known, and backwards from the next time that the whole file was seen.
func (h *History) At(path string, point int) Version {
	steps := h.files[path]
	n := countBefore(steps, point)
	earlier, later := h.forwards(path, steps[:n], point), h.backwards(path, steps[n:], point)
	v := Version{Path: path, State: Exact}
	chosen := earlier
	// Where the two differ, something changed the file in between, and the side with more suspects is the wrong one.
	if later.isWhole && (!earlier.isWhole || (earlier.suspicion > later.suspicion && !earlier.equals(later.content))) {
		chosen = later
		v.Reason = "from a later sighting"
	} else if earlier.from != nil {
		v.Reason = reasonFor(earlier)
	}
	switch isConfirmed := earlier.equals(later.content); {
	case isConfirmed:
	case chosen.suspect != nil:
		v.Doubt = describe(chosen.suspect) + " may have changed it"
	case earlier.isWhole && later.isWhole && earlier.suspect == nil && later.suspect == nil:
		v.Doubt = "it was different when next seen, and nothing shows when it changed"
	}
	if strings.Contains(chosen.text, tree.MaskMark) {
		v.Doubt = "the session was redacted"
	}
	v.Absent, v.Text = chosen.absent, chosen.known()
	if chosen.from != nil {
		v.Time = chosen.from.Time
	}
	if !chosen.isWhole {
		v.explainGaps(chosen)
	}
	return v
}

func (h *History) forwards(path string, steps []step, point int) (f finding) {
	if len(steps) == 0 {
		return f
	}
	last := steps[len(steps)-1]
	f = finding{content: last.after, from: &h.Events[last.at]}
	f.suspicion, f.suspect = h.suspect(path, last.basis, point)
	return f
}

func (h *History) backwards(path string, steps []step, point int) (f finding) {
	n := slices.IndexFunc(steps, func(s step) bool { return s.sighted || (s.changes && s.edits == nil) })
	if n < 0 || !steps[n].sighted {
		return f
	}
	f = finding{content: steps[n].before, from: &h.Events[steps[n].at]}
	for _, s := range slices.Backward(steps[:n]) {
		if s.changes {
			f.content = f.undone(s.edits)
		}
	}
	f.suspicion, f.suspect = h.suspect(path, point, steps[n].at)
	return f
}

// odds weigh a command that rewrites files against one that merely could.
var odds = map[activity.Suspicion]int{activity.Possible: 1, activity.Likely: 10}

// suspect sums up how likely a file is to have changed unseen between two points, and finds the likeliest cause.
func (h *History) suspect(path string, from, to int) (sum int, likeliest *activity.Event) {
	worst := activity.Possible
	for _, at := range h.others[sort.SearchInts(h.others, from):sort.SearchInts(h.others, to)] {
		suspicion := h.Events[at].Suspects(path)
		sum += odds[suspicion]
		if suspicion >= worst {
			worst, likeliest = suspicion, &h.Events[at]
		}
	}
	return sum, likeliest
}

func describe(e *activity.Event) string {
	if e.Command == "" {
		return "something outside this branch of the session"
	}
	return "`" + words.OneLine(e.Command, 60) + "`"
}

func reasonFor(f finding) string {
	switch {
	case f.absent && f.from.IsChange():
		return "deleted"
	case f.absent:
		return "not yet made"
	}
	return map[tree.Verb]string{
		tree.Reads: "as last read", tree.Sees: "from the agent's backup", tree.Writes: "as last written", tree.Edits: "as last edited",
	}[f.from.Verb]
}

func (v *Version) explainGaps(f finding) {
	if known := f.ranges(); len(known) > 0 {
		var ranges []string
		for _, r := range known {
			ranges = append(ranges, fmt.Sprint(r.First, "-", r.Last))
		}
		v.State = Partial
		v.Reason = "only lines " + strings.Join(ranges, ", ") + " are known"
		return
	}
	v.State = Unknown
	v.Doubt = ""
	switch {
	case f.from == nil:
		v.Reason = "it was not seen before it changed"
	case f.from.Verb == tree.Edits:
		v.Reason = "it was edited, but the session does not hold the text that the edit was made to"
	default:
		v.Reason = "the session does not hold its text"
	}
}
