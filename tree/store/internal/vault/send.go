package vault

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"sess/jsonl"
	"sess/tree/internal/backup"
	"sess/tree/internal/hashing"
	"sess/tree/internal/host"
	"sess/tree/store/internal/index"
)

// A Sender copies files into a vault. It is safe for concurrent use on different files.
type Sender struct {
	Dir    string
	Ledger *Ledger
	Force  bool // keep no earlier version
	DryRun bool
}

// A File is one to be sent.
type File struct {
	Path  string
	Stamp jsonl.Stamp
	Copy  string // relative to the vault, without the ending of a compressed copy
	Packs bool   // a new copy is compressed
	// IsSession says that a copy which differs may be another line of the conversation, unless this machine is known to have written it.
	IsSession bool
	// Overwrites says that a copy which differs is of no further use.
	Overwrites bool
}

// A Change is what sending did to a copy.
type Change uint8

// The changes, from the least to the greatest.
const (
	None Change = iota
	Appended
	Created
	Rewritten
)

// An Outcome tells of one file that was sent.
type Outcome struct {
	Change
	Copy    string // relative to the vault
	Bytes   int64  // how much of the file was new
	Earlier string // where the copy's former content is kept
	Behind  bool   // the copy holds more than the file does
}

// ErrForeign means that something else may have added to a copy what its file lacks. That must not be set aside as an old version.
var ErrForeign = errors.New("another writer has added to the copy")

// Locate finds the copy of a file, in whichever form it has, and its size. If there is none, it says what to make.
func (s *Sender) Locate(f File) (name string, size int64, exists bool) {
	forms := []string{f.Copy, f.Copy + Packed}
	if f.Packs {
		forms[0], forms[1] = forms[1], forms[0]
	}
	for _, form := range forms {
		if info, err := os.Lstat(filepath.Join(s.Dir, form)); err == nil {
			return form, info.Size(), true
		}
	}
	return forms[0], 0, false
}

// Current names the copy of a file, and reports whether the ledger shows, without anything being read, that it holds the file.
func (s *Sender) Current(f File) (name string, isCurrent bool) {
	sent := s.Ledger.Sent(f.Path)
	if sent.Stamp != Signature(f.Stamp) || strings.TrimSuffix(sent.Copy, Packed) != strings.TrimSuffix(f.Copy, Packed) {
		return sent.Copy, false
	}
	info, err := os.Lstat(filepath.Join(s.Dir, sent.Copy))
	return sent.Copy, err == nil && info.Size() == sent.CopySize && (sent.Length >= 0 || !s.Force)
}

// Signature hashes all that stat says of a file's content.
func Signature(stamp jsonl.Stamp) uint64 {
	var text []byte
	for _, n := range []int64{stamp.Size, stamp.Modified, stamp.Changed, int64(stamp.Inode)} {
		text = strconv.AppendInt(append(text, ' '), n, 16)
	}
	return xxhash.Sum64(text)
}

// A sending is the copying of one file.
type sending struct {
	*Sender
	Outcome
	file    *os.File
	stamp   jsonl.Stamp // the file may grow beyond this size, which is left for the next time
	target  string
	packed  bool
	started time.Time
	// isAsLeft says that the ledger knows the copy as it is, so no other writer has added to it.
	isAsLeft bool
}

// Send brings a file's copy up to date. Whenever it stops, the copy is a start of the file, or what it was before.
func (s *Sender) Send(f File) (Outcome, error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return Outcome{}, err
	}
	defer func() { _ = file.Close() }()
	g := &sending{Sender: s, file: file, started: time.Now()}
	info, err := file.Stat()
	if err != nil {
		return Outcome{}, err
	}
	g.stamp = jsonl.StampOf(info)
	// This is taken first. If the file is rewritten while it is read, the next push then does not take it for one that grew.
	ends, err := g.ends(g.stamp.Size)
	if err != nil {
		return Outcome{}, err
	}
	if err := g.update(f); err != nil || s.DryRun {
		return g.Outcome, err
	}
	if g.Behind && !g.isAsLeft { // the rest is another writer's, and a pull passes over what the ledger says is this machine's
		return g.Outcome, nil
	}
	return g.Outcome, g.record(f.Path, ends)
}

