package claude

import (
	"slices"

	"sess/tree"
)

// The client takes a missing parent for the record before, if that is this recent.
const bridgeReach tree.Millis = 5000

func (d *decoder) Finish(s *tree.Session) {
	s.LinkParents()
	for i := range s.Entries {
		if e := &s.Entries[i]; e.Is(tree.Dangling) {
			if id := d.pastProgress(e.ParentID); id == "" || s.Index(id) != tree.None {
				e.Parent, e.Flags = int32(s.Index(id)), e.Flags&^tree.Dangling
			}
		}
	}
	s.CutCycles()
	s.Head = d.leaf(s)
	for i := range s.Entries {
		switch e := &s.Entries[i]; {
		case e.Kind == tree.Compaction:
			d.linkBoundary(s, i)
		case e.Is(tree.Dangling) && i > 0 && e.Time != 0:
			if gap := e.Time - s.Entries[i-1].Time; gap >= 0 && gap <= bridgeReach {
				e.Parent, e.Flags = int32(i-1), e.Flags&^tree.Dangling|tree.Bridged
			}
		}
	}
	s.CutCycles()
	d.chainReplies(s)
	for i := range s.Entries {
		if e := &s.Entries[i]; e.Parent != tree.None && s.IDOf(s.Parent(i)) != e.ParentID {
			e.Flags |= tree.Threaded
		}
	}
}

// pastProgress follows a parent id through progress records, which are no part of the tree.
func (d *decoder) pastProgress(id string) string {
	for range len(d.progress) {
		parent, ok := d.progress[id]
		if !ok {
			break
		}
		id = parent
	}
	return id
}

// leaf applies the client's rules for the last-prompt pointer.
func (d *decoder) leaf(s *tree.Session) int {
	last := len(s.Entries) - 1
	for last >= 0 && s.Entries[last].Is(tree.Side) {
		last--
	}
	p := d.pointer
	target := s.Index(d.pastProgress(p.leaf))
	switch {
	case p.explicit && p.entries > last && (p.leaf == "" || target != tree.None):
		s.Pinned = true
		return target
	case target != tree.None && !s.OnBranch(last)[target]:
		return target
	case last == tree.None:
		return last
	}
	// In a file that is out of order, the last record may have descendants.
	below, newest := make([]bool, len(s.Entries)), last
	for _, i := range s.TopDown() {
		if below[i] = i == last || s.Parent(i) != tree.None && below[s.Parent(i)]; below[i] && i != last && !s.Entries[i].Is(tree.Shadowed|tree.Side) {
			if newest == last || s.Entries[i].Time >= s.Entries[newest].Time {
				newest = i
			}
		}
	}
	return newest
}

// linkBoundary resolves what a compaction keeps. If any of it is missing, the client loses all of it.
func (d *decoder) linkBoundary(s *tree.Session, boundary int) {
	e, k := &s.Entries[boundary], d.facts[boundary].kept
	for i := s.Index(k.tail); i != tree.None; i = s.Parent(i) {
		if k.ids = append(k.ids, s.IDOf(i)); s.IDOf(i) == k.head {
			slices.Reverse(k.ids)
			break
		} else if s.Parent(i) == tree.None {
			k.ids = nil
		}
	}
	if len(k.ids) > 0 {
		if at := slices.IndexFunc(k.ids, func(id string) bool { return s.Index(id) == tree.None }); at >= 0 {
			e.Ref = k.ids[at]
		} else if s.Index(k.anchor) == tree.None {
			e.Ref = k.anchor
		}
	}
	// The logical parent is only for drawing, so a copy without it has lost nothing.
	// What is kept must lie on the way to the boundary, but may come after that parent.
	if e.Flags &^= tree.Dangling; len(k.ids) > 0 {
		if tail := s.Index(k.ids[len(k.ids)-1]); tail < boundary && tail > int(e.Parent) {
			e.Parent = int32(tail)
		}
	}
}

// chainReplies strings the lines of each reply and their tool results into one
// run. Stored, they fan out like branches, but the client replays them all.
func (d *decoder) chainReplies(s *tree.Session) {
	type group struct {
		reply      string
		last, tail int // the last member, and the end of the run so far
	}
	order := s.TopDown()
	groupOf := make([]*group, len(s.Entries))
	for _, i := range order {
		e, about := &s.Entries[i], d.facts[i]
		var g *group
		if e.Parent != tree.None {
			g = groupOf[e.Parent]
		}
		c, answers := d.calls[about.answers]
		switch {
		case e.Is(tree.Shadowed):
		case g != nil && e.Kind == tree.Reply && about.reply == g.reply:
			e.Flags |= tree.Continues
			groupOf[i], g.last = g, i
		case e.Kind == tree.Reply && about.reply != "":
			groupOf[i] = &group{about.reply, i, tree.None}
		case g != nil && e.Kind == tree.Result && answers && groupOf[c.entry] == g:
			groupOf[i], g.last = g, i
		case e.Kind != tree.Reply && e.Kind != tree.Prompt && e.Kind != tree.Compaction:
			groupOf[i] = g // it joins the run only if a member comes after it
		}
	}
	inRun := make([]bool, len(s.Entries))
	for _, i := range order {
		e, g := &s.Entries[i], groupOf[i]
		if g != nil && g.tail != g.last {
			if g.tail != tree.None {
				e.Parent = int32(g.tail)
			}
			g.tail, inRun[i] = i, true
		} else if e.Parent == tree.None || e.Is(tree.Shadowed) {
			continue
		}
		if parent := s.Parent(i); parent != tree.None && inRun[parent] && (!inRun[i] || groupOf[parent] != g) {
			e.Parent = int32(groupOf[parent].last)
		}
	}
	if s.Head != tree.None && inRun[s.Head] {
		s.Head = groupOf[s.Head].last
	}
}

func (format) Window(s *tree.Session, leaf int) []int {
	d := s.Decoder.(*decoder)
	entries := s.Branch(leaf)
	for at, i := range slices.Backward(entries) {
		if s.Entries[i].Kind == tree.Compaction {
			entries = d.withKept(s, entries[at:])
			break
		}
	}
	answered, lastTurn := map[int]bool{}, 0
	for at, i := range entries {
		if c, ok := d.calls[d.facts[i].answers]; ok {
			answered[c.entry] = true
		} else if e := &s.Entries[i]; e.Kind == tree.Prompt || e.Kind == tree.Reply && !e.Is(tree.Continues) {
			lastTurn = at
		}
	}
	var window []int
	for at, i := range entries {
		e := &s.Entries[i]
		abandoned := e.Is(tree.Calls) && !answered[i] && at < lastTurn
		if e.Kind.IsMessage() && !e.Is(tree.Withheld) && !abandoned {
			window = append(window, i)
		}
	}
	return window
}

// withKept hangs the preserved messages under their anchor, in a run that starts at a boundary.
func (d *decoder) withKept(s *tree.Session, run []int) []int {
	k := d.facts[run[0]].kept
	if s.Entries[run[0]].Ref != "" {
		return run
	}
	var preserved []int
	for _, id := range k.ids {
		if i := s.Index(id); i < run[0] {
			preserved = append(preserved, i)
		}
	}
	anchor := slices.Index(run, s.Index(k.anchor))
	if anchor < 0 {
		return run
	}
	return slices.Concat(run[:anchor+1], preserved, run[anchor+1:])
}
