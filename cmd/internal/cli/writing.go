package cli

import (
	"cmp"
	"strings"

	"sess/cmd/internal/term"
	"sess/tree"
	"sess/tree/check"
	"sess/tree/convert"
	"sess/tree/store"
)

// Hooks holds the flag of a command that runs hooks.
type Hooks struct {
	NoHooks bool `help:"Do not run hooks."`
}

func (h *Hooks) skipHooks() bool { return h.NoHooks }

// Amending holds the flags of every command that changes anything.
type Amending struct {
	DryRun bool `short:"n" help:"Check and report, but write nothing."`
	JSON   bool `help:"Print JSON rows."`
	Hooks
}

// Amend appends a change to a session and reports it.
func (a *Amending) Amend(app *App, s *tree.Session, entry int, reason string, change tree.Note) error {
	err := store.NeedAmendable(s, change)
	if err == nil && !a.DryRun {
		err = app.Store.Amend(s, reason, change)
	}
	if err == nil {
		a.Done(app, s, entry)
	}
	return err
}

// Done reports a session that was appended to.
func (a *Amending) Done(app *App, s *tree.Session, entry int) {
	a.Print(app, s.Path, Written{Path: s.Path, ID: s.ID, Parent: tree.Optional(s.Link.ParentPath), Entry: tree.Optional(s.IDOf(entry))})
}

// Show prints a name or a label, or with --json the row that holds it. If there is none, the answer is no.
func (a *Amending) Show(app *App, text string, row any) error {
	if a.JSON {
		app.Out.JSON(row)
	} else if text != "" {
		app.Out.Println(term.Line(text))
	}
	if text == "" {
		return No
	}
	return nil
}

// Word is the new name or label that a command was given: empty only with --clear.
func Word(what string, given *string, remove bool) (string, error) {
	text := Name(*cmp.Or(given, new("")))
	if remove && given != nil || !remove && text == "" {
		return "", Misuse("expected a %s, or --clear alone", what)
	}
	return text, nil
}

// Writing holds the flags of a command that writes a session.
type Writing struct {
	Output string `short:"o" placeholder:"FILE" help:"Write here instead; - is standard output."`
	Amending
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
func (a *Amending) Print(app *App, path string, row any) {
	switch {
	case a.JSON:
		app.Out.JSON(row)
	case path != store.Stdin:
		app.Out.Path(path, false)
	}
	if a.DryRun {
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
		d, err := app.Fork(s, at, whole, "")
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

// Rewriting holds the flags of a command that can also change a session in place.
type Rewriting struct {
	InPlace bool `help:"Change the file itself, keeping its id and a backup."`
	Writing
}

// Rewritten is the row of such a command.
type Rewritten struct {
	Written
	Backup tree.Optional `json:"backup"`
}

// Rewrite writes a copy, or replaces the job's source.
func (r *Rewriting) Rewrite(app *App, reason string, job *store.Job) (Rewritten, error) {
	request, err := r.Request(reason)
	backup := ""
	switch {
	case err != nil:
	case r.InPlace && r.Output != "":
		err = Misuse("--in-place and -o contradict each other")
	case r.InPlace:
		backup, err = app.Store.Replace(request, job)
	default:
		err = app.Store.Create(request, job)
	}
	return Rewritten{WrittenOf(job), tree.Optional(backup)}, err
}

// Tell reports what Rewrite did; row is its JSON form.
func (r *Rewriting) Tell(app *App, done Rewritten, row any) {
	if done.Backup != "" && !r.DryRun {
		app.Note("the old file is kept as %s", done.Backup)
	}
	r.Print(app, done.Path, row)
}

// Fork plans a fork, on another model if one is given, and warns of what it will lack.
func (app *App) Fork(s *tree.Session, at int, whole bool, model Model) (*tree.Draft, error) {
	d, warnings, err := s.Fork(at, whole)
	for _, warning := range warnings {
		app.Warn(warning)
	}
	if err == nil && model != "" {
		d.Add(tree.Note{Kind: tree.ModelChange, Text: string(model)})
	}
	return d, err
}

// Powers holds the flags that limit what a file may tell the agent that resumes it.
type Powers struct {
	KeepSettings     bool `help:"Keep stored sandbox, approval and permission settings."`
	DropInstructions bool `help:"Drop stored system prompts."`
}

// Limit applies the flags to a draft.
func (p *Powers) Limit(d *tree.Draft) {
	if !p.KeepSettings {
		d.Drop = append(d.Drop, tree.Permission)
	}
	if p.DropInstructions {
		d.Drop = append(d.Drop, tree.Instruction)
	}
}

// Report says what the source held, and whether that was kept.
func (*Powers) Report(app *App, d *tree.Draft) {
	for _, power := range []struct {
		kind                tree.Kind
		noun, kept, dropped string
	}{
		{tree.Permission, "sandbox or permission setting", "kept", "dropped; --keep-settings keeps them"},
		{tree.Instruction, "stored system prompt", "kept; --drop-instructions drops them", "dropped"},
	} {
		outcome := power.kept
		if d.Drops(power.kind) {
			outcome = power.dropped
		}
		if n := d.Source.Holds(power.kind); n > 0 && d.Native() {
			app.Note("%s: %s: %s", d.Source.Path, tree.Count(n, power.noun), outcome)
		}
	}
}

// WarnErrors tells of what will make the agent fail, or lose history, in a session.
func (app *App) WarnErrors(path string) {
	report, err := check.File(app.Store.Loader(path), nil)
	if app.Warn(err); err != nil {
		return
	}
	for _, f := range report.Findings {
		if f.Severity == check.Error {
			app.Warn(&tree.Error{Path: f.Path, Line: int(f.Line), Message: f.Message + " [" + f.Rule + "]", Hint: string(f.Fix)})
		}
	}
}
