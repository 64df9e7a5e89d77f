package store

import (
	"cmp"
	"errors"
	"io/fs"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/hook"
	"sess/tree/internal/cleanup"
	"sess/tree/internal/words"
)

// Amend appends a change to an existing session. Unless the change is a
// pointer, the branch that resumes stays the same, even if the agent appends
// at the same moment.
func (st *Store) Amend(s *tree.Session, reason string, changes ...tree.Note) error {
	if err := NeedAmendable(s, changes...); err != nil {
		return err
	}
	return st.Revise(s, reason, func(*tree.Session) ([]tree.Note, error) { return changes, nil })
}

// Revise is [Store.Amend] for changes that depend on what the session holds. Decide is given
// the session as it is now, and no other command can change it until they are appended.
func (st *Store) Revise(s *tree.Session, reason string, decide func(now *tree.Session) ([]tree.Note, error)) error {
	if !s.OnDisk() {
		return appendable(s)
	}
	if err := jsonl.Transact(func(tx *jsonl.Transaction) error { return st.revise(tx, s, decide) }); err != nil {
		return err
	}
	st.notify(hook.AfterWrite, EventOf(reason, s, tree.None, ""))
	return nil
}

func (st *Store) revise(tx *jsonl.Transaction, s *tree.Session, decide func(now *tree.Session) ([]tree.Note, error)) error {
	return st.withCurrent(tx, &s.Info, func(now *tree.Session) error {
		changes, err := decide(now)
		if err != nil {
			return err
		}
		for _, change := range changes {
			if err := st.amend(tx, now, change); err != nil {
				return err
			}
		}
		return nil
	})
}

// withCurrent locks a session, reads it again, and runs work on that. Every change to an existing session starts here.
func (st *Store) withCurrent(tx *jsonl.Transaction, was *tree.Info, work func(now *tree.Session) error) error {
	if err := st.needLocal(was.Path); err != nil {
		return err
	}
	return tx.Locked(was.Path, func() error {
		if _, err := tx.Settle(was.Path); err != nil {
			return err
		}
		now, err := st.Load(was.Path, tree.LoadOptions{})
		if err != nil {
			return err
		}
		defer now.Close()
		if now.ID != was.ID {
			return &fs.PathError{Op: "change", Path: was.Path, Err: jsonl.ErrChanged}
		}
		st.policies = st.newResolver() // what it has worked out may be from before the lock
		return work(now)
	})
}

