package logcmd

import (
	"sess/cmd/internal/job/turns"
	"sess/cmd/internal/prices"
	"sess/tree"
	"sess/tree/activity"
)

type row struct {
	Ref       string            `json:"ref"`
	End       string            `json:"end"` // a ref of the turn's last entry
	Session   string            `json:"session"`
	Path      string            `json:"path"`
	Turn      int               `json:"turn"`
	Timestamp tree.Optional     `json:"timestamp"`
	Prompt    string            `json:"prompt"`
	Files     []fileRow         `json:"files"`
	Added     int               `json:"added"`
	Removed   int               `json:"removed"`
	Commands  int               `json:"commands"`
	Failures  int               `json:"failures"`
	Commits   []activity.Commit `json:"commits"`
	Tokens    int64             `json:"tokens"`
	Ran       []commandRow      `json:"ran"`   // with --commands
	Patch     *string           `json:"patch"` // with --patch
	Cost      *float64          `json:"cost"`  // as recorded
	prices.Estimate
}

type fileRow struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Applies bool   `json:"applies"`
}

type commandRow struct {
	Command string `json:"command"`
	Exit    *int   `json:"exit"`
	Failed  bool   `json:"failed"`
}

func (p *printer) rowOf(s *tree.Session, t *turns.Turn) row {
	bill := p.prices.Bill(t.Calls)
	r := row{
		Ref: s.Ref(t.Entry), End: s.Ref(t.Last), Session: s.ID, Path: s.Path, Turn: t.Number, Timestamp: tree.Optional(t.Time.String()),
		Prompt: t.Prompt, Files: []fileRow{}, Commands: len(t.Commands), Failures: t.Failures(),
		Commits: append([]activity.Commit{}, t.Commits...), Tokens: bill.Tokens(), Cost: bill.Cost, Estimate: bill.Estimate,
	}
	for _, change := range t.Changes {
		r.Files = append(r.Files, fileRow{change.Path, change.Added, change.Removed, change.Applies})
		r.Added += change.Added
		r.Removed += change.Removed
	}
	if p.Patch {
		r.Patch = new(patchOf(s, t.Changes...))
	}
	if p.Commands {
		r.Ran = []commandRow{}
		for _, e := range t.Commands {
			r.Ran = append(r.Ran, commandRow{e.Command, e.Exit, e.Failed})
		}
	}
	return r
}
