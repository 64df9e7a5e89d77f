// Package page writes a session as one HTML file. All stored text is escaped, and the page's own policy lets it run
// only our script and load nothing.
package page

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html"
	"slices"
	"strconv"
	"strings"

	"sess/cmd/internal/prices"
	"sess/cmd/internal/render"
	"sess/cmd/internal/story"
	"sess/cmd/internal/term"
	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/activity"
)

var (
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

func escape(text string) string { return html.EscapeString(term.Clean(text)) }

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

type writer struct {
	*term.Printer
	s        *tree.Session
	teller   *story.Teller
	markdown *markdown
	totals   *totals
	sections []*section
	holder   []*section // of each entry
	current  *section
}

// A section is entries that the page shows or hides together: a turn, or the part of one between two branch points.
type section struct {
	id, parent string
	entries    []int
	isCut      bool // the turn goes on in another section
}

// Write prints the page.
func Write(out *term.Printer, s *tree.Session, relatives activity.Relatives, table *prices.Table) error {
	outline, err := render.Outline(s, render.Turns)
	if err != nil {
		return err
	}
	w := &writer{Printer: out, s: s, teller: story.Of(s, story.Full), markdown: newMarkdown()}
	if w.totals, err = totalsOf(s, relatives, table); err != nil {
		return err
	}
	w.divide()
	w.header()
	w.sidebar(outline)
	head := ""
	if s.Head != tree.None {
		head = w.holder[s.Head].id
	}
	w.Printf("<main id=\"history\" data-head=\"%s\">\n", head)
	active := s.OnBranch(s.Head)
	for _, sec := range w.sections {
		if err := w.section(sec, active[sec.entries[0]]); err != nil {
			return err
		}
	}
	w.Println("</main>\n<script>", script, "</script></body></html>")
	return nil
}

// divide names a turn of the branch that resumes as its selector does, so that #u3 links to it.
func (w *writer) divide() {
	s := w.s
	children := make([]int32, len(s.Entries))
	for i := range s.Entries {
		if parent := s.Parent(i); parent != tree.None {
			children[parent]++
		}
	}
	numbers := render.TurnNumbers(s)
	w.holder = make([]*section, len(s.Entries))
	for _, i := range s.TopDown() {
		parent, kind := s.Parent(i), s.Entries[i].Kind
		sec := &section{id: "e" + strconv.Itoa(i)}
		if numbers[i] > 0 {
			sec.id = "u" + strconv.Itoa(numbers[i])
		}
		isLandmark := render.IsLandmark(kind)
		if parent != tree.None && children[parent] == 1 && parent != s.Head && !isLandmark {
			sec = w.holder[parent]
		} else {
			w.sections = append(w.sections, sec)
			if parent != tree.None {
				sec.parent = w.holder[parent].id
				w.holder[parent].isCut = w.holder[parent].isCut || !isLandmark
			}
		}
		sec.entries = append(sec.entries, i)
		w.holder[i] = sec
	}
}

func (w *writer) header() {
	s := w.s
	allowed := "default-src 'none'; img-src data:; style-src " + sourceHash(style) + "; script-src " + sourceHash(script) +
		"; base-uri 'none'; form-action 'none'"
	title := escape(cmp.Or(term.Fit(words.OneLine(s.Title(), 200), 80), s.ID))
	_, model := tree.SplitModel(s.Model)
	w.Printf(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="referrer" content="no-referrer">
<title>%s</title>
<style>%s</style></head><body>
<a class="skip" href="#history">Skip to the history</a>
<header><div><h1>%s</h1><p>%s</p></div>
<button id="turns" type="button" aria-expanded="false" aria-controls="sidebar">Turns</button>
<input id="search" type="search" placeholder="Search" aria-label="Search"><span id="found" role="status"></span>
<button id="theme" type="button" aria-label="Light or dark">◐</button></header>
`, allowed, title, style, title, facts(escape(s.Agent), escape(model), timeOf(s.Created), w.totals.overall))
}

// facts joins pieces of markup, without the empty ones.
func facts(pieces ...string) string {
	return strings.Join(slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" }), " · ")
}

// timeOf is in UTC, which the script turns into the reader's own time.
func timeOf(t tree.Millis) string {
	if t == 0 {
		return ""
	}
	return `<time datetime="` + t.String() + `">` + t.Time().UTC().Format("2 Jan 2006, 15:04 UTC") + "</time>"
}

// sidebar lists the turns, and where a branch starts without one.
func (w *writer) sidebar(outline render.Graph) {
	const deepest = 4 // that the style sheet indents
	w.Println(`<nav id="sidebar" aria-label="Turns and branches">`)
	listed := map[*section]bool{}
	outline.Walk(func(n, depth int, forks bool) bool {
		node := &outline[n]
		sec := w.holder[node.Entry]
		kind := w.s.Entries[node.Entry].Kind
		isLandmark := render.IsLandmark(kind)
		label := w.s.Label(node.Entry)
		startsBranch := sec.parent != "" && !listed[sec] && kind.IsMessage()
		if !isLandmark && !forks && !startsBranch && label == "" {
			return true
		}
		listed[sec] = true
		sign, class := "·", "other"
		switch {
		case forks:
			sign = "↳"
		case kind == tree.Prompt && node.Active:
			sign = strings.TrimPrefix(sec.id, "u")
		}
		if kind == tree.Prompt {
			class = "prompt"
		} else if isLandmark {
			node.Text = node.Word + ": " + node.Text
		}
		text := escape(cmp.Or(words.Cut(node.Text, 120), node.Word))
		w.Printf(`<a href="#%s" class="%s depth%d"><i>%s</i><span>%s%s</span></a>`+"\n",
			sec.id, class, min(depth, deepest), sign, mark(label), text)
		return true
	})
	w.Println(`<p><kbd>j</kbd> <kbd>k</kbd> turns · <kbd>/</kbd> search · <kbd>o</kbd> open all</p></nav>`)
}

func mark(label string) string {
	if label == "" {
		return ""
	}
	return "<mark>" + escape(label) + "</mark> "
}
