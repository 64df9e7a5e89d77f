// Command sess-import brings session files into the store.
package main

import (
	"cmp"
	"path/filepath"
	"strings"

	"sess/cmd/internal/cli"
	"sess/tree"
	"sess/tree/store"
)

type command struct {
	Files  []string `arg:"" optional:"" name:"file" help:"Session files or directories; - is standard input."`
	Cwd    string   `placeholder:"DIR" xor:"home" help:"Give the sessions this working directory."`
	Map    []string `placeholder:"OLD=NEW" xor:"home" sep:"none" help:"Move working directories at or below OLD to NEW. Repeatable."`
	AsFork bool     `help:"Keep a session that has diverged from the stored one as a fork of it."`
	To     *string  `enum:"pi,claude,codex" placeholder:"AGENT" help:"Convert into a session of pi, claude or codex."`

	KeepSettings     bool `help:"Keep stored sandbox, approval and permission settings."`
	DropInstructions bool `help:"Drop stored system prompts."`
	cli.List
	cli.Writing
	cli.Common
}

type row struct {
	cli.Written
	Action string `json:"action"`
}

func main() {
	cli.Main("import", &command{}, `
sess-import --cwd . theirs.jsonl            # go on with it in this directory
sess-import --map /Users/me=/home/me backup # an archive from another machine
sess-import --to claude @                   # go on in another agent
ssh box cat session.jsonl | sess-import -`)
}

func (c *command) Run(app *cli.App) error {
	request, err := c.Request(store.ReasonImport)
	if err != nil {
		return err
	}
	home, err := c.homes(app)
	if err != nil {
		return err
	}
	imports, err := c.read(app)
	if err != nil {
		return err
	}
	if err := app.Store.Import(store.ImportOptions{Request: request, AsFork: c.AsFork, Home: home}, imports); err != nil {
		return err
	}
	for _, in := range imports {
		if in.Action != store.Stored {
			app.Note("%s: %s", in.Source.Path, outcomes[in.Action])
		}
		if in.Action != store.Unchanged {
			reportPowers(app, in.Draft)
		}
		c.Print(app, in.Path, row{cli.WrittenOf(&in.Job), in.Action})
	}
	return nil
}

var outcomes = map[string]string{
	store.Unchanged: "the store has all of it already",
	store.Advanced:  "it continues the stored session, which is fast-forwarded",
	store.Forked:    "it has diverged from the stored session, and is kept as a fork",
}

func (c *command) read(app *cli.App) ([]*store.Import, error) {
	args, some, err := c.Args(c.Files)
	if !some || err != nil {
		return nil, err
	}
	if len(args) == 0 {
		return nil, cli.Misuse("expected a file to import").Try("sess-import --help")
	}
	sessions, err := app.Store.Arrivals(args)
	if err != nil {
		return nil, err
	}
	imports := make([]*store.Import, len(sessions))
	for i, s := range sessions {
		app.WarnDamage(s.Warning())
		imports[i] = new(store.Import)
		if imports[i].Draft, err = c.plan(app, s); err != nil {
			return nil, err
		}
	}
	return imports, nil
}

func (c *command) plan(app *cli.App, s *tree.Session) (*tree.Draft, error) {
	if c.To != nil && *c.To != s.Agent {
		return app.Convert(*c.To, s, s.Head, true)
	}
	d := s.Whole("")
	// A subagent alone, or an id that the agent cannot look up, needs an identity that it can resume.
	if strict, ok := s.Format.(tree.Strict); !ok || strict.ValidID(s.ID) {
		d.KeepIdentity()
	} else {
		d.Link.Op = store.ReasonImport
	}
	if !c.KeepSettings {
		d.Drop = append(d.Drop, tree.Permission)
	}
	if c.DropInstructions {
		d.Drop = append(d.Drop, tree.Instruction)
	}
	return d, nil
}

// reportPowers says what the file would tell its agent to do, and whether that was kept.
func reportPowers(app *cli.App, d *tree.Draft) {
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

// homes returns the function that chooses each session's working directory.
func (c *command) homes(app *cli.App) (func(*tree.Session) (string, error), error) {
	moves := map[string]string{}
	for _, mapping := range c.Map {
		from, to, _ := strings.Cut(mapping, "=")
		if from == "" || to == "" {
			return nil, cli.Misuse("--map takes OLD=NEW, not %q", mapping)
		}
		moves[from] = tree.RealDir(tree.AbsDir(to))
	}
	return func(s *tree.Session) (string, error) {
		if c.Cwd != "" {
			return store.Cwd(c.Cwd)
		}
		cwd, longest := s.Cwd, ""
		for from, to := range moves {
			if rest, ok := tree.Within(s.Cwd, from); ok && len(from) > len(longest) {
				cwd, longest = filepath.Join(to, strings.ReplaceAll(rest, `\`, "/")), from
			}
		}
		problem := store.NeedDir(s.Path, cwd)
		if problem == nil {
			return cwd, nil
		}
		cwd, err := app.AskCwd(problem.Try("re-home it: sess-import --cwd DIR %s, or --map %s=DIR", tree.Quote(s.Path), tree.Quote(cmp.Or(s.Cwd, "OLD"))))
		moves[s.Cwd] = cwd // one answer serves every session of that directory
		return cwd, err
	}, nil
}
