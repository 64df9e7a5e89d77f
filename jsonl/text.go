package jsonl

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// nextUnit measures the byte, or the escape, that starts the inside of a
// string, and decodes an escape. A surrogate pair is one unit.
func nextUnit(raw string) (size int, r rune) {
	if raw[0] != '\\' {
		return 1, -1
	}
	unit, escape := unicodeEscape(raw)
	if escape != valid {
		return 2, rune("\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, raw[1])])
	}
	if low, escape := unicodeEscape(raw[6:]); escape == valid && utf16.DecodeRune(unit, low) != utf8.RuneError {
		return 12, utf16.DecodeRune(unit, low)
	}
	return 6, unit
}

// A Splice replaces a range of decoded text.
type Splice struct {
	Start, End int
	Text       string
}

// Rewrite changes parts of a string. Find gets the decoded text and returns
// splices in order; what lies between them keeps its stored bytes.
func (v Value) Rewrite(find func(text string) []Splice) Value {
	if !v.IsString() {
		return v
	}
	splices := find(v.View())
	if len(splices) == 0 {
		return v
	}
	at, decoded := 1, 0
	advance := func(to int) int {
		for decoded < to && at < len(v.raw)-1 {
			size, r := nextUnit(v.raw[at:])
			if at += size; r < 0 {
				decoded++
			} else {
				decoded += len(string(r))
			}
		}
		return at
	}
	var out strings.Builder
	done := 0
	for _, s := range splices {
		text := Encode(s.Text).raw
		out.WriteString(v.raw[done:advance(s.Start)] + text[1:len(text)-1])
		done = advance(s.End)
	}
	return Value{raw: out.String() + v.raw[done:]}
}

// unescape decodes the inside of a string unit by unit. It is the slow way,
// for the lone surrogates after which gjson would swallow the next escape.
func unescape(raw string) string {
	var out strings.Builder
	for raw != "" {
		size, r := nextUnit(raw)
		if r < 0 {
			out.WriteByte(raw[0])
		} else {
			out.WriteRune(r)
		}
		raw = raw[size:]
	}
	return out.String()
}

// Truncate keeps at most n stored bytes of a string, without cutting a character or an escape, and adds a suffix.
func (v Value) Truncate(n int, suffix string) Value {
	end, limit := 1, min(max(n, 0)+1, len(v.raw)-1)
	for end < limit {
		plain := strings.IndexByte(v.raw[end:limit], '\\')
		if plain < 0 {
			end = limit
			break
		}
		end += plain
		size, _ := nextUnit(v.raw[end:])
		if end+size > limit {
			break
		}
		end += size
	}
	for end > 1 && !utf8.RuneStart(v.raw[end]) {
		end--
	}
	return Value{raw: v.raw[:end] + Encode(suffix).raw[1:]}
}

// KeyOf is the stored key of a member somewhere inside v.
func (v Value) KeyOf(member Value) Value {
	before := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(v.raw[:v.Offset(member)], space), ":"), space)
	return Value{raw: before[openingQuote(before):]}
}

// Canonical is a text that is the same for values that mean the same.
func (v Value) Canonical() string {
	var parts []string
	switch {
	case v.IsString():
		return strconv.Itoa(len(v.View())) + `"` + v.View()
	case v.IsArray():
		for item := range v.Items() {
			parts = append(parts, item.Canonical())
		}
	case v.IsObject():
		members := map[string]Value{}
		for _, member := range v.Members() {
			members[v.KeyOf(member).View()] = member
		}
		for _, key := range slices.Sorted(maps.Keys(members)) {
			parts = append(parts, strconv.Quote(key)+members[key].Canonical())
		}
	case v.IsNumber() && len(v.raw) < 16:
		return strconv.FormatFloat(v.Float(), 'f', -1, 64)
	default:
		return v.raw
	}
	return v.raw[:1] + strings.Join(parts, ",") + "]"
}

// Equal reports whether a and b mean the same, whatever their key order, spacing and escapes.
func Equal(a, b Value) bool { return a.raw == b.raw || a.Canonical() == b.Canonical() }
