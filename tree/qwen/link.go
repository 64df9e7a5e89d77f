package qwen

import (
	"sess/tree"
	"sess/tree/internal/host"
)

// Finish turns the stored links into one line of entries for each branch that a person made.
func (d *decoder) Finish(s *tree.Session) {
	s.LinkParents()
	threadFragments(s)
	threadAnchors(s)
	for s.Head != tree.None && isSkipped(&s.Entries[s.Head]) {
		s.Head--
	}
	if root := Format.Root(&s.Info); root != "" && !s.Subagent && host.Stem(s.Path) != s.ID {
		s.Faults = append(s.Faults, tree.Fault{Rule: tree.WrongName, Line: 1, Message: "the file is not named after its id, " + s.ID})
	}
}

// isSkipped is [fields.isSkipped] for an entry.
func isSkipped(e *tree.Entry) bool { return e.Is(tree.Resets) }

func thread(e *tree.Entry, parent int) {
	e.Parent = int32(parent)
	e.Flags = e.Flags&^tree.Dangling | tree.Threaded
}

// threadFragments strings the records that share an id together. To the client they are one, with the parts of all.
func threadFragments(s *tree.Session) {
	latest := map[string]int{}
	for i := range s.Entries {
		e := &s.Entries[i]
		if earlier, seen := latest[e.ID]; seen {
			thread(e, earlier)
		}
		if e.Is(tree.Shadowed) {
			latest[e.ID] = i
		}
	}
}

// threadAnchors takes the client's anchors into the line. It repeats the title every 32 KiB, so that its
// list finds one near the end of the file, and goes on from the record before. Each would look like a branch.
func threadAnchors(s *tree.Session) {
	for i := 1; i < len(s.Entries); i++ {
		e, before := &s.Entries[i], &s.Entries[i-1]
		isAnchor := before.Tag == nameSubtype || before.Tag == sourceSubtype
		isSibling := e.ParentID != "" && e.ParentID == before.ParentID && !e.Is(tree.Dangling|tree.Threaded)
		if isAnchor && isSibling && e.Kind != tree.Pointer {
			thread(e, i-1)
		}
	}
}
