package cli

import (
	"os"
	"runtime/debug"
	"time"

	"sess/tree"
)

// ballast spaces garbage collections out while the heap is small. It is never
// touched, so it takes no memory itself.
var ballast []byte //nolint:unused // it works by being held

// collectLater lets a short command end without any garbage collection, which making the ballast would set off.
// That cannot wait: later it would get memory that was used before, which has to be cleared, and so touched.
func collectLater() {
	const (
		never       = -1
		shortRun    = 20 * time.Millisecond
		ballastSize = 16 << 20
	)
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(never)
	ballast = make([]byte, ballastSize)
	time.AfterFunc(shortRun, func() { debug.SetGCPercent(usual) })
}

// collectSooner keeps the garbage of a long conversion from doubling a heap that is large already.
func collectSooner(s *tree.Session) {
	const manyEntries, percent = 500_000, 33
	if len(s.Entries) >= manyEntries && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
