package repair

import (
	"slices"

	"sess/tree"
	"sess/tree/check"
)

// ids drops exact repeats and renames conflicts. An id then means the latest
// entry that had it at the time, as it did to the agent that wrote the file.
func (p *planner) ids() error {
	if !slices.ContainsFunc(p.Entries, func(e tree.Entry) bool { return e.Is(tree.Shadowed) }) {
		return nil
	}
	d, latest := p.Draft, map[string]int{}
	stands := make([]int, len(p.Entries)) // the entry that takes each one's place
	for i := range p.Entries {
		e, it := &p.Entries[i], &d.Items[i]
		if parent, ok := latest[e.ParentID]; ok && (p.Entries[parent].Is(tree.Shadowed) || e.Is(tree.Cyclic)) {
			it.Parent, e.Flags = int32(parent), e.Flags&^tree.Cyclic
		}
		if target, ok := latest[e.Ref]; ok && p.Entries[target].Is(tree.Shadowed) {
			it.Changed().Ref = d.IDOf(target)
		}
		earlier, seen := latest[e.ID]
		if stands[i], latest[e.ID] = i, i; !seen {
			continue
		}
		same, err := p.Repeats(earlier, i)
		if err != nil {
			return err
		}
		if !same {
			it.Changed().ID = p.Format.NewEntryID()
			p.did(e.Line, "gave the entry the id %s, since line %d has %s too", it.ID, p.Entries[earlier].Line, e.ID)
			continue
		}
		if p.Format.Traits().Rewrites { // the copies may differ in their bookkeeping
			if _, err := p.text(e, false, true); err != nil {
				return err
			}
		}
		stands[i], latest[e.ID], p.removed[i], it.Parent = earlier, earlier, true, int32(earlier)
		p.did(e.Line, "dropped a repeat of line %d", p.Entries[earlier].Line)
	}
	d.Alias(p.Session, stands)
	// With a parent that comes later in the file, the new links can close a cycle.
	swap := func() {
		for i := range p.Entries {
			p.Entries[i].Parent, d.Items[i].Parent = d.Items[i].Parent, p.Entries[i].Parent
		}
	}
	swap()
	p.CutCycles()
	swap()
	return nil
}

func (p *planner) links() error {
	d, reach := p.Draft, tree.None // the latest parent of any entry so far
	for i := range p.Entries {
		e, it, before := &p.Entries[i], &d.Items[i], tree.None
		if e.Is(tree.Dangling | tree.Cyclic) {
			before = p.before(i, reach >= i)
		}
		reach = max(reach, int(it.Parent))
		switch {
		case p.removed[i]:
		case e.Is(tree.Bridged):
			it.Changed().Relink = true
			p.did(e.Line, "linked the entry to the one before it, as %s does", p.Format.Traits().Title)
		case e.Is(tree.Dangling) && before == tree.None:
			it.Changed().Relink = true
			p.did(e.Line, "made the entry a root, since nothing comes before it")
		case e.Is(tree.Dangling) && p.guess(e.Line, "bridge the missing parent %s to %s, which may revive turns that were discarded", e.ParentID, p.IDOf(before)),
			e.Is(tree.Cyclic) && p.guess(e.Line, "break the cycle above %s", e.ID):
			it.Parent, it.Changed().Relink = int32(before), true
		}
	}
	hidden := p.HiddenTip()
	// From here on, the session is looked at as the draft has it.
	for i := range p.Entries {
		p.Entries[i].Parent = d.Items[i].Parent
	}
	if hidden != tree.None && p.guess(p.Entries[max(p.Head, 0)].Line, "return to the latest work, at %s", p.IDOf(hidden)) {
		p.returnTo(hidden)
	}
	for i := range p.Entries {
		if e := &p.Entries[i]; p.LostTarget(i) && p.guess(e.Line, "let the compaction keep from %s, in place of the lost %s", p.IDOf(p.recent(i)), e.Ref) {
			change := d.Items[i].Changed()
			change.Ref, change.Relink = p.IDOf(p.recent(i)), true
		}
	}
	return nil
}

