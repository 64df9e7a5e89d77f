package repair

import (
	"sess/tree"
	"sess/tree/internal/astray"
	"sess/tree/internal/words"
)

// expel takes another session's conversation out. It reports whether there is one, even if it may not.
func (p *planner) expel() (found bool, err error) {
	intrusion := astray.Intruder(p.Session)
	if intrusion == nil {
		return false, nil
	}
	const plan = "set aside %s of another session, and go on from %s"
	if !p.mayGuess(p.Entries[intrusion.Root].Line, plan, words.Count(len(intrusion.Entries), "entry"), p.IDOf(intrusion.Tip)) {
		return true, nil
	}
	for _, i := range intrusion.Entries {
		if err := p.setAside(i); err != nil {
			return true, err
		}
	}
	if intrusion.Resumed != tree.None {
		p.hang(intrusion.Resumed, intrusion.Tip)
	} else {
		p.resumeAt(intrusion.Tip)
	}
	return true, nil
}

// takeInSkipped hangs each late note of a failure below the work that it went past.
func (p *planner) takeInSkipped() {
	for _, detour := range astray.Detours(p.Session) {
		line := p.Entries[detour.Note].Line
		work := words.Count(detour.Messages, "skipped message") + ", up to " + p.IDOf(detour.Tip)
		if detour.Certain {
			p.report(line, "brought back %s", work)
		} else if !p.mayGuess(line, "bring back %s, the latest of several branches", work) {
			continue
		}
		p.hang(detour.Note, detour.Tip)
	}
}

// takeInErased puts each conversation that was erased in front of the one that followed it.
func (p *planner) takeInErased() {
	for _, erasure := range astray.Erasures(p.Session) {
		p.report(erasure.Line, "brought back %s that a resume had erased", words.Count(erasure.Messages, "message"))
		if erasure.Root != tree.None {
			p.hang(erasure.Root, erasure.Tip)
			continue
		}
		p.resumeAt(erasure.Tip)
		p.Draft.Items[erasure.Tip].Changed()
	}
}

// hang gives an entry another parent, in the draft and in the view that later phases have.
func (p *planner) hang(i, parent int) {
	it := &p.Draft.Items[i]
	if int(it.Parent) != parent {
		it.Parent = int32(parent)
		it.Changed().Relink = true
	}
	p.Entries[i].Parent = int32(parent)
}

// resumeAt moves the head, in the draft and in the view that later phases have.
func (p *planner) resumeAt(i int) {
	p.Head = i
	p.Draft.Head = i
}

// rechain makes a list of entries the active branch.
func (p *planner) rechain(chain []int) {
	p.Head = tree.None
	for _, i := range chain {
		p.hang(i, p.Head)
		p.Head = i
	}
	p.Draft.Head = p.Head
}
