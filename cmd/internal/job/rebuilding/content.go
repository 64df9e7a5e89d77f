// Package rebuilding works out what files held at each point of a session, from what was read, written and edited.
package rebuilding

import (
	"maps"
	"slices"
	"strings"
)

// A content is what is known of a file at one moment. The zero value is nothing. It is never changed once made.
type content struct {
	isWhole bool
	absent  bool // there is no such file; that counts as whole
	text    string

	lines map[int]string // otherwise some lines, each with its end, by their numbers
	total int            // how many it has, or 0 if that is not known
}

func whole(text string) content { return content{isWhole: true, text: text} }

var noFile = content{isWhole: true, absent: true}

func (c content) equals(other content) bool {
	return c.isWhole && other.isWhole && c.absent == other.absent && c.text == other.text
}

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

// withLines adds a sighting of some lines. If it contradicts what was known, only the sighting stands.
func (c content) withLines(text string, first int, toEnd bool) (next content, contradicts bool) {
	seen := content{lines: map[int]string{}}
	for i, line := range splitLines(text) {
		seen.lines[first+i] = line
	}
	if toEnd {
		seen.total = first + len(seen.lines) - 1
	}
	if !c.agreesWith(seen) {
		return seen.completed(), true
	}
	if c.isWhole {
		return c, false
	}
	maps.Copy(seen.lines, c.lines)
	seen.total = max(seen.total, c.total)
	return seen.completed(), false
}

func (c content) agreesWith(part content) bool {
	known, total := c.lines, c.total
	if c.isWhole {
		known = map[int]string{}
		for i, line := range splitLines(c.text) {
			known[i+1] = line
		}
		total = len(known)
	}
	for n, line := range part.lines {
		// Where a range stops at the last line, it does not show whether that has an end.
		if mine, isKnown := known[n]; (isKnown && mine != line && mine+"\n" != line) || ((c.isWhole || total > 0) && n > total) {
			return false
		}
	}
	return !c.absent && (part.total == 0 || total == 0 || part.total == total)
}

// holdsButForEnds reports whether a whole file has these lines, if their ends are taken to be plain line feeds.
func (c content) holdsButForEnds(text string, first int, toEnd bool) bool {
	_, contradicts := whole(withPlainEnds(c.text)).withLines(text, first, toEnd)
	return c.isWhole && !c.absent && !contradicts
}

// isButForEnds reports whether a whole file is that text once each CRLF in it is a line feed.
func (c content) isButForEnds(text string) bool {
	return c.isWhole && !c.absent && strings.ReplaceAll(c.text, "\r\n", "\n") == text
}

func withPlainEnds(text string) string { return asLines(strings.ReplaceAll(text, "\r\n", "\n")) }

// completed makes a whole of parts that leave no gap.
func (c content) completed() content {
	if c.total == 0 || len(c.lines) != c.total {
		return c
	}
	return whole(c.known())
}

// known is the text, or the lines that are known with nothing between them.
func (c content) known() string {
	if c.isWhole {
		return c.text
	}
	var text strings.Builder
	for _, n := range slices.Sorted(maps.Keys(c.lines)) {
		text.WriteString(c.lines[n])
	}
	return text.String()
}

// A Range is some lines, counted from 1.
type Range struct{ First, Last int }

func (c content) ranges() (ranges []Range) {
	for _, n := range slices.Sorted(maps.Keys(c.lines)) {
		if last := len(ranges) - 1; last >= 0 && ranges[last].Last == n-1 {
			ranges[last].Last = n
		} else {
			ranges = append(ranges, Range{n, n})
		}
	}
	return ranges
}

func (c content) textOf(r Range) string {
	var text strings.Builder
	for n := r.First; n <= r.Last; n++ {
		text.WriteString(c.lines[n])
	}
	return text.String()
}

// spliced puts a text in the place of a range of known lines, and renumbers those after it.
func (c content) spliced(r Range, text string) content {
	added := splitLines(text)
	growth := len(added) - (r.Last - r.First + 1)
	next := content{lines: map[int]string{}}
	for n, line := range c.lines {
		if n < r.First {
			next.lines[n] = line
		} else if n > r.Last {
			next.lines[n+growth] = line
		}
	}
	for i, line := range added {
		next.lines[r.First+i] = line
	}
	if c.total > 0 {
		next.total = c.total + growth
	}
	return next.completed()
}
