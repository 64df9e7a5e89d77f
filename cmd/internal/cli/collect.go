package cli

import (
	"os"
	"runtime"
	"runtime/debug"

	"sess/tree"
)

// ballast spaces garbage collections out while the heap is small. It is never
// touched, so it takes no memory itself.
var ballast []byte //nolint:unused // it works by being held

// collectLater lets a short command end without any garbage collection. Making the ballast would set one off,
// so that waits for the first.
func collectLater() {
	const (
		firstPercent = 400 // of the 4 MiB at which Go would begin
		usualPercent = 100
		ballastSize  = 16 << 20
	)
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(firstPercent)
	garbage := new([32]byte) // a smaller one could share its place with something that stays
	runtime.AddCleanup(garbage, func(size int) {
		ballast = make([]byte, size)
		debug.SetGCPercent(usualPercent)
	}, ballastSize)
}

// collectSooner keeps the garbage of a long conversion from doubling a heap that is large already.
func collectSooner(s *tree.Session) {
	const manyEntries, percent = 500_000, 33
	if len(s.Entries) >= manyEntries && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