// before is the nearest entry earlier in the file that can be the parent of entry i.
// Only if a link crosses i forwards can an earlier entry descend from it.
func (p *planner) before(i int, crossed bool) int {
	for candidate := i - 1; candidate >= 0; candidate-- {
		top := candidate
		for crossed && top != tree.None && top != i {
			top = int(p.Draft.Items[top].Parent)
		}
		if top != i && !p.Entries[candidate].Is(tree.Side) {
			return candidate
		}
	}
	return tree.None
}

// returnTo moves the bookkeeping that hid the tip to its end.
func (p *planner) returnTo(tip int) {
	d, onTip := p.Draft, p.OnBranch(tip)
	first := tree.None
	for i := d.Head; i != tree.None && !onTip[i] && !p.Entries[i].Kind.IsMessage(); i = p.Parent(i) {
		first = i
	}
	if first <= tip {
		d.Head = tip
	} else {
		d.Items[first].Parent, p.Entries[first].Parent = int32(tip), int32(tip)
	}
	p.Head = d.Head
}

// recent is where a compaction starts to keep when nothing says: whole turns, about as much as agents keep.
func (p *planner) recent(compaction int) int {
	const budget = 80 << 10
	start, size := compaction, 0
	for i := p.Parent(compaction); i != tree.None && (size < budget || start == compaction); i = p.Parent(i) {
		if size += int(p.Entries[i].Len); p.Entries[i].Kind == tree.Prompt {
			start = i
		}
	}
	return start
}

// request mends what the agent would send.
func (p *planner) request() error {
	for _, i := range p.Unsigned() {
		record, err := p.text(&p.Entries[i], false, true)
		if err != nil {
			return err
		}
		patch, left := record.Patch(), 0
		for _, m := range p.Format.Messages(p.Session, &p.Entries[i], record) {
			for _, b := range m.Content {
				if !check.Unsigned(&b) || !patch.Remove(b.Stored) {
					left++
				}
			}
		}
		p.Draft.Items[i].Changed().Record, p.removed[i] = patch.Apply(), left == 0
		p.did(p.Entries[i].Line, "set aside a thinking block with an empty signature")
	}
	if p.Format.Traits().MendsPairing || len(p.Declined) > 0 && p.cutShort() {
		return nil
	}
	path := p.Branch(p.Head)
	chain := slices.Clone(path)
	for _, misfit := range p.Misfits() {
		chain = p.pair(chain, misfit)
	}
	if !slices.Equal(chain, path) {
		p.Draft.Head = tree.None
		for _, i := range chain {
			p.Draft.Items[i].Parent, p.Draft.Head = int32(p.Draft.Head), i
		}
	}
	return nil
}

// cutShort reports whether the active branch starts at a gap, behind which a call may lie.
func (p *planner) cutShort() bool {
	path := p.Branch(p.Head)
	return len(path) > 0 && p.Entries[path[0]].Is(tree.Dangling|tree.Cyclic)
}

// pair returns the active chain with one result put right.
func (p *planner) pair(chain []int, misfit check.Misfit) []int {
	line := p.Entries[misfit.Result].Line
	if misfit.Cut {
		compaction := p.Format.Window(p.Session, p.Head)[0]
		p.Draft.Items[compaction].Changed().Ref = p.Draft.IDOf(misfit.Call)
		p.did(line, "let the compaction keep this result's call too")
	}
	chain = slices.DeleteFunc(chain, func(i int) bool { return i == misfit.Result })
	if misfit.Call == tree.None {
		p.did(line, "moved the result without a call to a branch of its own")
		return chain
	}
	at := slices.Index(chain, misfit.Call) + 1
	for at < len(chain) && p.Entries[chain[at]].Kind == tree.Result && chain[at] < misfit.Result {
		at++
	}
	if !misfit.Cut {
		p.did(line, "moved the result up to its call")
	}
	return slices.Insert(chain, at, misfit.Result)
}
