//go:build unix

package jsonl

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// lock waits for an exclusive lock that ends when f is closed. Agents do not
// take it, so nothing relies on it alone, and a failure is ignored.
func lock(f *os.File) {
	for errors.Is(syscall.Flock(int(f.Fd()), syscall.LOCK_EX), syscall.EINTR) {
		continue
	}
}

func removeIfUnlocked(path string) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	if syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		_ = os.Remove(path)
	}
	_ = f.Close()
}

// appendMode makes later writes to f land after those of other processes.
func appendMode(f *os.File) error {
	_, err := unix.FcntlInt(f.Fd(), unix.F_SETFL, unix.O_APPEND)
	return err
}
