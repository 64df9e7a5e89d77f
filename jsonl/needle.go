package jsonl

import (
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Needle rules out stored JSON whose strings cannot contain some text,
// without decoding it. It may say yes wrongly, but never no.
type Needle struct {
	run     string // the longest part that is stored as it is, unless by a \u escape
	pair    pair
	escapes map[rune]bool // the code units whose escape would hide the run
	aliases []string      // non-ASCII letters that fold to a letter of the run
	fold    bool
}

// NewNeedle prepares a search for text, ignoring case if fold is set.
func NewNeedle(text string, fold bool) *Needle {
	n := &Needle{fold: fold, escapes: map[rune]bool{}}
	for _, run := range strings.FieldsFunc(text, func(r rune) bool {
		return r < ' ' || r == '"' || r == '\\' || r == '/' || r == utf8.RuneError || fold && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
	}) {
		if len(run) > len(n.run) {
			n.run = run
		}
	}
	if n.run == "" {
		return n
	}
	for _, r := range n.run {
		if r > 0xffff {
			r = 0xd800 + (r-0x10000)>>10
		}
		n.escapes[r] = true
		for other := unicode.SimpleFold(r); fold && !n.escapes[other]; other = unicode.SimpleFold(other) {
			if n.escapes[other] = true; other >= utf8.RuneSelf {
				n.aliases = append(n.aliases, string(other))
			}
		}
	}
	if fold {
		n.pair.fold = 0x20
	}
	n.pair.gap = len(n.run) - 1
	n.pair.first, n.pair.last = n.run[0]|n.pair.fold, n.run[n.pair.gap]|n.pair.fold
	return n
}

// In reports whether the stored text may contain the needle.
func (n *Needle) In(stored string) bool {
	if n.run == "" {
		return true
	}
	for i := indexPair(stored, 0, n.pair); i >= 0; i = indexPair(stored, i+1, n.pair) {
		if found := stored[i : i+len(n.run)]; found == n.run || n.fold && strings.EqualFold(found, n.run) {
			return true
		}
	}
	escape := pair{gap: 1, first: '\\', last: 'u'}
	for i := indexPair(stored, 0, escape); i >= 0; i = indexPair(stored, i+1, escape) {
		if unit, v := unicodeEscape(stored[i:]); v == valid && n.escapes[unit] {
			return true
		}
	}
	for _, alias := range n.aliases {
		if indexPair(stored, 0, pair{gap: 1, first: alias[0], last: alias[1]}) >= 0 {
			return true
		}
	}
	return false
}

// MayContain reports whether any of the needles may be in the file.
func (f *File) MayContain(needles []*Needle) (bool, error) {
	r := readers.Get().(*Reader)
	defer r.Close()
	buf, overlap := r.buf[:bufferSize/2], 6
	for _, n := range needles {
		overlap = max(overlap, len(n.run))
	}
	for off := int64(0); overlap < len(buf); off += int64(len(buf) - overlap) {
		size, err := f.ReadAt(buf, off)
		for _, n := range needles {
			if n.In(view(buf[:size])) {
				return true, nil
			}
		}
		if err == io.EOF {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}
