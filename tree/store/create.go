package store

import (
	"cmp"
	"io"
	"os"
	"path/filepath"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/hook"
	"sess/tree/internal/host"
)

// A Job is one session file to write.
type Job struct {
	*tree.Draft
	Path   string      // set by planning, unless it is given
	Copies []tree.Copy // side files to bring along
	Extras []Extra
	// EditSide, if set, changes the content of each side file when the job replaces its source.
	EditSide func(content string) string
	// EditNamedSide is used in its place, if set. It is told the file's path, and gets its content decoded.
	EditNamedSide func(path, content string) string
	Bytes         int64 // the size of what was written, or would be

	event    hook.Event
	ending   []jsonl.Value // records without which the agent would delete the file
	parks    bool          // it is one of many, so its source is closed whenever it is not being read
	verbatim bool          // it is the bytes of its source
	replaces bool          // a fragment at its path is removed first

	lacksShared bool // a file that it shares with other sessions was not to be had
}

// An Extra is a side file with new content.
type Extra struct {
	Path  func(session string) string
	Write func(io.Writer) error
}

// A Request says how jobs are carried out.
type Request struct {
	Reason string // what hooks are told: fork, new, import, repair, ...
	Output string // a file, a directory or "-", instead of the usual place
	DryRun bool
	Steps  []Step
	// Also, if set, changes other files in the same transaction.
	Also func(*jsonl.Transaction) error
}

// A Step runs once hooks have agreed. If a later step or the writing fails, it is undone.
type Step func() (undo func(), err error)

// Create writes sessions, all or none. It is the one way in which they come
// into being, so placement, policies and hooks apply to every command alike.
func (st *Store) Create(request Request, jobs ...*Job) (err error) {
	if err := st.plan(map[string]bool{}, request, jobs); err != nil || request.DryRun {
		return err
	}
	if err := st.announce(jobs); err != nil {
		return err
	}
	if err := request.transact(func(tx *jsonl.Transaction) error { return st.write(tx, jobs) }); err != nil {
		return err
	}
	st.conclude(jobs)
	return nil
}

// transact takes the request's own steps, and then does work, all or nothing.
func (r *Request) transact(work func(*jsonl.Transaction) error) (err error) {
	for _, step := range r.Steps {
		undo, failure := step()
		if failure != nil {
			return failure
		}
		defer func() {
			if err != nil {
				undo()
			}
		}()
	}
	return jsonl.Transact(func(tx *jsonl.Transaction) error {
		if r.Also != nil {
			if err := r.Also(tx); err != nil {
				return err
			}
		}
		return work(tx)
	})
}

// Place is the file that Output names. Name is for the case that it names a directory.
func (r *Request) Place(name string) string {
	switch {
	case r.Output == Stream:
		return Stream
	case isDir(r.Output) || os.IsPathSeparator(r.Output[len(r.Output)-1]):
		return filepath.Join(host.AbsDir(r.Output), name)
	}
	return host.AbsDir(r.Output)
}

// plan places and checks jobs. Taken has the paths that others will write to.
func (st *Store) plan(taken map[string]bool, request Request, jobs []*Job) error {
	for _, job := range jobs {
		if err := st.place(request, job); err != nil {
			return err
		}
		if taken[job.Path] {
			return tree.Errorf(tree.Misuse, "", "-o names one file, but there are several to write").Try("name a directory, or leave -o out")
		}
		taken[job.Path] = true
		if job.Path != Stream && !job.replaces && exists(job.Path) {
			return tree.Errorf(tree.Refused, job.Path, "the file exists").Try("sess never overwrites a file; choose another name with -o")
		}
		if err := st.govern(request.Reason, job); err != nil {
			return err
		}
		if err := st.safeguard(job); err != nil {
			return err
		}
	}
	return nil
}

