package check

import (
	"maps"
	"slices"
	"strings"

	"sess/tree"
)

// A Misfit is a tool result that the agent would send apart from its call.
type Misfit struct {
	Result int
	Call   int  // the reply that holds its call, or tree.None
	Cut    bool // a compaction left the call out; otherwise a message came between
}

// Misfits follows the request that the agent builds at the head.
func (x *Exam) Misfits() (misfits []Misfit) {
	sendsAborted := x.Format.Traits().SendsAborted
	open, passed := map[uint64]int{}, map[uint64]int{} // calls without a result yet, before and after the next message
	window := x.Format.Window(x.Session, x.Head)
	for _, i := range window {
		e, f := &x.Entries[i], x.facts[i]
		if e.Kind != tree.Result && e.Kind != tree.Instruction && !e.Is(tree.Continues) && len(open) > 0 && !x.Format.Traits().MendsPairing {
			maps.Copy(passed, open)
			clear(open)
		}
		if f.aborted && !sendsAborted {
			continue
		}
		for _, id := range x.calls[f.firstCall:f.firstAnswer] {
			open[id] = i
		}
		for _, id := range x.calls[f.firstAnswer:f.end] {
			if _, ok := open[id]; ok {
				delete(open, id)
			} else if call, ok := passed[id]; ok {
				misfits = append(misfits, Misfit{Result: i, Call: call})
				delete(passed, id)
			} else {
				misfits = append(misfits, x.cutOff(i, id, window))
			}
		}
	}
	return misfits
}

// cutOff looks for a result's call in the reply before it, behind a compaction.
func (x *Exam) cutOff(result int, id uint64, window []int) Misfit {
	reply := x.Parent(result)
	for reply != tree.None && x.Entries[reply].Kind != tree.Reply {
		reply = x.Parent(reply)
	}
	if reply != tree.None && x.Entries[window[0]].Kind == tree.Compaction && !slices.Contains(window, reply) && (len(window) < 2 || reply < window[1]) {
		if f := x.facts[reply]; !f.aborted && slices.Contains(x.calls[f.firstCall:f.firstAnswer], id) {
			return Misfit{result, reply, true}
		}
	}
	return Misfit{Result: result, Call: tree.None}
}

// Unsigned lists the replies in the request that Anthropic would reject for their thinking.
func (x *Exam) Unsigned() []int {
	return slices.DeleteFunc(x.Format.Window(x.Session, x.Head), func(i int) bool {
		return !x.facts[i].unsigned || x.facts[i].aborted || !anthropic(x.Entries[i].Model)
	})
}

func anthropic(model string) bool {
	return model == "" || strings.Contains(model, "anthropic") || strings.Contains(model, "claude")
}

func (c *checker) request() {
	agent := c.traits.Title
	rejected := "providers reject what " + agent + " sends, on every turn"
	for _, misfit := range c.Misfits() {
		e := &c.s.Entries[misfit.Result]
		switch {
		case c.traits.MendsPairing:
			c.add("orphan-result", e.Line, e.ID, true, "the tool result has no call before it", agent+" leaves it out").Fix = ""
		case misfit.Cut:
			c.add("split-by-compaction", e.Line, e.ID, false, "the compaction keeps this result, but not its call in "+c.IDOf(misfit.Call), rejected)
		case misfit.Call != tree.None:
			c.add("split-call", e.Line, e.ID, false, "a message stands between this result and its call in "+c.IDOf(misfit.Call), rejected)
		default:
			c.add("orphan-result", e.Line, e.ID, false, "the tool result has no call that is sent before it", rejected)
		}
	}
	for _, i := range c.Unsigned() {
		e, cost := &c.s.Entries[i], agent+" does not send the block as thinking"
		if c.traits.SendsUnsigned {
			cost = rejected
		}
		c.add("empty-signature", e.Line, e.ID, !c.traits.SendsUnsigned, "a thinking block has an empty signature", cost)
	}
	for _, i := range c.window {
		if e := &c.s.Entries[i]; c.facts[i].oversize {
			c.add("oversized-image", e.Line, e.ID, !anthropic(c.s.Model), "an image is larger than 5 MiB", "Anthropic's API rejects every turn")
		}
	}
}