// NeedAmendable refuses changes that the session's file or format cannot take.
func NeedAmendable(s *tree.Session, changes ...tree.Note) error {
	for _, change := range changes {
		target, _, err := s.Format.Amend(s, change)
		if err == nil && target == s.Path {
			err = appendable(s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Switch makes a session resume at an entry, and on a model if one is given.
func (st *Store) Switch(s *tree.Session, at int, model string, dryRun bool) error {
	var changes []tree.Note
	if at != s.Head {
		changes = append(changes, tree.Note{Kind: tree.Pointer, Target: s.IDOf(at)})
	}
	if model != "" {
		changes = append(changes, tree.Note{Kind: tree.ModelChange, Text: model})
	}
	// A fork there would lack, and be refused for, the same things.
	_, warnings, err := s.Fork(at, false)
	if provider := s.BoundElsewhere(model); provider != "" {
		warnings = append(warnings, tree.Errorf(tree.Refused, s.Path, "only the model changes: the session stays with the provider %s", provider).
			Try("a fork can have another: sess-branch --model %s %s", words.Quote(model), words.Quote(s.Path)))
	}
	settings, unread := s.Format.Settings(s, at)
	model = cmp.Or(model, settings.Model)
	if err := cmp.Or(err, unread, NeedAmendable(s, changes...), st.Permit(&s.Info, model)); err != nil {
		return err
	}
	if holder := s.Format.Holder(&s.Info); holder != "" {
		warnings = append(warnings, tree.Errorf(tree.Refused, s.Path, "%s has the session open, and will go on from where it is", holder))
	}
	for _, warning := range warnings {
		st.Warn(warning)
	}
	if dryRun || len(changes) == 0 {
		return nil
	}
	if err := st.Announce(EventOf(ReasonSwitch, s, at, model)); err != nil {
		return err
	}
	return st.Revise(s, ReasonSwitch, func(now *tree.Session) ([]tree.Note, error) {
		return changes, st.Permit(&now.Info, model)
	})
}

func appendable(s *tree.Session) error {
	path := words.Quote(s.Path)
	switch {
	case !s.OnDisk():
		return tree.Errorf(tree.Misuse, s.Path, "a session from a pipe cannot be changed").Try("store it first with sess-import")
	case s.Unopenable != "" && s.Format.Traits().Frozen:
		return tree.Errorf(tree.Unusable, s.Path, "cannot append: %s", s.Unopenable).Try("work on a repaired copy: sess-repair %s", path)
	case s.Unopenable != "":
		return tree.Errorf(tree.Unusable, s.Path, "cannot append: %s", s.Unopenable).Try("sess-repair --in-place %s", path)
	case !s.Files[0].Plain():
		return tree.Errorf(tree.Unusable, s.Path, "cannot append to a compressed file").
			Try("decompress it, or work on a fork: sess-branch %s", path)
	}
	if cleaner, cleans := s.Format.(cleanup.Cleaner); cleans {
		return cmp.Or(s.NeedHeader(), cleaner.NeedLog(s))
	}
	return s.NeedHeader()
}

// amend appends one change to a session that is locked.
func (st *Store) amend(tx *jsonl.Transaction, s *tree.Session, change tree.Note) error {
	if change.Time == 0 {
		change.Time = tree.Now()
	}
	if change.Target != "" && s.Index(change.Target) == tree.None {
		return tree.Errorf(tree.Refused, s.Path, "the entry %s has just been removed by another command", change.Target)
	}
	path, records, err := s.Format.Amend(s, change)
	switch {
	case err != nil:
		return err
	case path == tree.CompanionOf(s.Format, &s.Info):
		return renameInCompanion(tx, s, change)
	case path != s.Path:
		return appendApart(tx, path, records)
	}
	if err := appendable(s); err != nil {
		return err
	}
	if err := keepAlive(tx, s); err != nil {
		return err
	}
	return st.appendUnderHead(tx, path, change)
}

// appendUnderHead hangs the new record under the entry that the agent takes for the last.
func (st *Store) appendUnderHead(tx *jsonl.Transaction, path string, change tree.Note) error {
	load := func() (*tree.Session, error) {
		s, err := st.Load(path, tree.LoadOptions{AsAgent: true})
		if err == nil {
			s.Park()
		}
		return s, err
	}
	before, err := load()
	if err != nil {
		return err
	}
	defer func() { before.Close() }() // a format may read entries in order to make its records
	for keepHead := change.Kind != tree.Pointer; ; {
		_, records, err := before.Format.Amend(before, change)
		if err != nil {
			return err
		}
		at, err := tx.Append(path, records...)
		if err != nil || at == before.End || !keepHead {
			return err
		}
		after, err := load()
		if err != nil {
			return err
		}
		// If the agent got in first and has written nothing since, our record hides its last entry.
		head := after.Head
		if head < 1 || after.Entries[head].Off != at || after.Entries[head-1].Off < before.End {
			return nil
		}
		before.Close()
		before = after
		change = tree.Note{Kind: tree.Pointer, Target: after.IDOf(head - 1), Time: tree.Now()}
	}
}

// appendApart appends to a file that is not a session, making it if need be. Others
// may be making it too, so it stays even if the transaction is undone.
func appendApart(tx *jsonl.Transaction, path string, records []jsonl.Value) error {
	if !exists(path) {
		if err := jsonl.WriteNew(path, ""); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	_, err := tx.Append(path, records...)
	return err
}
