package store

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/policy"
)

// The trash has a directory for each session: a manifest, the file, and its
// side directory. An item exists once its file is there.
const (
	itemTime     = "20060102T150405-"
	manifestName = "manifest"
	trashedFile  = "session.trashed"
	trashedSide  = "side.trashed"
)

// A Trashed is a session in the trash. Its JSON is the manifest.
type Trashed struct {
	Path     string        `json:"path"`
	ID       string        `json:"id"`
	Agent    string        `json:"agent"`
	Name     tree.Optional `json:"name"`
	Title    tree.Optional `json:"firstPrompt"`
	ParentID tree.Optional `json:"parentId"`
	Bytes    int64         `json:"bytes"`
	Removed  tree.Millis   `json:"removed"`
	SideDir  string        `json:"sideDir,omitempty"`
	Bases    []string      `json:"bases,omitempty"`
	Rules    []tree.Rule   `json:"rules,omitempty"` // its effective policy, since ancestors may go meanwhile

	dir string
}

func trashDir() string {
	if dir := os.Getenv("SESS_TRASH"); dir != "" {
		return tree.AbsDir(dir)
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), tree.Home(".local", "share")), "sess", "trash")
}

// One time for all that a command removes lets a family be restored together.
var removalTime = sync.OnceValue(tree.Now)

func newTrashed(s *tree.Session, rules []tree.Rule) *Trashed {
	return &Trashed{
		Path: s.Path, ID: s.ID, Agent: s.Agent, Name: tree.Optional(s.Name), Title: tree.Optional(s.FirstPrompt), ParentID: tree.Optional(s.Link.ParentID),
		Bytes: s.Bytes, Removed: removalTime(), SideDir: s.Format.SideDir(s.Path, s.ID), Bases: s.Bases, Rules: rules,
	}
}

