package tree

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"sess/tree/internal/ancestry"
	"sess/tree/internal/hashing"
)

// A settlement is what settling a draft works out, and what it is told beforehand.
type settlement struct {
	settled  bool
	position map[*Session][]int32 // of each source entry among the items
	taken    *hashing.Set         // hashes of the ids given to items; those that the source's entries keep are not listed
	aliases  map[*Session][]int   // from Alias
	equal    Trail                // from Equate
	climbers map[*Session]*climber
}

// settle makes the draft consistent: nothing refers to an entry that was left
// out, and no two items have one id unless the source had that already.
func (d *Draft) settle() {
	if d.settled {
		return
	}
	d.settled = true
	if len(d.Drop) > 0 {
		d.Remove(func(it *Item) bool { return it.From != nil && d.Drops(it.Kind()) })
	}
	d.locate()
	before := len(d.Items)
	d.Remove(d.lostTarget)
	if len(d.Items) != before {
		d.locate()
	}
	d.assignIDs()
	for i := range d.Items {
		d.mendRef(i)
	}
}

// lostTarget reports whether an item labels or edits an entry that was left out.
func (d *Draft) lostTarget(it *Item) bool {
	if it.From == nil || (it.Kind() != Label && it.Kind() != Edit) {
		return false
	}
	target := it.From.Index(it.Entry().Ref)
	return target != None && d.positionOf(it.From, target) == None
}

// locate works out which item stands for each entry of the sources.
func (d *Draft) locate() {
	d.position = map[*Session][]int32{}
	d.climbers = map[*Session]*climber{}
	for i, it := range d.Items {
		if it.From == nil {
			continue
		}
		where := d.position[it.From]
		if where == nil {
			where = slices.Repeat([]int32{None}, len(it.From.Entries))
			d.position[it.From] = where
		}
		if where[it.Index] == None {
			where[it.Index] = int32(i)
		}
	}
	for _, i := range d.equal.Way {
		if where := d.position[d.equal.Session]; where != nil && where[i] == None {
			where[i] = int32(d.positionOf(d.Source, d.Source.Index(d.equal.IDOf(i))))
		}
	}
	for s, stands := range d.aliases {
		where := d.position[s] // it is empty if no entry of s is left
		for i := range where {
			where[i] = where[stands[i]]
		}
	}
}

// Equate says that the source's entries stand for those of the same id on a line of another session.
func (d *Draft) Equate(line Line) { d.equal = line }

// CarryNames keeps the source's name and labels where the entries that set them are left out.
func (d *Draft) CarryNames() {
	d.locate()
	s := d.Source
	lost := map[Kind]bool{}
	for i := range s.Entries {
		if d.positionOf(s, i) == None {
			lost[s.Entries[i].Kind] = true
		}
	}
	for _, aside := range s.Asides {
		for _, needed := range []int{int(aside.Parent), s.Index(aside.Ref)} {
			if aside.Kind == Name && needed != None && d.positionOf(s, needed) == None {
				lost[Name] = true
			}
		}
	}
	// The last name or label counts, so keeping only some of them could bring back an old one. All go, and are written anew.
	d.Remove(func(it *Item) bool {
		switch it.Kind() {
		case Label:
			return lost[Label]
		case Name:
			return lost[Name] || it.From != s
		}
		return false
	})
	if lost[Label] {
		d.Labels = s.Labels
	}
	if lost[Name] {
		d.Name = s.Name
	}
}

// Alias redirects references: one to entry i of s now means entry stands[i].
func (d *Draft) Alias(s *Session, stands []int) { d.aliases = map[*Session][]int{s: stands} }

// positionOf is the index of the item that copies entry i of s, or [None].
func (d *Draft) positionOf(s *Session, i int) int {
	if where := d.position[s]; where != nil && i != None {
		return int(where[i])
	}
	return None
}

func (d *Draft) assignIDs() {
	d.taken = new(hashing.Set)
	d.taken.Reserve(d.countNew())
	for i := range d.Items {
		it := &d.Items[i]
		switch {
		case it.Change != nil && it.ID != "": // it was given one
		case it.From == d.Source && it.From != nil && d.positionOf(it.From, int(it.Index)) == i:
			continue // the first copy of an entry of the source keeps its id
		case it.From != nil && it.From != d.Source && d.free(it.Entry().ID): // so does another session's, if that is free
		default:
			it.Changed().ID = d.newID()
			continue
		}
		d.take(d.IDOf(i))
	}
}

// countNew is how many items copy no entry.
func (d *Draft) countNew() (n int) {
	for i := range d.Items {
		if d.Items[i].From == nil {
			n++
		}
	}
	return n
}

func (d *Draft) take(id string) { d.taken.Add(xxhash.Sum64String(id)) }

func (d *Draft) free(id string) bool {
	if d.taken.Has(xxhash.Sum64String(id)) {
		return false
	}
	return d.position[d.Source] == nil || d.positionOf(d.Source, d.Source.Index(id)) == None
}

// newID makes an entry id that no item has.
func (d *Draft) newID() string {
	for {
		if id := d.Format.NewEntryID(); d.free(id) {
			d.take(id)
			return id
		}
	}
}

// IDOf is the id that item i has in the new file, or "" for [None].
func (d *Draft) IDOf(i int) string {
	switch {
	case i == None:
		return ""
	case d.Items[i].Change != nil && d.Items[i].ID != "":
		return d.Items[i].ID
	}
	return d.Items[i].Entry().ID
}

// mendRef follows a renamed target. A compaction whose first kept entry is
// gone keeps from the next one that is left, or else nothing.
func (d *Draft) mendRef(i int) {
	it := &d.Items[i]
	refIsSet := it.Change != nil && it.Ref != ""
	if it.From == nil || it.Entry().Ref == "" || refIsSet {
		return
	}
	s, e := it.From, it.Entry()
	target := s.Index(e.Ref)
	if target == None {
		return
	}
	now := d.positionOf(s, target)
	movedPast := now > i && target < int(it.Index) // the target came before this entry, and now comes after it
	if e.Kind == Compaction && (now == None || movedPast) {
		now = min(i, d.climber(s).firstBetween(target, int(it.Index)))
	}
	if id := d.IDOf(now); id != e.Ref && now != None {
		it.Changed().Ref = id
	}
}

// A climber searches among the ancestors of a source's entries for those that the draft holds.
type climber struct {
	source   *Session
	position func(entry int) int
	nearest  func(entry int) int

	forest *ancestry.Forest // made when first needed, as is first
	first  func(entry, depth int) int
}

func (d *Draft) climber(s *Session) *climber {
	if d.climbers[s] == nil {
		c := &climber{source: s, position: func(i int) int { return d.positionOf(s, i) }}
		c.nearest = ancestry.Nearest(s.Parent, func(i int) bool { return c.position(i) != None })
		d.climbers[s] = c
	}
	return d.climbers[s]
}

// firstBetween is the earliest item that copies an ancestor of entry i below top, or [ancestry.NoValue].
// If top is no ancestor, they all count.
func (c *climber) firstBetween(top, i int) int {
	if c.forest == nil {
		c.forest = ancestry.New(len(c.source.Entries), c.source.Parent)
		c.first = c.forest.Least(func(entry int) int {
			if at := c.position(entry); at != None {
				return at
			}
			return ancestry.NoValue
		})
	}
	if !c.forest.Leads(top, c.source.Parent(i)) {
		return c.first(i, 0)
	}
	return c.first(i, c.forest.Depth(top)+1)
}
