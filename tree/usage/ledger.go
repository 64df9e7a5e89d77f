// Package usage totals what sessions spent, and what fills their bytes.
package usage

import (
	"cmp"
	"iter"
	"slices"

	"sess/tree"
	"sess/tree/internal/hashing"
)

// A Total is the usage of one group.
type Total struct {
	Key        string   `json:"key"`
	Sessions   int      `json:"sessions"`
	Input      int64    `json:"input"`
	Output     int64    `json:"output"`
	CacheRead  int64    `json:"cacheRead"`
	CacheWrite int64    `json:"cacheWrite"`
	Cost       *float64 `json:"cost"`     // nil if none was recorded
	Unpriced   int      `json:"unpriced"` // calls whose cost is not in Cost

	last *tree.Info
}

// Tokens is the sum of the four counts.
func (t *Total) Tokens() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// Count notes that a session belongs to the group.
func (t *Total) Count(session *tree.Info) {
	if t.last != session {
		t.last = session
		t.Sessions++
	}
}

// Add adds one call. Covered says that a running total has its cost.
func (t *Total) Add(u *tree.Usage, covered bool) {
	t.Input += u.Input
	t.Output += u.Output
	t.CacheRead += u.CacheRead
	t.CacheWrite += u.CacheWrite
	if u.Flags&tree.Priced != 0 {
		if t.Cost == nil {
			t.Cost = new(float64)
		}
		*t.Cost += u.Cost
	} else if !covered {
		t.Unpriced++
	}
}

// Merge adds the figures of another group, but not its sessions, which may overlap.
func (t *Total) Merge(other *Total) {
	u := tree.Usage{Input: other.Input, Output: other.Output, CacheRead: other.CacheRead, CacheWrite: other.CacheWrite}
	if other.Cost != nil {
		u.Cost, u.Flags = *other.Cost, tree.Priced
	}
	t.Add(&u, true)
	t.Unpriced += other.Unpriced
}

// A Ledger tells usage that is a session's own from usage that it inherited.
// It goes by the records themselves, so it needs no parent to be there.
type Ledger struct {
	sessions []*tree.Info
	byID     map[string]*tree.Info
	owner    hashing.Table[int32]   // the first session that had each key
	alike    map[uint64][]int32     // later ones whose records merely look the same
	families map[uint64]bool        // of the keys in owner; made when first needed
	covered  map[string]tree.Millis // until when each session's running total goes
	series   map[uint64][]reading
}

// A reading is one value of a running total.
type reading struct {
	cost    float64
	time    tree.Millis
	session int32
}

// NewLedger makes a ledger with room for about that many calls.
func NewLedger(calls int) *Ledger {
	l := &Ledger{
		byID: map[string]*tree.Info{}, alike: map[uint64][]int32{}, covered: map[string]tree.Millis{}, series: map[uint64][]reading{},
	}
	l.owner.Reserve(calls)
	return l
}

// Order is the order in which to enter sessions, so that originals come before what was made from them.
func Order(a, b *tree.Info) int {
	rank := func(yes bool) int {
		if yes {
			return 1
		}
		return 0
	}
	return cmp.Or(rank(a.Link.Op != "")-rank(b.Link.Op != ""), cmp.Compare(a.Created, b.Created),
		rank(a.Link.Linked())-rank(b.Link.Linked()), cmp.Compare(a.Modified, b.Modified), cmp.Compare(a.Path, b.Path))
}

