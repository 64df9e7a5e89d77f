// Package masking applies a redactor to everything that a job writes, and to the session's side files.
package masking

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/redact"
	"sess/tree/store"
)

// A Masking is the redaction of one session.
type Masking struct {
	*redact.Survey
	Counts redact.Counts
	Sides  tree.Sides
	Spill  tree.Sides
}

// InPlace masks a job that replaces its source, and the side files where they are.
func InPlace(job *store.Job, redactor *redact.Redactor) (*Masking, error) {
	sides, err := job.Source.Sides()
	if err != nil {
		return nil, err
	}
	spill, err := tree.SpillOf(job.Source.Format, &job.Source.Info)
	if err != nil {
		return nil, err
	}
	survey, err := redactor.Survey(job.Source, true)
	if err != nil {
		return nil, err
	}
	m := &Masking{Survey: survey, Counts: redact.Counts{}, Sides: sides, Spill: spill}
	m.Redactor.Draft(job.Draft, m.Counts)
	job.EditNamedSide = func(path, content string) string { return m.Redactor.Side(path, content, m.Counts) }
	return m, nil
}

// Copy masks a job that writes a new session. That gets masked side files of
// its own, so that it does not lead back to the originals.
func Copy(job *store.Job, redactor *redact.Redactor) (*Masking, error) {
	m, err := InPlace(job, redactor)
	if err != nil {
		return nil, err
	}
	copyMasked(job, m.Sides, "/", job.Format.SideDir)
	if spiller, spills := job.Format.(tree.Spiller); spills {
		copyMasked(job, m.Spill, strings.TrimSuffix(filepath.Base(m.Spill.Dir), job.Source.ID), spiller.SpillDir)
	}
	return m, nil
}

// A locator says where a session that is stored at path has a directory.
type locator func(path, id string) string

// copyMasked is for one directory, in whose path the session's id follows lead.
func copyMasked(job *store.Job, sides tree.Sides, lead string, locate locator) {
	if len(sides.Files) == 0 {
		return
	}
	job.Transform(tree.Transform{Uniform: true, Apply: func(s *tree.Session, _ *tree.Entry, record jsonl.Value) jsonl.Value {
		return jsonl.ReplaceText(record, lead+s.ID+"/", lead+job.ID+"/")
	}})
	for _, name := range sides.Files {
		job.Extras = append(job.Extras, maskedSide(job, sides.Path(name), name, locate))
	}
}

func maskedSide(job *store.Job, source, name string, locate locator) store.Extra {
	edit := func(content string) string {
		return strings.ReplaceAll(job.EditNamedSide(source, content), job.Source.ID, job.ID)
	}
	return store.Extra{
		Path: func(session string) string {
			dir := locate(session, job.ID)
			if session == store.Stream || dir == "" {
				return ""
			}
			return filepath.Join(dir, name)
		},
		Write: func(w io.Writer) error {
			stored, err := os.ReadFile(source)
			if err != nil {
				return err
			}
			masked, err := jsonl.Recode(source, string(stored), edit)
			if err != nil {
				return err
			}
			_, err = io.WriteString(w, masked)
			return err
		},
	}
}

// MayBeIn reports whether another copy of the session holds one of its secrets, or cannot be read and so might.
func (m *Masking) MayBeIn(path string) bool {
	holds, err := m.InBackup(path)
	return holds || err != nil
}

// Backups lists the backups of a session that hold one of its secrets or might.
func (m *Masking) Backups(st *store.Store, s *tree.Session) (paths []string, err error) {
	if len(m.Leaks) == 0 || !s.OnDisk() {
		return nil, nil
	}
	backups, err := st.Backups([]string{s.Path})
	for _, b := range backups {
		if m.MayBeIn(b.Path) {
			paths = append(paths, b.Path)
		}
	}
	return paths, err
}

// Superseded lists the files that a session has taken over from, and that hold one of its secrets or might.
func (m *Masking) Superseded(st *store.Store, s *tree.Session) (paths []string) {
	if len(m.Leaks) == 0 || !s.OnDisk() {
		return nil
	}
	for _, other := range st.Around(&s.Info) {
		if !other.Superseded || other.Agent != s.Agent || other.ID != s.ID || other.Path == s.Path {
			continue
		}
		if m.MayBeIn(other.Path) {
			paths = append(paths, other.Path)
		}
	}
	return paths
}

// Linked lists the side files that hold a secret and lie behind a link. They are neither changed nor copied.
func (m *Masking) Linked() (paths []string) {
	for _, leak := range m.Leaks {
		for _, place := range leak.Places {
			if place.Link {
				paths = append(paths, place.Side)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
