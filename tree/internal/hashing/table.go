package hashing

import (
	"iter"
	"math/bits"
	"math/rand/v2"
)

// A Table holds hashes, each with a value. The zero value is empty. Every entry of every file goes into one,
// and a map takes twice the memory for that, and three times as long.
type Table[V any] struct {
	slots []slot[V]
	size  int
	zero  *V // the value of the hash 0, which in a slot means that it is free
}

type slot[V any] struct {
	value V // first, since an empty field at the end would take room
	hash  uint64
}

// A Set is a table of hashes alone.
type Set struct{ Table[struct{}] }

// Add adds a hash, and reports whether it is new.
func (s *Set) Add(hash uint64) (isNew bool) { return s.Put(hash, struct{}{}) }

// scatter differs from run to run, so that no file can be made to crowd one place.
var scatter = rand.Uint64() | 1

// find returns the slot where a hash is, or else where it belongs.
func (t *Table[V]) find(hash uint64) *slot[V] {
	count := uint64(len(t.slots))
	at, _ := bits.Mul64(hash*scatter, count)
	for t.slots[at].hash != 0 && t.slots[at].hash != hash {
		at++
		if at == count {
			at = 0
		}
	}
	return &t.slots[at]
}

// Get returns the value of a hash, or nil if it has none. The pointer is good until the next Put.
func (t *Table[V]) Get(hash uint64) *V {
	if hash == 0 {
		return t.zero
	}
	if t.size == 0 {
		return nil
	}
	if found := t.find(hash); found.hash != 0 {
		return &found.value
	}
	return nil
}

// Has reports whether the table holds a hash.
func (t *Table[V]) Has(hash uint64) bool { return t.Get(hash) != nil }

// Put adds a hash, and reports whether it is new. If it is not, it keeps its first value.
func (t *Table[V]) Put(hash uint64, value V) (isNew bool) {
	if hash == 0 {
		isNew = t.zero == nil
		if isNew {
			t.zero = new(value)
		}
		return isNew
	}
	if t.size >= t.room() {
		const leastRoom = 48
		t.Reserve(max(2*t.size, leastRoom))
	}
	found := t.find(hash)
	if found.hash != 0 {
		return false
	}
	*found = slot[V]{value, hash}
	t.size++
	return true
}

// A third of the slots stays free, which keeps searches short.
const usedSlots, allSlots = 2, 3

func (t *Table[V]) room() int { return len(t.slots) / allSlots * usedSlots }

// Reserve makes room for that many hashes in all.
func (t *Table[V]) Reserve(hashes int) {
	if hashes <= t.room() {
		return
	}
	old := t.slots
	t.slots = make([]slot[V], (hashes/usedSlots+1)*allSlots)
	for _, s := range old {
		if s.hash != 0 {
			*t.find(s.hash) = s
		}
	}
}

// All yields the hashes, in no order.
func (t *Table[V]) All() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if t.zero != nil && !yield(0) {
			return
		}
		for _, s := range t.slots {
			if s.hash != 0 && !yield(s.hash) {
				return
			}
		}
	}
}

// Len is about how many hashes the table has.
func (t *Table[V]) Len() int { return t.size }

// Clear empties the table, and keeps its memory.
func (t *Table[V]) Clear() {
	clear(t.slots)
	*t = Table[V]{slots: t.slots}
}
