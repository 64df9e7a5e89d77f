package store

import (
	"io"
	"os"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/agents"
	"sess/tree/internal/cleanup"
	"sess/tree/store/internal/trash"
)

// Some agents delete files by what they hold. Each write to a path where that can happen is put to the agent's format first.

// NeedUnswept refuses a path for a file that is no session, if an agent would delete it there, and sessions with it.
func NeedUnswept(path string) error {
	if _, cleaner := cleanup.At(agents.All, path); cleaner != nil {
		_, err := cleaner.Judge(cleanup.Change{Kind: cleanup.Arrives, Path: path})
		return err
	}
	return nil
}

// judge asks about a change. Load gives the session as it is about to be, and is only called if that matters.
func judge(formats tree.Formats, change cleanup.Change, load func() (*tree.Session, error)) (cleanup.Remedy, error) {
	format, cleaner := cleanup.At(formats, change.Path)
	if cleaner == nil {
		return cleanup.Remedy{}, nil
	}
	s, err := load()
	if err != nil {
		return cleanup.Remedy{}, err
	}
	defer s.Close()
	if s.Format == format {
		change.Session = s
	}
	return cleaner.Judge(change)
}

// judgeLoaded is judge for a session that is at hand, and stays open.
func judgeLoaded(kind cleanup.Kind, path string, s *tree.Session) (cleanup.Remedy, error) {
	if _, cleaner := cleanup.At(tree.Formats{s.Format}, path); cleaner != nil {
		return cleaner.Judge(cleanup.Change{Kind: kind, Path: path, Session: s})
	}
	return cleanup.Remedy{}, nil
}

// nameApart changes a name that sess has chosen, if the agent would take it for another session's. It notes the result as planned.
func (st *Store) nameApart(path, id string, chosen bool) string {
	_, cleaner := cleanup.At(st.Formats, path)
	if cleaner == nil {
		return path
	}
	if chosen {
		path = cleaner.Apart(path, id, st.planned)
	}
	st.planned[path] = id
	return path
}

// safeguard gives a new file what it needs in order to last, or refuses it.
func (st *Store) safeguard(job *Job) error {
	change := cleanup.Change{Kind: cleanup.Arrives, Path: job.Path, Planned: st.planned}
	remedy, err := judge(st.Formats, change, job.preview)
	job.apply(remedy)
	return err
}

// safeguardSuccessor is that for a job that takes the place of its source, there or at its own path.
func (job *Job) safeguardSuccessor() error {
	s := job.Source
	change := cleanup.Change{Kind: cleanup.Stays, Path: s.Path}
	if job.Path != "" && job.Path != s.Path {
		change = cleanup.Change{Kind: cleanup.Arrives, Path: job.Path}
	}
	load := job.preview
	if len(s.SharedLines) > 0 && !job.Mends && !job.Masks { // those lines stay as they are, and the agent reads none of them
		load = func() (*tree.Session, error) {
			return tree.Open(s.Path, tree.Formats{s.Format}, tree.LoadOptions{AsAgent: true})
		}
	}
	remedy, err := judge(tree.Formats{s.Format}, change, load)
	job.apply(remedy)
	return err
}

func (job *Job) preview() (*tree.Session, error) { return job.Clone().Preview(tree.LoadOptions{}) }

func (job *Job) apply(remedy cleanup.Remedy) {
	job.ending = remedy.Records
	if remedy.Header == nil {
		return
	}
	isHeader := func(e *tree.Entry) bool { return e.Kind == tree.Header && e.Type == "" }
	renew := func(_ *tree.Session, e *tree.Entry, record jsonl.Value) jsonl.Value {
		if isHeader(e) {
			return remedy.Header(record)
		}
		return record
	}
	job.Transform(tree.Transform{Apply: renew, Reaches: isHeader, Uniform: true})
}

// ended wraps write so that the job's last records follow, on lines of their own.
func (job *Job) ended(write func(io.Writer) error) func(io.Writer) error {
	if len(job.ending) == 0 {
		return write
	}
	return func(w io.Writer) error {
		watched := &lineWatcher{Writer: w}
		if err := write(watched); err != nil {
			return err
		}
		text := ""
		if watched.midLine {
			text = "\n"
		}
		for _, record := range job.ending {
			text += record.Raw() + "\n"
		}
		_, err := io.WriteString(w, text)
		return err
	}
}

// A lineWatcher notes whether what was written last has ended its line.
type lineWatcher struct {
	io.Writer
	midLine bool
}

func (w *lineWatcher) Write(p []byte) (int, error) {
	if len(p) > 0 {
		w.midLine = p[len(p)-1] != '\n'
	}
	return w.Writer.Write(p)
}

// keepAlive appends what a session that is locked needs, so that a change to it is not lost at the agent's next start.
func keepAlive(tx *jsonl.Transaction, s *tree.Session) error {
	remedy, err := judgeLoaded(cleanup.Stays, s.Path, s)
	if err == nil && len(remedy.Records) > 0 {
		_, err = tx.Append(s.Path, remedy.Records...)
	}
	return err
}

// judgeReturns says what each item needs before it leaves the trash.
func (st *Store) judgeReturns(items []*Trashed) (remedies []cleanup.Remedy, err error) {
	planned := map[string]string{}
	for _, item := range items {
		planned[item.Path] = item.ID
	}
	for _, item := range items {
		load := func() (*tree.Session, error) { return st.Load(trash.FileOf(item), tree.LoadOptions{AsAgent: true}) }
		remedy, err := judge(st.Formats, cleanup.Change{Kind: cleanup.Returns, Path: item.Path, Planned: planned}, load)
		if err != nil {
			return nil, err
		}
		remedies = append(remedies, remedy)
	}
	return remedies, nil
}

// prepareReturn applies a remedy while the file is still in the trash, so that the agent never sees it without.
func prepareReturn(tx *jsonl.Transaction, item *Trashed, remedy cleanup.Remedy) error {
	file := trash.FileOf(item)
	if len(remedy.Records) > 0 {
		_, err := tx.Append(file, remedy.Records...)
		return err
	}
	if remedy.Header == nil {
		return nil
	}
	stored, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	document, err := jsonl.Parse(string(stored))
	if err != nil {
		return err
	}
	return tx.Overwrite(file, jsonl.Content(remedy.Header(document).Raw()))
}
