package logcmd

import (
	"cmp"
	"fmt"
	"strings"

	"sess/cmd/internal/job/turns"
	"sess/cmd/internal/render"
	"sess/cmd/internal/term"
	"sess/cmd/internal/words"
	"sess/tree"
)

// brief is a text on one line, which shows where it was cut.
func brief(text string, most int) string {
	return term.Fit(term.Line(words.OneLine(text, most+1)), most)
}

func plain(text string, most int) string { return render.EscapeMarkdown(brief(text, most)) }

// report prints a section of Markdown for a session, with an item for each turn.
func (p *printer) report(s *tree.Session, all []*turns.Turn) {
	out := p.out
	if p.printed > 0 {
		out.Println()
	}
	out.Println("## ", plain(cmp.Or(s.Title(), s.ID), 80), "\n")
	day := timeOf(all[0], "Mon 2 Jan 2006, ")
	cost := p.cost(all...)
	if cost != "" { // in code, since tildes and dollars pair up as markup
		cost = ", cost `" + cost + "`"
	}
	out.Println(day, s.Agent, " in ", plain(term.Tilde(s.Cwd), 200), " (", plain(render.ShortID(s.ID), 80), ")", cost, "\n")
	for _, t := range all {
		out.Println("- **", number(t), "** ", plain(t.Prompt, 200))
		if changed := files(s, t, true); changed != "" {
			out.Println("  - ", plain(changed, 2000))
		}
		if len(t.Commands) > 0 {
			out.Println("  - ", words.Count(len(t.Commands), "command"), strings.TrimLeft(commands(t), "0123456789"))
		}
		for _, c := range t.Commits {
			out.Println("  - commit ", c.Hash, ": ", plain(c.Subject, 200))
		}
		p.blocks(s, t)
	}
}

func (p *printer) blocks(s *tree.Session, t *turns.Turn) {
	var ran strings.Builder
	for _, e := range t.Commands {
		fmt.Fprintf(&ran, "$ %s%s\n", words.OneLine(e.Command, 2000), outcome(e))
	}
	block := func(language, text string) {
		if text != "" {
			p.out.Println("\n  ", strings.ReplaceAll(render.Fence(language, text), "\n", "\n  "), "\n")
		}
	}
	if p.Commands {
		block("console", ran.String())
	}
	if p.Patch {
		block("diff", patchOf(s, t.Changes...))
	}
}
