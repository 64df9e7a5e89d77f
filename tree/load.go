package tree

import (
	"cmp"
	"slices"
	"strings"

	"sess/jsonl"
)

// LoadOptions adjust [Load]. The zero value suits most uses.
type LoadOptions struct {
	// AsAgent leaves out records that share a line, as agents do.
	AsAgent bool
	// Rescued holds records to read in the place of junk, by its offset.
	Rescued map[int64]jsonl.Value
	// Usage fills Session.Usage.
	Usage bool
	// Visit sees each entry and aside while its record is at hand, which saves
	// reading it again. Parents are not resolved yet.
	Visit func(s *Session, e *Entry, record jsonl.Value, aside bool)
	// Done sees the session once it is whole. Its error fails the load.
	Done func(s *Session) error
}

// Load reads a session. It takes over f, which [Session.Close] or a failure closes.
func Load(f *jsonl.File, formats Formats, options LoadOptions) (*Session, error) {
	s := &Session{Files: []*jsonl.File{f}, Head: None, embedded: map[Kind]int{}}
	s.Path = f.Path
	sc := &Scan{noUsage: !options.Usage, loader: &loader{Session: s, options: options, words: map[string]string{}}}
	if err := sc.start(f, formats); err != nil {
		s.Close()
		return nil, err
	}
	s.Info = sc.Info
	s.Usage = sc.Usage
	s.scan = sc
	s.fingerprint, _ = f.Fingerprint(f.Stamp.Size) // a failure only makes Extend decline
	s.End = sc.Bytes
	if s.Unfinished() {
		s.End = s.Junk[len(s.Junk)-1].Off
	}
	s.Labels = slices.DeleteFunc(s.Labels, func(b Bookmark) bool { return b.Text == "" })
	for i, b := range s.Labels {
		s.labelOf[b.Target] = i
	}
	s.indexIDs()
	s.Decoder.Finish(s)
	s.CutCycles()
	if s.OnDisk() {
		FactsOf(s.Format, &s.Info).Apply(&s.Info)
	}
	if completer, ok := s.Format.(Completer); ok {
		completer.Complete([]*Info{&s.Info})
	}
	if options.Done != nil {
		if err := options.Done(s); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Open loads the session at path.
func Open(path string, formats Formats, options LoadOptions) (*Session, error) {
	f, err := jsonl.Open(path)
	if err != nil {
		return nil, err
	}
	return Load(f, formats, options)
}

// Extend reads the entries appended since, and makes the last one the head. It
// reports false if the file has changed in another way and must be loaded anew.
func (s *Session) Extend() (bool, error) {
	f, err := jsonl.Open(s.Path)
	if err != nil {
		return false, err
	}
	old := s.Files[0]
	firstNew := len(s.Entries)
	if !s.scan.Resumable || !f.GrewFrom(old.Stamp, s.fingerprint) || !s.scan.Mark.Continues(f) {
		f.Close()
		return false, nil
	}
	old.Close()
	s.Files[0] = f
	s.remarks = nil
	s.fingerprint, err = f.Fingerprint(f.Stamp.Size)
	scanErr := s.scan.Continue(f, s.Format)
	s.makeRoom(firstNew)
	for i := firstNew; i < len(s.Entries); i++ {
		s.Entries[i].Parent = int32(s.Index(s.Entries[i].ParentID))
		s.Head = i
		s.indexID(i)
	}
	return true, cmp.Or(err, scanErr)
}

// A loader keeps what a scan reports.
type loader struct {
	*Session
	options LoadOptions
	file    uint16            // the index among Files of the one being read
	words   map[string]string // one copy of each type, role and model

	afterJunk  bool // the last thing read was junk
	joinedJunk bool // some of Junk stands for several pieces
}

// admit notes a record's flaws, and reports whether it is to be decoded.
func (l *loader) admit(rec *jsonl.Record) bool {
	shared := rec.Flaws&jsonl.Shared != 0
	if l.file == 0 { // the flaws of a base are not this file's
		l.Flaws |= rec.Flaws
		if rec.Flaws&jsonl.Junk != 0 {
			l.addJunk(rec)
			rec.Value = l.options.Rescued[rec.Off]
		} else if n := len(l.SharedLines); shared && (n == 0 || l.SharedLines[n-1] != rec.Line) {
			l.SharedLines = append(l.SharedLines, rec.Line)
		}
		l.afterJunk = rec.Flaws&jsonl.Junk != 0
	}
	return !l.options.AsAgent || !shared || l.agentSplits(rec.Line)
}

// agentSplits reports whether the agent finds a record on a line that it shares with what has been read so far.
func (l *loader) agentSplits(line int32) bool {
	followsJunk := len(l.Junk) > 0 && l.Junk[len(l.Junk)-1].Line == line
	return l.Format.Traits().SplitsLines && !followsJunk
}

// word is the one kept copy of a text that many entries repeat.
func (l *loader) word(text string) string {
	if text == "" {
		return ""
	}
	kept, ok := l.words[text]
	if !ok {
		kept = strings.Clone(text)
		l.words[kept] = kept
	}
	return kept
}

// enoughToEstimate is how many entries it takes to guess the rest from the size of the file.
const enoughToEstimate = 256

// likelyRest estimates how many entries follow the n that lie before an offset.
// Growing once to that size keeps the peak of memory near the final size.
func (l *loader) likelyRest(n int, off int64) int {
	const (
		margin      = 1.05
		leastGrowth = 0.25
		mostGrowth  = 16
		lastGrowth  = 8
	)
	unread := float64(l.Files[0].Stamp.Size-off) / float64(off+1)
	growth := max(unread*margin, leastGrowth)
	if growth > mostGrowth { // too early to tell; stop well short, so that the next step has little to copy
		growth = min(growth/lastGrowth, mostGrowth)
	}
	return int(float64(n) * growth)
}

// add appends a copy of an entry that no longer points into the reader's buffer.
func (l *loader) add(from *Entry, rec *jsonl.Record, list *[]Entry) {
	n := len(*list)
	if n == cap(*list) && n >= enoughToEstimate && l.file == 0 {
		*list = slices.Grow(*list, l.likelyRest(n, rec.Off))
	}
	*list = append(*list, Entry{
		ID: strings.Clone(from.ID), Ref: strings.Clone(from.Ref),
		Type: l.word(from.Type), Role: l.word(from.Role), Model: l.word(from.Model), Tag: l.word(from.Tag),
		Time: from.Time, Span: rec.Span, Parent: from.Parent, Flags: from.Flags, Kind: from.Kind, Flaws: rec.Flaws, File: l.file,
	})
	e := &(*list)[n]
	if n > 0 && (*list)[n-1].ID == from.ParentID {
		e.ParentID = (*list)[n-1].ID
	} else {
		e.ParentID = strings.Clone(from.ParentID)
	}
	if l.options.Visit != nil {
		l.options.Visit(l.Session, e, rec.Value, list == &l.Asides)
	}
}

func (l *loader) setLabel(b Bookmark) {
	if l.labelOf == nil {
		l.labelOf = map[string]int{}
	}
	i, known := l.labelOf[b.Target]
	switch {
	case known:
		l.Labels[i] = b
		if b.Text == "" {
			delete(l.labelOf, b.Target)
		}
	case b.Text != "":
		l.labelOf[b.Target] = len(l.Labels)
		l.Labels = append(l.Labels, b)
	}
}
