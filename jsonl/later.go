package jsonl

import (
	"bytes"
	"runtime"
	"sync"
)

// A batch is a run of records that one processor makes.
type batch struct {
	makers []func() any
	size   int // of their content, roughly
	lines  bytes.Buffer
	made   sync.WaitGroup
}

// spareBatches lets one buffer serve many batches. A string for each record would be a tenth of a conversion's garbage.
var spareBatches = sync.Pool{New: func() any { return new(batch) }}

func (b *batch) make() {
	encoder := newEncoder(&b.lines)
	for _, compose := range b.makers {
		record := compose()
		if v, ok := record.(Value); ok {
			b.lines.WriteString(v.raw)
			b.lines.WriteByte('\n')
		} else if err := encoder.Encode(record); err != nil {
			panic(err) // as in [Encode], it is a mistake in the caller
		}
	}
}

// recycle empties a batch for its next use, unless a huge record has blown up its buffer.
func (b *batch) recycle() {
	const mostKept = 4 * bufferSize
	if b.lines.Cap() > mostKept {
		return
	}
	clear(b.makers)
	b.makers = b.makers[:0]
	b.size = 0
	b.lines.Reset()
	spareBatches.Put(b)
}

// Later is like Record(compose()), but compose may run later and on another processor, so nothing that
// it uses may change. Size is about how many bytes of content it holds on to, which bounds the memory.
func (w *Writer) Later(size int, compose func() Value) {
	w.putOff(size, func() any { return compose() })
}

// EncodeLater is [Writer.Later] for a record that only has to be encoded. It leaves less garbage.
func (w *Writer) EncodeLater(size int, record any) {
	w.putOff(size, func() any { return record })
}

func (w *Writer) putOff(size int, compose func() any) {
	const recordSize = 512 // what any record takes besides its content
	w.finishRun()
	if w.open == nil {
		w.open = spareBatches.Get().(*batch)
	}
	w.open.makers = append(w.open.makers, compose)
	w.open.size += size + recordSize
	if w.open.size < bufferSize {
		return
	}
	w.open.made.Go(w.open.make)
	w.batches = append(w.batches, w.open)
	w.waiting += w.open.size
	w.open = nil
	for w.waiting > 4*runtime.GOMAXPROCS(0)*bufferSize {
		w.writeOldest()
	}
}

func (w *Writer) writeOldest() {
	b := w.batches[0]
	w.batches[0] = nil
	w.batches = w.batches[1:]
	w.waiting -= b.size
	b.made.Wait()
	w.write(b)
}

func (w *Writer) write(b *batch) {
	w.text(view(b.lines.Bytes()))
	b.recycle()
}

// finishLater writes all that [Writer.Later] has put off.
func (w *Writer) finishLater() {
	for len(w.batches) > 0 {
		w.writeOldest()
	}
	if w.open != nil {
		w.open.make()
		w.write(w.open)
		w.open = nil
	}
}
