package store_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/treetest"
	"sess/tree/pi"
	"sess/tree/store"
	"sess/watch"
)

// accompanied is pi with a companion for each directory, which holds CWD|NAME|the rest.
type accompanied struct {
	tree.Format
	reads *atomic.Int32
}

func (accompanied) Companion(info *tree.Info) string {
	return filepath.Join(filepath.Dir(info.Path), "facts")
}

func (f accompanied) ReadCompanion(content string) tree.Facts {
	f.reads.Add(1)
	fields := strings.Split(content+"||", "|")
	return tree.Facts{Cwd: fields[0], Name: fields[1]}
}

func (accompanied) WriteCompanion(edit tree.CompanionEdit) (string, error) {
	if edit.Masker != nil {
		edit.Name = edit.Masker.Mask(edit.Name)
	}
	return edit.Cwd + "|" + edit.Name + "|" + strings.Split(edit.Stored+"||", "|")[2], nil
}

func (f accompanied) Amend(s *tree.Session, _ tree.Note) (string, []jsonl.Value, error) {
	return f.Companion(&s.Info), nil, nil
}

// A pairScene is a scene whose session has a companion.
type pairScene struct {
	scene
	format    accompanied
	companion string
}

func newPairScene(t *testing.T) pairScene {
	sc := newScene(t)
	return pairScene{sc, accompanied{pi.Format, new(atomic.Int32)}, sc.write("facts", "/shop|cart|more")}
}

func (sc pairScene) store() *store.Store {
	return store.New(store.Options{Dir: sc.dir, Formats: tree.Formats{sc.format}})
}

func (sc pairScene) load() *tree.Session {
	s, err := sc.store().Load(sc.path, tree.LoadOptions{})
	treetest.Must(sc, err)
	sc.Cleanup(s.Close)
	return s
}

func (sc pairScene) listed() *store.Summary {
	st := sc.store()
	sessions, err := st.List([]string{sc.path}, false)
	treetest.Must(sc, errors.Join(err, st.SaveIndex()))
	return sessions[0]
}

func TestTheIndexReadsACompanionOnlyWhenItHasChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sc := newPairScene(t)
		time.Sleep(time.Until(time.Unix(0, sc.stat().Stamp.Changed).Add(time.Hour)))
		treetest.Equal(t, "cwd", sc.listed().Cwd, "/shop")
		treetest.Equal(t, "name", sc.listed().Name, "cart")
		treetest.Equal(t, "reads", sc.format.reads.Load(), 1)
		sc.write("facts", "/other|till")
		treetest.Equal(t, "the new name", sc.listed().Name, "till")
		treetest.Must(t, os.Remove(sc.companion))
		sc.add(treetest.Lines(treetest.PiPrompt("c", "b")))
		treetest.Equal(t, "the name without a companion", sc.listed().Name, "")
		treetest.Equal(t, "the file's own cwd", sc.listed().Cwd, sc.scene.load().Cwd)
	})
}

func TestTheWatcherSeesACompanionChange(t *testing.T) {
	sc := newPairScene(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var seen string
	treetest.Must(t, watch.Run(ctx, sc.store(), watch.Options{}, func(e watch.Event) error {
		if e.Kind == watch.Ready {
			return jsonl.WriteOver(sc.companion, "/other|cart")
		}
		seen = e.Kind + " " + e.Session.Cwd
		cancel()
		return nil
	}))
	treetest.Equal(t, "event", seen, "changed /other")
}

func TestACompanionAppearsWithItsSessionOrNotAtAll(t *testing.T) {
	sc := newPairScene(t)
	out := filepath.Join(t.TempDir(), "new")
	request := store.Request{Output: out + "/"}
	source := sc.load()
	sc.rewrite()
	if err := sc.store().Create(request, &store.Job{Draft: source.Whole("")}); err == nil {
		t.Fatal("a source that was rewritten was copied")
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("a failed write left its directory behind")
	}
	first, second := sc.load().Whole(""), sc.load().Whole("")
	treetest.Must(t, sc.store().Create(request, &store.Job{Draft: first}, &store.Job{Draft: second}))
	treetest.Equal(t, "the forks' companion", sc.read(filepath.Join(out, "facts")), "/shop||")
}

func TestChangesToACompanionKeepTheRestOfIt(t *testing.T) {
	sc := newPairScene(t)
	treetest.Must(t, sc.store().Amend(sc.load(), "name", tree.Note{Kind: tree.Name, Text: "till"}))
	treetest.Equal(t, "after a rename", sc.read(sc.companion), "/shop|till|more")

	masking := &store.Job{Draft: sc.load().Whole(""), EditSide: strings.ToUpper}
	kept, err := sc.store().Replace(store.Request{}, masking)
	treetest.Must(t, err)
	treetest.Equal(t, "after an edit", sc.read(sc.companion), "/shop|TILL|more")
	treetest.Equal(t, "its backup", sc.read(kept+".side/facts.orig"), "/shop|till|more")

	st := sc.store()
	moves, err := st.PlanMove("/shop", "/market")
	treetest.Must(t, errors.Join(err, st.MoveAll(moves)))
	treetest.Equal(t, "after a move", sc.read(sc.companion), "/market|TILL|more")
	treetest.Equal(t, "the listed cwd", sc.listed().Cwd, "/market")
}

func TestAPushCarriesACompanionAndKeepsNoEarlierVersion(t *testing.T) {
	sc := newPairScene(t)
	options := store.PushOptions{Vault: t.TempDir(), Machine: "m"}
	for _, content := range []string{"/shop|cart", "/shop|till"} {
		treetest.Must(t, jsonl.WriteOver(sc.companion, content))
		transfers, err := sc.store().Push(options, []*store.Summary{sc.listed()})
		treetest.Must(t, errors.Join(err, transfers[0].Err))
		folder := filepath.Dir(transfers[0].Copy)
		treetest.Equal(t, "the copy", sc.read(filepath.Join(folder, "facts")), content)
		treetest.Equal(t, "the files", scene{T: t, dir: folder}.names(), "facts s.jsonl")
	}
}
