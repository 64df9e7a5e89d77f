package repair

import (
	"slices"

	"sess/tree"
	"sess/tree/internal/ancestry"
)

// ids drops exact repeats and renames conflicts. An id then means the latest
// entry that had it at the time, as it did to the agent that wrote the file.
func (p *planner) ids() error {
	if !slices.ContainsFunc(p.Entries, func(e tree.Entry) bool { return e.Is(tree.Shadowed) }) {
		return nil
	}
	d := p.Draft
	latest := map[string]int{}            // the entry that each id means so far
	stands := make([]int, len(p.Entries)) // the entry that takes each one's place
	for i := range p.Entries {
		e, it := &p.Entries[i], &d.Items[i]
		if parent, ok := latest[e.ParentID]; ok && (p.Entries[parent].Is(tree.Shadowed) || e.Is(tree.Cyclic)) {
			it.Parent = int32(parent)
			e.Flags &^= tree.Cyclic
		}
		if target, ok := latest[e.Ref]; ok && p.Entries[target].Is(tree.Shadowed) {
			it.Changed().Ref = d.IDOf(target)
		}
		earlier, seen := latest[e.ID]
		stands[i] = i
		latest[e.ID] = i
		if !seen {
			continue
		}
		same, err := p.Repeats(earlier, i)
		if err != nil {
			return err
		}
		if !same {
			it.Changed().ID = p.Format.NewEntryID()
			p.report(e.Line, "gave the entry the id %s, since line %d has %s too", it.ID, p.Entries[earlier].Line, e.ID)
			continue
		}
		if p.Format.Traits().Rewrites { // the copies may differ in their bookkeeping
			if _, err := p.saveIfChanged(e, false, true); err != nil {
				return err
			}
		}
		stands[i] = earlier
		latest[e.ID] = earlier
		p.removed[i] = true
		it.Parent = int32(earlier)
		p.report(e.Line, "dropped a repeat of line %d", p.Entries[earlier].Line)
	}
	d.Alias(p.Session, stands)
	p.cutDraftCycles() // with a parent that comes later in the file, the new links can close one
	return nil
}

// cutDraftCycles lends the draft's links to the session for a moment, since only a session can cut cycles.
func (p *planner) cutDraftCycles() {
	d := p.Draft
	swap := func() {
		for i := range p.Entries {
			p.Entries[i].Parent, d.Items[i].Parent = d.Items[i].Parent, p.Entries[i].Parent
		}
	}
	swap()
	p.CutCycles()
	swap()
}

// links mends parents, the head and the boundaries of compactions.
func (p *planner) links() error {
	intruded, err := p.expel()
	if err != nil {
		return err
	}
	p.mendParents()
	hidden := tree.None
	if !intruded {
		hidden = p.HiddenTip()
	}
	// From here on, the session is looked at as the draft has it.
	for i := range p.Entries {
		p.Entries[i].Parent = p.Draft.Items[i].Parent
	}
	if hidden != tree.None && p.mayGuess(p.Entries[max(p.Head, 0)].Line, "return to the latest work, at %s", p.IDOf(hidden)) {
		p.returnTo(hidden)
	}
	p.takeInSkipped()
	p.takeInErased()
	p.leaveRemovedHead()
	promptAbove := ancestry.Nearest(p.Parent, func(i int) bool { return p.Entries[i].Kind == tree.Prompt })
	for i := range p.Entries {
		if !p.LostTarget(i) {
			continue
		}
		e := &p.Entries[i]
		start := p.IDOf(p.recentStart(i, promptAbove))
		if p.mayGuess(e.Line, "let the compaction keep from %s, in place of the lost %s", start, e.Ref) {
			change := p.Draft.Items[i].Changed()
			change.Ref = start
			change.Relink = true
		}
	}
	return nil
}

// leaveRemovedHead resumes where the new file will, so that the later phases do not take a dropped repeat for a second message.
func (p *planner) leaveRemovedHead() {
	for p.Head != tree.None && p.removed[p.Head] {
		p.resumeAt(p.Parent(p.Head))
	}
}

// mendParents links each entry whose parent is missing, or that closes a cycle, to the entry before it.
func (p *planner) mendParents() {
	const bridge = "bridge the missing parent %s to %s, which may revive turns that were discarded"
	above := make(shortcuts, len(p.Entries))
	for i := range above {
		above[i] = p.Draft.Items[i].Parent
	}
	var earlier []int // the entries so far that are not a subagent's
	for i := range p.Entries {
		e, it := &p.Entries[i], &p.Draft.Items[i]
		before := tree.None
		if e.Is(tree.Dangling | tree.Cyclic) {
			before = above.lastOutside(i, earlier)
		}
		if !e.Is(tree.Side) {
			earlier = append(earlier, i)
		}
		switch {
		case p.removed[i]:
		case e.Is(tree.Bridged):
			it.Changed().Relink = true
			p.report(e.Line, "linked the entry to the one before it, as %s does", p.Format.Traits().Title)
		case e.Is(tree.Dangling) && before == tree.None:
			it.Changed().Relink = true
			p.report(e.Line, "made the entry a root, since nothing comes before it")
		case e.Is(tree.Dangling) && p.mayGuess(e.Line, bridge, e.ParentID, p.IDOf(before)),
			e.Is(tree.Cyclic) && p.mayGuess(e.Line, "break the cycle above %s", e.ID):
			it.Parent = int32(before)
			above[i] = it.Parent
			it.Changed().Relink = true
		}
	}
}

// shortcuts has some ancestor of each entry, or [tree.None] for a root.
type shortcuts []int32

// root also shortens the way for the next search.
func (above shortcuts) root(i int) int {
	root := i
	for above[root] != tree.None {
		root = int(above[root])
	}
	for i != root {
		next := int(above[i])
		above[i] = int32(root)
		i = next
	}
	return root
}

// lastOutside is the last of the candidates that can become the parent of a root, so none of its descendants.
func (above shortcuts) lastOutside(root int, candidates []int) int {
	for _, candidate := range slices.Backward(candidates) {
		if above.root(candidate) != root {
			return candidate
		}
	}
	return tree.None
}

// returnTo makes the session resume at tip. Bookkeeping that was appended later, under an old entry, moves below the tip.
func (p *planner) returnTo(tip int) {
	d := p.Draft
	onTip := p.OnBranch(tip)
	first := tree.None
	for i := d.Head; i != tree.None && !onTip[i] && !p.Entries[i].Kind.IsMessage(); i = p.Parent(i) {
		first = i
	}
	if first <= tip {
		d.Head = tip
	} else {
		d.Items[first].Parent = int32(tip)
		p.Entries[first].Parent = int32(tip)
	}
	p.Head = d.Head
}

// recentStart chooses the first entry to keep for a compaction that has lost its own: whole turns, about as much as agents keep.
func (p *planner) recentStart(compaction int, promptAbove func(int) int) int {
	const budget = 80 << 10
	start := promptAbove(p.Parent(compaction))
	if start == tree.None {
		return compaction
	}
	size := 0
	for i := p.Parent(compaction); i != tree.None && size < budget; i = p.Parent(i) {
		size += int(p.Entries[i].Len)
		if p.Entries[i].Kind == tree.Prompt {
			start = i
		}
	}
	return start
}
