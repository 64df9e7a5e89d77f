//go:build unix

package jsonl

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func need(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestMovingToAnotherNameOfTheSamePlaceKeepsEverything(t *testing.T) {
	t.Chdir(t.TempDir())
	need(t, os.MkdirAll("old/side", 0o700), os.WriteFile("old/side/file", []byte("x"), 0o600), os.Symlink("old", "new"))
	need(t, Move("old/side", "new/side"), Move("old/side/file", "new/side/file"))
	if content, err := os.ReadFile("new/side/file"); string(content) != "x" {
		t.Errorf("the file holds %q: %v", content, err)
	}
}

func TestDirectoriesThatAMoveMakesAreLikeTheOldOnes(t *testing.T) {
	t.Chdir(t.TempDir())
	need(t, os.MkdirAll("from/sub", 0o700), os.WriteFile("from/sub/file", nil, 0o600), os.Chmod("from/sub", 0o750))
	owner := os.Getuid()
	if owner == 0 { // only root can move what others own
		owner = 1234
		need(t, os.Chown("from", owner, -1), os.Chown("from/sub", owner, -1))
	}
	// This is how a directory gets to another file system.
	need(t, Transact(func(tx *Transaction) error { return tx.moveContents("from/sub", "to/sub") }), Move("from", "parent/from"))
	for dir, mode := range map[string]os.FileMode{"to": 0o700, "to/sub": 0o750, "parent": 0o700} {
		info, err := os.Stat(dir)
		need(t, err)
		if uid := int(info.Sys().(*syscall.Stat_t).Uid); uid != owner || info.Mode().Perm() != mode {
			t.Errorf("%s has owner %d and mode %v, want %d and %v", dir, uid, info.Mode().Perm(), owner, mode)
		}
	}
}

func TestALineThatWasTornLongAgoIsNotWaitedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	need(t, os.WriteFile(path, []byte("{"), 0o600), os.Chtimes(path, time.Time{}, time.Now().Add(-24*time.Hour)))
	a, err := OpenAppender(path)
	need(t, err)
	defer a.Close()
	const times = 20
	start := time.Now()
	for range times {
		if torn, err := a.Settle(); !torn {
			t.Fatal("not torn", err)
		}
	}
	if took := time.Since(start); took >= times*tornAfter {
		t.Errorf("it took %v", took)
	}
}

func TestAFailureAtAnyStepOfSupersedeLeavesTheOldFile(t *testing.T) {
	for n := int64(1); ; n++ {
		path := filepath.Join(t.TempDir(), "s.jsonl")
		t.Setenv("SESS_FAULT", "")
		need(t, os.WriteFile(path, []byte("{}\n"), 0o600))
		old, err := Open(path)
		need(t, err)
		s, err := Stage(path)
		need(t, err)
		t.Setenv("SESS_FAULT", "fail:"+Encode(steps.Load()+n).Raw())
		result := make(chan error)
		go func() { result <- s.Supersede(old, 3, path+".orig") }()
		select {
		case err = <-result:
		case <-time.After(time.Minute):
			panic("undoing waits for the lock of its own staged file") // and holds up every other test
		}
		s.Discard()
		old.Close()
		if err == nil {
			return
		}
		if content, _ := os.ReadFile(path); string(content) != "{}\n" {
			t.Fatalf("after a failure at step %d the file holds %q", n, content)
		}
	}
}

func TestALinkThatIsMadeAnewKeepsItsOwner(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can move what others own")
	}
	t.Chdir(t.TempDir())
	const owner = 1234
	need(t, os.Symlink("target", "from"), os.Lchown("from", owner, -1))
	need(t, Transact(func(tx *Transaction) error { return tx.Relink("from", "to", "target") }))
	info, err := os.Lstat("to")
	need(t, err)
	if uid := info.Sys().(*syscall.Stat_t).Uid; uid != owner {
		t.Errorf("the link has owner %d, want %d", uid, owner)
	}
}

// A subagent's lock does not keep another command from moving the directory that holds it.
func TestAFileThatWasMovedAwayIsNotReplaced(t *testing.T) {
	root := t.TempDir()
	side := filepath.Join(root, "side")
	path := filepath.Join(side, "agent")
	need(t, os.Mkdir(side, 0o700), os.WriteFile(path, []byte("old\n"), 0o600))
	old, err := Open(path)
	need(t, err)
	defer old.Close()
	err = Transact(func(tx *Transaction) error {
		return tx.Locked(path, func() error {
			need(t, os.Rename(side, filepath.Join(root, "trashed")))
			return tx.Replace(Replacement{Old: old, Used: old.Stamp.Size, Write: Content("new\n"), Path: path, Backup: path + ".orig"})
		})
	})
	if !errors.Is(err, ErrChanged) {
		t.Errorf("the error is %v", err)
	}
	if _, err := os.Stat(side); err == nil {
		t.Error("the directory is back in its old place")
	}
}
