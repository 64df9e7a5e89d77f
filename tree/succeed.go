package tree

import (
	"io"
	"strconv"
	"strings"

	"sess/jsonl"
)

// What a draft needs in order to take the place of its source, which may be damaged, and may still grow.

// Succession is how the draft's file replaces its source's. The caller adds where both go.
func (d *Draft) Succession() jsonl.Replacement {
	s := d.Source
	r := jsonl.Replacement{Old: s.Files[0], Used: s.Bytes, Write: d.Render, Carry: d.carrier()}
	if d.Mends || d.Masks {
		return r
	}
	if len(s.Junk) > 0 || len(s.SharedLines) > 0 || s.Flaws != 0 {
		r.Used = s.BeforeTail()
		r.Write = func(w io.Writer) error { return d.renderWithDamage(w, r.Used) }
	}
	return r
}

// BeforeTail is where a last line starts that may still be being written, or else the size of the file.
func (s *Session) BeforeTail() int64 {
	if last := len(s.Junk) - 1; last >= 0 && s.Unfinished() && s.Junk[last].Off >= s.End {
		return s.Junk[last].Off
	}
	return s.Bytes
}

// carrier adapts a record that was appended to the source after it was read. It
// is transformed like the others, and hangs from something that the new file has.
func (d *Draft) carrier() func(jsonl.Value) jsonl.Value {
	o := d.Output()
	return func(record jsonl.Value) jsonl.Value {
		if rehanger, ok := d.Format.(Rehanger); ok {
			record = rehanger.Rehang(record, o.successor)
		}
		e := Entry{Kind: Other, Parent: None}
		if policy := d.Format.Traits().PolicyType; policy != "" && strings.Contains(record.Raw(), strconv.Quote(policy)) {
			e.Kind = Policy
		}
		return o.Transformed(d.Source, &e, record)
	}
}

// successor is the id of the item that stands for an entry of the source.
func (o *Output) successor(id string) string {
	s := o.Source
	at := s.Index(id)
	if at == None { // it arrived later, too
		return id
	}
	if at == s.Head {
		return o.IDOf(o.Head)
	}
	for at != None && o.Position(s, at) == None {
		at = s.Parent(at)
	}
	return o.IDOf(o.Position(s, at))
}

// MapIDs passes the ids that a record has under some keys through to, for a [Rehanger]. An empty one becomes null.
func MapIDs(record jsonl.Value, to func(id string) string, keys ...string) jsonl.Value {
	for _, key := range keys {
		if id := record.Get(key).Str(); id != "" && to(id) != id {
			record = jsonl.Set(record, Optional(to(id)), key)
		}
	}
	return record
}

// renderWithDamage is Render with all that the source holds besides its records, up to an offset.
func (d *Draft) renderWithDamage(w io.Writer, end int64) error {
	s := d.Source
	clean, err := d.Preview(LoadOptions{})
	if err != nil {
		return err
	}
	defer clean.Close()
	old, err := s.spans(end)
	if err != nil {
		return err
	}
	rendered, err := clean.spans(clean.Bytes)
	if err != nil {
		return err
	}
	out := splicer{w: w}
	if len(old) == len(rendered) && !d.Output().Rearranged() {
		out.recordForRecord(s.Files[0], old, clean.Files[0], rendered, end)
	} else {
		out.junkByEntry(s, clean, end)
	}
	return out.err
}

// spans lists where the file's records are, headers too, up to an offset.
func (s *Session) spans(end int64) (spans []jsonl.Span, err error) {
	r := jsonl.NewReader(s.Files[0], jsonl.Mark{})
	defer r.Close()
	r.Accept = s.Format.IsRecord
	for r.Next() && r.Record().Off < end {
		if r.Record().Exists() {
			spans = append(spans, r.Record().Span)
		}
	}
	return spans, r.Err()
}

// A splicer copies parts of files, and keeps its first error.
type splicer struct {
	w   io.Writer
	err error
}

func (out *splicer) copy(f *jsonl.File, start, end int64) {
	if out.err == nil && start < end {
		_, out.err = io.Copy(out.w, io.NewSectionReader(f, start, end-start))
	}
}

func (out *splicer) newline() {
	if out.err == nil {
		_, out.err = io.WriteString(out.w, "\n")
	}
}

// recordForRecord keeps every byte between the records.
func (out *splicer) recordForRecord(old *jsonl.File, was []jsonl.Span, rendered *jsonl.File, now []jsonl.Span, end int64) {
	var done int64
	for i := range was {
		out.copy(old, done, was[i].Off)
		out.copy(rendered, now[i].Off, now[i].End())
		done = was[i].End()
	}
	out.copy(old, done, end)
}

// startsLine is false for an entry that is a part of a larger record.
func (s *Session) startsLine(e *Entry) bool {
	before, _ := s.Files[0].Bytes(jsonl.Span{Off: max(e.Off-1, 0), Len: 1}) // copying it will report a failure
	return e.Off == 0 || before == "\n"
}

// junkByEntry puts each damaged line before the first entry that followed it.
func (out *splicer) junkByEntry(s, rendered *Session, end int64) {
	var done int64
	junk := s.Junk
	writeJunkBefore := func(offset int64) {
		for ; len(junk) > 0 && junk[0].Off < offset; junk = junk[1:] {
			out.copy(s.Files[0], junk[0].Off, junk[0].End())
			out.newline()
		}
	}
	for i := range rendered.Entries {
		e := &rendered.Entries[i]
		if was := s.Index(e.ID); was != None && rendered.startsLine(e) {
			out.copy(rendered.Files[0], done, e.Off)
			done = e.Off
			writeJunkBefore(s.Entries[was].Off)
		}
	}
	out.copy(rendered.Files[0], done, rendered.Bytes)
	writeJunkBefore(end)
}
