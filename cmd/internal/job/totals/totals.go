// Package totals adds up the usage of sessions, by any keys.
package totals

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sess/cmd/internal/prices"
	"sess/tree"
	"sess/tree/store"
	"sess/tree/usage"
)

// A Query says what to add up.
type Query struct {
	By     []Key // with none, there is one group
	Prices *prices.Table
	// All holds every session at hand, Chosen those that count. The others are entered too, so
	// that what a fork inherited counts for its parent alone, and the shards of an archive add up.
	All, Chosen []*store.Summary
	// Call chooses single model calls.
	Call func(*tree.Usage) bool
	// Idle says whether a chosen session counts in its group even if none of its calls does.
	Idle func(*store.Summary) bool
}

// A Group is the calls that agree in every key.
type Group struct {
	prices.Bill
	Values []string `json:"-"` // one for each key
}

// An adder holds the groups while sessions are entered.
type adder struct {
	Query
	repoOf func(dir string) string
	groups map[string]*Group
	// Most calls belong to the same group as the one before.
	last     *Group
	lastCall circumstances
}

// Sum returns the groups, ordered by one key after the other: times ascending, and anything else with the dearest first.
func Sum(st *store.Store, q Query) ([]*Group, error) {
	a := &adder{Query: q, groups: map[string]*Group{}}
	if len(q.By) == 0 {
		a.groupOf(nil)
	}
	if slices.Contains(q.By, ByRepo) {
		a.repoOf = store.Repos(q.All)
	}
	if err := a.enterAll(st); err != nil {
		return nil, err
	}
	groups := slices.SortedFunc(maps.Values(a.groups), func(x, y *Group) int { return slices.Compare(x.Values, y.Values) })
	for _, g := range groups {
		g.Settle()
	}
	return arrange(groups, q.By, 0), nil
}

func (a *adder) enterAll(st *store.Store) error {
	chosen := map[*store.Summary]bool{}
	for _, s := range a.Chosen {
		chosen[s] = true
	}
	hasSubagents := map[string]bool{}
	messages := 0
	for _, s := range a.All {
		messages += s.Messages
		if s.Subagent {
			hasSubagents[s.Link.ParentID] = true
		}
	}
	ledger := usage.NewLedger(messages / 2) // about every second message is a model's reply
	var records []tree.Usage
	for _, s := range slices.SortedFunc(slices.Values(a.All), func(x, y *store.Summary) int { return usage.Order(&x.Info, &y.Info) }) {
		var err error
		if records, err = st.Usage(s, records); err != nil {
			return err
		}
		counts := chosen[s]
		if counts && !slices.ContainsFunc(a.By, Key.isOfCalls) && !s.Superseded && a.Idle(s) {
			a.group(s, new(tree.Usage))
		}
		delegates := hasSubagents[s.ID] || (s.Link.Kind == tree.Fork && hasSubagents[s.Link.ParentID])
		ledger.Enter(&s.Info, records, delegates, func(u *tree.Usage, covered bool) {
			if counts && a.Call(u) {
				a.group(s, u).Add(a.Prices, u, covered)
			}
		})
	}
	return nil
}

// group finds the group of a call, and counts its session there.
func (a *adder) group(s *store.Summary, u *tree.Usage) *Group {
	call := circumstancesOf(s, u)
	if call == a.lastCall {
		return a.last
	}
	values := make([]string, len(a.By))
	for i, key := range a.By {
		values[i] = a.value(key, s, u)
	}
	a.last, a.lastCall = a.groupOf(values), call
	if !s.Superseded {
		a.last.Count(&s.Info)
	}
	return a.last
}

func (a *adder) groupOf(values []string) *Group {
	id := strings.Join(values, "\x00")
	if a.groups[id] == nil {
		g := &Group{Values: values}
		g.Key = strings.Join(values, ",")
		if len(values) == 0 {
			g.Key = "total"
		}
		a.groups[id] = g
	}
	return a.groups[id]
}

// arrange orders groups that agree in the keys before a level. It takes them in the order of their values.
func arrange(groups []*Group, keys []Key, level int) (arranged []*Group) {
	if level == len(keys) {
		return groups
	}
	type run struct {
		groups []*Group
		sum    prices.Bill
	}
	var runs []*run
	for i, g := range groups {
		if i == 0 || g.Values[level] != groups[i-1].Values[level] {
			runs = append(runs, new(run))
		}
		last := runs[len(runs)-1]
		last.groups = append(last.groups, g)
		last.sum.Merge(&g.Bill)
	}
	if !keys[level].isTime() {
		slices.SortStableFunc(runs, func(x, y *run) int {
			return cmp.Or(cmp.Compare(y.sum.Dollars(), x.sum.Dollars()), cmp.Compare(y.sum.Tokens(), x.sum.Tokens()))
		})
	}
	for _, r := range runs {
		arranged = append(arranged, arrange(r.groups, keys, level+1)...)
	}
	return arranged
}

// Sizes says what fills the bytes of sessions. One that cannot be read is a warning.
func Sizes(st *store.Store, sessions []*store.Summary) []*usage.Share {
	total := usage.Sizes{}
	measure := func(i int) usage.Sizes {
		sizes := usage.Sizes{}
		s, err := st.Load(sessions[i].Path, tree.LoadOptions{Visit: sizes.Visit})
		if err != nil {
			st.Warn(err)
			return sizes
		}
		s.Close()
		return sizes
	}
	_ = store.Ordered(len(sessions), measure, func(_ int, sizes usage.Sizes) error { // merging cannot fail
		total.Merge(sizes)
		return nil
	})
	return total.Shares()
}
