// Package trash keeps removed sessions until they are restored or purged.
//
// The trash has a directory for each session: a manifest, the file, and the directories that it owns.
// An item exists once its file is there, so that goes in first and comes out last.
// The trash may be any directory, so nothing else in it is ever deleted.
package trash

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/lazy"
	"sess/tree/store/internal/walk"
)

const (
	itemTime     = "20060102T150405-" // starts the name of an item's directory
	lockName     = ".lock"
	manifestName = "manifest"
	fileName     = "session.trashed"
	sideName     = walk.TrashedSide
	spillName    = "spill.trashed"
)

var (
	itemName = lazy.Regexp(`^\d{8}T\d{6}-[A-Z2-7]{8}$`)
	// leftover matches what a killed command may have been writing in an item's directory.
	leftover = lazy.Regexp(`^\.sess-.*\.tmp$`)
)

// An Item is a session in the trash.
type Item struct {
	Path     string        `json:"path"`
	ID       string        `json:"id"`
	Agent    string        `json:"agent"`
	Name     tree.Optional `json:"name"`
	Title    tree.Optional `json:"firstPrompt"`
	ParentID tree.Optional `json:"parentId"`
	Bytes    int64         `json:"bytes"`
	Removed  tree.Millis   `json:"removed"` // the same for all that was removed together
	SideDir  string        `json:"sideDir,omitempty"`
	Bases    []string      `json:"bases,omitempty"`
	Rules    []tree.Rule   `json:"rules,omitempty"` // its effective policy, since ancestors may go meanwhile

	dir      string
	unlisted Unlisted
}

// Unlisted is what only the store needs to know of an item.
type Unlisted struct {
	SpillDir   string `json:"spillDir,omitempty"`
	Superseded bool   `json:"superseded,omitempty"` // another file had taken the session over
}

// UnlistedOf is no method, since other programs see those of an item.
func UnlistedOf(item *Item) *Unlisted { return &item.unlisted }

// A manifest is what is stored of an item, as one JSON object.
type manifest struct {
	*Item
	*Unlisted
}

func manifestOf(item *Item) *manifest { return &manifest{item, &item.unlisted} }

// A Bin is a trash directory.
type Bin struct{ dir string }

// Open returns the user's trash. It touches nothing until it is used.
func Open() *Bin {
	if dir := os.Getenv("SESS_TRASH"); dir != "" {
		return &Bin{dir: host.AbsDir(dir)}
	}
	return &Bin{dir: filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), host.Home(".local", "share")), "sess", "trash")}
}

// Transact runs a transaction while no other command uses the trash.
func (b *Bin) Transact(work func(*jsonl.Transaction) error) error {
	if !filepath.IsAbs(b.dir) {
		return tree.Errorf(tree.Failed, "", "there is no home directory for the trash").Try("set SESS_TRASH")
	}
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(b.dir, lockName))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	defer b.sweep()
	return jsonl.Transact(work)
}

// AwaitIdle returns once no command is halfway through moving a session to or from the trash. It creates nothing.
func (b *Bin) AwaitIdle() {
	lock := flock.New(filepath.Join(b.dir, lockName), flock.SetFlag(os.O_RDONLY))
	_ = lock.RLock() // a trash that was never used has no lock
	_ = lock.Close()
}

// Put moves a session and its own directories into the trash.
func (b *Bin) Put(tx *jsonl.Transaction, item *Item) error {
	item.dir = filepath.Join(b.dir, item.Removed.Time().UTC().Format(itemTime)+rand.Text()[:8])
	if err := tx.Create(item.at(manifestName), jsonl.Content(jsonl.Encode(manifestOf(item)).Raw()+"\n")); err != nil {
		return err
	}
	if err := tx.Publish(); err != nil {
		return err
	}
	if err := tx.Move(item.Path, item.at(fileName)); err != nil {
		return err
	}
	for _, dir := range item.ownDirs() {
		if info, err := os.Stat(dir.place); err != nil || !info.IsDir() {
			continue
		}
		if err := tx.Move(dir.place, dir.trashed); err != nil {
			return err
		}
	}
	return nil
}

// An ownDir is a directory that goes with a session. It need not exist.
type ownDir struct{ place, trashed string }

