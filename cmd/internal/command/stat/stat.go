// Package statcmd is sess-stat, which totals tokens, cost and bytes.
package statcmd

import (
	"cmp"
	"slices"

	"sess/cmd/internal/cli"
	"sess/cmd/internal/job/totals"
	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/store"
)

type command struct {
	Paths   []string     `arg:"" optional:"" name:"path" help:"Files, directories or sessions; by default the whole store."`
	By      []totals.Key `enum:"session,project,repo,git-branch,agent,model,day,week,month" xor:"what" placeholder:"KEY" help:"Give a row for each session, project, repo, git-branch, agent, model, day, week or month, or for each combination of several."`
	Size    bool         `xor:"what" help:"Show what fills the bytes: by entry type, tool, custom type and images."`
	Context bool         `xor:"what" help:"Show what fills the context of SESSION[:ENTRY], in tokens: by kind, tool and turn."`
	JSON    bool         `xor:"form" help:"Print JSON rows."`
	CSV     bool         `xor:"form" help:"Print CSV."`
	cli.Pricing
	cli.Archive
	cli.Filter
	cli.Common
}

// Main runs the command and exits.
func Main() {
	cli.Main("stat", &command{}, `
sess-stat --by day --since 7d      # the week's spending
sess-stat --by month,model --csv
sess-stat --repo --by git-branch   # what each feature cost
sess-stat --size @                 # why is this file so large?
sess-stat --context @              # and what fills the window?`)
}

func (c *command) Run(app *cli.App) error {
	for i, key := range c.By {
		if slices.Contains(c.By[:i], key) {
			return cli.Misuse("--by has %s twice", key)
		}
	}
	table, err := c.PriceTable()
	if err != nil {
		return err
	}
	defer app.WarnUnpriced(table)
	if c.Context {
		return c.context(app, table)
	}
	all, failure := c.Sessions(app, c.Paths, !c.Size)
	if failure != nil && len(all) == 0 {
		return failure
	}
	// Times, models and branches choose single calls here, not whole sessions.
	filter := c.Filter
	if !c.Size {
		filter.Since = nil
		filter.Until = nil
		filter.Model = ""
		filter.GitBranch = ""
	}
	chosen, err := filter.Apply(app, all)
	if err != nil {
		return err
	}
	chosen = slices.DeleteFunc(chosen, func(s *store.Summary) bool { return !c.Shard.Has(s.Path) })
	noteVault(app, chosen)
	if c.Size {
		return cmp.Or(c.printShares(app.Out, totals.Sizes(app.Store, chosen)), failure)
	}
	groups, err := totals.Sum(app.Store, totals.Query{
		By: c.By, Prices: table, All: all, Chosen: chosen,
		Call: func(u *tree.Usage) bool { return c.During(u.Time) && c.Uses(u.Model) && c.OnGitBranch(u.GitBranch) },
		Idle: func(s *store.Summary) bool { return c.During(s.Modified) && c.Model == "" && c.GitBranch == "" },
	})
	if err != nil {
		return err
	}
	if len(groups) == 0 && app.Out.Terminal {
		app.Note("no usage matches")
	}
	return cmp.Or(c.printTotals(app.Out, groups, chosen), failure)
}

func noteVault(app *cli.App, sessions []*store.Summary) {
	only := slices.DeleteFunc(slices.Clone(sessions), func(s *store.Summary) bool { return !app.Store.InVault(s.Path) })
	if len(only) > 0 {
		app.Note("this includes %s that only the vault holds", words.Count(len(only), "session"))
	}
}
