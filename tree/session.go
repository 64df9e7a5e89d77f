package tree

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"sess/jsonl"
	"sess/tree/internal/words"
)

// A Session is a loaded file. Its entries always form a forest: a missing
// parent or a cycle leaves a flagged root.
type Session struct {
	Info
	Format  Format
	Decoder Decoder       // the format's own view of the file
	Files   []*jsonl.File // the session's file, then its bases

	Header     jsonl.Value
	HeaderLine int32
	Entries    []Entry // in file order
	Asides     []Entry // records outside the tree, in file order
	Head       int     // where the agent resumes
	Pinned     bool    // someone chose the head, although later entries exist
	Labels     []Bookmark
	Usage      []Usage
	Faults     []Fault // what only the format could notice

	Junk        []Junk     // after the first thousand, neighbours are joined; [Session.EachJunk] has them apart
	SharedLines []int32    // lines on which a record is not alone
	Flaws       jsonl.Flaw // those of all records
	End         int64      // the offset after the last finished line

	embedded    map[Kind]int
	scan        *Scan
	fingerprint uint64 // of the file as it was read
	byID        idTable
	labelOf     map[string]int
	remarks     map[int][]*Entry
}

// A Fault is damage that is particular to a format. Rule is an id of sess-check.
type Fault struct {
	Rule    string
	Line    int32
	Message string
}

// The faults that formats report.
const (
	WrongName      = "wrong-name"
	BaseMissing    = "base-missing"
	BaseChanged    = "base-changed"
	ForeignRecords = "foreign-records"
)

// Close releases the session's files.
func (s *Session) Close() {
	for _, f := range s.Files {
		f.Close()
	}
}

// Park closes them until they are read again. See [jsonl.File.Park].
func (s *Session) Park() {
	for _, f := range s.Files {
		f.Park()
	}
}

// Loaded is false while [LoadOptions.Visit] runs. A format may then leave out
// of its messages what needs later records or other files, such as usage.
func (s *Session) Loaded() bool { return s.byID != nil }

// IDOf is the id of entry i, or "" for [None].
func (s *Session) IDOf(i int) string {
	if i == None {
		return ""
	}
	return s.Entries[i].ID
}

// Parent is the index of entry i's parent.
func (s *Session) Parent(i int) int { return int(s.Entries[i].Parent) }

// Label is the current label of entry i.
func (s *Session) Label(i int) string {
	if at, ok := s.labelOf[s.Entries[i].ID]; ok {
		return s.Labels[at].Text
	}
	return ""
}

// Ref is a selector for entry i.
func (s *Session) Ref(i int) string {
	if e := &s.Entries[i]; e.Is(Shadowed) || !words.SafeID(e.ID) {
		return s.Path + ":L" + strconv.Itoa(int(e.Line))
	}
	return s.Path + ":" + s.Entries[i].ID
}

// Record fetches the stored record of an entry or aside.
func (s *Session) Record(e *Entry) (jsonl.Value, error) {
	if e.Flaws&jsonl.Junk != 0 {
		return s.scan.loader.options.Rescued[e.Off], nil
	}
	return s.Files[e.File].Record(e.Span)
}

// Read fetches the messages that entry i holds.
func (s *Session) Read(i int) ([]Message, error) {
	record, err := s.Record(&s.Entries[i])
	if err != nil {
		return nil, err
	}
	messages := s.Format.Messages(s, &s.Entries[i], record)
	for m := range messages {
		messages[m].Entry = i
	}
	return messages, nil
}

// Stream yields the messages of the given entries.
func (s *Session) Stream(entries []int) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		for _, i := range entries {
			messages, err := s.Read(i)
			if err != nil {
				yield(Message{}, err)
				return
			}
			for _, m := range messages {
				if !yield(m, nil) {
					return
				}
			}
		}
	}
}

// Text is all that entry i says, as plain text.
func (s *Session) Text(i int) (string, error) { return s.Gist(i, jsonl.MaxLine) }

// Gist is like Text, but may leave out what follows the first size bytes of each block.
func (s *Session) Gist(i, size int) (string, error) {
	e := &s.Entries[i]
	record, err := s.Record(e)
	if err != nil {
		return "", err
	}
	if messages := s.Format.Messages(s, e, record); len(messages) > 0 {
		return describe(s.unwrapped(e, messages), size), nil
	}
	return s.Format.Caption(e, record), nil
}

// Holds counts the records of a kind, and the fields that do the same.
func (s *Session) Holds(kind Kind) int {
	n := s.embedded[kind]
	for _, list := range [][]Entry{s.Entries, s.Asides} {
		for i := range list {
			if list[i].Kind == kind {
				n++
			}
		}
	}
	return n
}

// NeedUnheld refuses a session that its agent has loaded.
func (s *Session) NeedUnheld() error { return s.held(s.Format.Holder(&s.Info)) }

// NeedIdle also refuses one that any process keeps open for writing.
func (s *Session) NeedIdle() error {
	if err := s.NeedUnheld(); err != nil || !s.Files[0].HeldOpen() {
		return err
	}
	return s.held("another process")
}

func (s *Session) held(holder string) error {
	if holder == "" {
		return nil
	}
	return Errorf(Refused, s.Path, "the session is held open by %s", holder).Try("close it there first")
}

// Unfinished reports whether the last line is incomplete, as it is while being written.
func (s *Session) Unfinished() bool { return s.Flaws&jsonl.Unfinished != 0 }

// OnDisk reports whether the session came from a regular file rather than a pipe.
func (s *Session) OnDisk() bool { return s.Files[0].Stamp != jsonl.Stamp{} }

// AsideLabels are the labels that a copy of all entries would not carry by itself.
func (s *Session) AsideLabels() []Bookmark {
	if slices.ContainsFunc(s.Asides, func(e Entry) bool { return e.Kind == Label }) {
		return s.Labels
	}
	return nil
}

// InFileOrder lists the entries and asides of the session's own file, as they are stored.
func (s *Session) InFileOrder() []*Entry {
	records := make([]*Entry, 0, len(s.Entries)+len(s.Asides))
	for _, list := range [][]Entry{s.Entries, s.Asides} {
		for i := range list {
			if list[i].File == 0 {
				records = append(records, &list[i])
			}
		}
	}
	slices.SortStableFunc(records, func(a, b *Entry) int { return cmp.Compare(a.Off, b.Off) })
	return records
}
