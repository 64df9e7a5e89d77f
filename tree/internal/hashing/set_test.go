package hashing

import (
	"math/rand/v2"
	"testing"
)

func TestASetAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var set Set
	for range 3 {
		known := map[uint64]bool{}
		for range 20_000 {
			hash := random.Uint64N(5000)
			if set.Has(hash) != known[hash] || set.Add(hash) == known[hash] {
				t.Fatalf("the set is wrong about %d, with %d others", hash, len(known))
			}
			known[hash] = true
		}
		set.Clear()
	}
}
