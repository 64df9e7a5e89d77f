package page

import (
	"fmt"

	"sess/cmd/internal/job/turns"
	"sess/cmd/internal/prices"
	"sess/cmd/internal/render"
	"sess/cmd/internal/term"
	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/activity"
)

// Totals are markup that sums up the branch that resumes, as sess-log does.
type totals struct {
	overall string
	ofTurn  map[int]string // by its prompt
}

func totalsOf(s *tree.Session, relatives activity.Relatives, table *prices.Table) (*totals, error) {
	all, err := turns.Of(s, tree.None, s.Head, relatives)
	t := &totals{ofTurn: map[int]string{}}
	for _, turn := range all {
		t.ofTurn[turn.Entry] = sum(table, turn)
	}
	t.overall = facts(words.Count(len(s.Prompts(s.Head)), "turn"), sum(table, all...))
	return t, err
}

func sum(table *prices.Table, all ...*turns.Turn) string {
	var added, removed int
	var calls []tree.Usage
	files := map[string]bool{}
	for _, turn := range all {
		calls = append(calls, turn.Calls...)
		for _, change := range turn.Changes {
			files[change.Path] = true
			added += change.Added
			removed += change.Removed
		}
	}
	bill := table.Bill(calls)
	var changed, tokens, cost string
	if len(files) > 0 {
		changed = fmt.Sprintf("%s <ins>+%d</ins> <del>-%d</del>", words.Count(len(files), "file"), added, removed)
	}
	if bill.Tokens() > 0 {
		tokens = term.Amount(bill.Tokens()) + " tokens"
	}
	if bill.Dollars() > 0 {
		cost = render.Cost(bill)
	}
	return facts(changed, tokens, cost)
}