func (t *Trashed) put() error {
	if !filepath.IsAbs(trashDir()) {
		return tree.Errorf(tree.Failed, "", "there is no home directory for the trash").Try("set SESS_TRASH")
	}
	if err := os.MkdirAll(trashDir(), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(trashDir(), ".lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	sweepTrash()
	t.dir = filepath.Join(trashDir(), t.Removed.Time().UTC().Format(itemTime)+rand.Text()[:8])
	if err := jsonl.WriteNew(filepath.Join(t.dir, manifestName), jsonl.Encode(t).Raw()+"\n"); err != nil {
		return err
	}
	if err := jsonl.Move(t.Path, filepath.Join(t.dir, trashedFile)); err != nil {
		return errors.Join(err, os.RemoveAll(t.dir))
	}
	if isDir(t.SideDir) {
		return jsonl.Move(t.SideDir, filepath.Join(t.dir, trashedSide))
	}
	return nil
}

// sweepTrash removes the items that a killed command began, and that hold nothing yet.
var sweepTrash = sync.OnceFunc(func() {
	for _, name := range tree.Names(trashDir()) {
		dir := filepath.Join(trashDir(), name)
		if _, err := time.Parse(itemTime, name[:min(len(name), len(itemTime))]); err == nil && !exists(filepath.Join(dir, trashedFile)) && !exists(filepath.Join(dir, trashedSide)) {
			_ = os.RemoveAll(dir)
		}
	}
})

// Trash lists what can be restored, latest first.
func Trash() (items []*Trashed) {
	for _, name := range tree.Names(trashDir()) {
		t := &Trashed{dir: filepath.Join(trashDir(), name)}
		manifest := jsonl.ReadSmall(filepath.Join(t.dir, manifestName))
		if json.Unmarshal([]byte(manifest.Raw()), t) == nil && exists(filepath.Join(t.dir, trashedFile)) {
			items = append(items, t)
		}
	}
	slices.SortStableFunc(items, func(a, b *Trashed) int { return cmp.Compare(b.Removed, a.Removed) })
	return items
}

// Pick finds the items that selectors name, by former path, id or name. Of a
// session that was removed more than once, it takes the latest.
func Pick(trash []*Trashed, selectors []string) (picked []*Trashed, err error) {
	byPath := map[string]*Trashed{}
	var all []*Summary
	for _, t := range trash {
		if byPath[t.Path] == nil {
			byPath[t.Path], all = t, append(all, &Summary{Info: tree.Info{Path: t.Path, ID: t.ID, Name: string(t.Name)}})
		}
	}
	for _, selector := range selectors {
		found := match(all, selector)
		if t := byPath[tree.AbsDir(selector)]; t != nil {
			found = []*Summary{{Info: tree.Info{Path: t.Path}}}
		}
		if len(found) == 0 || selector == "" {
			return nil, tree.Errorf(tree.NotFound, "", "nothing in the trash matches %q", selector).Try("sess-rm --list")
		}
		if slices.ContainsFunc(found, func(s *Summary) bool { return s.ID != found[0].ID }) {
			return nil, tree.Ambiguous("", selector, "session", len(found), func(i int) string { return found[i].Path })
		}
		for _, s := range found {
			if !slices.Contains(picked, byPath[s.Path]) {
				picked = append(picked, byPath[s.Path])
			}
		}
	}
	return picked, nil
}

// Restore puts items back, with the descendants that were removed with them
// and the files that they read their history from.
func (st *Store) Restore(trash, items []*Trashed, dryRun bool) ([]*Trashed, error) {
	for i := 0; i < len(items); i++ {
		for _, other := range trash {
			child := other.Removed == items[i].Removed && string(other.ParentID) == items[i].ID
			if (child || slices.Contains(items[i].Bases, other.Path) && !exists(other.Path)) && !slices.ContainsFunc(items, func(t *Trashed) bool { return t.Path == other.Path }) {
				items = append(items, other)
			}
		}
		if exists(items[i].Path) {
			return nil, tree.Errorf(tree.Refused, items[i].Path, "a file is in the way").Try("move it away first")
		}
	}
	for i := 0; i < len(items) && !dryRun; i++ {
		if err := items[i].takeOut(); err != nil {
			return items[:i], err
		}
	}
	for i := 0; i < len(items) && !dryRun; i++ {
		if err := st.rebind(items[i]); err != nil {
			return items, err
		}
	}
	return items, nil
}

func (t *Trashed) takeOut() error {
	if side := filepath.Join(t.dir, trashedSide); isDir(side) {
		if err := jsonl.Move(side, t.SideDir); err != nil {
			return err
		}
	}
	if err := jsonl.Move(filepath.Join(t.dir, trashedFile), t.Path); err != nil {
		return err
	}
	return os.RemoveAll(t.dir)
}

// rebind makes a restored session carry the rules of ancestors that are gone.
func (st *Store) rebind(t *Trashed) error {
	if len(t.Rules) == 0 {
		return nil
	}
	s, err := st.Load(t.Path, tree.LoadOptions{})
	if err != nil {
		return err
	}
	defer s.Close()
	if now, err := st.Policy(&s.Info); err != nil || now.Covers(policy.Of(t.Rules)) {
		return err
	}
	return st.Amend(s, "restore", tree.Note{Kind: tree.Policy, Rules: t.Rules})
}

// Purge deletes items for good.
func Purge(trash, items []*Trashed, dryRun bool) error {
	for _, other := range trash {
		at := slices.IndexFunc(items, func(t *Trashed) bool { return slices.Contains(other.Bases, t.Path) })
		if at >= 0 && !slices.Contains(items, other) {
			return tree.Errorf(tree.Refused, items[at].Path, "%s, also in the trash, reads its history from this file", other.ID).Try("purge both")
		}
	}
	for i := 0; i < len(items) && !dryRun; i++ {
		if err := os.RemoveAll(items[i].dir); err != nil {
			return err
		}
	}
	return nil
}
