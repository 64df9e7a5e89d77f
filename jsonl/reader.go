package jsonl

import (
	"bytes"
	"io"
	"strings"
	"sync"
)

// Flaw says what is unusual about a [Record].
type Flaw uint8

// Flaws combine. With Junk, the record has no value.
const (
	Shared        Flaw = 1 << iota // its line holds something else too
	Reflowed                       // it was indented, or an element of an array
	LoneSurrogate                  // a string holds half of a surrogate pair
	Junk                           // these bytes are no record
	Padding                        // junk that is only NULs or a byte order mark
	Unfinished                     // junk that ends the file without a newline
)

// A Record is a JSON object, or a run of bytes that should have been one.
type Record struct {
	Value
	Span
	Flaws Flaw
	Text  string // the bytes of junk, good until the next record
	Cause string // what is wrong with them
}

// Two causes of junk that callers tell from invalid JSON. The second is a prefix.
const (
	CauseShort  = "the record is cut short"
	CauseStream = "the stream breaks off: "
)

// A Mark is a place at which reading can start again.
type Mark struct {
	Off     int64
	Line    int32
	MidLine bool // after a record whose newline has not been written yet
}

// A Reader yields the records of a [File] in order.
type Reader struct {
	// Accept tells a record from an object nested in a broken one. It is asked
	// only around damage. If it is nil, any object is a record.
	Accept func(Value) bool
	// Document tells an object that is a whole file's content. If such an object is cut short,
	// the reader closes it after the last whole element of the array that the cut goes through.
	// Text in front of it and the rest after it are junk. If it is nil, nothing is a document.
	Document func(Value) bool

	file    *File
	scanner scanner
	record  Record
	err     error

	buf  []byte
	base int64 // the file offset of buf[0]
	pos  int
	line int32
	eof  bool

	array    bool  // the records are the elements of one array
	damaged  bool  // junk has been found
	begun    bool  // a record has been read
	cutShort bool  // the last record was a document that had to be closed
	unsteady bool  // what was read may read differently once the file grows
	oneLine  int64 // before this offset records are sought line by line, since one that spans lines has failed
	salvage  salvage
	mark     Mark

	scouts     *scouting // while there are any, buf is empty
	aloneUntil int64     // the offset before which none are sent out
}

const (
	bufferSize = 256 << 10
	longLine   = 4 << 20 // from this length on, a line is measured before the buffer grows for it
	causeLong  = "the line is longer than the limit of 256 MiB"
	causeDeep  = "the JSON is nested deeper than the limit of 10,000"
)

var readers = sync.Pool{New: func() any { return &Reader{buf: make([]byte, 0, bufferSize)} }}

// NewReader reads f from a mark; the zero Mark is the start. Close the reader
// to let the next one use its buffer.
func NewReader(f *File, from Mark) *Reader {
	r := readers.Get().(*Reader)
	*r = Reader{file: f, buf: r.buf[:0], scanner: r.scanner, base: from.Off, line: max(from.Line, 1), mark: from}
	r.aloneUntil = from.Off + scoutsRest
	if from.Off == 0 {
		r.begin()
	}
	return r
}

// Rewind goes back to the start of the file, reusing what is still buffered.
func (r *Reader) Rewind() {
	r.dismissScouts()
	buf, eof := r.buf, r.eof
	if r.base != 0 {
		buf = buf[:0]
		eof = false
	}
	*r = Reader{file: r.file, buf: buf, eof: eof, scanner: r.scanner, line: 1, aloneUntil: scoutsRest}
	r.begin()
}

// begin steps over a byte order mark, and over the bracket of an array of records.
func (r *Reader) begin() {
	if len(r.buf) == 0 {
		r.fill()
	}
	if r.file.Encoding&BOM != 0 {
		r.pos = min(len(bom), len(r.buf))
	}
	rest, isArray := strings.CutPrefix(strings.TrimLeft(view(r.buf[r.pos:]), space), "[")
	if isArray && strings.HasPrefix(strings.TrimLeft(rest, space), "{") {
		r.line += int32(bytes.Count(r.buf[:len(r.buf)-len(rest)], []byte("\n")))
		r.pos = len(r.buf) - len(rest)
		r.array = true
		r.unsteady = true
	}
}

// Close ends the use of the reader and of the values it gave out.
func (r *Reader) Close() {
	r.dismissScouts()
	if cap(r.buf) == bufferSize {
		readers.Put(r)
	}
}

// Record is what Next found.
func (r *Reader) Record() *Record { return &r.record }

// Keep returns the value of the current record, made to last until Rewind or Close. Junk has none.
func (r *Reader) Keep() Value {
	raw := r.record.raw
	if !r.eof { // once the buffer holds the end of the file, nothing is read over it
		raw = strings.Clone(raw)
	}
	kept, _ := Parse(raw) // this is for its outline; only junk fails
	return kept
}

// Err is what stopped Next, or nil at the end of the file.
func (r *Reader) Err() error { return r.err }

// Mark says where to go on once the file has grown. It reports false if the
// file would have to be read from its start.
func (r *Reader) Mark() (Mark, bool) { return r.mark, !r.unsteady && r.file.Plain() }

// Continues reports whether reading f from m gives what reading it whole would.
func (m Mark) Continues(f *File) bool {
	if !m.MidLine {
		return true
	}
	var next [1]byte
	return f.readFull(next[:], m.Off) == nil && next[0] == '\n'
}