func (g *sending) update(f File) error {
	name, size, exists := g.Locate(f)
	g.Copy = name
	g.target = filepath.Join(g.Dir, name)
	g.packed = name != f.Copy
	if err := NeedNoLink(g.Dir, g.target); err != nil {
		return err
	}
	if !exists {
		return g.create(Created)
	}
	if info, err := os.Lstat(g.target); err != nil || !info.Mode().IsRegular() {
		return ErrForeign
	}
	sent := g.Ledger.Sent(f.Path)
	g.isAsLeft = sent.Copy == name && sent.CopySize == size
	if g.isAsLeft && g.grewFrom(sent) {
		return g.extend(sent.Length)
	}
	held, err := Open(g.target, size, g.packed)
	if err != nil {
		return err
	}
	relation, common, err := Compare(held, g.section(0, g.stamp.Size))
	held.Close()
	switch {
	case err != nil:
		return err
	case held.Torn && (relation == Shorter || relation == Equal): // nothing can follow a broken frame, and the file has all that it held
		return g.overwrite(Appended)
	case relation == Shorter || relation == Equal:
		return g.extend(common)
	case g.Force || f.Overwrites:
		return g.overwrite(Rewritten)
	case relation == Longer:
		g.Behind = true
		return nil
	case f.IsSession && !g.isAsLeft, sent.Copy == name && size > sent.CopySize:
		return ErrForeign
	}
	g.Earlier = backup.Name(g.target)
	return g.create(Rewritten)
}

func (g *sending) section(from, to int64) *io.SectionReader {
	return io.NewSectionReader(g.file, from, to-from)
}

// grewFrom applies the index's test: the same inode, a greater size, and the same bytes at both ends of what was sent.
func (g *sending) grewFrom(sent Sent) bool {
	if sent.Length < 0 || sent.Inode != g.stamp.Inode || g.stamp.Size <= sent.Length {
		return false
	}
	ends, err := g.ends(sent.Length)
	return err == nil && ends == sent.Ends
}

func (g *sending) ends(length int64) (uint64, error) {
	const reach = 4096
	n := min(length, reach)
	var both bytes.Buffer
	err := errors.Join(copyAll(&both, g.section(0, n)), copyAll(&both, g.section(length-n, length)))
	return hashing.Key(both.String()), err
}

func (g *sending) whole(w io.Writer) error {
	return writeContent(w, g.section(0, g.stamp.Size), g.packed)
}

// create sets the earlier version aside only once the new one is written.
func (g *sending) create(change Change) error {
	g.Change = change
	g.Bytes = g.stamp.Size
	return g.transact(func(tx *jsonl.Transaction) error {
		if err := tx.Create(g.target, g.whole); err != nil || g.Earlier == "" {
			return err
		}
		return tx.Move(g.target, g.Earlier)
	})
}

func (g *sending) overwrite(change Change) error {
	g.Change = change
	g.Bytes = g.stamp.Size
	return g.transact(func(tx *jsonl.Transaction) error { return tx.Overwrite(g.target, g.whole) })
}

// longestAppend bounds what is held in memory.
const longestAppend = 32 << 20

func (g *sending) extend(from int64) error {
	if from == g.stamp.Size {
		return nil
	}
	g.Change = Appended
	g.Bytes = g.stamp.Size - from
	return g.transact(func(tx *jsonl.Transaction) error {
		for ; from < g.stamp.Size; from += longestAppend {
			var added bytes.Buffer
			if err := writeContent(&added, g.section(from, min(from+longestAppend, g.stamp.Size)), g.packed); err != nil {
				return err
			}
			if err := tx.AppendBytes(g.target, added.Bytes()); err != nil {
				return err
			}
		}
		return nil
	})
}

func (g *sending) transact(work func(*jsonl.Transaction) error) error {
	if g.DryRun {
		return nil
	}
	return jsonl.Transact(work)
}

func (g *sending) record(path string, ends uint64) error {
	info, err := os.Lstat(g.target)
	if err != nil {
		return err
	}
	sent := Sent{Copy: g.Copy, CopySize: info.Size(), Inode: g.stamp.Inode, Length: g.stamp.Size, Ends: ends}
	if g.Behind {
		sent.Length = -1
	}
	if !index.IsRacy(g.stamp, g.started) {
		sent.Stamp = Signature(g.stamp)
	}
	g.Ledger.SetSent(path, sent)
	return nil
}

// Holds reports whether a file in the vault starts with all of a local one.
func (s *Sender) Holds(f File) bool {
	name, size, exists := s.Locate(f)
	if !exists {
		return false
	}
	held, err := Open(filepath.Join(s.Dir, name), size, name != f.Copy)
	if err != nil {
		return false
	}
	defer held.Close()
	local, err := Open(f.Path, f.Stamp.Size, false)
	if err != nil {
		return false
	}
	defer local.Close()
	relation, _, err := Compare(held, local)
	return err == nil && (relation == Equal || relation == Longer)
}

// Versions lists the earlier versions of a copy.
func Versions(path string) (versions []string) {
	dir := filepath.Dir(path)
	for _, name := range host.Names(dir) {
		if version := filepath.Join(dir, name); backup.Of(version) == path {
			versions = append(versions, version)
		}
	}
	return versions
}
