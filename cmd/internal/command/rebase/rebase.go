// Package rebasecmd is sess-rebase, which rearranges the turns of a branch into a new session.
package rebasecmd

import (
	"cmp"
	"errors"
	"os"

	"sess/cmd/internal/cli"
	"sess/cmd/internal/job/rebasing"
	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/store"
	"sess/tree/surgery"
)

type command struct {
	Session     string   `arg:"" help:"SESSION, or SESSION:ENTRY for the branch that ends there."`
	Drop        []string `placeholder:"ENTRY|RANGE" sep:"none" help:"Remove these turns; any entry stands for its turn. Repeatable."`
	Pick        []string `placeholder:"SESSION:ENTRY|RANGE" sep:"none" help:"Append turns from any branch or session. Repeatable."`
	Onto        string   `placeholder:"SESSION:ENTRY" help:"Replay the branch's own turns there."`
	Squash      string   `placeholder:"RANGE" help:"Replace these turns by the summary."`
	SummaryFile string   `placeholder:"FILE" help:"The summary for a squash; - is standard input."`
	Interactive bool     `short:"i" xor:"todo" help:"Edit a todo list in $EDITOR."`
	Todo        string   `placeholder:"FILE" xor:"todo" help:"Take the todo list from this file."`
	Name        string   `placeholder:"NAME" help:"Name the result."`
	cli.Writing
	cli.Common
}

// Main runs the command and exits.
func Main() {
	cli.Main("rebase", &command{}, `
sess-rebase @ --drop u3                           # forget the third turn
sess-rebase @ --pick 'other try':u4
sess-rebase @ --squash u1..u5 --summary-file notes.md
sess-rebase -i @`)
}

func (c *command) Run(app *cli.App) error {
	flagged := len(c.Drop)+len(c.Pick) > 0 || c.Squash != ""
	switch {
	case !flagged && c.Onto == "" && !c.Interactive && c.Todo == "":
		return cli.Misuse("nothing to do").Try("give --drop, --pick, --onto, --squash, -i or --todo")
	case flagged && c.Todo != "":
		return cli.Misuse("--todo replaces --drop, --pick and --squash")
	case c.Squash != "" && c.SummaryFile == "" && !c.Interactive:
		return cli.Misuse("--squash needs --summary-file")
	}
	r, err := rebasing.Start(app.Store, c.Session)
	if err != nil {
		return err
	}
	if err := r.Apply(rebasing.Edits{Onto: c.Onto, Drop: c.Drop, Squash: c.Squash, Pick: c.Pick}); err != nil {
		return err
	}
	if c.Interactive {
		return c.interact(app, r)
	}
	return c.finish(app, r, c.Todo)
}

// interact lets the user edit the todo list. After a failure the list is kept, so that their work is not lost.
func (c *command) interact(app *cli.App, r *rebasing.Rebase) error {
	todo, err := r.Todo()
	if err != nil {
		return err
	}
	path, err := edit(app, "sess-rebase-todo-*", todo)
	if path == "" {
		return err
	}
	if err == nil {
		err = c.finish(app, r, path)
	}
	if err == nil {
		return os.Remove(path)
	}
	status := app.Report(err)
	app.Note("your list is kept; go on with: sess-rebase --todo %s %s", words.Quote(path), words.Quote(c.Session))
	return status
}

// finish applies the todo list in a file, if one is named, and writes the result.
func (c *command) finish(app *cli.App, r *rebasing.Rebase, todo string) (err error) {
	if todo != "" {
		text, err := cli.ReadText(todo)
		if err != nil {
			return err
		}
		if err := r.ReadTodo(todo, text, r.Open); err != nil {
			return err
		}
	}
	summary := ""
	if c.SummaryFile != "" {
		if summary, err = cli.ReadSummary(c.SummaryFile); err != nil {
			return err
		}
	}
	if err := r.Fill(summary, func(step surgery.Step, draft string) (string, error) { return c.ask(app, todo, step, draft) }); err != nil {
		return err
	}
	d, notes, err := r.Plan()
	if err != nil {
		return err
	}
	app.WarnGap(d.Source, r.Leaf())
	app.NoteLeftBehind(d)
	for _, note := range notes {
		app.Note("%s", note)
	}
	d.Name = cmp.Or(cli.TidyName(c.Name), d.Name)
	return c.Create(app, d.Link.Op, &store.Job{Draft: d})
}

// ask gets the text of a step from the editor. Without -i, a squash takes the drafted summary as it is.
func (c *command) ask(app *cli.App, todo string, step surgery.Step, draft string) (string, error) {
	if !c.Interactive && step.Action == surgery.Squash {
		return draft, nil
	}
	if !c.Interactive && editor() == "" {
		return "", tree.Errorf(tree.Misuse, todo, "reword needs the new prompt").At(step.Line).Try("put it after the entry, or set EDITOR")
	}
	path, err := edit(app, "sess-"+step.Action+"-*.md", draft+"\n")
	if err != nil {
		return "", err
	}
	text, err := cli.ReadSummary(path)
	return text, errors.Join(err, os.Remove(path))
}