// Next advances to the next record or piece of junk.
func (r *Reader) Next() bool {
	if r.cutShort {
		r.cutShort = false
		r.takeJunk(len(r.buf)-r.pos, CauseShort)
		return true
	}
	for r.err == nil {
		if r.scouts != nil && r.nextScouted() {
			return true
		}
		if r.salvage.active && r.nextSalvaged() {
			return true
		}
		if r.pos == len(r.buf) {
			if r.eof {
				return r.reportCut()
			}
			r.fill()
			continue
		}
		switch c := r.buf[r.pos]; {
		case c == '\n':
			r.pos++
			r.line++
			r.mark = Mark{Off: r.offset(), Line: r.line}
			if r.mark.Off >= r.aloneUntil {
				r.considerScouts()
			}
		case isBlank(c), r.array && (c == ',' || c == ']'):
			r.pos++
		case r.nextWhole():
			return true
		}
	}
	return false
}

// isBlank reports whether c is space within a line.
func isBlank(c byte) bool { return c == ' ' || c == '\r' || c == '\t' }

func (r *Reader) offset() int64 { return r.base + int64(r.pos) }

// nextWhole takes the record at pos if it is intact. Otherwise it reads more
// of the file, or hands the line to salvage.
func (r *Reader) nextWhole() bool {
	text := view(r.buf[r.pos:])
	complete := r.eof // reading more would add nothing to text
	if r.offset() < r.oneLine {
		if end := strings.IndexByte(text, '\n'); end >= 0 {
			text = text[:end]
			complete = true
		}
	}
	end, v := r.scanner.scan(text)
	next := end
	for v == valid && next < len(text) && isBlank(text[next]) {
		next++
	}
	endsText := v == valid && next == len(text)
	switch {
	case v == tooDeep:
		r.refuse(causeDeep)
	case !complete && (v == short || endsText):
		r.fill()
	case v == valid && text[0] == '{' && (r.array || endsText || text[next] == '\n') && r.plausible(end):
		if end > MaxLine {
			r.refuse(causeLong)
			return false
		}
		r.take(end, 0)
		if r.eof && r.pos+next-end == len(r.buf) {
			r.mark = Mark{Off: r.base + int64(len(r.buf)), Line: r.line, MidLine: true}
		}
		return true
	default:
		// A record cut after a comma or colon may yet go on in the next line.
		if v == short && r.scanner.newlines > 0 {
			r.unsteady = true
		}
		if r.nextDocument() {
			return true
		}
		r.oneLine = max(r.oneLine, r.offset()+int64(end))
		r.startSalvage()
	}
	return false
}

// plausible keeps the pieces of a broken indented record from passing as records.
func (r *Reader) plausible(end int) bool {
	hasOwnLine := r.scanner.newlines == 0 && !r.array
	return !r.damaged || hasOwnLine || r.accepts(end)
}

func (r *Reader) accepts(end int) bool { return r.Accept == nil || r.Accept(r.scanner.result(end)) }

// take makes the value just scanned the current record.
func (r *Reader) take(size int, flaws Flaw) {
	if r.scanner.newlines > 0 || r.array {
		flaws |= Reflowed
		r.unsteady = true
	}
	if r.scanner.loneSurrogate {
		flaws |= LoneSurrogate
	}
	r.begun = true
	r.record = Record{Value: r.scanner.result(size), Span: Span{r.offset(), int32(size), r.line}, Flaws: flaws}
	r.pos += size
	r.line += int32(r.scanner.newlines)
}

// reportCut yields a last piece of junk if a compressed stream broke off.
func (r *Reader) reportCut() bool {
	reported := r.record.Flaws&Junk != 0 && r.record.Len == 0
	if r.file.spool == nil || r.file.spool.cut == nil || reported {
		return false
	}
	r.record = Record{Span: Span{Off: r.offset(), Line: r.line}, Flaws: Junk, Cause: CauseStream + r.file.spool.cut.Error()}
	return true
}

func (r *Reader) refuse(cause string) { r.err = &LimitError{r.file.Path, int(r.line), cause} }

// fill drops the bytes before pos and reads more, growing the buffer if needed.
func (r *Reader) fill() {
	kept := r.buf[r.pos:]
	r.base = r.offset()
	r.pos = 0
	if len(kept) > cap(r.buf)/2 {
		size := r.room(kept)
		if size == 0 {
			return
		}
		r.buf = make([]byte, 0, size)
	}
	r.buf = append(r.buf[:0], kept...)
	n, err := r.file.ReadAt(r.buf[len(kept):cap(r.buf)], r.base+int64(len(kept)))
	r.buf = r.buf[:len(kept)+n]
	r.scanner.mark(view(r.buf))
	r.eof = err != nil
	if err != io.EOF {
		r.err = err
	}
}

// room is the buffer size for a record that starts with kept, or 0 if it is
// past the limit. A long line is measured first, so that refusing it takes no
// memory and accepting it one allocation.
func (r *Reader) room(kept []byte) int {
	if len(kept) > MaxLine+1 {
		r.refuse(causeLong)
		return 0
	}
	if len(kept) < longLine || r.array || bytes.IndexByte(kept, '\n') >= 0 {
		return min(2*cap(r.buf), MaxLine+bufferSize)
	}
	probe := make([]byte, bufferSize)
	for size := len(kept); size <= MaxLine+1; size += len(probe) {
		n, err := r.file.ReadAt(probe, r.base+int64(size))
		if err != nil || bytes.IndexByte(probe[:n], '\n') >= 0 {
			return size + len(probe)
		}
	}
	r.refuse(causeLong)
	return 0
}
