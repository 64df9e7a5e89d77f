package check

import (
	"maps"
	"strings"
	"sync"

	"sess/tree"
	"sess/tree/internal/ancestry"
)

// A Misfit is a tool result that the agent would send apart from its call.
type Misfit struct {
	Result int
	Call   int  // the reply that holds its call, or tree.None
	Cut    bool // a compaction left the call out; otherwise a message came between
}

// waiting holds the calls that have no result yet, by their hashed id.
type waiting map[uint64]calls

// calls are those of one reply that share an id.
type calls struct{ reply, count int }

func (w waiting) add(id uint64, reply int) {
	if earlier := w[id]; earlier.reply == reply {
		w[id] = calls{reply, earlier.count + 1}
	} else {
		w[id] = calls{reply, 1}
	}
}

// answer takes one call away, and returns the reply that made it.
func (w waiting) answer(id uint64) (reply int, ok bool) {
	made, ok := w[id]
	if made.count > 1 {
		w[id] = calls{made.reply, made.count - 1}
	} else {
		delete(w, id)
	}
	return made.reply, ok
}

// Misfits lists the misplaced tool results in the request that the agent builds at the head.
func (x *Exam) Misfits() []Misfit { return x.misfitsIn(x.Format.Window(x.Session, x.Head)) }

func (x *Exam) misfitsIn(window []int) (misfits []Misfit) {
	traits := x.Format.Traits()
	open := waiting{}   // no message has come since
	passed := waiting{} // one has, so a result now would be too late
	cutOff := x.cutOff(window)
	for _, i := range window {
		e := &x.Entries[i]
		f := x.facts[i]
		interrupts := e.Kind != tree.Result && e.Kind != tree.Instruction && !e.Is(tree.Continues)
		if interrupts && len(open) > 0 && !traits.MendsPairing {
			maps.Copy(passed, open)
			open = waiting{} // clearing costs as much as the map ever held
		}
		if f.aborted && !traits.SendsAborted {
			continue
		}
		for _, id := range x.calls[f.firstCall:f.firstAnswer] {
			open.add(id, i)
		}
		for _, id := range x.calls[f.firstAnswer:f.end] {
			if _, ok := open.answer(id); ok {
				continue
			}
			if call, ok := passed.answer(id); ok {
				misfits = append(misfits, Misfit{Result: i, Call: call})
			} else {
				misfits = append(misfits, cutOff(i, id))
			}
		}
	}
	return misfits
}

// cutOff returns a function that looks for a result's call in the reply before it, behind a compaction.
func (x *Exam) cutOff(window []int) func(result int, id uint64) Misfit {
	sent := x.mark(window)
	replyAbove := ancestry.Nearest(x.Parent, func(i int) bool { return x.Entries[i].Kind == tree.Reply })
	callsOf := map[int]map[uint64]bool{}
	return func(result int, id uint64) Misfit {
		reply := replyAbove(x.Parent(result))
		if reply == tree.None || sent[reply] || x.facts[reply].aborted || !x.keepsOnlyAfter(reply, window) {
			return Misfit{Result: result, Call: tree.None}
		}
		if callsOf[reply] == nil {
			callsOf[reply] = x.callsOf(reply)
		}
		if !callsOf[reply][id] {
			return Misfit{Result: result, Call: tree.None}
		}
		return Misfit{Result: result, Call: reply, Cut: true}
	}
}

func (x *Exam) callsOf(reply int) map[uint64]bool {
	calls := map[uint64]bool{}
	f := x.facts[reply]
	for _, id := range x.calls[f.firstCall:f.firstAnswer] {
		calls[id] = true
	}
	return calls
}

// keepsOnlyAfter reports whether the window starts with a compaction that keeps only what comes after entry i.
func (x *Exam) keepsOnlyAfter(i int, window []int) bool {
	return x.Entries[window[0]].Kind == tree.Compaction && (len(window) < 2 || i < window[1])
}

// Unsigned lists the replies in the request that Anthropic would reject for their thinking.
func (x *Exam) Unsigned() []int { return x.unsignedIn(x.Format.Window(x.Session, x.Head)) }

func (x *Exam) unsignedIn(window []int) []int {
	unsigned := []int{}
	for _, i := range window {
		if f := &x.facts[i]; f.unsigned && !f.aborted && anthropic(x.Entries[i].Model) {
			unsigned = append(unsigned, i)
		}
	}
	return unsigned
}

// anthropic reports whether a model is Anthropic's, or could be.
func anthropic(model string) bool {
	return model == "" || strings.Contains(model, "anthropic") || strings.Contains(model, "claude")
}

// request applies the rules about what the agent sends to its provider.
func (c *checker) request() {
	agent := c.traits.Title
	rejected := serious("providers reject what " + agent + " sends, on every turn")
	startsAtGap := sync.OnceValue(func() bool { return c.rootIs(tree.Dangling | tree.Cyclic) })
	for _, misfit := range c.misfitsIn(c.window) {
		here := atEntry(&c.s.Entries[misfit.Result])
		c.unpaired = !c.traits.MendsPairing
		var f *Finding
		switch {
		case c.traits.MendsPairing:
			c.add("orphan-result", here, "the tool result has no call before it", minor(agent+" does not send it as a result")).Fix = ""
			continue
		case misfit.Cut:
			f = c.add("split-by-compaction", here, "the compaction keeps this result, but not its call in "+c.IDOf(misfit.Call), rejected)
		case misfit.Call != tree.None:
			f = c.add("split-call", here, "a message stands between this result and its call in "+c.IDOf(misfit.Call), rejected)
		default:
			f = c.add("orphan-result", here, "the tool result has no call that is sent before it", rejected)
		}
		if startsAtGap() { // the call may lie behind it, so a repair waits for the guess
			f.Fix = c.fix(guess)
		}
	}
	for _, i := range c.unsignedIn(c.window) {
		cost := minor(agent + " does not send the block as thinking")
		if c.traits.SendsUnsigned {
			cost = rejected
		}
		c.add("empty-signature", atEntry(&c.s.Entries[i]), "a thinking block has no signature", cost)
	}
}
