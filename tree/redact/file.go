package redact

import (
	"path/filepath"
	"strings"

	"sess/jsonl"
)

func (r *Redactor) inText(text string) []hit { return hitsOf(r.scanner().Find(text, inText)) }

// holdsRecords reports whether a side file, compressed or kept as a backup, is named as JSON.
func holdsRecords(name string) bool { return strings.Contains(filepath.Base(name), ".json") }

// inFile searches a whole file: as one JSON value, as lines of them, or else as text.
func (r *Redactor) inFile(content string, asRecords bool) []hit {
	if hits, isJSON := r.inJSON(content, asRecords); isJSON {
		return hits
	}
	first, _, _ := strings.Cut(content, "\n")
	if v, _ := jsonl.Parse(first); !v.IsObject() {
		return r.inText(content)
	}
	// Lines that are no JSON are searched together, since a key takes several.
	var hits []hit
	textStart, at := 0, 0
	for line := range strings.Lines(content) {
		if found, isJSON := r.inJSON(line, asRecords); isJSON {
			hits = append(hits, shift(r.inText(content[textStart:at]), textStart)...)
			hits = append(hits, shift(found, at)...)
			textStart = at + len(line)
		}
		at += len(line)
	}
	return append(hits, shift(r.inText(content[textStart:]), textStart)...)
}

func (r *Redactor) inJSON(text string, asRecord bool) (hits []hit, isJSON bool) {
	v, err := jsonl.Parse(text)
	if err != nil || (!v.IsObject() && !v.IsArray()) {
		return nil, false
	}
	root := part{Value: v, free: !asRecord || v.IsArray()}
	hits = r.search(r.format, r.scanner().Clues(v.Raw())).run(root)
	return shift(hits, strings.IndexByte(text, v.Raw()[0])), true
}

// isBinary goes by the start, where a database and its like have a NUL byte. A log that a crash has padded has those later.
func isBinary(content string) bool {
	const start = 32
	return strings.Contains(content[:min(len(content), start)], "\x00")
}

// keepLengths pads or cuts each mask to the length of what it hides, since a binary file finds its parts by their offsets.
func keepLengths(hits []hit) {
	for i := range hits {
		h := &hits[i]
		length := h.End - h.Start
		h.Text = (h.Text + strings.Repeat("*", length))[:length]
	}
}
