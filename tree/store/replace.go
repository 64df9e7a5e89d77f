package store

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/hook"
	"sess/tree/internal/backup"
	"sess/tree/internal/host"
)

// needRewritable refuses a session whose file must not be replaced or moved.
func needRewritable(s *tree.Session) error {
	switch {
	case !s.OnDisk():
		return tree.Errorf(tree.Misuse, s.Path, "a session from a pipe cannot be changed in place").Try("write the result with -o")
	case s.Format.Traits().Frozen:
		return tree.Errorf(tree.Refused, s.Path, "%s keeps byte offsets into its files, so they are never rewritten", s.Format.Traits().Title).
			Try("leave out --in-place to get a new session")
	case s.Files[0].Encoding&(jsonl.Gzip|jsonl.Zstd) != 0:
		return tree.Errorf(tree.Unusable, s.Path, "a compressed file cannot be rewritten").Try("decompress it first")
	}
	return s.NeedIdle()
}

// Replace rewrites the job's source in place, keeping its identity, and
// returns where the old file is kept. Extras, and the old side files, go beside that backup.
func (st *Store) Replace(request Request, job *Job) (kept string, err error) {
	s := job.Source
	if err := cmp.Or(st.needLocal(s.Path), needRewritable(s)); err != nil {
		return "", err
	}
	if job.Mends && slices.ContainsFunc(s.Faults, func(f tree.Fault) bool { return f.Rule == tree.WrongName }) {
		return "", tree.Errorf(tree.Refused, s.Path, "the file needs another name, so it cannot be repaired in place").
			Try("leave out --in-place to get a new session")
	}
	job.KeepIdentity()
	job.Path = s.Path
	file := host.RealDir(s.Path)
	if err := st.govern(request.Reason, job); err != nil {
		return "", err
	}
	if request.DryRun {
		return backup.Name(file), job.trySides()
	}
	if err := st.Announce(job.event); err != nil {
		return "", err
	}
	err = request.transact(func(tx *jsonl.Transaction) error {
		return tx.Locked(file, func() error {
			kept = backup.Name(file)
			return replaceUnit(tx, job, kept)
		})
	})
	if err != nil {
		return "", err
	}
	if job.Masks {
		st.purgeCache(&s.Info)
	}
	st.notify(hook.AfterWrite, job.event)
	return kept, nil
}

// replaceUnit does the session's file last. So if the command is killed, running it again finds that still to do.
func replaceUnit(tx *jsonl.Transaction, job *Job, kept string) error {
	for _, extra := range job.Extras {
		if err := tx.Create(extra.Path(kept), extra.Write); err != nil {
			return err
		}
	}
	if err := tx.Publish(); err != nil {
		return err
	}
	sides, err := job.editedSides()
	if err != nil {
		return err
	}
	for _, side := range sides {
		var failure error
		edit := func(stored string) (edited string) {
			edited, failure = job.editSide(side.path, stored)
			return edited
		}
		if err := cmp.Or(tx.Edit(side.path, filepath.Join(kept+backup.Sides, side.keptAs+".orig"), edit), failure); err != nil {
			return err
		}
	}
	if err := job.reviseCompanion(tx, kept); err != nil {
		return err
	}
	file := host.RealDir(job.Source.Path)
	return supersede(tx, job, file, jsonl.Replacement{Path: file, Backup: kept})
}

// An editedSide is a side file, or output that was spilled.
type editedSide struct {
	path   string
	keptAs string // its name in a backup
}

func (job *Job) editedSides() (edited []editedSide, err error) {
	if job.EditSide == nil && job.EditNamedSide == nil {
		return nil, nil
	}
	sides, err := job.Source.Sides()
	if err != nil {
		return nil, err
	}
	for _, name := range sides.Files {
		edited = append(edited, editedSide{sides.Path(name), name})
	}
	spill, err := tree.SpillOf(job.Source.Format, &job.Source.Info)
	for _, name := range spill.Files {
		edited = append(edited, editedSide{spill.Path(name), filepath.Join(filepath.Base(spill.Dir), name)})
	}
	return edited, err
}

// editSide gives back what is stored if it fails.
func (job *Job) editSide(path, stored string) (string, error) {
	if job.EditNamedSide == nil {
		return job.EditSide(stored), nil
	}
	edited, err := jsonl.Recode(path, stored, func(content string) string { return job.EditNamedSide(path, content) })
	if err != nil {
		return stored, err
	}
	return edited, nil
}

// trySides edits the side files without keeping the result.
func (job *Job) trySides() error {
	sides, err := job.editedSides()
	if err != nil {
		return err
	}
	for _, side := range sides {
		stored, err := os.ReadFile(side.path)
		if err != nil {
			return err
		}
		if _, err := job.editSide(side.path, string(stored)); err != nil {
			return err
		}
	}
	return nil
}

// supersede puts the job's file in the place of its source's, whose real path is file. Of to, it takes where both go, and KeepTime.
func supersede(tx *jsonl.Transaction, job *Job, file string, to jsonl.Replacement) error {
	if err := job.safeguardSuccessor(); err != nil {
		return err
	}
	s := job.Source
	r := job.Succession()
	r.Path = to.Path
	r.Backup = to.Backup
	r.KeepTime = to.KeepTime
	r.Write = job.counted(job.ended(r.Write))
	old := *r.Old
	old.Path = file
	r.Old = &old
	if s.Unfinished() && r.Used == s.Bytes {
		// A torn line is left out. But if the rest of it arrives, all of it is carried over.
		if _, err := tx.Settle(old.Path); err != nil {
			return err
		}
		if now, _ := Stat(old.Path); now.Stamp.Size > s.Bytes {
			r.Used = s.BeforeTail()
		}
	}
	return tx.Replace(r)
}

// RewriteSide changes a side file in place, if edit changes anything, and keeps the old one at backup.
//
// Deprecated: set [Job.EditSide], which changes the side files together with the session.
func RewriteSide(path, backup string, dryRun bool, edit func(content string) string) error {
	if dryRun {
		content, err := os.ReadFile(path)
		if err == nil {
			edit(string(content))
		}
		return err
	}
	return jsonl.Transact(func(tx *jsonl.Transaction) error { return tx.Edit(path, backup, edit) })
}
