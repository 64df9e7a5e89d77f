package hashing

import (
	"math/bits"
	"math/rand/v2"
)

// A Set holds hashes. The zero value is empty. Every entry of every file goes into one,
// and a map takes twice the memory for that, and three times as long.
type Set struct {
	slots   []uint64 // a power of two of them; 0 is a free one
	size    int
	hasZero bool
}

// scatter differs from run to run, so that no file can be made to crowd one place.
var scatter = rand.Uint64() | 1

// slot is where a hash is, or else where it belongs.
func (s *Set) slot(hash uint64) *uint64 {
	count := uint64(len(s.slots))
	at, _ := bits.Mul64(hash*scatter, count)
	for s.slots[at] != 0 && s.slots[at] != hash {
		at = (at + 1) & (count - 1)
	}
	return &s.slots[at]
}

// Has reports whether a hash has been added.
func (s *Set) Has(hash uint64) bool {
	if hash == 0 {
		return s.hasZero
	}
	return s.size > 0 && *s.slot(hash) != 0
}

// Add adds a hash, and reports whether it is new.
func (s *Set) Add(hash uint64) (isNew bool) {
	if hash == 0 {
		isNew, s.hasZero = !s.hasZero, true
		return isNew
	}
	if 2*s.size >= len(s.slots) {
		s.grow()
	}
	slot := s.slot(hash)
	if *slot != 0 {
		return false
	}
	*slot = hash
	s.size++
	return true
}

func (s *Set) grow() {
	const fewestSlots = 64
	old := s.slots
	s.slots = make([]uint64, max(2*len(old), fewestSlots))
	for _, hash := range old {
		if hash != 0 {
			*s.slot(hash) = hash
		}
	}
}

// Len is about how many hashes the set has.
func (s *Set) Len() int { return s.size }

// Clear empties the set, and keeps its memory.
func (s *Set) Clear() {
	clear(s.slots)
	*s = Set{slots: s.slots}
}