func (item *Item) ownDirs() []ownDir {
	return []ownDir{{item.SideDir, item.at(sideName)}, {item.unlisted.SpillDir, item.at(spillName)}}
}

// FileOf is where the trash keeps an item's session.
func FileOf(item *Item) string { return item.at(fileName) }

func (item *Item) at(name string) string { return filepath.Join(item.dir, name) }

// sweep removes the directories of items that are gone, or that a killed command had only begun.
func (b *Bin) sweep() {
	for _, name := range host.Names(b.dir) {
		item := &Item{dir: filepath.Join(b.dir, name)}
		if info, err := os.Lstat(item.dir); err != nil || !info.IsDir() || !itemName().MatchString(name) {
			continue
		}
		names := host.Names(item.dir)
		holdsMore := slices.ContainsFunc(names, func(name string) bool { return name != manifestName && !leftover().MatchString(name) })
		if holdsMore || (slices.Contains(names, manifestName) && !item.read()) {
			continue
		}
		for _, name := range names {
			_ = os.Remove(item.at(name))
		}
		_ = os.Remove(item.dir)
	}
}

// read fills the item from its manifest, and reports whether that is one of ours.
func (item *Item) read() bool {
	stored := jsonl.ReadSmall(item.at(manifestName)).Raw()
	return json.Unmarshal([]byte(stored), manifestOf(item)) == nil && item.Path != "" && item.Removed != 0
}

// List lists what can be restored, latest first.
func (b *Bin) List() (items []*Item) {
	for _, name := range host.Names(b.dir) {
		item := &Item{dir: filepath.Join(b.dir, name)}
		if item.read() && host.Exists(item.at(fileName)) {
			items = append(items, item)
		}
	}
	slices.SortStableFunc(items, func(a, b *Item) int { return cmp.Compare(b.Removed, a.Removed) })
	return items
}

// InTheWay reports whether another file has taken an item's place. After an
// interruption the session itself may be there too, which is no obstacle.
func InTheWay(item *Item) bool {
	if !host.Exists(item.Path) {
		return false
	}
	common, _, err := jsonl.CommonPrefix(item.at(fileName), item.Path)
	trashed, statErr := os.Stat(item.at(fileName))
	return err != nil || statErr != nil || common < trashed.Size()
}

// TakeOut puts an item back where it was.
func TakeOut(tx *jsonl.Transaction, item *Item) error {
	for _, dir := range item.ownDirs() {
		if !host.Exists(dir.trashed) {
			continue
		}
		if err := takeOutSides(tx, dir.trashed, dir.place); err != nil {
			return err
		}
	}
	// A link there may lead to the trashed file itself.
	if there, err := os.Lstat(item.Path); err == nil && there.Mode().IsRegular() && !InTheWay(item) {
		return tx.Remove(item.at(fileName))
	}
	return tx.Move(item.at(fileName), item.Path)
}

// takeOutSides moves side files back, apart from those that are there already and have grown since.
func takeOutSides(tx *jsonl.Transaction, trashed, place string) error {
	err := filepath.WalkDir(trashed, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if hasGrownInto(path, place+path[len(trashed):]) {
			return discard(tx, path, filepath.Dir(trashed))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return tx.Move(trashed, place)
}

// discard removes a file at the commit. Until then it waits in dir, since its own directory is about to move.
func discard(tx *jsonl.Transaction, path, dir string) error {
	waiting := filepath.Join(dir, "outgrown-"+rand.Text())
	if err := tx.Move(path, waiting); err != nil {
		return err
	}
	return tx.Remove(waiting)
}

// hasGrownInto reports whether another regular file has every byte of the one at path, and more.
func hasGrownInto(path, other string) bool {
	there, err := os.Lstat(other)
	if err != nil || !there.Mode().IsRegular() {
		return false
	}
	common, size, err := jsonl.CommonPrefix(other, path)
	return err == nil && common == size && there.Size() > size
}

// Delete removes an item for good. Its file goes last, so that an interrupted purge can be run again.
func Delete(item *Item) error {
	for _, dir := range item.ownDirs() {
		if err := os.RemoveAll(dir.trashed); err != nil {
			return err
		}
	}
	if err := os.Remove(item.at(fileName)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
