package jsonl

import (
	"bytes"
	"runtime"
	"slices"
	"sync"
)

// In a large file, scouts read and validate the lines ahead of a [Reader] on other processors. They know only
// clean lines, each of which is one object. At anything else they stop, and the reader goes on by itself.

const (
	blockSize = 512 << 10

	// How many blocks are on their way at once: for each processor, and in all.
	blocksEach, maxBlocks = 2, 8

	// scoutingPays is how much must be left of a file. Smaller files are read side by side with others.
	scoutingPays = 32 << 20
	// scoutsRest is how far the reader goes alone, at first and after scouts have stopped.
	// It bounds the work that is wasted on a file with few clean lines.
	scoutsRest = 4 << 20
)

// A block is a run of whole lines.
type block struct {
	buf     []byte
	scanner scanner
	lines   []cleanLine // from its start, up to the first that is not clean
	nodes   []node      // of all those lines
	scanned sync.WaitGroup
}

// A cleanLine holds one object, followed by nothing but space.
type cleanLine struct {
	size, end int // of the object; of the line, with its newline
	nodes     int // how many of the block's are its outline; 0 if it has none
	flaws     Flaw
}

// read fills the block from off on, and reports whether it has a whole line. An error is left for the reader to meet.
func (b *block) read(f *File, off int64) bool {
	n, _ := f.ReadAt(b.buf[:cap(b.buf)], off)
	b.buf = b.buf[:bytes.LastIndexByte(b.buf[:n], '\n')+1]
	return len(b.buf) > 0
}

func (b *block) scan() {
	b.lines, b.nodes = b.lines[:0], b.nodes[:0]
	s := &b.scanner
	s.mark(view(b.buf))
	for text := view(b.buf); text != "" && text[0] == '{'; {
		size, v := s.scan(text)
		if v != valid || s.newlines > 0 {
			return
		}
		end := size
		for isBlank(text[end]) { // the block ends with a newline
			end++
		}
		if text[end] != '\n' {
			return
		}
		line := cleanLine{size: size, end: end + 1}
		if !s.noOutline {
			line.nodes = len(s.nodes)
			b.nodes = appendDoubling(b.nodes, s.nodes...)
		}
		if s.loneSurrogate {
			line.flaws = LoneSurrogate
		}
		b.lines = appendDoubling(b.lines, line)
		text = text[line.end:]
	}
}

// appendDoubling doubles a full list. Plain append grows a long one by a quarter, which leaves four times its size as garbage.
func appendDoubling[T any](list []T, more ...T) []T {
	if len(list)+len(more) > cap(list) {
		list = slices.Grow(list, len(list)+len(more))
	}
	return append(list, more...)
}

// A scouting is one run of scouts.
type scouting struct {
	ready chan *block // in the order of the file
	spare chan *block
	quit  chan struct{}

	// The block that the reader is in, and what is left of it.
	current *block
	text    string
	lines   []cleanLine
	nodes   []node
	outline outline // of the last line taken
}

func startScouting(f *File, from int64) *scouting {
	s := &scouting{ready: make(chan *block, maxBlocks), spare: make(chan *block, maxBlocks), quit: make(chan struct{})}
	for range min(blocksEach*runtime.GOMAXPROCS(0), maxBlocks) {
		s.spare <- &block{buf: make([]byte, blockSize)}
	}
	go s.lead(f, from)
	return s
}

// lead reads one block after another, and has each scanned.
func (s *scouting) lead(f *File, off int64) {
	defer close(s.ready)
	for {
		select {
		case <-s.quit:
			return
		case b := <-s.spare:
			if !b.read(f, off) {
				return
			}
			off += int64(len(b.buf))
			b.scanned.Go(b.scan)
			s.ready <- b
		}
	}
}

// next takes the next line. It reports false if the scouts have stopped there.
func (s *scouting) next() (v Value, line cleanLine, ok bool) {
	if s.text == "" {
		s.enterBlock()
	}
	if len(s.lines) == 0 {
		return v, line, false
	}
	line = s.lines[0]
	v = Value{raw: s.text[:line.size]}
	if line.nodes > 0 {
		s.outline = outline{v.raw, s.nodes[:line.nodes]}
		v.outline = &s.outline
	}
	s.text = s.text[line.end:]
	s.lines = s.lines[1:]
	s.nodes = s.nodes[line.nodes:]
	return v, line, true
}

func (s *scouting) enterBlock() {
	if s.current != nil {
		s.spare <- s.current
	}
	s.current = <-s.ready
	if b := s.current; b != nil {
		b.scanned.Wait()
		s.text = view(b.buf)
		s.lines = b.lines
		s.nodes = b.nodes
	}
}

// stop returns once the file is no longer being read.
func (s *scouting) stop() {
	close(s.quit)
	for range s.ready { // it only waits for the channel to close
	}
}

// considerScouts sends scouts out from the start of a line, if that is worth it.
func (r *Reader) considerScouts() {
	off := r.offset()
	r.aloneUntil = off + scoutsRest
	if r.array || r.eof || !r.file.Plain() || r.file.size-off < scoutingPays || runtime.GOMAXPROCS(0) == 1 {
		return
	}
	r.base, r.pos = off, 0
	r.buf = r.buf[:0]
	r.scouts = startScouting(r.file, off)
}

// nextScouted takes a record from the scouts, or else dismisses them.
func (r *Reader) nextScouted() bool {
	r.mark = Mark{Off: r.base, Line: r.line}
	v, line, ok := r.scouts.next()
	if !ok {
		r.dismissScouts()
		return false
	}
	r.begun = true
	r.record = Record{Value: v, Span: Span{r.base, int32(line.size), r.line}, Flaws: line.flaws}
	r.base += int64(line.end)
	r.line++
	return true
}

func (r *Reader) dismissScouts() {
	if r.scouts != nil {
		r.scouts.stop()
		r.scouts = nil
		r.aloneUntil = r.base + scoutsRest
	}
}
