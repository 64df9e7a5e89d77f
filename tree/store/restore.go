package store

import (
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/agents"
	"sess/tree/hook"
	"sess/tree/internal/host"
	"sess/tree/policy"
	"sess/tree/store/internal/trash"
)

// A Trashed is a session in the trash: what it was, where it came from, and when it was removed.
type Trashed = trash.Item

// Trash lists what can be restored, latest first.
func Trash() []*Trashed { return trash.Open().List() }

// Pick finds the items that selectors name, by former path, id or name. Of a
// session or a path that was removed more than once, it takes the latest.
func Pick(all []*Trashed, selectors []string) (picked []*Trashed, err error) {
	type file struct{ path, id string }
	seen := map[file]bool{}
	itemOf := map[*Summary]*Trashed{}
	var latest []*Summary
	for _, t := range all {
		if !seen[file{t.Path, t.ID}] {
			seen[file{t.Path, t.ID}] = true
			s := &Summary{Info: tree.Info{Path: t.Path, ID: t.ID, Name: string(t.Name)}}
			itemOf[s] = t
			latest = append(latest, s)
		}
	}
	for _, selector := range selectors {
		found := match(latest, selector)
		path := host.AbsDir(selector)
		if at := slices.IndexFunc(latest, func(s *Summary) bool { return s.Path == path }); at >= 0 {
			found = latest[at : at+1]
		}
		if len(found) == 0 || selector == "" {
			return nil, tree.Errorf(tree.NotFound, "", "nothing in the trash matches %q", selector).Try("sess-rm --list")
		}
		if slices.ContainsFunc(found, func(s *Summary) bool { return !together(itemOf[s], itemOf[found[0]]) }) {
			return nil, tree.Ambiguous("", selector, "session", len(found), func(i int) string { return found[i].Path })
		}
		for _, s := range found {
			if !slices.Contains(picked, itemOf[s]) {
				picked = append(picked, itemOf[s])
			}
		}
	}
	return picked, nil
}

// together reports whether two items are files of one session, such as one that has replaced the other, and not two copies of it.
func together(a, b *Trashed) bool {
	format := agents.All.Named(a.Agent)
	wasReplaced := trash.UnlistedOf(a).Superseded || trash.UnlistedOf(b).Superseded
	hasSeveralFiles := wasReplaced || (format != nil && format.Traits().Refers)
	return a == b || (a.ID == b.ID && a.Removed == b.Removed && hasSeveralFiles)
}

// Restore puts items back, with the descendants that were removed with them
// and the files that they read their history from.
func (st *Store) Restore(all, items []*Trashed, dryRun bool) ([]*Trashed, error) {
	for i := 0; i < len(items); i++ {
		for _, other := range all {
			child := other.Removed == items[i].Removed && string(other.ParentID) == items[i].ID
			missingBase := slices.Contains(items[i].Bases, other.Path) && !exists(other.Path)
			if (child || missingBase) && !slices.ContainsFunc(items, func(t *Trashed) bool { return t.Path == other.Path }) {
				items = append(items, other)
			}
		}
		if trash.InTheWay(items[i]) {
			return nil, tree.Errorf(tree.Refused, items[i].Path, "a file is in the way").Try("move it away first")
		}
	}
	remedies, err := st.judgeReturns(items)
	if err != nil {
		return nil, err
	}
	if dryRun {
		return items, nil
	}
	var events []hook.Event
	err = trash.Open().Transact(func(tx *jsonl.Transaction) error {
		for i, item := range items {
			if err := prepareReturn(tx, item, remedies[i]); err != nil {
				return err
			}
			if err := trash.TakeOut(tx, item); err != nil {
				return err
			}
		}
		for _, item := range items {
			if err := st.rebind(tx, item, &events); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, event := range events {
		st.notify(hook.AfterWrite, event)
	}
	return items, nil
}

// rebind makes a restored session carry the rules of ancestors that are gone, and adds an event if it did not yet.
func (st *Store) rebind(tx *jsonl.Transaction, t *Trashed, events *[]hook.Event) error {
	if len(t.Rules) == 0 {
		return nil
	}
	return st.withCurrent(tx, &tree.Info{Path: t.Path, ID: t.ID}, func(s *tree.Session) error {
		if now, err := st.Policy(&s.Info); err != nil || now.Covers(policy.Of(t.Rules)) {
			return err
		}
		*events = append(*events, EventOf("restore", s, tree.None, ""))
		return st.amend(tx, s, tree.Note{Kind: tree.Policy, Rules: t.Rules})
	})
}

// Purge deletes items for good.
func Purge(all, items []*Trashed, dryRun bool) error {
	for _, other := range all {
		at := slices.IndexFunc(items, func(t *Trashed) bool { return slices.Contains(other.Bases, t.Path) })
		if at >= 0 && !slices.Contains(items, other) {
			return tree.Errorf(tree.Refused, items[at].Path, "%s, also in the trash, reads its history from this file", other.ID).Try("purge both")
		}
	}
	if dryRun || len(items) == 0 {
		return nil
	}
	return trash.Open().Transact(func(*jsonl.Transaction) error {
		for _, item := range items {
			if err := trash.Delete(item); err != nil {
				return err
			}
		}
		return nil
	})
}
