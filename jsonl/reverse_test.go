//go:build unix

package jsonl

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// undoWhile replaces a file, lets an agent append to the new one, and undoes that.
// As soon as the old file is back, the agent writes late through the handle that it still has, and meddle is called.
// It returns what each file holds in the end.
func undoWhile(t *testing.T, late string, meddle func(path string) error) (contents []string) {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "session")
	if err := os.WriteFile(path, []byte("old\n"), privateFile); err != nil {
		t.Fatal(err)
	}
	var other sync.WaitGroup
	errLater := errors.New("a later step failed")
	err := Transact(func(tx *Transaction) error {
		if err := tx.Edit(path, path+".orig", func(string) string { return "new\n" }); err != nil {
			t.Fatal(err)
		}
		agent, _ := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if _, err := agent.WriteString("live\n"); err != nil {
			t.Fatal(err)
		}
		other.Go(func() {
			for content := []byte(nil); !strings.HasPrefix(string(content), "old"); time.Sleep(time.Millisecond) {
				content, _ = os.ReadFile(path)
			}
			_, err := agent.WriteString(late)
			if err := errors.Join(err, agent.Close(), meddle(path)); err != nil {
				t.Error(err)
			}
		})
		return errLater
	})
	other.Wait()
	if !errors.Is(err, errLater) {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		contents = append(contents, string(content))
	}
	return contents
}

func TestAnotherCommandWaitsUntilAReplacementIsUndone(t *testing.T) {
	contents := undoWhile(t, "late\n", func(path string) error {
		f, err := openLocked(path, os.O_RDONLY)
		if err != nil {
			return err
		}
		return errors.Join(os.Rename(path, path+".trashed"), f.Close())
	})
	if len(contents) != 1 || contents[0] != "old\nlive\nlate\n" {
		t.Errorf("the files hold %q", contents)
	}
}

func TestAnUndoThatCannotFinishKeepsTheAgentsLines(t *testing.T) {
	contents := undoWhile(t, "late\n", func(path string) error { return os.Rename(path, path+".moved") })
	if !strings.Contains(strings.Join(contents, ""), "live\nlate\n") {
		t.Errorf("the files hold %q", contents)
	}
}

func TestAnUndoKeepsTheAgentsLinesInOrder(t *testing.T) {
	contents := undoWhile(t, "", func(path string) error { return appendLine(path, "next") })
	if len(contents) != 1 || contents[0] != "old\nlive\nnext\n" {
		t.Errorf("the files hold %q", contents)
	}
}
