package tree

// How the ids that entries store become a forest.

// LinkParents resolves each entry's stored parent, and makes the last entry
// the head. Where an id is repeated, the last entry that has it counts.
func (s *Session) LinkParents() {
	for i := range s.Entries {
		switch e := &s.Entries[i]; {
		case e.ParentID == "":
			e.Parent = None
		case i > 0 && s.Entries[i-1].ID == e.ParentID && !s.Entries[i-1].Is(Shadowed):
			e.Parent = int32(i - 1)
		default:
			e.Parent = int32(s.Index(e.ParentID))
			if e.Parent == None {
				e.Flags |= Dangling
			}
		}
	}
	s.Head = len(s.Entries) - 1
}

// CutCycles makes the entries a forest, so that no later walk needs a guard.
// Each cycle is cut above the entry that comes first in the file.
func (s *Session) CutCycles() {
	walk := make([]int32, len(s.Entries)) // which walk reached each entry
	for start := range s.Entries {
		mark := int32(start + 1)
		i := start
		for ; i != None && walk[i] == 0; i = s.Parent(i) {
			walk[i] = mark
		}
		if i == None || walk[i] != mark {
			continue
		}
		first := i
		for j := s.Parent(i); j != i; j = s.Parent(j) {
			first = min(first, j)
		}
		s.Entries[first].Parent = None
		s.Entries[first].Flags |= Cyclic
		s.Damaged = true
	}
}
