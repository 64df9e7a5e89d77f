//go:build !amd64 || purego

package jsonl

func markStops(s string, stops []uint64) { markStopsPortable(s, 0, false, stops) }

func indexPair(s string, i int, p pair) int { return indexPairPortable(s, i, p) }
