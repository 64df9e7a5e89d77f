package jsonl

import "io"

// A Writer writes records, one per line. It keeps its first error for Flush.
// Records copied from neighbouring lines of a file are moved in large blocks.
type Writer struct {
	out io.Writer
	buf []byte
	err error

	from       *File // the run of lines still to be copied
	start, end int64

	// The records put off by Later. There are none while a run is still to be copied.
	batches []*batch // being made
	waiting int      // their size
	open    *batch   // being filled
}

// NewWriter returns a buffered writer onto out.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out, buf: make([]byte, 0, bufferSize)} }

// Record writes v, which must be on one line.
func (w *Writer) Record(v Value) {
	w.finishRun()
	w.finishLater()
	w.text(v.raw)
	w.newline()
}

func (w *Writer) text(rest string) {
	for rest != "" && w.err == nil {
		n := copy(w.spare(), rest)
		w.buf = w.buf[:len(w.buf)+n]
		rest = rest[n:]
	}
}

// Copy writes a record of f without parsing it. The record must have no flaws.
func (w *Writer) Copy(f *File, s Span) {
	if w.from != f || s.Off != w.end+1 {
		w.finishRun()
		w.finishLater()
		w.from, w.start = f, s.Off
	}
	w.end = s.End()
}

func (w *Writer) finishRun() {
	if w.from == nil {
		return
	}
	for w.start < w.end && w.err == nil {
		block := w.spare()
		block = block[:min(int64(len(block)), w.end-w.start)]
		w.Fail(w.from.readFull(block, w.start))
		w.buf = w.buf[:len(w.buf)+len(block)]
		w.start += int64(len(block))
	}
	w.from = nil
	w.newline()
}

func (w *Writer) newline() {
	w.spare()
	w.buf = append(w.buf, '\n')
}

// spare is the free part of the buffer, which it makes sure is not empty.
func (w *Writer) spare() []byte {
	if len(w.buf) == cap(w.buf) {
		w.drain()
	}
	return w.buf[len(w.buf):cap(w.buf)]
}

func (w *Writer) drain() {
	if w.err == nil && len(w.buf) > 0 {
		_, w.err = w.out.Write(w.buf)
	}
	w.buf = w.buf[:0]
}

// Fail makes err the writer's error, unless it has one already.
func (w *Writer) Fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Flush writes what is buffered and returns the first error.
func (w *Writer) Flush() error {
	w.finishRun()
	w.finishLater()
	w.drain()
	return w.err
}
