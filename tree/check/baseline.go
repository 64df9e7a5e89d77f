package check

import (
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/redact"
)

// An accepted finding is identified by facts that stay the same when the session grows or its directory moves.
type accepted struct {
	File     string   `json:"file"` // without its directory
	Session  string   `json:"session"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Entry    string   `json:"entry,omitempty"`
	Line     int32    `json:"line,omitempty"` // only where there is no entry
	Kind     string   `json:"kind,omitempty"` // of a secret
	side     string   // see acceptsRecord
}

func identify(f *Finding) accepted {
	a := accepted{File: filepath.Base(f.Path), Session: string(f.Session), Rule: f.Rule, Severity: f.Severity, Entry: string(f.Entry)}
	if a.Entry == "" {
		a.Line = f.Line
	}
	if f.Leak != nil {
		a.Kind = f.Kind
	}
	return a
}

// anywhere stands for the findings of the same kind that a baseline only counts.
func (a accepted) anywhere() accepted {
	a.Entry = ""
	a.Line = 0
	return a
}

// A baselineLine accepts one finding, or with More that many which were not listed.
type baselineLine struct {
	accepted
	More int `json:"more,omitempty"`
}

const baselineHeader = `{"sessBaseline":1}`

// A Baseline counts the findings that are accepted.
type Baseline map[accepted]int

// FormatBaseline writes a sorted line for each finding, so that it diffs well.
func FormatBaseline(findings []Finding) string {
	var lines []string
	for i := range findings {
		key := identify(&findings[i])
		lines = append(lines, jsonl.Encode(key).Raw()+"\n")
		if more := findings[i].More; more > 0 {
			key.Kind = "" // those that are only counted may be of any kind
			lines = append(lines, jsonl.Encode(baselineLine{key.anywhere(), more}).Raw()+"\n")
		}
	}
	slices.Sort(lines)
	return baselineHeader + "\n" + strings.Join(lines, "")
}

// ParseBaseline reads what [FormatBaseline] wrote.
func ParseBaseline(path, text string) (Baseline, error) {
	records := json.NewDecoder(strings.NewReader(text))
	var header struct{ SessBaseline int }
	if err := records.Decode(&header); err != nil || header.SessBaseline != 1 {
		return nil, tree.Errorf(tree.Misuse, path, "not a baseline").At(1).Try("make one with --write-baseline")
	}
	baseline := Baseline{}
	for {
		var line baselineLine
		err := records.Decode(&line)
		if errors.Is(err, io.EOF) {
			return baseline, nil
		}
		if err != nil {
			done := len(text) - len(strings.TrimLeft(text[records.InputOffset():], " \t\r\n"))
			return nil, tree.Errorf(tree.Misuse, path, "the baseline is damaged: %v", err).At(int32(1 + strings.Count(text[:done], "\n")))
		}
		baseline[line.accepted] += max(line.More, 1)
	}
}

// Accepts reports whether the finding is in the baseline, and uses that line up.
func (b Baseline) Accepts(f *Finding) bool {
	key := identify(f)
	if f.Leak != nil {
		return b.acceptsLeak(key, f.Places)
	}
	return b.take(key) || b.take(key.anywhere())
}

func (b Baseline) take(key accepted) bool {
	if b[key] == 0 {
		return false
	}
	b[key]--
	return true
}

// acceptsLeak tries each place of a secret, since which comes first can change as a session grows.
func (b Baseline) acceptsLeak(key accepted, places []redact.Place) bool {
	for _, place := range places {
		there := key.anywhere()
		there.Entry = place.Entry
		if place.Entry == "" {
			there.Line = max(place.Line, 1)
		}
		if b.take(there) || b.acceptsRecord(there, place.Side) {
			return true
		}
	}
	key = key.anywhere()
	if b.take(key) {
		return true
	}
	key.Kind = ""
	return b.take(key)
}

// acceptsRecord honours a line without a kind, as the first release wrote them. Such a line stands for all the secrets of
// one record or one side file, so it is not used up. It does not name its side file: the first to ask for it keeps it.
func (b Baseline) acceptsRecord(key accepted, side string) bool {
	key.Kind = ""
	key.Severity = Error
	owned := key
	owned.side = side
	if side != "" && b[owned] == 0 && b.take(key) {
		b[owned] = 1
	}
	return b[owned] > 0
}
