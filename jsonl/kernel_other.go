//go:build !amd64 || purego

package jsonl

func skipText(s string, i int) int { return skipTextPortable(s, i) }

func indexPair(s string, i int, p pair) int { return indexPairPortable(s, i, p) }
