package logcmd

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"sess/cmd/internal/job/rebuilding"
	"sess/cmd/internal/job/turns"
	"sess/cmd/internal/prices"
	"sess/cmd/internal/render"
	"sess/cmd/internal/term"
	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/activity"
)

type printer struct {
	*command
	out     *term.Printer
	prices  *prices.Table
	printed int
}

func (p *printer) print(s *tree.Session, all []*turns.Turn) {
	switch {
	case p.JSON:
		for _, t := range all {
			p.out.JSON(p.rowOf(s, t))
		}
	case p.Markdown:
		p.report(s, all)
	case p.Patch || p.Commands:
		p.heading(s)
		for _, t := range all {
			p.details(s, t)
		}
	case p.out.Terminal:
		p.heading(s)
		p.table(s, all)
	default:
		for _, t := range all {
			cells := []string{
				s.Ref(t.Entry), number(t), t.Time.String(), words.OneLine(t.Prompt, 200),
				files(s, t, true), commands(t), commits(t),
			}
			cells = append(cells, p.spent(t)...)
			for i := range cells {
				cells[i] = term.Line(cells[i])
			}
			p.out.Println(strings.Join(cells, "\t"))
		}
	}
	p.printed++
}

func (p *printer) heading(s *tree.Session) {
	if !p.out.Terminal {
		return
	}
	if p.printed > 0 {
		p.out.Println()
	}
	id := term.Line(render.ShortID(s.ID))
	about := fmt.Sprintf("%s  %s  %s", brief(s.Title(), 50), s.Agent, term.Tilde(s.Cwd))
	p.out.Println(p.out.Paint(term.Yellow, id), "  ", p.out.Paint(term.Bold, term.Fit(term.Line(about), p.out.Width-term.Width(id)-2)))
}

func number(t *turns.Turn) string {
	if t.Number == 0 {
		return "-"
	}
	return "u" + strconv.Itoa(t.Number)
}

// timeOf is empty for a turn whose time is not known.
func timeOf(t *turns.Turn, layout string) string {
	if t.Time == 0 {
		return ""
	}
	return t.Time.Time().Format(layout)
}

func counts(added, removed int) string { return fmt.Sprintf("+%d -%d", added, removed) }

// files names each changed file with its counts, or else gives the sums first, so that a narrow column still shows those.
func files(s *tree.Session, t *turns.Turn, each bool) string {
	var names []string
	added, removed := 0, 0
	for _, c := range t.Changes {
		name, _ := rebuilding.Short(c.Path, s.Cwd)
		if each {
			names = append(names, name+" "+counts(c.Added, c.Removed))
		} else {
			names = append(names, path.Base(name))
		}
		added += c.Added
		removed += c.Removed
	}
	if each || len(names) == 0 {
		return strings.Join(names, ", ")
	}
	return counts(added, removed) + " " + strings.Join(names, ", ")
}

func commands(t *turns.Turn) string {
	switch {
	case len(t.Commands) == 0:
		return ""
	case t.Failures() > 0:
		return fmt.Sprintf("%d, %d failed", len(t.Commands), t.Failures())
	}
	return strconv.Itoa(len(t.Commands))
}

func commits(t *turns.Turn) string {
	var hashes []string
	for _, c := range t.Commits {
		hashes = append(hashes, c.Hash[:7])
	}
	return strings.Join(hashes, " ")
}

// spent is a cell for the tokens of a turn, and one for its dollars.
func (p *printer) spent(t *turns.Turn) []string {
	bill := p.prices.Bill(t.Calls)
	if bill.Tokens() == 0 {
		return []string{"", p.cost(t)}
	}
	return []string{term.Amount(bill.Tokens()), p.cost(t)}
}

// cost is empty if the turns called no model.
func (p *printer) cost(all ...*turns.Turn) string {
	var sum prices.Bill
	for _, t := range all {
		sum.Merge(p.prices.Bill(t.Calls))
	}
	if sum.Tokens() == 0 && sum.Dollars() == 0 {
		return ""
	}
	return render.Cost(&sum)
}

func (p *printer) table(s *tree.Session, all []*turns.Turn) {
	var rows [][]string
	day := ""
	for _, t := range all {
		when := timeOf(t, "15:04")
		if today := timeOf(t, "Jan 2"); today != day && today != "" {
			when = today + " " + when
			day = today
		}
		cells := []string{number(t), when, words.OneLine(t.Prompt, 200), files(s, t, false), commands(t), commits(t)}
		rows = append(rows, append(cells, p.spent(t)...))
	}
	p.out.Table([]term.Column{
		{Title: "TURN", Style: term.Yellow},
		{Title: "TIME", Style: term.Green, Right: true, Optional: 2},
		{Title: "PROMPT", Shrink: 20},
		{Title: "FILES", Style: term.Blue, Shrink: 14},
		{Title: "COMMANDS", Optional: 1},
		{Title: "COMMITS", Style: term.Magenta, Shrink: 8},
		{Title: "TOKENS", Right: true, Style: term.Dim, Optional: 3},
		{Title: "COST", Right: true, Style: term.Green},
	}, rows)
}

// details prints a turn as git prints a commit. In a pipe, git apply passes over all but the diffs.
func (p *printer) details(s *tree.Session, t *turns.Turn) {
	out := p.out
	ref := s.Ref(t.Entry)
	if out.Terminal {
		ref = render.ShortID(s.ID) + ":" + number(t)
	}
	when := strings.TrimSpace(timeOf(t, "2006-01-02 15:04") + "  " + p.cost(t))
	heading := out.Paint(term.Yellow, "turn "+number(t)+" "+term.Line(ref)) + "  " + out.Paint(term.Green, when)
	out.Println(strings.TrimSpace(heading))
	out.Println("\n    ", term.Fit(term.Line(words.OneLine(t.Prompt, 400)), 3*(out.Width-4)), "\n")
	if p.Commands {
		for _, e := range t.Commands {
			result := outcome(e)
			line := term.Fit(term.Line("$ "+words.OneLine(e.Command, 2000)), out.Width-len(result)-6)
			out.Println("    ", line, out.Paint(term.Red, result))
		}
	}
	for _, c := range t.Commits {
		out.Println("    ", out.Paint(term.Magenta, "commit "+c.Hash), " ", term.Line(c.Subject))
	}
	for _, c := range t.Changes {
		if p.Patch {
			render.Diff(out, patchOf(s, c))
		} else {
			name, _ := rebuilding.Short(c.Path, s.Cwd)
			out.Println("    ", out.Paint(term.Blue, term.Line(name)), " ", counts(c.Added, c.Removed))
		}
	}
	if (p.Commands && len(t.Commands) > 0) || len(t.Commits)+len(t.Changes) > 0 {
		out.Println()
	}
}

// patchOf keeps a file outside the project, such as a plan, from failing the whole patch.
func patchOf(s *tree.Session, changes ...rebuilding.Change) string {
	var patch strings.Builder
	for _, c := range changes {
		if name, inside := rebuilding.Short(c.Path, s.Cwd); inside {
			patch.WriteString(c.Patch(name))
		} else {
			patch.WriteString(c.Comment(name, "outside the session's directory"))
		}
	}
	return patch.String()
}

func outcome(e *activity.Event) string {
	switch {
	case e.Refused:
		return "  refused"
	case e.Failed && e.Exit != nil:
		return fmt.Sprint("  exit ", *e.Exit)
	case e.Failed:
		return "  failed"
	}
	return ""
}
