//go:build !purego

package jsonl

import "golang.org/x/sys/cpu"

var vector = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// The vector loops leave the last partial block to the portable ones.

//go:noescape
func markStopsAVX2(s string, stops *uint64) (escaped bool)

//go:noescape
func skipToPairAVX2(s string, i, gap int, first, last, fold byte) int

func markStops(s string, stops []uint64) {
	if vector {
		markStopsPortable(s, len(s)&^63, markStopsAVX2(s, &stops[0]), stops)
	} else {
		markStopsPortable(s, 0, false, stops)
	}
}

func indexPair(s string, i int, p pair) int {
	if vector {
		i = skipToPairAVX2(s, i, p.gap, p.first, p.last, p.fold)
	}
	return indexPairPortable(s, i, p)
}
