//go:build unix

package jsonl

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// The agent here answers each line that is carried over with another, so one arrives at the very instant of the swap.
// Its answer to that one is carried too only if the line itself was copied before the last wait.
func TestALineFromTheInstantOfTheSwapIsCarriedBeforeTheWait(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	backup := path + ".orig"
	need(t, os.WriteFile(path, []byte("{}\n"), privateFile))
	old, err := Open(path)
	need(t, err)
	defer old.Close()
	answer := func(record Value) Value {
		now, err := os.Stat(path)
		need(t, err)
		if StampOf(now).SameFile(old.Stamp) {
			need(t, appendLine(path, `{"swapped":false}`))
		} else if !record.Get("swapped").IsTrue() {
			need(t, appendLine(backup, `{"swapped":true}`))
		}
		return record
	}
	need(t, Transact(func(tx *Transaction) error {
		return tx.Replace(Replacement{Old: old, Write: Content(""), Carry: answer, Path: path, Backup: backup})
	}))
	got, _ := os.ReadFile(path)
	want, err := os.ReadFile(backup)
	if err != nil || string(got) != string(want) {
		t.Errorf("the file holds %q, and the backup %q: %v", got, want, err)
	}
}

// appendLine appends as an agent does that opens the file for each line.
func appendLine(path, line string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteString(line + "\n")
	return errors.Join(err, f.Close())
}
