package tree

import (
	"hash/maphash"
	"math/bits"
)

// An idTable finds entries by their ids. It is a hash table of indexes, each plus one, with 0 for a free slot.
// A map would take six times the memory, and the garbage collector would have to go through all of it.
type idTable []int32

var idSeed = maphash.MakeSeed()

// slot is where the entry of an id is, or else where it belongs. The table is never full.
func (s *Session) slot(id string) *int32 {
	mask := uint64(len(s.byID) - 1)
	for at := maphash.String(idSeed, id) & mask; ; at = (at + 1) & mask {
		if held := s.byID[at]; held == 0 || s.Entries[held-1].ID == id {
			return &s.byID[at]
		}
	}
}

// Index finds an entry by its id, or returns [None].
func (s *Session) Index(id string) int {
	if !s.Loaded() {
		return None
	}
	return int(*s.slot(id)) - 1
}

// indexIDs makes the entries known to [Session.Index]. Of those with one id, the last counts, and the others are shadowed.
func (s *Session) indexIDs() {
	s.makeRoom(0)
	for i := range s.Entries {
		if earlier := s.indexID(i); earlier != None {
			s.Entries[earlier].Flags |= Shadowed
		}
	}
}

// makeRoom sees that the table can take all entries. It holds those before known.
func (s *Session) makeRoom(known int) {
	if len(s.byID) > 2*len(s.Entries) {
		return
	}
	s.byID = make(idTable, 2<<bits.Len(uint(len(s.Entries)))) // a power of two, and less than half full
	for i := range known {
		s.indexID(i)
	}
}

// indexID enters entry i, and returns the one that had its id before.
func (s *Session) indexID(i int) (earlier int) {
	slot := s.slot(s.Entries[i].ID)
	earlier = int(*slot) - 1
	*slot = int32(i + 1)
	return earlier
}
