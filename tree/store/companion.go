package store

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/backup"
	"sess/tree/internal/host"
)

// How the companion of a session is kept in line with it. See [tree.Accompanied].

// hasRegistry reports whether a format's names are appended to a file for all its sessions.
func hasRegistry(format tree.Format) bool {
	_, accompanied := format.(tree.Accompanied)
	return format.Traits().Registry && !accompanied
}

// companion is the path of the job's companion, or "".
func (job *Job) companion() string {
	if job.Path == Stream {
		return ""
	}
	return tree.CompanionOf(job.Format, &tree.Info{Path: job.Path, ID: job.ID})
}

// facts are what the job's companion is to tell.
func (job *Job) facts() (facts tree.Facts) {
	switch {
	case job.Name != "":
		facts = tree.Facts{Name: job.Name, HasName: true, Renamed: tree.Now()}
	case job.Mode().KeepsIdentity() || job.Link.DivergedFrom != "":
		facts = tree.Facts{Name: job.Source.Name, HasName: job.Source.HasName, Renamed: job.Source.Renamed}
	}
	facts.Cwd = job.Cwd
	return facts
}

// companionFrom is the content that the job's companion gets if it is made from what is stored.
func (job *Job) companionFrom(stored string) (string, error) {
	edit := tree.CompanionEdit{Facts: job.facts(), Path: job.companion(), ID: job.ID, Created: job.Created, Stored: stored}
	edit.DropsPowers = job.Drops(tree.Permission)
	if job.EditSide != nil || job.EditNamedSide != nil {
		edit.Masker = companionMasker{job}
	}
	return job.Format.(tree.Accompanied).WriteCompanion(edit)
}

// A companionMasker edits the texts of a companion as a job does its side files.
type companionMasker struct{ job *Job }

func (m companionMasker) Mask(text string) string {
	if m.job.EditNamedSide == nil {
		return m.job.EditSide(text)
	}
	return m.job.EditNamedSide(m.job.companion(), text)
}

// createCompanion stages a companion that is missing. The same session brings along what its own says besides the facts.
func (job *Job) createCompanion(tx *jsonl.Transaction) error {
	var stored string
	if job.Mode().KeepsIdentity() && job.Source.OnDisk() {
		stored, _ = host.ReadSmall(tree.CompanionOf(job.Format, &job.Source.Info)) // it may have none
	}
	content, err := job.companionFrom(stored)
	if err != nil || content == "" { // there may be nothing to tell
		return err
	}
	return tx.Create(job.companion(), jsonl.Content(content))
}

// placeCompanion sees to the companion of a session that is new in its place. Taken has those that are staged already.
func (job *Job) placeCompanion(tx *jsonl.Transaction, taken map[string]bool) error {
	path := job.companion()
	if path == "" || taken[path] {
		return nil
	}
	taken[path] = true
	if !exists(path) {
		return job.createCompanion(tx)
	}
	return overwriteCompanion(tx, path, job.companionFrom)
}

// reviseCompanion is for a job that replaces its source. A companion that changes is kept with the backup of that.
func (job *Job) reviseCompanion(tx *jsonl.Transaction, kept string) error {
	path := job.companion()
	if !exists(path) {
		return nil
	}
	if _, err := host.ReadSmall(path); err != nil {
		return err
	}
	var failure error
	err := tx.Edit(path, filepath.Join(kept+backup.Sides, filepath.Base(path)+".orig"), func(stored string) string {
		var content string
		content, failure = job.companionFrom(stored)
		if failure != nil {
			return stored
		}
		return content
	})
	return cmp.Or(err, failure)
}

// renameInCompanion sets the name of a session that is locked.
func renameInCompanion(tx *jsonl.Transaction, s *tree.Session, change tree.Note) error {
	path := tree.CompanionOf(s.Format, &s.Info)
	facts := tree.Facts{Cwd: s.Cwd, Name: change.Text, HasName: true, Renamed: change.Time}
	return overwriteCompanion(tx, path, func(stored string) (string, error) {
		edit := tree.CompanionEdit{Facts: facts, Path: path, ID: s.ID, Created: s.Created, Stored: stored}
		return s.Format.(tree.Accompanied).WriteCompanion(edit)
	})
}

// overwriteCompanion makes the file if it is missing, and leaves it alone if edit changes nothing.
func overwriteCompanion(tx *jsonl.Transaction, path string, edit func(stored string) (string, error)) error {
	stored, err := host.ReadSmall(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	content, err := edit(stored)
	if err != nil || content == stored {
		return err
	}
	return tx.Overwrite(path, jsonl.Content(content))
}
