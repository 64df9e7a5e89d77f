package jsonl

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// openToRead spares a file the four system calls with which os.Open offers it to the poller, which takes no files.
func openToRead(path string) (*os.File, error) {
	for {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if !errors.Is(err, unix.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// renameExclusive reports false if the file system cannot do it.
func renameExclusive(from, to string) (bool, error) {
	err := unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
	return !errors.Is(err, unix.EINVAL) && !errors.Is(err, unix.ENOSYS), err
}

// startSync lets the disk work while the rest is still being written. It is only a hint, and f may be closed meanwhile.
func startSync(f *os.File, off, n int64) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _ = unix.SyncFileRange(int(fd), off, n, unix.SYNC_FILE_RANGE_WRITE) })
	}
}

// holdOpeners makes other processes wait when they open f, until release is called.
func holdOpeners(f *os.File) (release func()) {
	_ = lease(f, unix.F_WRLCK) // without leases, lines are still kept, but may change order
	return func() { _ = lease(f, unix.F_UNLCK) }
}

// hasWriter reports whether any process has f open for writing. The kernel
// refuses a read lease exactly then.
func hasWriter(f *os.File) bool {
	err := lease(f, unix.F_RDLCK)
	if err == nil {
		_ = lease(f, unix.F_UNLCK)
	}
	return errors.Is(err, unix.EAGAIN)
}

func lease(f *os.File, kind int) error {
	_, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, kind)
	return err
}
