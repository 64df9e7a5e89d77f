package tree

import (
	"slices"
	"sync"

	"sess/jsonl"
	"sess/tree/internal/hashing"
)

// A Scan is one pass over a file. A [Decoder] reports to it what each record
// means. Its exported fields are all that is needed to go on later.
type Scan struct {
	Info
	Decoder   Decoder
	Usage     []Usage
	Mark      jsonl.Mark
	Resumable bool
	Broken    bool     // damage that no later line can undo
	IDs       []uint64 // a hash of each entry's id
	Wanted    []uint64 // hashes of parents that have not appeared

	format     Format
	noUsage    bool
	unordered  bool         // see AllowDisorder
	unsteady   bool         // what was read may read differently once the file grows
	tornPolicy bool         // see noteTornPolicy
	seen       *hashing.Set // IDs as a set, while reading
	loader     *loader      // nil while only summarising
	entry      Entry        // see Blank
	err        error
}

// Summarise reads a file for its [Info], and its usage if that is wanted.
func Summarise(f *jsonl.File, formats Formats, withUsage bool) (*Scan, error) {
	sc := &Scan{noUsage: !withUsage}
	return sc, sc.start(f, formats)
}

// Continue reads what a resumable scan has not seen of a file that has grown.
func (sc *Scan) Continue(f *jsonl.File, format Format) error {
	r := jsonl.NewReader(f, sc.Mark)
	defer r.Close()
	sc.format = format
	return sc.run(f, r)
}

func (sc *Scan) start(f *jsonl.File, formats Formats) error {
	r := jsonl.NewReader(f, jsonl.Mark{})
	defer r.Close()
	format, settled, err := recognise(r, f.Path, formats)
	if err != nil {
		return err
	}
	sc.Path = f.Path
	sc.Agent = format.Traits().Name
	sc.Link.Kind = Root
	sc.format = format
	sc.Decoder = format.NewDecoder()
	if sc.loader != nil {
		sc.loader.Format = format
		sc.loader.Decoder = sc.Decoder
	}
	r.Rewind()
	err = sc.run(f, r)
	sc.Resumable = sc.Resumable && settled
	return err
}

var idSets = sync.Pool{New: func() any { return new(hashing.Set) }}

// maxPooledIDs keeps large sets out of the pool, since clearing one would cost every later file.
const maxPooledIDs = 2048

func (sc *Scan) run(f *jsonl.File, r *jsonl.Reader) error {
	sc.seen = idSets.Get().(*hashing.Set)
	for _, id := range sc.IDs {
		sc.seen.Add(id)
	}
	sc.feed(r)
	sc.Wanted = slices.DeleteFunc(sc.Wanted, sc.seen.Has)
	if sc.seen.Len() < maxPooledIDs {
		sc.seen.Clear()
		idSets.Put(sc.seen)
	}
	sc.seen = nil
	sc.Mark, sc.Resumable = r.Mark()
	sc.Resumable = sc.Resumable && !sc.unsteady
	sc.Bytes = f.Stamp.Size
	if sc.Bytes == 0 { // a stream has no size
		sc.Bytes = sc.Mark.Off
	}
	sc.noteEncoding(f.Encoding)
	sc.Damaged = sc.Broken || sc.BadLines.Count > 0 || sc.Headless || len(sc.Wanted) > 0
	return sc.err
}

// A recordJudge is a decoder that knows better than its format what a whole record looks like,
// because that depends on how the file began.
type recordJudge interface {
	IsRecord(v jsonl.Value) bool
}

// instruct tells a reader what the format's records look like.
func (sc *Scan) instruct(r *jsonl.Reader) {
	r.Accept = sc.format.IsRecord
	if judge, ok := sc.Decoder.(recordJudge); ok {
		r.Accept = judge.IsRecord
	}
	if _, mayBe := sc.format.(documentJudge); mayBe || sc.format.Traits().Document {
		r.Document = func(v jsonl.Value) bool { return isDocument(sc.format, v) }
	}
}

// A documentJudge is a format of which only some sessions are one document.
type documentJudge interface {
	IsDocument(v jsonl.Value) bool
}

// isDocument reports whether a value is all of a session.
func isDocument(format Format, v jsonl.Value) bool {
	if judge, ok := format.(documentJudge); ok {
		return judge.IsDocument(v)
	}
	return format.Traits().Document && format.IsRecord(v)
}

func (sc *Scan) feed(r *jsonl.Reader) {
	sc.instruct(r)
	for sc.err == nil && r.Next() {
		rec := r.Record()
		if rec.Flaws != 0 {
			sc.noteFlaws(rec)
		}
		admitted := sc.loader == nil || sc.loader.admit(rec)
		if rec.Flaws&jsonl.Junk != 0 {
			sc.noteTornPolicy(rec)
		}
		if !admitted || !rec.Exists() {
			continue
		}
		sc.Decoder.Decode(sc, rec)
		sc.Records++
	}
	sc.Fail(r.Err())
}

// Include reads the start of another file as part of this session, and returns
// the offset after the last whole line of it.
func (sc *Scan) Include(path string, size int64) (int64, error) {
	f, err := jsonl.Open(path)
	if err != nil {
		return 0, err
	}
	f.Limit(size)
	sc.Bases = append(sc.Bases, path)
	if l := sc.loader; l != nil {
		outer := l.file
		defer func() { l.file = outer }()
		l.file = uint16(len(l.Files))
		l.Files = append(l.Files, f)
	} else {
		defer f.Close()
	}
	r := jsonl.NewReader(f, jsonl.Mark{})
	defer r.Close()
	sc.feed(r)
	mark, _ := r.Mark()
	return mark.Off, nil
}
