// Package labelcmd is sess-label, which shows, sets or clears the labels of entries.
package labelcmd

import (
	"sess/cmd/internal/cli"
	"sess/cmd/internal/render"
	"sess/cmd/internal/term"
	"sess/cmd/internal/words"
	"sess/tree"
)

type command struct {
	Session string  `arg:"" help:"SESSION:ENTRY. A session alone lists its labels, or labels its last message."`
	Label   *string `arg:"" optional:"" help:"The new label; without one, the current label is printed."`
	Clear   bool    `help:"Remove the label."`
	cli.Amending
	cli.Common
}

// Main runs the command and exits.
func Main() {
	cli.Main("label", &command{}, `
sess-label @:u3 baseline   # then: sess-branch @:baseline
sess-label @               # list them
sess-label --clear @:baseline`)
}

func (c *command) Run(app *cli.App) error {
	s, selector, err := app.Store.Open(c.Session)
	if err != nil {
		return err
	}
	defer s.Close()
	if selector == "" && c.Label == nil && !c.Clear {
		return c.list(app, s)
	}
	at, err := target(s, selector)
	switch {
	case err != nil:
		return err
	case at == tree.None:
		return tree.Errorf(tree.NotFound, s.Path, "the session has no entry to label")
	case c.Label == nil && !c.Clear:
		return c.show(app, s, at)
	}
	label, err := cli.TextOrClear("label", c.Label, c.Clear)
	if err != nil {
		return err
	}
	if tree.Reserved(label) || s.Index(label) != tree.None {
		return cli.Misuse("%q already selects an entry", label).Try("choose another label")
	}
	return c.Amend(app, s, at, "label", tree.Note{Kind: tree.Label, Target: s.IDOf(at), Text: label})
}

// target is the entry that takes the label. Without a selector, that is the last message.
// A label is an entry too, but one on it would be lost in a fork, so its parent stands in.
func target(s *tree.Session, selector string) (int, error) {
	at, err := s.Select(selector)
	if err != nil {
		return tree.None, err
	}
	for ; at != tree.None; at = s.Parent(at) {
		kind := s.Entries[at].Kind
		if kind != tree.Label && (selector != "" || kind.IsMessage()) {
			break
		}
	}
	return at, nil
}

func (c *command) show(app *cli.App, s *tree.Session, at int) error {
	entry, err := row(s, at)
	if err != nil {
		return err
	}
	return c.Show(app, s.Label(at), entry)
}

func row(s *tree.Session, i int) (*render.EntryRow, error) {
	text, err := render.Preview(s, i)
	if err != nil {
		return nil, err
	}
	return render.Entry(s, i, s.OnBranch(s.Head)[i], text)
}

func (c *command) list(app *cli.App, s *tree.Session) error {
	var rows [][]string
	for _, b := range s.Labels {
		switch i := s.Index(b.Target); {
		case i == tree.None:
		case c.JSON:
			entry, err := row(s, i)
			if err != nil {
				return err
			}
			app.Out.JSON(entry)
		case app.Out.Terminal:
			text, _ := render.Preview(s, i)
			rows = append(rows, []string{b.Text, words.Cut(b.Target, 8), text})
		default:
			app.Out.Println(s.Ref(i), "\t", term.Line(b.Text))
		}
	}
	app.Out.Table([]term.Column{{Style: term.Cyan, Shrink: 20}, {Style: term.Yellow}, {Shrink: 20}}, rows)
	return nil
}
