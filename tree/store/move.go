package store

import (
	"os"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/hook"
	"sess/tree/internal/backup"
	"sess/tree/internal/host"
	"sess/tree/store/internal/merge"
)

// Move carries out one planned move.
func (st *Store) Move(m *Move) error { return st.MoveAll([]*Move{m}) }

// MoveAll carries out planned moves, all or none.
func (st *Store) MoveAll(moves []*Move) error {
	err := jsonl.Transact(func(tx *jsonl.Transaction) error {
		files := make([]File, len(moves))
		for i, m := range moves {
			files[i], _ = Stat(m.From)
		}
		done := st.Meter(files)
		for i, m := range moves {
			if m.plan == nil {
				return tree.Errorf(tree.Misuse, m.From, "the move was not planned")
			}
			relocate := func(s *tree.Session) error { return st.relocate(tx, s, m) }
			if err := st.withCurrent(tx, &tree.Info{Path: m.From, ID: m.ID}, relocate); err != nil {
				return err
			}
			done(files[i])
		}
		return nil
	})
	if err != nil {
		return err
	}
	st.leaveFolders(moves)
	for _, m := range moves {
		st.notify(hook.AfterWrite, m.event)
	}
	return nil
}

// relocate moves a session that is locked. Its file goes last, since that is what a new plan would find still to do.
func (st *Store) relocate(tx *jsonl.Transaction, s *tree.Session, m *Move) error {
	if warning := s.Warning(); warning != nil {
		st.Warn(warning)
	}
	m.event = EventOf("mv", s, tree.None, "")
	m.event.Source = m.event.Path
	m.event.Path = tree.Optional(m.To)
	m.event.Cwd = tree.Optional(m.Cwd)
	for _, dir := range []string{m.sideDir, m.spillDir} {
		if to, moves := m.plan.sideDirs[dir]; moves && exists(dir) {
			if err := tx.Move(dir, to); err != nil {
				return err
			}
		}
	}
	job := m.job(s)
	file := host.RealDir(s.Path)
	to := jsonl.Replacement{Path: m.writeTo, KeepTime: true}
	switch {
	case m.writeTo == m.From:
		to.Path = file
	case isLink(m.From): // the file stays where its owner has put it
		if err := tx.Relink(m.From, m.writeTo, file); err != nil {
			return err
		}
		to.Path = file
	}
	to.Backup = backup.Name(to.Path)
	m.Backup = tree.Optional(m.plan.sideDirs.follow(to.Backup))
	if isLink(to.Path) && host.RealDir(to.Path) == file { // it is no copy, and would soon lead nowhere
		if err := tx.Remove(to.Path); err != nil {
			return err
		}
	}
	if to.Path != file && exists(to.Path) {
		if done, err := st.clearWay(tx, job, file, to); done || err != nil {
			return err
		}
		to.Backup = backup.Name(to.Path)
	}
	return supersedeWithCompanion(tx, job, file, to)
}

// supersedeWithCompanion makes a missing companion first, so that the session never lies without one.
// It changes an existing one last, since the working directory in that is what a new plan goes by.
func supersedeWithCompanion(tx *jsonl.Transaction, job *Job, file string, to jsonl.Replacement) error {
	if path := job.companion(); path != "" && !exists(path) {
		if err := job.createCompanion(tx); err != nil {
			return err
		}
		if err := tx.Publish(); err != nil {
			return err
		}
	}
	if err := supersede(tx, job, file, to); err != nil {
		return err
	}
	return job.reviseCompanion(tx, to.Backup)
}

// job plans the session's new form.
func (m *Move) job(s *tree.Session) *Job {
	job := &Job{Draft: s.Whole("").KeepIdentity(), Path: m.To}
	job.SetCwd(m.Cwd)
	job.Link.ParentPath = string(m.Parent)
	if m.Cwd != s.Cwd {
		job.MoveCwd = m.plan.newCwd // the session may have visited any directory of the project
		job.Link.MovedFrom = m.movedFrom
	}
	if len(m.plan.sideDirs) > 0 {
		job.Transform(tree.Transform{Uniform: true, Apply: m.plan.sideDirs.followIn()})
	}
	return job
}

// clearWay deals with a target that is there already, as after an interruption. The one of the two that has less becomes a backup.
func (st *Store) clearWay(tx *jsonl.Transaction, job *Job, file string, to jsonl.Replacement) (done bool, err error) {
	err = tx.Locked(to.Path, func() error {
		c, err := st.pairBy(merge.Compare, to.Path, job.Draft)
		if err != nil {
			return err
		}
		defer c.Close()
		switch {
		case c.stored.ID != job.ID || (!c.StoredHasAll() && !c.IncomingHasAll()):
			return tree.Errorf(tree.Refused, to.Path, "another session is in the way of %s", job.Source.Path).
				Try("compare them with sess-diff, and remove one")
		case c.StoredHasAll():
			done = true
			return tx.Move(file, to.Backup)
		}
		return tx.Move(to.Path, to.Backup)
	})
	return done, err
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func isSameDir(a, b string) bool {
	one, err1 := os.Stat(a)
	other, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(one, other)
}

func isCompressed(path string) bool {
	f, err := jsonl.Open(path)
	if err != nil { // loading it will say why
		return false
	}
	defer f.Close()
	return f.Encoding&(jsonl.Gzip|jsonl.Zstd) != 0
}
