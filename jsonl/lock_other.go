//go:build !unix

package jsonl

import "os"

func lock(*os.File) {}

// Windows refuses to remove a file that is still open.
func removeIfUnlocked(path string) { _ = os.Remove(path) }

func appendMode(*os.File) error { return nil }
