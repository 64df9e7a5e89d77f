package jsonl

import (
	"fmt"
	"strings"
	"unicode/utf16"
	"unsafe"

	"github.com/segmentio/asm/utf8"
)

// Ways to get valid JSON out of what is not.

// IsUTF8 reports whether the stored text is valid UTF-8. On text with some accents,
// the standard library's test would take as long as all the scanning.
func (v Value) IsUTF8() bool { return utf8.Valid(unsafe.Slice(unsafe.StringData(v.raw), len(v.raw))) }

// Mend replaces invalid UTF-8 and unpaired surrogate escapes by U+FFFD.
func Mend(v Value) Value {
	if v.IsUTF8() && !strings.Contains(v.raw, `\u`) { // as nearly all are
		return Value{raw: v.raw}
	}
	raw := strings.ToValidUTF8(v.raw, "\uFFFD")
	var out strings.Builder
	done := 0
	for i := 0; i < len(raw); i++ {
		if raw[i] != '\\' {
			continue
		}
		unit, escape := unicodeEscape(raw[i:])
		switch {
		case escape != valid || !utf16.IsSurrogate(unit):
			i++ // the escaped byte may be a backslash itself
		case completesPair(unit, raw[i+escapeSize:]):
			i += 2*escapeSize - 1
		default:
			out.WriteString(raw[done:i] + `\ufffd`)
			done = i + escapeSize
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
			if startsEscape(junk[i:]) {
				out.WriteString(junk[i : i+2])
				i++
			} else {
				out.WriteString(`\\`)
			}
		case c < ' ' && inString && c != 0: // zeros stand for bytes that are lost
			fmt.Fprintf(&out, `\u%04x`, c)
		default:
			if c == '"' {
				inString = !inString
			}
			out.WriteByte(c)
		}
	}
	v, _ := Parse(out.String())
	return v
}
