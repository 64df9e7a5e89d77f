package rebuilding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"sess/tree"
)

// A Change is the net effect on one file between two points.
type Change struct {
	Path           string
	Added, Removed int
	Creates        bool
	Deletes        bool
	// Applies says that the file was known on both sides, so that the hunks have their true places.
	Applies bool
	// Replaces says that a whole text was written over one that is not known, so that some added lines may have been there before.
	Replaces bool
	Hunks    []*udiff.Hunk
	text     string
	keepsAll bool // the hunks have every unchanged line, not only the nearest
}

// Changes lists the files that differ between two points, in the order in which they were first changed.
func (h *History) Changes(from, to int) (changes []Change) {
	type changed struct {
		path  string
		steps []step
	}
	var files []changed
	onlyLooks := func(s step) bool { return !s.changes }
	for path := range h.files {
		if h.Changed(path, from, to) {
			steps := slices.Clone(h.between(path, from, to))
			files = append(files, changed{path, slices.DeleteFunc(steps, onlyLooks)})
		}
	}
	slices.SortFunc(files, func(a, b changed) int { return cmp.Or(a.steps[0].at-b.steps[0].at, cmp.Compare(a.path, b.path)) })
	for _, f := range files {
		if c, differs := h.change(f.path, f.steps); differs {
			changes = append(changes, c)
		}
	}
	return changes
}

func (h *History) change(path string, steps []step) (c Change, differs bool) {
	first, last := steps[0], steps[len(steps)-1]
	before, after := h.At(path, first.at), h.At(path, last.at+1)
	if first.sighted {
		before = Version{State: Exact, Absent: first.before.absent, Text: first.before.text}
	}
	if last.after.isWhole { // a formatter that ran later is not this change
		after = Version{State: Exact, Absent: last.after.absent, Text: last.after.text}
	}
	c = Change{Path: path, Creates: before.Absent, Deletes: after.Absent, Applies: before.State == Exact && after.State == Exact}
	if c.Applies {
		c.add(before.Text, after.Text)
		return c, c.text != "" || c.Creates != c.Deletes
	}
	for _, s := range steps {
		c.addUnplaced(s, &h.Events[s.at].Act)
	}
	return c, true
}

// Wrote is what one event did to the text of its file. Moving a file writes nothing.
func (h *History) Wrote(at int) Change {
	e := &h.Events[at]
	stepOf := func(path string) step {
		n := countBefore(h.files[path], at)
		if n == len(h.files[path]) || h.files[path][n].at != at { // a directory was deleted
			return step{}
		}
		return h.files[path][n]
	}
	c := Change{Path: cmp.Or(e.To, e.Path)}
	s := stepOf(c.Path)
	s.before = stepOf(e.Path).before
	c.addUnplaced(s, &e.Act)
	return c
}

func (c *Change) add(before, after string) {
	context := 3
	if c.keepsAll {
		context = strings.Count(before, "\n") + 1
	}
	// The edits come from these very texts, so they fit.
	diff, _ := udiff.ToUnifiedDiff("a", "b", before, udiff.Lines(before, after), context)
	for _, hunk := range diff.Hunks {
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Insert:
				c.Added++
			case udiff.Delete:
				c.Removed++
			case udiff.Equal:
			}
		}
	}
	c.Hunks = append(c.Hunks, diff.Hunks...)
	c.text += strings.TrimPrefix(diff.String(), "--- a\n+++ b\n")
}

// addUnplaced shows what one step did, where the file around it is not known.
func (c *Change) addUnplaced(s step, act *tree.Act) {
	switch {
	case s.before.isWhole && s.after.isWhole:
		c.add(s.before.text, s.after.text)
	case act.Verb == tree.Writes:
		c.Replaces = true
		c.add("", s.after.text)
	case act.Verb == tree.Edits && !s.after.absent:
		for _, r := range act.Changes {
			c.add(asLines(r.Old), asLines(r.New))
			c.Removed += r.Count
		}
	}
}

func asLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// Patch is the change as git prints one, under a name. One that cannot be applied is written so that git passes over it.
func (c *Change) Patch(name string) string {
	if !c.Applies {
		return c.Comment(name, "the whole file is not known, so this cannot be applied")
	}
	from, to := quoted("a/"+name), quoted("b/"+name)
	header := "diff --git " + from + " " + to + "\n"
	switch {
	case c.Creates:
		header += "new file mode 100644\n"
		from = "/dev/null"
	case c.Deletes:
		header += "deleted file mode 100644\n"
		to = "/dev/null"
	}
	if c.text == "" {
		return header
	}
	return header + "--- " + from + "\n+++ " + to + "\n" + c.text
}

// Comment is the change as lines that git passes over, after a reason.
func (c *Change) Comment(name, reason string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s: %s\n", quoted(name), reason)
	for line := range strings.Lines(c.text) {
		if strings.HasPrefix(line, "@@") {
			line = "@@\n"
		}
		out.WriteString("# " + line)
	}
	return out.String()
}

// quoted spells a name as git does, if it holds what would end or confuse a header.
func quoted(name string) string {
	if !strings.ContainsFunc(name, func(c rune) bool { return c < ' ' || c == '"' || c == '\\' || c == 0x7f }) {
		return name
	}
	var out strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b == '"' || b == '\\' || b == 0x7f {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return `"` + out.String() + `"`
}
