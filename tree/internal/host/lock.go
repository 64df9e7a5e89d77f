package host

import (
	"os"

	"github.com/gofrs/flock"
)

// Locked reports whether a process holds a file under an exclusive lock.
// It probes for an instant only, since a longer hold would make that process fail to get it.
func Locked(path string) bool {
	if file, err := os.Stat(path); err != nil || !file.Mode().IsRegular() {
		return false
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close()
	return !free && err == nil
}
