package jsonl

import (
	"runtime"
	"sync"
)

// A batch is a run of records that one processor makes.
type batch struct {
	makers  []func() Value
	size    int // of their content, roughly
	records []Value
	made    sync.WaitGroup
}

func (b *batch) make() {
	b.records = make([]Value, len(b.makers))
	for i, compose := range b.makers {
		b.records[i] = compose()
	}
}

// Later is like Record(compose()), but compose may run later and on another processor, so nothing that
// it uses may change. Size is about how many bytes of content it holds on to, which bounds the memory.
func (w *Writer) Later(size int, compose func() Value) {
	const recordSize = 512 // what any record takes besides its content
	w.finishRun()
	if w.open == nil {
		w.open = new(batch)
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
	for _, record := range b.records {
		w.put(record)
	}
}

// finishLater writes all that [Writer.Later] has put off.
func (w *Writer) finishLater() {
	for len(w.batches) > 0 {
		w.writeOldest()
	}
	if w.open != nil {
		for _, compose := range w.open.makers {
			w.put(compose())
		}
		w.open = nil
	}
}
