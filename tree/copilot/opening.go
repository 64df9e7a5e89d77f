package copilot

import (
	"slices"

	"sess/tree"
)

// An opening is the message that a clearing holds. The client keeps it back until the next user.message, and sends it before
// that, unless that says the same.
type opening struct {
	clearing int // or [tree.None]
	next     int // that user.message, or [tree.None]
	repeated bool
}

// openingOf takes a way from [sinceClearing].
func openingOf(s *tree.Session, way []int) opening {
	o := opening{clearing: tree.None, next: tree.None}
	if len(way) == 0 || s.Entries[way[0]].Type != clearedEvent || !s.Entries[way[0]].Kind.IsMessage() {
		return o
	}
	o.clearing = way[0]
	if at := slices.IndexFunc(way, func(i int) bool { return s.Entries[i].Type == userEvent }); at >= 0 {
		o.next = way[at]
		held, _ := s.Text(o.clearing) // a failure shows when they are read to be sent
		said, _ := s.Text(o.next)
		o.repeated = held == said
	}
	return o
}

// placeIn moves the opening to where it is sent in a window.
func (o opening) placeIn(window []int) []int {
	if o.clearing == tree.None {
		return window
	}
	window = slices.DeleteFunc(window, func(i int) bool { return i == o.clearing })
	if o.next == tree.None {
		return append(window, o.clearing)
	}
	if at := slices.Index(window, o.next); at >= 0 && !o.repeated {
		return slices.Insert(window, at, o.clearing)
	}
	return window
}

// goesUnquoted reports whether a summary leaves out entry i: as an opening that still waits, or as its repetition.
func (o opening) goesUnquoted(i int) bool {
	return (i == o.clearing && o.next == tree.None) || (i == o.next && o.repeated)
}
