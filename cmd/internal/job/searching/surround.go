package searching

import (
	"slices"
	"strings"

	"sess/cmd/internal/job/turns"
	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/search"
)

// A Line is one that stands near a hit.
type Line struct {
	Entry int
	Role  string
	Text  string
}

// A Passage is a hit with the lines around it.
type Passage struct {
	search.Hit
	Above, Below []Line
	Continues    bool // it follows the passage before it without a gap
}

// longestLine is in characters.
const longestLine = 400

// A place is a line of an entry's text.
type place struct{ entry, line int }

// A surrounder reads a branch as one text. It gives each line of an entry without a hit only once.
type surrounder struct {
	s     *tree.Session
	next  []int // the child of each entry towards the head, or else its latest
	isHit map[int]bool
	given map[place]bool
}

// Surround adds n lines to each side of the hits: those of the text that matched, and
// where that ends, those of the neighbouring entries. The hits must hold as many of their own.
func Surround(s *tree.Session, hits []search.Hit, n int) ([]Passage, error) {
	passages := make([]Passage, len(hits))
	for i, h := range hits {
		passages[i].Hit = h
	}
	if n == 0 {
		return passages, nil
	}
	r := newSurrounder(s, hits)
	for i := range passages {
		if err := r.surround(&passages[i], n); err != nil {
			return nil, err
		}
	}
	return passages, nil
}

func newSurrounder(s *tree.Session, hits []search.Hit) *surrounder {
	r := &surrounder{s: s, next: turns.Onward(s), isHit: map[int]bool{}, given: map[place]bool{}}
	for _, h := range hits {
		r.isHit[h.Entry] = true
	}
	return r
}

func (r *surrounder) surround(p *Passage, n int) error {
	own := func(texts []string) (lines []Line) {
		for _, text := range texts {
			lines = append(lines, Line{p.Entry, p.Role, text})
		}
		return lines
	}
	textsAbove, textsBelow := p.Lines()
	p.Above, p.Below = own(textsAbove), own(textsBelow)
	if p.Entry == tree.None {
		return nil
	}
	above, met, err := r.beyond(p.Entry, n-len(p.Above), true)
	if err != nil {
		return err
	}
	slices.Reverse(above)
	p.Above, p.Continues = append(above, p.Above...), met
	below, _, err := r.beyond(p.Entry, n-len(p.Below), false)
	p.Below = append(p.Below, below...)
	return err
}

// beyond lists up to n lines past an entry, the nearest first. It reports whether they border on a hit, or on a line that was given.
func (r *surrounder) beyond(from, n int, upwards bool) (lines []Line, met bool, err error) {
	step := func(i int) int { return r.next[i] }
	if upwards {
		step = r.s.Parent
	}
	for i := step(from); i != tree.None && n > 0; i = step(i) {
		if r.isHit[i] {
			return lines, true, nil
		}
		texts, err := r.linesOf(i)
		if err != nil {
			return nil, false, err
		}
		order := slices.All(texts)
		if upwards {
			order = slices.Backward(texts)
		}
		for number, text := range order {
			if at := (place{i, number}); r.given[at] || len(lines) == n {
				return lines, r.given[at], nil
			}
			r.given[place{i, number}] = true
			lines = append(lines, Line{i, r.s.Entries[i].Role, words.Cut(text, longestLine)})
		}
	}
	return lines, false, nil
}

// linesOf gives none for an entry that is no part of the conversation.
func (r *surrounder) linesOf(i int) ([]string, error) {
	if role := r.s.Entries[i].Role; role == "" || role == tree.RoleSystem {
		return nil, nil
	}
	text, err := r.s.Text(i)
	if text == "" {
		return nil, err
	}
	return strings.Split(strings.TrimRight(text, "\n"), "\n"), err
}
