package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"strings"
	"syscall"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

// Encoding says how a file differs from plain UTF-8.
type Encoding uint8

// The encodings that are undone on reading. They combine.
const (
	BOM Encoding = 1 << iota
	UTF16
	Gzip
	Zstd
)

// A File is the decoded content of a file as it was when opened: lines
// appended later are not seen. Offsets count decoded bytes.
type File struct {
	Path     string
	Encoding Encoding
	Stamp    Stamp // zero for a stream

	os       *os.File
	spool    *spool
	size     int64
	borrowed bool
}

// A Span locates a record in a [File].
type Span struct {
	Off  int64
	Len  int32
	Line int32
}

// End is the offset after the record.
func (s Span) End() int64 { return s.Off + int64(s.Len) }

// ErrChanged means that a file was rewritten while it was in use.
var ErrChanged = errors.New("the file was rewritten while it was being read")

// Open opens a file for reading. A pipe or device is read as a stream.
func Open(path string) (*File, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, os: handle}
	if err := f.detect(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// OpenStream reads from r, keeping what it has read so that records can be
// fetched again. The name appears in errors.
func OpenStream(name string, r io.Reader) (*File, error) {
	f := &File{Path: name}
	return f, f.decode(r)
}

func (f *File) detect() error {
	info, err := f.os.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return &fs.PathError{Op: "read", Path: f.Path, Err: syscall.EISDIR}
	case !info.Mode().IsRegular():
		return f.decode(f.os)
	}
	f.Stamp, f.size = StampOf(info), info.Size()
	var magic [4]byte
	n, err := f.ReadAt(magic[:], 0)
	if err != nil && err != io.EOF {
		return err
	}
	if f.Encoding = sniff(magic[:n]); f.Encoding > BOM {
		return f.decode(io.NewSectionReader(f.os, 0, f.size))
	}
	return nil
}

func sniff(magic []byte) Encoding {
	has := func(prefix string) bool { return bytes.HasPrefix(magic, []byte(prefix)) }
	switch {
	case has("\x1f\x8b"):
		return Gzip
	case has("\x28\xb5\x2f\xfd"):
		return Zstd
	case has(bom):
		return BOM
	case has("\xff\xfe"), has("\xfe\xff"), has("{\x00"), has("\x00{\x00"), has("[\x00"), has("\x00[\x00"):
		return UTF16
	}
	return 0
}

const bom = "\xef\xbb\xbf"

// decode undoes one layer of compression and then the text encoding.
func (f *File) decode(r io.Reader) error {
	f.size, f.spool = math.MaxInt64, new(spool)
	peek := func() []byte {
		buffered := bufio.NewReader(r)
		r = buffered
		magic, _ := buffered.Peek(4) // an error comes back at the first read
		return magic
	}
	magic := peek()
	switch f.Encoding = sniff(magic); f.Encoding {
	case Gzip:
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return &fs.PathError{Op: "read", Path: f.Path, Err: err}
		}
		r = unzipped
		magic = peek()
	case Zstd:
		unzipped, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxLine))
		if err != nil {
			return &fs.PathError{Op: "read", Path: f.Path, Err: err}
		}
		r = unzipped
		magic = peek()
	}
	if f.Encoding |= sniff(magic) & (BOM | UTF16); f.Encoding&UTF16 != 0 {
		order := unicode.LittleEndian
		if magic[0] == 0 || magic[0] == 0xfe {
			order = unicode.BigEndian
		}
		r = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(r)
	}
	f.spool.source = r
	return nil
}

// Plain reports whether offsets in f are offsets in a file on disk.
func (f *File) Plain() bool { return f.spool == nil }

// Limit hides everything from offset size on.
func (f *File) Limit(size int64) { f.size = min(f.size, size) }

// ReadAt reads decoded bytes.
func (f *File) ReadAt(p []byte, off int64) (n int, err error) {
	want := p[:max(0, min(int64(len(p)), f.size-off))]
	if f.spool != nil {
		n, err = f.spool.ReadAt(want, off)
	} else {
		n, err = f.os.ReadAt(want, off)
	}
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (f *File) readFull(p []byte, off int64) error {
	_, err := f.ReadAt(p, off)
	if err == io.EOF {
		return f.changed()
	}
	return err
}

func (f *File) changed() error { return &fs.PathError{Op: "read", Path: f.Path, Err: ErrChanged} }

// Bytes returns the stored bytes of a span, valid or not.
func (f *File) Bytes(s Span) (string, error) {
	buf := make([]byte, s.Len)
	return view(buf), f.readFull(buf, s.Off)
}

// Record fetches a record again, on one line.
func (f *File) Record(s Span) (Value, error) {
	raw, err := f.Bytes(s)
	if err != nil {
		return Value{}, err
	}
	return f.parse(raw)
}

func (f *File) parse(raw string) (Value, error) {
	if strings.IndexByte(raw, '\n') >= 0 {
		raw = compact(raw)
	}
	v, err := Parse(raw)
	if err != nil {
		return Value{}, f.changed()
	}
	return v, nil
}

// Fingerprint hashes the first and the last 4 KiB before end. If it still
// holds later, the file has most likely only grown.
func (f *File) Fingerprint(end int64) (uint64, error) {
	const reach = 4096
	var buf [2 * reach]byte
	n := min(end, reach)
	if err := f.readFull(buf[:n], 0); err != nil {
		return 0, err
	}
	err := f.readFull(buf[n:2*n], end-n)
	return xxhash.Sum64(buf[:2*n]), err
}

// GrewFrom reports whether f is the file of that stamp and fingerprint, with more at its end.
func (f *File) GrewFrom(old Stamp, fingerprint uint64) bool {
	if !f.Plain() || !old.SameFile(f.Stamp) || f.Stamp.Size <= old.Size {
		return false
	}
	now, err := f.Fingerprint(old.Size)
	return err == nil && now == fingerprint
}

// Borrow returns a view of f whose Close does nothing.
func (f *File) Borrow() *File {
	borrowed := *f
	borrowed.borrowed = true
	return &borrowed
}

// Close releases the file. It cannot lose data, so it returns no error.
func (f *File) Close() {
	if f.borrowed {
		return
	}
	if f.os != nil {
		_ = f.os.Close()
	}
	if f.spool != nil {
		f.spool.close()
	}
}

// Records yields the records of a settings file or a side file. One that is
// missing, damaged or not a regular file has none, or fewer.
func Records(path string) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return
		}
		f, err := Open(path)
		if err != nil {
			return
		}
		defer f.Close()
		r := NewReader(f, Mark{})
		defer r.Close()
		for r.Next() {
			if r.record.Exists() && !yield(r.record.Value) {
				return
			}
		}
	}
}

// ReadSmall returns the first of [Records], or an absent value.
func ReadSmall(path string) Value {
	for record := range Records(path) {
		return record.Clone()
	}
	return Value{}
}
