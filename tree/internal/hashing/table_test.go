package hashing

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestATableAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var table Table[int]
	for _, reserved := range []int{0, 1, 20_000} {
		table.Reserve(reserved)
		first := map[uint64]int{}
		for step := range 20_000 {
			hash := random.Uint64N(5000)
			_, known := first[hash]
			if table.Has(hash) != known || table.Put(hash, step) == known {
				t.Fatalf("the table is wrong about %d, with %d others", hash, len(first))
			}
			if !known {
				first[hash] = step
			}
			if got := *table.Get(hash); got != first[hash] {
				t.Fatalf("%d has the value %d, want %d", hash, got, first[hash])
			}
		}
		if !slices.Equal(slices.Sorted(table.All()), slices.Sorted(maps.Keys(first))) {
			t.Fatal("the table lists other hashes than it was given")
		}
		table.Clear()
	}
}
