package store

import (
	"errors"
	"io/fs"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/hook"
)

// Amend appends a change to an existing session. Unless the change is a
// pointer, the branch that resumes stays the same, even if the agent appends
// at the same moment.
func (st *Store) Amend(s *tree.Session, reason string, changes ...tree.Note) error {
	if err := appendable(s); err != nil {
		return err
	}
	if _, _, err := s.Format.Amend(s, changes[0]); err != nil {
		return err
	}
	for _, change := range changes {
		if err := st.amend(s.Path, change); err != nil {
			return err
		}
	}
	st.notify(hook.AfterWrite, EventOf(reason, s, tree.None, ""))
	return nil
}

func appendable(s *tree.Session) error {
	path := tree.Quote(s.Path)
	switch {
	case !s.OnDisk():
		return tree.Errorf(tree.Misuse, s.Path, "a session from a pipe cannot be changed").Try("store it first with sess-import")
	case s.Unopenable != "":
		return tree.Errorf(tree.Unusable, s.Path, "cannot append: %s", s.Unopenable).Try("sess-repair --in-place %s", path)
	case !s.Files[0].Plain():
		return tree.Errorf(tree.Unusable, s.Path, "cannot append to a compressed file").Try("decompress it, or work on a fork: sess-branch %s", path)
	}
	return s.NeedHeader()
}

func (st *Store) amend(path string, change tree.Note) error {
	// The new record must hang under the entry that the agent takes for the last.
	load := func() (*tree.Session, error) { return st.Load(path, tree.LoadOptions{AsAgent: true}) }
	out, err := jsonl.OpenAppender(path)
	if err != nil {
		return err
	}
	defer out.Close()
	if _, err := out.Settle(); err != nil {
		return err
	}
	before, err := load()
	if err != nil {
		return err
	}
	before.Close()
	for keepHead := change.Kind != tree.Pointer; ; {
		change.Time = tree.Now()
		target, records, err := before.Format.Amend(before, change)
		if err != nil {
			return err
		}
		if target != path {
			return appendApart(target, records)
		}
		at, err := out.Append(records...)
		if err != nil || at == before.End || !keepHead {
			return err
		}
		after, err := load()
		if err != nil {
			return err
		}
		after.Close()
		// If the agent got in first and has written nothing since, our record hides its last entry.
		head := after.Head
		if head < 1 || after.Entries[head].Off != at || after.Entries[head-1].Off < before.End {
			return nil
		}
		before, change = after, tree.Note{Kind: tree.Pointer, Target: after.IDOf(head - 1)}
	}
}

// appendApart appends to a file that is not a session, making it if need be.
func appendApart(path string, records []jsonl.Value) error {
	if !exists(path) {
		empty, err := jsonl.Stage(path)
		if err != nil {
			return err
		}
		err = jsonl.Publish(empty)
		if empty.Discard(); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	out, err := jsonl.OpenAppender(path)
	if err != nil {
		return err
	}
	defer out.Close()
	_, err = out.Append(records...)
	return err
}
