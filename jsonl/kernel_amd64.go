//go:build !purego

package jsonl

import "golang.org/x/sys/cpu"

var vector = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// The vector loops stop at the first hit or before the last partial block.
// The portable ones confirm the hit or finish the rest.

//go:noescape
func skipTextAVX2(s string, i int) int

//go:noescape
func skipToPairAVX2(s string, i, gap int, first, last, fold byte) int

func skipText(s string, i int) int {
	if vector {
		if i = skipTextAVX2(s, i); i < len(s) && s[i] == '"' {
			return i
		}
	}
	return skipTextPortable(s, i)
}

func indexPair(s string, i int, p pair) int {
	if vector {
		i = skipToPairAVX2(s, i, p.gap, p.first, p.last, p.fold)
	}
	return indexPairPortable(s, i, p)
}
