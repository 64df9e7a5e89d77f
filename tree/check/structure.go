package check

import (
	"fmt"
	"slices"

	"sess/tree"
	"sess/tree/internal/words"
)

// structure applies the rules about headers, ids and the links between entries.
func (c *checker) structure() error {
	s := c.s
	agent := c.traits.Title
	if s.Headless {
		c.add("missing-header", wholeFile, "the file does not start with a valid header", serious(agent+" refuses it"))
	}
	for _, fault := range s.Faults {
		cost := serious(agent + " cannot resume it")
		if fault.Rule == tree.BaseChanged {
			cost = serious(agent + " fails, or silently gains or loses messages")
		}
		c.add(fault.Rule, onLine(fault.Line), fault.Message, cost)
	}
	for _, aside := range s.Asides {
		if aside.Kind == tree.Header && !c.traits.RepeatsHeader {
			c.add("repeated-header", onLine(aside.Line), "a second header", minor(agent+" ignores it"))
		}
	}
	conflict, err := c.ids()
	if err != nil {
		return err
	}
	for i := range s.Entries {
		if s.Entries[i].File != 0 {
			continue // it is in a file that this one refers to, and is checked there
		}
		c.parent(i, conflict)
		c.target(i)
		if err := c.fields(i); err != nil {
			return err
		}
	}
	if tip := c.HiddenTip(); tip != tree.None && s.Head != tree.None {
		cost := c.lostHistory(0)
		if !cost.serious {
			cost = serious(agent + " resumes an older branch")
		}
		c.add("stale-leaf", atEntry(&s.Entries[s.Head]), "the session resumes here, which hides the later work up to "+s.IDOf(tip), cost)
	}
	return nil
}

// ids reports repeated ids, and whether any of them conflict.
func (c *checker) ids() (conflict bool, err error) {
	s := c.s
	var repeats []*tree.Entry
	cycles := c.rootIs(tree.Cyclic)
	for i := range s.Entries {
		if !s.Entries[i].Is(tree.Shadowed) {
			continue
		}
		at := s.Index(s.IDOf(i))
		later := &s.Entries[at]
		same, err := c.Repeats(i, at)
		if err != nil {
			return false, err
		}
		if same {
			repeats = append(repeats, later)
			continue
		}
		conflict = true
		effect := c.traits.Title + " sees only this one"
		if c.traits.JoinsRepeats {
			effect = c.traits.Title + " sends both as one message"
		}
		if cycles && !c.traits.SurvivesCycle {
			effect = "that closes a cycle, and " + c.traits.Title + " runs out of memory"
		}
		message := fmt.Sprintf("line %d has the same id and other content", s.Entries[i].Line)
		cost := seriousIf(c.active[at], effect)
		if c.traits.IgnoresIDs {
			cost = minor(c.traits.Title + " sends both")
		}
		c.add("conflicting-id", atEntry(later), message, cost)
	}
	if len(repeats) > 0 {
		message := words.Count(len(repeats), "entry") + " stored again from here on"
		cost := minor(c.traits.Title + " uses the last copy")
		sendsAll := c.traits.JoinsRepeats || c.traits.IgnoresIDs
		if sendsAll && slices.ContainsFunc(repeats, func(e *tree.Entry) bool { return c.sent[s.Index(e.ID)] }) {
			cost = minor(c.traits.Title + " sends every copy")
		}
		c.add("repeated-entry", atEntry(repeats[0]), message, cost)
	}
	return conflict, nil
}

// parent reports a missing parent or a cycle, unless a broken line or a conflict of ids already explains it.
func (c *checker) parent(i int, conflict bool) {
	e := &c.s.Entries[i]
	agent := c.traits.Title
	switch {
	case e.Is(tree.Dangling | tree.Bridged):
		if c.broken[e.ParentID] {
			return
		}
		cost := c.lostHistory(0)
		if e.Is(tree.Bridged) {
			cost = minor(agent + " takes the record before it instead")
		} else if i == 0 {
			cost = minor("the start of the conversation is not in the file")
		}
		c.add("dangling-parent", atEntry(e), "parent "+e.ParentID+" is not in the file", cost)
	case e.Is(tree.Cyclic) && !conflict:
		cost := seriousIf(c.active[i], agent+" runs out of memory on this branch")
		if c.traits.SurvivesCycle {
			cost = minor(agent + " may resume in another order")
		}
		c.add("parent-cycle", atEntry(e), "the entry is its own ancestor", cost)
	}
}

// target reports a compaction, label or edit that names an entry which is not there.
func (c *checker) target(i int) {
	e := &c.s.Entries[i]
	if c.LostTarget(i) {
		cost := seriousIf(c.sent[i], c.traits.Title+" resumes with the summary, but not the messages kept with it")
		c.add("compaction-target", atEntry(e), "the compaction keeps "+e.Ref+", which is not before it", cost)
	} else if (e.Kind == tree.Label || e.Kind == tree.Edit) && c.s.Index(e.Ref) == tree.None {
		c.add("missing-target", atEntry(e), "entry "+e.Ref+" is not in the file", minor("this has no effect"))
	}
}

// fields reports a field that is null or of the wrong type.
func (c *checker) fields(i int) error {
	e := &c.s.Entries[i]
	mender, ok := c.s.Format.(tree.Mender)
	if !ok || !e.Is(tree.Malformed) {
		return nil
	}
	record, err := c.s.Record(e)
	if err != nil {
		return err
	}
	mended, fault := mender.Mend(e, record)
	agent := c.traits.Title
	sent := c.sent[i] && !c.facts[i].aborted
	cost := minor(agent + " does not send this entry now")
	switch {
	case c.traits.RefusesMalformed:
		cost = c.refusal()
	case sent:
		cost = serious(agent + " crashes, or sends a request that providers reject")
	case c.traits.SkipsNulls:
		cost = seriousIf(mended.Exists() && c.active[i], agent+" skips the record")
	case !mended.Exists() || e.Is(tree.Positional):
		cost = seriousIf(c.active[i] || e.Type == "message", agent+" crashes, or resumes without its history")
	}
	c.add("malformed-entry", atEntry(e), fault, cost)
	return nil
}
