// Command sess-export writes a session for another agent, or for people.
package main

import (
	"cmp"

	"sess/cmd/internal/cli"
	"sess/tree"
	"sess/tree/store"
)

type command struct {
	Session string `arg:"" help:"SESSION, or SESSION:ENTRY for just the way to an entry."`
	To      string `required:"" enum:"pi,claude,codex,opencode" placeholder:"FORMAT" help:"pi, claude, codex or opencode."`
	Cwd     string `placeholder:"DIR" help:"Give the result another working directory."`
	cli.Writing
	cli.Common
}

func main() {
	cli.Main("export", &command{}, `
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
	c.Output = cmp.Or(c.Output, store.Stdin)
	d, err := app.Convert(c.To, s, at, selector == "")
	if err != nil {
		return err
	}
	if c.Cwd != "" {
		d.SetCwd(tree.AbsDir(c.Cwd)) // it may be on another machine
	}
	return c.Create(app, "export", &store.Job{Draft: d})
}
