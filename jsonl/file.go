package jsonl

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A File is the decoded content of a file as it was when opened: lines
// appended later are not seen. Offsets count decoded bytes.
type File struct {
	Path     string
	Encoding Encoding
	Stamp    Stamp // zero for a stream

	os       *os.File
	spool    *spool
	ahead    *readAhead
	size     int64
	borrowed bool
	parked   bool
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
	handle, err := openToRead(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, os: handle, ahead: new(readAhead)}
	if err := f.detect(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// OpenStream reads from r, keeping what it has read so that records can be
// fetched again. The name appears in errors.
func OpenStream(name string, r io.Reader) (*File, error) {
	f := &File{Path: name, ahead: new(readAhead)}
	return f, f.decode(r)
}

// Plain reports whether offsets in f are offsets in a file on disk.
func (f *File) Plain() bool { return f.spool == nil }

// Limit hides everything from offset size on.
func (f *File) Limit(size int64) { f.size = min(f.size, size) }

// ReadAt reads decoded bytes.
func (f *File) ReadAt(p []byte, off int64) (n int, err error) {
	if err := f.unpark(); err != nil {
		return 0, err
	}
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
	if s.End() <= f.size && f.ahead.read(f, buf, s.Off) {
		return view(buf), nil
	}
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
	if f.borrowed || f.parked {
		return
	}
	if f.os != nil {
		_ = f.os.Close()
	}
	if f.spool != nil {
		f.spool.close()
	}
}
