package jsonl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// Encode turns a Go value into JSON, leaving <, > and & unescaped. It panics
// on a type that has no JSON form, which is a mistake in the caller.
func Encode(value any) Value {
	if v, ok := value.(Value); ok && v.Exists() {
		return v
	}
	e := encoders.Get().(*encoder)
	if err := e.Encode(value); err != nil {
		panic(err)
	}
	raw := e.line[:len(e.line)-1]
	e.line = ""
	encoders.Put(e)
	return Value{raw: raw}
}

// An encoder keeps the line that it has written, which encoding/json hands over in one piece.
type encoder struct {
	*json.Encoder
	line string
}

func (e *encoder) Write(p []byte) (int, error) {
	e.line += string(p)
	return len(p), nil
}

var encoders = sync.Pool{New: func() any {
	e := new(encoder)
	e.Encoder = newEncoder(e)
	return e
}}

func newEncoder(w io.Writer) *json.Encoder {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	return e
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
		i = strings.LastIndexByte(text[:i], '"')
		if text[i-1] != '\\' {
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
	// Of two that start together the outer comes first, so that the inner is skipped.
	slices.SortStableFunc(p.splices, func(a, b splice) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	raw := p.whole.raw
	size := len(raw)
	for _, s := range p.splices {
		size += len(s.text) - (s.end - s.start)
	}
	out := make([]byte, 0, max(size, 0)) // nested changes can make the estimate too low
	done := 0
	for _, s := range p.splices {
		if s.start < done {
			continue
		}
		out = append(append(out, raw[done:s.start]...), s.text...)
		done = s.end
		if !s.removal {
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
	body := strings.TrimRight(v.raw[:len(v.raw)-1], space)
	comma := ","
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

// ReplaceText replaces text inside the strings of v, wherever it is stored without optional escapes.
func ReplaceText(v Value, from, to string) Value {

	if replaced, err := Parse(strings.ReplaceAll(v.raw, escapeText(from), escapeText(to))); err == nil {
		return replaced
	}
	return v
}
