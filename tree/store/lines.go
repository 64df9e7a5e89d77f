package store

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"sess/tree"
	"sess/tree/internal/hashing"
	"sess/tree/store/internal/merge"
)

// Where two machines have gone on differently with one session, each keeps its own line under the session's id, and the
// other's as a fork. So the same line has different ids on different machines, and a pull must find it by what it says.

// reconcileLine decides about a pulled session: it adds to the member of its family that it goes along with, or becomes a new one.
func (im *importer) reconcileLine(in *Import) error {
	members := im.present.families[familyOf(&in.Source.Info)]
	var nearest *departure
	for _, member := range slices.SortedStableFunc(slices.Values(members), in.ownFirst) {
		d, err := im.departureFrom(member, in)
		if err != nil {
			return err
		}
		if d == nil {
			return im.addTo(member, in)
		}
		if nearest == nil || d.shared > nearest.shared {
			nearest = d
		}
	}
	if slices.ContainsFunc(members, func(s *Summary) bool { return s.ID == in.ID }) {
		im.forkFrom(nearest, in)
	} else if nearest != nil {
		in.guide = &nearest.member.Info
	}
	if !im.options.puller.isWanted(in.Source.Agent, in.ID) {
		in.adds(&tree.Info{ID: in.ID})
		in.Action = Removed
		in.settled = true
		in.sideDir = ""
	}
	return nil
}

// ownFirst orders the members of a family for a copy that may fit several, since it stops short of where they part.
func (in *Import) ownFirst(a, b *Summary) int {
	rank := func(s *Summary) int {
		return slices.Index([]bool{s.ID == in.ID && isOwnName(s), s.ID == in.ID, s.Link.DivergedFrom == "", true}, true)
	}
	return rank(a) - rank(b)
}

// A departure is where a pulled copy leaves a session here.
type departure struct {
	member     *Summary
	shared     int    // how many entries that speak
	lastShared string // the id of the last of them
	firstOwn   int    // the index in the copy of the next
}

// departureFrom returns nil if the two go the same way.
func (im *importer) departureFrom(member *Summary, in *Import) (*departure, error) {
	stored, err := im.Load(member.Path, tree.LoadOptions{})
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	c, err := merge.CompareAcross(stored, in.Source)
	cannotGrow := in.Format.Traits().Document
	if err != nil || !c.Ahead() || (!c.Behind() && !cannotGrow) {
		return nil, err
	}
	return &departure{member, c.Shared(), stored.IDOf(c.LastShared()), c.FirstOwn()}, nil
}

// addTo plans to give a member what the copy has besides.
func (im *importer) addTo(member *Summary, in *Import) error {
	if member.ID != in.ID {
		in.SetMode(tree.AsCopy)
		in.ID, in.Created = member.ID, member.Created
		in.Link = member.Link
		in.Link.Op = ReasonImport // so that no record is marked as taken from a parent
	}
	in.adds(&member.Info)
	in.sideDir = tree.SideDirOf(in.Format, &member.Info)
	if member.Cwd == "" && in.Cwd != "" { // it was stored before its first message
		if err := im.rehome(in); err != nil {
			return err
		}
	}
	p, err := im.pairWith(in, member.Path)
	if err != nil {
		return err
	}
	defer p.Close()
	return im.planAdvance(in, p)
}

// forkFrom makes a fork of the copy. Its side files stay with the parent, as any fork's do.
func (*importer) forkFrom(d *departure, in *Import) {
	parent := &d.member.Info
	origin := familyOf(parent).id
	in.Action = Forked
	in.guide = parent
	in.sideDir = tree.SideDirOf(in.Format, parent)
	in.SetMode(tree.AsCopy)
	in.Link = tree.Link{Kind: tree.Fork, ParentID: parent.ID, ParentPath: parent.Path, EntryID: d.lastShared, DivergedFrom: origin}
	in.Labels = in.Source.AsideLabels()
	in.Created = cmp.Or(in.Source.Entries[d.firstOwn].Time, in.Source.Created)
	in.ID = lineID(origin, in, d.firstOwn)
}

// lineID is the same on every machine that makes a fork of one line. It is a version 7 UUID, or one that
// looks random for an agent that does not take those.
func lineID(origin string, in *Import, firstOwn int) string {
	said, _ := in.Source.Digest(firstOwn) // it has just been compared, and a failure would only make another id
	key := hashing.Key(origin, in.Source.Entries[firstOwn].ID, strconv.FormatUint(said, 16), strconv.Itoa(firstOwn))
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], uint64(in.Created)<<16|0x7000|key&0xfff)
	binary.BigEndian.PutUint64(id[8:], hashing.Key(origin, strconv.FormatUint(key, 16))>>2|1<<63)
	if !takesOrderedID(in.Format, id.String()) {
		binary.BigEndian.PutUint64(id[:8], key&^0xf000|0x4000)
	}
	return id.String()
}

// takesOrderedID is false too for an agent that names a file by a part of its id, since ordered ids start alike.
func takesOrderedID(format tree.Format, id string) bool {
	if !strings.Contains(format.FileName(id, 0), id) {
		return false
	}
	strict, isStrict := format.(tree.Strict)
	return !isStrict || strict.ValidID(id)
}