func (st *Store) place(request Request, job *Job) (err error) {
	isGiven := job.Path != ""
	switch {
	case isGiven:
	case request.Output != "":
		job.Path = request.Place(fileName(job.Draft))
	case request.Reason == ReasonNew || request.Reason == ReasonImport:
		job.Path, err = st.placeInStore(job.Draft)
	default:
		job.Path, err = st.placeDerived(job.Draft)
	}
	if err != nil || job.Path == Stream {
		return err
	}
	isChosen := !isGiven && filepath.Base(job.Path) == fileName(job.Draft) && filepath.Base(request.Output) != fileName(job.Draft)
	job.Path = st.nameApart(job.Path, job.ID, isChosen)
	if !job.Native() {
		return nil
	}
	if missing := job.addShared(); missing != nil {
		st.Warn(missing)
	}
	return nil
}

// addShared plans to copy the files that a session shares with others. The error tells of one that is missing, and the rest go on.
func (job *Job) addShared() error {
	sharer, shares := job.Format.(tree.Sharer)
	if !shares {
		return nil
	}
	shared, missing := sharer.Shared(job.Source, job.Path)
	job.Copies = append(job.Copies, shared...)
	job.lacksShared = missing != nil
	return missing
}

// write makes the jobs' files appear. Side files come first, so that no session appears before what it refers to.
func (st *Store) write(tx *jsonl.Transaction, jobs []*Job) error {
	taken := map[string]bool{}
	for _, job := range jobs {
		if err := job.placeCompanion(tx, taken); err != nil {
			return err
		}
		for _, extra := range job.sideFiles() {
			path := extra.Path(job.Path)
			if path == "" || taken[path] || exists(path) {
				continue
			}
			taken[path] = true
			if err := tx.Create(path, extra.Write); err != nil {
				return err
			}
		}
	}
	for _, job := range jobs {
		if err := st.writeSession(tx, job); err != nil {
			return err
		}
	}
	return tx.Publish()
}

func (st *Store) writeSession(tx *jsonl.Transaction, job *Job) error {
	if job.Path == Stream {
		return job.counted(job.Render)(st.Stdout)
	}
	if job.parks {
		defer job.Source.Park()
	}
	if job.verbatim {
		return tx.Create(job.Path, job.counted(writeContent(job.Source.Files[0])))
	}
	return tx.Create(job.Path, job.counted(jsonl.Compressed(job.Path, job.ended(job.Render))))
}

func (job *Job) sideFiles() []Extra {
	extras := job.Extras
	for _, c := range job.Copies {
		extras = append(extras, Extra{
			Path:  func(string) string { return c.To },
			Write: func(w io.Writer) error { return jsonl.CopyFile(w, c.From) },
		})
	}
	return extras
}

type counter struct {
	io.Writer
	n *int64
}

func (c counter) Write(p []byte) (int, error) {
	n, err := c.Writer.Write(p)
	*c.n += int64(n)
	return n, err
}

// counted wraps write so that it sets Bytes.
func (job *Job) counted(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		job.Bytes = 0
		return write(counter{w, &job.Bytes})
	}
}

// Measure sets Bytes without writing anything.
func (job *Job) Measure() error { return job.counted(job.Render)(io.Discard) }

// conclude does what follows a durable write. Nothing here can undo it.
func (st *Store) conclude(jobs []*Job) {
	for _, job := range jobs {
		name := job.Name
		if job.Mode().KeepsIdentity() || job.Link.DivergedFrom != "" {
			name = cmp.Or(name, job.Source.Name)
		}
		if hasRegistry(job.Format) && name != "" && job.Path != Stream {
			st.register(job, name)
		}
		st.notify(hook.AfterWrite, job.event)
	}
}

func (st *Store) register(job *Job, name string) {
	s := &tree.Session{Info: tree.Info{Path: job.Path, ID: job.ID}, Format: job.Format}
	when := tree.Now()
	if job.Name == "" {
		when = cmp.Or(job.Source.Renamed, when)
	}
	// Outside the agent's home there is no registry; the file has the name too.
	if path, records, err := job.Format.Amend(s, tree.Note{Kind: tree.Name, Text: name, Time: when}); err == nil {
		if err := jsonl.Transact(func(tx *jsonl.Transaction) error { return appendApart(tx, path, records) }); err != nil {
			st.Warn(err)
		}
	}
}
