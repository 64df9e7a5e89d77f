// Package redact finds and masks credentials in stored records.
//
// A [Redactor] is set up with what to look for. [Redactor.Survey] then lists the secrets of one session, and gives a
// redactor that knows the session's format and masks those secrets wherever else they occur.
package redact

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/redact/internal/detect"
)

// A Redactor masks well-known shapes of credentials, and whatever else it is
// given. Once set up, it is safe for concurrent use.
type Redactor struct {
	detectors []detect.Detector
	allowed   []detect.Allowance
	users     []string // whose names are taken out of paths
	hidesHome bool
	scanner   func() *detect.Scanner

	format  tree.Format // nil if it is not known
	isClean bool        // a survey has found nothing to mask
}

// New makes a redactor for the well-known shapes.
func New() *Redactor {
	r := new(Redactor)
	r.add(detect.BuiltIn()...)
	return r
}

// add extends what is looked for. The scanner is built when it is first needed.
func (r *Redactor) add(detectors ...detect.Detector) {
	r.detectors = append(r.detectors, detectors...)
	r.scanner = sync.OnceValue(func() *detect.Scanner {
		all := slices.Clip(r.detectors)
		if r.hidesHome {
			all = append(all, detect.Homes(r.users), detect.Owners(r.users))
		}
		return detect.NewScanner(all, r.allowed)
	})
}

// AddPattern masks whatever a regular expression matches.
func (r *Redactor) AddPattern(pattern string) error {
	compiled, err := regexp.Compile("(" + pattern + ")")
	if _, alone := regexp.Compile(pattern); alone != nil || err != nil {
		// Not the pattern itself, which may spell out a secret.
		return tree.Errorf(tree.Misuse, "", "a --redact-pattern is not a valid regular expression").Try("the syntax is RE2")
	}
	r.add(detect.Rule{Kind: "pattern", Pattern: compiled, Group: 1}.Detector())
	return nil
}

const listedKind = "listed-secret"

// AddValue masks an exact text, however it is escaped or encoded.
func (r *Redactor) AddValue(value string) {
	if value != "" {
		r.addValue(value, detect.Match{Kind: listedKind, Secret: value})
	}
}

// isSecretLine reports whether one line of a longer secret is a secret too.
func isSecretLine(line string) bool {
	const long = 32
	return !strings.Contains(line, " ") && (len(line) >= long || detect.LooksRandom(line))
}

// addValue also looks for its lines by themselves, since diffs are stored as lists of lines.
func (r *Redactor) addValue(value string, like detect.Match) {
	r.add(detect.Value(value, like)...)
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if line != value && isSecretLine(line) {
			r.add(detect.Value(line, like)...)
		}
	}
}

// AnonymizePaths replaces the user's name in home directories, and in the
// folder names that agents make of the given directories.
func (r *Redactor) AnonymizePaths(dirs ...string) {
	r.hidesHome = true
	homes := detect.NewScanner([]detect.Detector{detect.Homes(nil)}, nil)
	for _, dir := range dirs {
		for _, m := range homes.Find(dir, detect.Personal) {
			r.addUser(m.Secret)
		}
	}
	var elsewhere []detect.Detector
	home := host.Home()
	if len(home) > len("/root") && home != "/home/"+detect.Anonymous && len(homes.Find(home, detect.Personal)) == 0 {
		elsewhere = append(elsewhere, detect.Directory(home))
	}
	r.add(elsewhere...)
}

// mostUsers bounds the names that are looked for one by one.
const mostUsers = 100

func (r *Redactor) addUser(name string) {
	if name != detect.Anonymous && len(r.users) < mostUsers && !slices.Contains(r.users, name) {
		r.users = append(r.users, name)
		r.add(detect.Dashed(name))
	}
}

// AnonymizeEmails replaces email addresses.
func (r *Redactor) AnonymizeEmails() { r.add(detect.Emails()) }

// Counts says how many of each kind were masked.
type Counts map[string]int

// apply makes the changes that hits call for, and counts them.
func (counts Counts) apply(text string, hits []hit) string {
	if len(hits) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, h := range hits {
		counts[h.match.Kind]++
		out.WriteString(text[done:h.Start])
		out.WriteString(h.Text)
		done = h.End
	}
	return out.String() + text[done:]
}

// Text masks plain text.
func (r *Redactor) Text(text string, counts Counts) string { return counts.apply(text, r.inText(text)) }

// Record masks the strings of a record, wherever they are. Ids, settings, signatures
// and image data are left alone, and so is every byte outside a match.
func (r *Redactor) Record(record jsonl.Value, counts Counts) jsonl.Value {
	return r.record(record, r.format, counts)
}

func (r *Redactor) record(record jsonl.Value, format tree.Format, counts Counts) jsonl.Value {
	hits := r.inRecord(record, format)
	if len(hits) == 0 {
		return record
	}
	masked, err := jsonl.Parse(counts.apply(record.Raw(), hits))
	if err != nil {
		panic("redact: masking broke a record: " + err.Error())
	}
	return masked
}

// File masks a side file: as records if it is JSON Lines, or else as text.
func (r *Redactor) File(content string, counts Counts) string {
	return counts.apply(content, r.inFile(content, true))
}

// Side masks the decoded content of a side file. Only one that is named as JSON can hold the agent's own records.
func (r *Redactor) Side(name, content string, counts Counts) string {
	hits := r.inFile(content, holdsRecords(name))
	if isBinary(content) {
		keepLengths(hits)
	}
	return counts.apply(content, hits)
}

// Kinds names the kinds of credentials in stored text.
func (r *Redactor) Kinds(stored string) []string {
	counts := Counts{}
	r.File(stored, counts)
	return slices.Sorted(maps.Keys(counts))
}

// Draft masks all that a draft writes. That comes before whatever else it
// alters, since a secret that is cut short no longer has its shape.
func (r *Redactor) Draft(d *tree.Draft, counts Counts) {
	d.Masks = true
	d.Transform(tree.Transform{Early: true, Uniform: true, Apply: func(s *tree.Session, e *tree.Entry, record jsonl.Value) jsonl.Value {
		if e.Kind == tree.Policy {
			return record
		}
		masked := r.record(record, s.Format, counts)
		if deriver, derives := s.Format.(tree.Deriver); derives && !r.isClean {
			without, dropped := deriver.DropDerived(record, masked)
			if dropped != "" {
				counts[dropped]++
			}
			return without
		}
		return masked
	}})
	// These are written from the draft itself, and counted where they are stored.
	d.Name = r.Text(d.Name, Counts{})
	d.Cwd = r.place(d.Cwd)
	d.Link.ParentPath = r.place(d.Link.ParentPath)
	d.Labels = slices.Clone(d.Labels)
	for i := range d.Labels {
		d.Labels[i].Text = r.Text(d.Labels[i].Text, Counts{})
	}
}

func (r *Redactor) place(path string) string {
	return Counts{}.apply(path, hitsOf(r.scanner().Find(path, inPlaces)))
}
