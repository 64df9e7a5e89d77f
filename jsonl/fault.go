//go:build !faults

package jsonl

func fault(string) error { return nil }
