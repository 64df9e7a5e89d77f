package jsonl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Encode turns a Go value into JSON, leaving <, > and & unescaped. It panics
// on a type that has no JSON form, which is a mistake in the caller.
func Encode(value any) Value {
	if v, ok := value.(Value); ok && v.Exists() {
		return v
	}
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(value); err != nil {
		panic(err)
	}
	return Value{raw: view(buf.Bytes()[:buf.Len()-1])}
}

// A Patch collects changes to parts of one value and splices them in together.
// Parts must come from that value. A change inside a changed part is ignored.
type Patch struct {
	whole   Value
	splices []splice
}

type splice struct {
	start, end int
	text       string
	removal    bool
}

// Patch starts a set of changes to v.
func (v Value) Patch() *Patch { return &Patch{whole: v} }

// Replace puts the encoded value in the place of part. It reports false if
// part is absent or from elsewhere.
func (p *Patch) Replace(part Value, value any) bool {
	at := p.whole.Offset(part)
	if at >= 0 {
		p.splices = append(p.splices, splice{start: at, end: at + len(part.raw), text: Encode(value).raw})
	}
	return at >= 0
}

// Remove takes an element out of its array, or a member out of its object.
func (p *Patch) Remove(part Value) bool {
	start := p.whole.Offset(part)
	if start <= 0 {
		return false
	}
	end := start + len(part.raw)
	if strings.HasSuffix(strings.TrimRight(p.whole.raw[:start], space), ":") {
		start = p.whole.Offset(p.whole.KeyOf(part))
	}
	p.splices = append(p.splices, splice{start: start, end: end, removal: true})
	return true
}

// openingQuote finds the start of the string that ends text.
func openingQuote(text string) int {
	i := len(text) - 1
	for {
		if i = strings.LastIndexByte(text[:i], '"'); text[i-1] != '\\' {
			return i
		}
	}
}

// Changed reports whether the patch holds any change.
func (p *Patch) Changed() bool { return len(p.splices) > 0 }

// Apply returns the changed value.
func (p *Patch) Apply() Value {
	if len(p.splices) == 0 {
		return p.whole
	}
	slices.SortStableFunc(p.splices, func(a, b splice) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	raw, size, done := p.whole.raw, len(p.whole.raw), 0
	for _, s := range p.splices {
		size += len(s.text) - (s.end - s.start)
	}
	out := make([]byte, 0, max(size, 0)+8)
	for _, s := range p.splices {
		if s.start < done {
			continue
		}
		out = append(append(out, raw[done:s.start]...), s.text...)
		if done = s.end; !s.removal {
			continue
		}
		// One comma goes too: the one before, or for a first element the one after.
		if before := bytes.TrimRight(out, space); before[len(before)-1] == ',' {
			out = before[:len(before)-1]
		} else if after := strings.TrimLeft(raw[done:], space); after[0] == ',' {
			done = len(raw) - len(after) + 1
		}
	}
	return Value{raw: view(append(out, raw[done:]...))}
}

// Set returns the object v with the member at path set to the encoded value.
// A new member goes last, and objects on the way are made where they are missing.
func Set(v Value, value any, path ...string) Value {
	if len(path) == 0 {
		return Encode(value)
	}
	if !v.IsObject() {
		v = Value{raw: "{}"}
	}
	old := v.Get(path[0])
	member := Set(old, value, path[1:]...)
	if old.raw == member.raw {
		return v
	}
	if p := v.Patch(); p.Replace(old, member) {
		return p.Apply()
	}
	body, comma := strings.TrimRight(v.raw[:len(v.raw)-1], space), ","
	if body == "{" {
		comma = ""
	}
	return Value{raw: body + comma + Encode(path[0]).raw + ":" + member.raw + "}"}
}

// Delete returns v without the member at path, and without any repeat of its key.
func Delete(v Value, path ...string) Value {
	p := v.Patch()
	for key, member := range v.At(path[:len(path)-1]...).Members() {
		if key == path[len(path)-1] {
			p.Remove(member)
		}
	}
	return p.Apply()
}

// compact removes the space between tokens and changes nothing else.
func compact(raw string) string { return gjson.Get(raw, "@ugly").Raw }

// Compact returns v on one line, without space between its tokens.
func (v Value) Compact() Value { return Value{raw: compact(v.raw)} }

// Mend replaces invalid UTF-8 and unpaired surrogate escapes by U+FFFD.
func Mend(v Value) Value {
	raw := strings.ToValidUTF8(v.raw, "\uFFFD")
	var out strings.Builder
	done := 0
	for i := 0; i < len(raw); i++ {
		if raw[i] != '\\' {
			continue
		}
		unit, escape := unicodeEscape(raw[i:])
		if escape != valid || unit&0xf800 != 0xd800 {
			i++
		} else if low, escape := unicodeEscape(raw[i+6:]); unit < 0xdc00 && escape == valid && low&0xfc00 == 0xdc00 {
			i += 11
		} else {
			out.WriteString(raw[done:i] + `\ufffd`)
			done = i + 6
		}
	}
	return Value{raw: out.String() + raw[done:]}
}

// Legible returns the members of a broken object that precede its damage, as
// an object of their own.
func Legible(junk string) Value {
	junk = strings.TrimLeft(junk, space+"\x00")
	if !strings.HasPrefix(junk, "{") {
		return Value{}
	}
	var s scanner
	s.mark(junk)
	s.scan(junk)
	end := 1
	for i := 1; i < len(s.nodes) && s.nodes[i].end > 0; i = int(s.nodes[i].next) {
		end = int(s.nodes[i].end)
	}
	v, _ := Parse(junk[:end] + "}") // absent if even that much is broken
	return v
}

// Unbreak escapes stray backslashes and control codes in a broken line. The
// result is absent unless that makes the line valid.
func Unbreak(junk string) Value {
	var out strings.Builder
	inString := false
	for i := 0; i < len(junk); i++ {
		switch c := junk[i]; {
		case c == '\\' && inString:
			if _, escape := unicodeEscape(junk[i:]); escape == valid || i+1 < len(junk) && (commonEscape[junk[i+1]] || junk[i+1] == 'b') {
				i++
			}
			out.WriteByte(c)
			out.WriteByte(junk[i])
		case c < ' ' && inString && c != 0: // zeros stand for bytes that are lost
			fmt.Fprintf(&out, `\u%04x`, c)
		default:
			inString = inString != (c == '"')
			out.WriteByte(c)
		}
	}
	v, _ := Parse(out.String())
	return v
}

// ReplaceText replaces text inside the strings of v, wherever it is stored without optional escapes.
func ReplaceText(v Value, from, to string) Value {
	inner := func(text string) string { raw := Encode(text).raw; return raw[1 : len(raw)-1] }
	if replaced, err := Parse(strings.ReplaceAll(v.raw, inner(from), inner(to))); err == nil {
		return replaced
	}
	return v
}
