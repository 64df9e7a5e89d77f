package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sess/cmd/internal/term"
	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/store"
)

// SessionColumns are those of a table of sessions.
func SessionColumns() []term.Column {
	return []term.Column{
		{Title: "ID", Style: term.Yellow},
		{Title: "MODIFIED", Style: term.Green},
		{Title: "AGENT", Style: term.Magenta, Optional: 1},
		{Title: "MSGS", Right: true, Optional: 3},
		{Title: "SIZE", Right: true, Style: term.Dim, Optional: 4},
		{Title: "MODEL", Style: term.Dim, Optional: 5},
		{Title: "CWD", Style: term.Blue, Shrink: 12, KeepEnd: true, Optional: 2},
		{Title: "NAME OR FIRST PROMPT", Shrink: 32},
	}
}

// SessionCells are the rows of that table. Ids and titles are shortened so that they still differ among all.
func SessionCells(st *store.Store, sessions, all []*store.Summary) [][]string {
	short, titleOf := ShortIDs(all), Titles(all)
	mixed := slices.ContainsFunc(sessions, func(s *store.Summary) bool { return s.Agent != sessions[0].Agent })
	rows := make([][]string, len(sessions))
	for i, s := range sessions {
		agent, title := "", words.Cut(titleOf(&s.Info), 120)
		if mixed {
			agent = s.Agent
		}
		if s.Link.Kind != tree.Root {
			title = "[" + cmp.Or(s.Link.Op, s.Link.Kind) + "] " + title
		}
		if s.Damaged {
			title = "[damaged] " + title
		}
		if st.InVault(s.Path) {
			title = "[vault] " + title
		}
		_, model := tree.SplitModel(s.Model)
		rows[i] = []string{
			short(s.ID), term.Age(s.Modified), agent, strconv.Itoa(s.Messages), words.Size(s.Bytes), model, term.Tilde(s.Cwd), title,
		}
	}
	return rows
}

// A shared start hides where titles differ if it is long and many have it, or if it is very long. A few titles that
// start "can you review the" read better whole.
const (
	longStart, veryLongStart = 24, 48 // in bytes
	many                     = 5
)

// Titles returns a function that cuts a start which several different titles share down to its first word.
func Titles(sessions []*store.Summary) func(*tree.Info) string {
	type span struct { // of the titles with one start
		first, last string // in order
		count       int
	}
	spans := map[string]span{}
	for _, s := range sessions {
		if title := words.OneLine(s.Title(), captionLength); len(title) > longStart {
			known := spans[title[:longStart]]
			spans[title[:longStart]] = span{min(cmp.Or(known.first, title), title), max(known.last, title), known.count + 1}
		}
	}
	return func(info *tree.Info) string {
		title := words.OneLine(info.Title(), captionLength)
		group := spans[title[:min(len(title), longStart)]]
		if group.first == group.last {
			return title
		}
		shared := 0
		for shared < min(len(group.first), len(title)) && group.first[shared] == title[shared] && group.last[shared] == title[shared] {
			shared++
		}
		if shared == len(title) || (group.count < many && shared < veryLongStart) {
			return title
		}
		lead, rest := title[:shared], title[shared:]
		if space := strings.LastIndexByte(lead, ' '); space > 0 {
			lead, rest = title[:space], title[space+1:]
		}
		for lead != "" && !utf8.RuneStart(rest[0]) {
			lead, rest = title[:len(lead)-1], title[len(lead)-1:]
		}
		firstWord, _, _ := strings.Cut(lead, " ")
		return words.Cut(firstWord, 12) + "… " + strings.TrimLeft(rest, "# ")
	}
}