// Enter calls own for each record that no earlier session had. If the files of
// its subagents are entered too, what the session says they spent is left out.
func (l *Ledger) Enter(session *tree.Info, records []tree.Usage, hasSubagents bool, own func(u *tree.Usage, covered bool)) {
	me := int32(len(l.sessions))
	l.sessions = append(l.sessions, session)
	l.byID[session.ID] = session
	var coveredUntil tree.Millis
	for i := range records {
		if u := &records[i]; u.Flags&tree.Running != 0 {
			coveredUntil = max(coveredUntil, u.Time)
		}
	}
	l.covered[session.ID] = coveredUntil
	if session.Subagent {
		coveredUntil = max(coveredUntil, l.covered[session.Link.ParentID])
	}
	for i := range records {
		u := &records[i]
		if u.Flags&tree.Running != 0 {
			u.Cost = l.advance(u, me)
			if u.Cost > 0 {
				own(u, true)
			}
		} else if l.claim(u, me) && (!hasSubagents || u.Flags&tree.Delegated == 0) {
			own(u, u.Time <= coveredUntil && coveredUntil > 0)
		}
	}
}

// claim reports whether a record is the first of its call.
func (l *Ledger) claim(u *tree.Usage, me int32) bool {
	first := l.owner.Get(u.Key)
	if first == nil {
		if u.Flags&tree.Coarse != 0 && l.hasFamily(u) {
			return false
		}
		l.owner.Put(u.Key, me)
		if l.families != nil && u.Flags&tree.Coarse == 0 {
			l.families[u.Family()] = true
		}
		return true
	}
	inherits := func(from int32) bool { return l.inherits(l.sessions[me], l.sessions[from], u) }
	if u.Flags&tree.Universal != 0 || inherits(*first) || slices.ContainsFunc(l.alike[u.Key], inherits) {
		return false
	}
	l.alike[u.Key] = append(l.alike[u.Key], me)
	return true
}

// hasFamily looks for the original of a record that was copied before keys were refined.
func (l *Ledger) hasFamily(u *tree.Usage) bool {
	if l.families == nil {
		l.families = make(map[uint64]bool, l.owner.Len())
		for key := range l.owner.All() {
			l.families[(&tree.Usage{Key: key}).Family()] = true
		}
	}
	return l.families[u.Family()]
}

// inherits reports whether two sessions have a record in common, rather than two that look alike.
func (l *Ledger) inherits(a, b *tree.Info, u *tree.Usage) bool {
	switch {
	case a.ID == b.ID:
		return true
	case u.Flags&tree.Counted == 0: // such a key says more than any link, and a copy may hold turns from anywhere
		return a.Link.Descends() || b.Link.Descends()
	}
	return l.descends(a, b) || l.descends(b, a) || (l.lostAncestor(a) != "" && l.lostAncestor(a) == l.lostAncestor(b))
}

// ancestors yields a session, then each above it that has been entered.
func (l *Ledger) ancestors(session *tree.Info) iter.Seq[*tree.Info] {
	return func(yield func(*tree.Info) bool) {
		for range len(l.sessions) { // a cycle must end too
			if session == nil || !yield(session) {
				return
			}
			session = l.byID[session.Link.ParentID]
		}
	}
}

func (l *Ledger) descends(session, from *tree.Info) bool {
	for at := range l.ancestors(session) {
		if at.Link.ParentID == from.ID {
			return true
		}
	}
	return false
}

// lostAncestor is the id of the missing session that a line of forks starts from, or "".
func (l *Ledger) lostAncestor(session *tree.Info) (id string) {
	for at := range l.ancestors(session) {
		if at.Link.Kind == tree.Child {
			return ""
		}
		id = at.Link.ParentID
	}
	return id
}

// advance is what a running total has gained. A fork's total starts from
// wherever its parent's stood at the time.
func (l *Ledger) advance(u *tree.Usage, me int32) float64 {
	readings := l.series[u.Key]
	if slices.ContainsFunc(readings, func(r reading) bool { return r.cost == u.Cost && (r.time == u.Time || r.session == me) }) {
		l.series[u.Key] = append(readings, reading{u.Cost, u.Time, me})
		return 0
	}
	base := 0.0
	for _, r := range readings {
		couldStartFrom := r.time <= u.Time && r.cost <= u.Cost
		if r.session == me || (couldStartFrom && r.cost > base) {
			base = r.cost
		}
	}
	l.series[u.Key] = append(readings, reading{u.Cost, u.Time, me})
	return u.Cost - base
}
