package jsonl

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// Every step that changes the disk passes through fault, so tests can fail it.

func syncFile(f *os.File) error {
	if err := fault("sync"); err != nil {
		return err
	}
	// Some file systems cannot sync at all.
	if err := f.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(syncFile(f), f.Close())
}

func rename(from, to string) error {
	if err := fault("rename"); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// renameNew renames without ever replacing a file.
func renameNew(from, to string) error {
	if err := fault("rename"); err != nil {
		return err
	}
	if done, err := renameExclusive(from, to); done {
		return err
	}
	err := os.Link(from, to)
	switch {
	case err == nil:
		return os.Remove(from)
	case errors.Is(err, fs.ErrExist), errors.Is(err, syscall.EXDEV):
		return err
	}
	// Without hard links, looking first is the best there is.
	if _, err := os.Lstat(to); err == nil {
		return syscall.EEXIST
	}
	return os.Rename(from, to)
}
