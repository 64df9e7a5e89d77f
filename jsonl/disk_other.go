//go:build !linux

package jsonl

import "os"

// Other systems lack these calls; each caller has a way without them.

func openToRead(path string) (*os.File, error) { return os.Open(path) }

func renameExclusive(_, _ string) (bool, error) { return false, nil }

func startSync(*os.File, int64, int64) {}

func holdOpeners(*os.File) (release func()) { return func() {} }

func hasWriter(*os.File) bool { return false }
