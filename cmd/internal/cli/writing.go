package cli

import (
	"strings"

	"sess/tree"
	"sess/tree/convert"
	"sess/tree/store"
)

// Hooks holds the flag of a command that runs hooks.
type Hooks struct {
	NoHooks bool `help:"Do not run hooks."`
}

func (h *Hooks) skipHooks() bool { return h.NoHooks }

// Writing holds the flags of a command that writes a session.
type Writing struct {
	Output string `short:"o" placeholder:"FILE" help:"Write here instead; - is standard output."`
	DryRun bool   `short:"n" help:"Check and report, but write nothing."`
	JSON   bool   `help:"Print a JSON row for each session written."`
	Hooks
}

// Written is the row printed for a session that was written.
type Written struct {
	Path   string        `json:"path"`
	ID     string        `json:"id"`
	Parent tree.Optional `json:"parent"`
	Entry  tree.Optional `json:"entry"`
	Prompt *string       `json:"prompt"`
}

// WrittenOf describes a job that has been planned.
func WrittenOf(job *store.Job) Written {
	return Written{Path: job.Path, ID: job.ID, Parent: tree.Optional(job.Link.ParentPath), Entry: tree.Optional(job.Link.EntryID)}
}

// Request is what the flags ask of the store.
func (w *Writing) Request(reason string) (store.Request, error) {
	if w.JSON && w.Output == store.Stdin {
		return store.Request{}, Misuse("--json and -o - both need standard output").Try("leave one of them out")
	}
	return store.Request{Reason: reason, Output: w.Output, DryRun: w.DryRun}, nil
}

// Print reports a written session: its path, or with --json its row.
func (w *Writing) Print(app *App, path string, row any) {
	switch {
	case w.JSON:
		app.Out.JSON(row)
	case path != store.Stdin:
		app.Out.Path(path, false)
	}
	if w.DryRun {
		app.noteOnce("dry run: nothing was written")
	}
}

// Create writes one session and reports it.
func (w *Writing) Create(app *App, reason string, job *store.Job) error {
	request, err := w.Request(reason)
	if err == nil {
		err = app.Store.Create(request, job)
	}
	if err == nil {
		w.Print(app, job.Path, WrittenOf(job))
	}
	return err
}

// A Model is a provider/model name given on the command line.
type Model string

// Validate is called by kong.
func (m Model) Validate() error {
	if provider, model := tree.SplitModel(string(m)); m != "" && (provider == "" || model == "" || strings.ContainsAny(string(m), " \t\n") || m[0] == '-') {
		return Misuse("%q is not of the form provider/model", string(m)).Try("for example anthropic/claude-sonnet-4-5")
	}
	return nil
}

// Name tidies a session's name as the agents do.
func Name(text string) string {
	return strings.TrimSpace(strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ").Replace(text))
}

// Convert plans s in an agent's format, and says what that loses. In its own format it is a plain copy.
func (app *App) Convert(agent string, s *tree.Session, at int, whole bool) (*tree.Draft, error) {
	target, err := store.Format(agent)
	if err != nil {
		return nil, err
	}
	if target == s.Format {
		d, _, err := s.Fork(at, whole)
		if err == nil {
			d.Link.Op = "export"
		}
		return d, err
	}
	d, losses, err := convert.To(target, s, at, whole)
	if len(losses) > 0 {
		app.Note("%s: not carried over: %v", s.Path, losses)
	}
	return d, err
}
