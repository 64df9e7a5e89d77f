// Package exportcmd is sess-export, which writes a session for another agent, or for people.
package exportcmd

import (
	"cmp"
	"fmt"
	"io"

	"sess/cmd/internal/cli"
	"sess/cmd/internal/host"
	"sess/cmd/internal/page"
	"sess/cmd/internal/render"
	"sess/cmd/internal/term"
	"sess/jsonl"
	"sess/tree"
	"sess/tree/store"
)

type command struct {
	Session string `arg:"" help:"SESSION, or SESSION:ENTRY for just the way to an entry."`
	To      string `required:"" enum:"${exports},html,markdown" placeholder:"FORMAT" help:"${exports}, html or markdown."`
	Cwd     string `placeholder:"DIR" help:"Give a session for an agent another working directory."`
	cli.Powers
	cli.Pricing
	cli.Writing
	cli.Common
}

// Main runs the command and exits.
func Main() {
	cli.Main("export", &command{}, `
sess-export --to html @ -o session.html
sess-export --to claude @ > claude.jsonl
sess-export --to opencode @ -o doc.json && opencode import doc.json`)
}

func (c *command) Run(app *cli.App) error {
	s, selector, err := app.Store.Open(c.Session)
	if err != nil {
		return err
	}
	defer s.Close()
	at, err := s.Select(selector)
	if err != nil {
		return err
	}
	c.Output = cmp.Or(c.Output, store.Stream)
	if c.To == "html" || c.To == "markdown" {
		return c.document(app, s, at, selector == "")
	}
	d, err := app.Convert(c.To, s, at, selector == "")
	if err != nil {
		return err
	}
	c.Limit(d)
	c.Report(app, d)
	if c.Cwd != "" {
		d.SetCwd(host.AbsDir(c.Cwd)) // it may be on another machine
	}
	return c.Create(app, "export", &store.Job{Draft: d})
}

var extensions = map[string]string{"html": ".html", "markdown": ".md"}

// document writes a form for people. Like a session, it appears whole, and never over another file.
func (c *command) document(app *cli.App, s *tree.Session, at int, whole bool) error {
	request, err := c.Request("export")
	if err != nil {
		return err
	}
	if c.Cwd != "" {
		app.Warn(fmt.Errorf("--cwd has no effect with --to %s", c.To))
	}
	if c.To == "markdown" || !whole { // only one branch is shown, so say what is missing
		d, _, err := s.Fork(at, false)
		if err != nil {
			return err
		}
		app.WarnGap(s, at)
		app.NoteLeftBehind(d)
	}
	if c.Output == store.Stream && !c.DryRun {
		return c.render(app, app.Out, s, at, whole)
	}
	path := request.Place(store.SafeName(s.ID) + extensions[c.To])
	if err := store.NeedUnswept(path); err != nil {
		return err
	}
	row := cli.Written{Path: path, ID: s.ID, Parent: tree.Optional(s.Path), Entry: tree.Optional(s.IDOf(at))}
	if !c.DryRun {
		if err := c.save(app, row.Path, s, at, whole); err != nil {
			return err
		}
	}
	c.Print(app, row.Path, row)
	return nil
}

func (c *command) save(app *cli.App, path string, s *tree.Session, at int, whole bool) error {
	write := func(w io.Writer) error {
		out := term.Into(w)
		if err := c.render(app, out, s, at, whole); err != nil {
			return err
		}
		return out.Flush()
	}
	return jsonl.Transact(func(tx *jsonl.Transaction) error { return tx.Create(path, jsonl.Compressed(path, write)) })
}

func (c *command) render(app *cli.App, out *term.Printer, s *tree.Session, at int, whole bool) error {
	if c.To == "markdown" {
		t := render.Transcript{Out: out, Markdown: true}
		t.Heading(s)
		return t.Print(s, s.Branch(at))
	}
	table, err := c.PriceTable()
	if err != nil {
		return err
	}
	if whole {
		return page.Write(out, s, app.Store, table)
	}
	// The page must hold nothing of the other branches.
	d, err := app.Fork(s, at, false, "")
	if err != nil {
		return err
	}
	d.Name = s.Name
	d.Created = s.Created
	branch, err := d.Preview(tree.LoadOptions{})
	if err != nil {
		return err
	}
	defer branch.Close()
	return page.Write(out, branch, app.Store, table)
}
