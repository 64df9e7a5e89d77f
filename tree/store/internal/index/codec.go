package index

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"sess/tree"
)

// A codec reads or writes fields, so that one list of them serves both ways.
type codec interface {
	number(*int64)
	hash(*uint64)
	text(*string)
}

type encoder struct{ data []byte }

func (e *encoder) number(n *int64) { e.data = binary.AppendVarint(e.data, *n) }
func (e *encoder) hash(n *uint64)  { e.data = binary.LittleEndian.AppendUint64(e.data, *n) }
func (e *encoder) text(s *string) {
	e.data = append(binary.AppendVarint(e.data, int64(len(*s))), *s...)
}

// A decoder reads what an encoder wrote. The strings that it returns point into its data, so that must not change.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) take(n int64) []byte {
	if n < 0 || n > int64(len(d.data)) {
		d.fail()
		return make([]byte, 8) // enough for a hash, so that callers need not check
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) fail() {
	d.data = nil
	d.failed = true
}

func (d *decoder) int() int64 {
	n, size := binary.Varint(d.data)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.data = d.data[size:]
	return n
}

func (d *decoder) number(n *int64) { *n = d.int() }
func (d *decoder) hash(n *uint64)  { *n = binary.LittleEndian.Uint64(d.take(8)) }
func (d *decoder) text(s *string) {
	b := d.take(d.int())
	*s = unsafe.String(unsafe.SliceData(b), len(b))
}

func integer[T ~int | ~int32 | ~int64 | ~uint8](c codec, n *T) {
	if d, reading := c.(*decoder); reading {
		*n = T(d.int())
	} else {
		e := c.(*encoder)
		e.data = binary.AppendVarint(e.data, int64(*n))
	}
}

func flag(c codec, b *bool) {
	n := 0
	if *b {
		n = 1
	}
	integer(c, &n)
	*b = n != 0
}

func list[T any](c codec, items *[]T, each func(*T)) {
	n := len(*items)
	integer(c, &n)
	if d, reading := c.(*decoder); reading && n > 0 && n <= len(d.data) {
		*items = slices.Grow((*items)[:0], n)[:n]
	}
	for i := range *items {
		each(&(*items)[i])
	}
}

func (r *record) fields(c codec) {
	i := &r.info
	for _, s := range [...]*string{
		&i.Path, &i.ID, &i.Agent, &i.Cwd, &i.Name, &i.Model, &i.FirstPrompt, &i.Unopenable, &i.BadLines.Cause,
		&i.Link.Kind, &i.Link.ParentID, &i.Link.EntryID, &i.Link.ParentPath, &i.Link.Op, &i.Link.MovedFrom, &i.Link.DivergedFrom,
		&r.failure,
	} {
		c.text(s)
	}
	for _, n := range [...]*int64{
		(*int64)(&i.Created), (*int64)(&i.Modified), &i.Bytes, &r.stamp.Size, &r.stamp.Modified, &r.stamp.Changed,
		&r.detail.sizes[0], &r.detail.sizes[1],
	} {
		c.number(n)
	}
	for _, n := range [...]*int{&i.Messages, &i.EntryCount, &i.Records, &i.Link.Skipped, &i.BadLines.Count, &r.failureLine} {
		integer(c, n)
	}
	integer(c, &i.BadLines.First)
	integer(c, &i.BadLines.Last)
	for _, n := range [...]*uint64{&r.stamp.Inode, &r.stamp.Device, &r.fingerprint, &r.bases, &r.detail.sums[0], &r.detail.sums[1]} {
		c.hash(n)
	}
	for _, b := range [...]*bool{&i.Damaged, &i.Headless, &i.HasName, &i.Subagent, &r.racy, &r.pastLimit} {
		flag(c, b)
	}
	accompanied := r.companion != nil
	flag(c, &accompanied)
	if accompanied {
		if r.companion == nil { // it is being read
			r.companion = new(companion)
		}
		r.companion.fields(c)
	}
	list(c, &i.Bases, c.text)
	list(c, &i.GitBranches, c.text)
	list(c, &i.Policies, func(s *tree.Statement) {
		c.text(&s.Holder)
		c.text(&s.Rules)
		integer(c, &s.Line)
	})
}

func encodeRows(records []*record) []byte {
	e := &encoder{data: make([]byte, 0, 512*len(records))}
	list(e, &records, func(r **record) { (*r).fields(e) })
	return e.data
}

func decodeRows(data []byte) map[string]*record {
	d := &decoder{data: data}
	var records []record
	list(d, &records, func(r *record) { r.fields(d) })
	byPath := make(map[string]*record, len(records))
	var off int64
	for i := 0; i < len(records) && !d.failed; i++ {
		r := &records[i]
		byPath[r.info.Path] = r
		r.detail.off = off
		off += r.detail.size()
	}
	return byPath
}

// usageFields stores each time as a difference, and a model and a branch only when either changes.
func usageFields(c codec, usage *[]tree.Usage) {
	var last tree.Usage
	list(c, usage, func(u *tree.Usage) {
		elapsed := u.Time - last.Time
		changed := u.Model != last.Model || u.GitBranch != last.GitBranch
		integer(c, &elapsed)
		flag(c, &changed)
		if changed {
			c.text(&u.Model)
			c.text(&u.GitBranch)
			last.Model, last.GitBranch = u.Model, u.GitBranch
		}
		last.Time += elapsed
		u.Time = last.Time
		u.Model, u.GitBranch = last.Model, last.GitBranch
		cost := &last.Key // borrowed, since a variable of its own would escape to the heap for every record
		*cost = math.Float64bits(u.Cost)
		c.hash(&u.Key)
		c.hash(cost)
		u.Cost = math.Float64frombits(*cost)
		c.number(&u.Input)
		c.number(&u.Output)
		c.number(&u.CacheRead)
		c.number(&u.CacheWrite)
		c.number(&u.CacheWrite1h)
		integer(c, &u.Flags)
	})
}

func stateFields(c codec, sc *tree.Scan, decoderState *string) {
	c.number(&sc.Mark.Off)
	integer(c, &sc.Mark.Line)
	flag(c, &sc.Mark.MidLine)
	flag(c, &sc.Broken)
	list(c, &sc.IDs, c.hash)
	list(c, &sc.Wanted, c.hash)
	c.text(decoderState)
}

func encodeDetail(sc *tree.Scan) detail {
	e := &encoder{data: make([]byte, 0, 256+32*len(sc.Usage)+8*len(sc.IDs))}
	usageFields(e, &sc.Usage)
	split := len(e.data)
	if state, err := json.Marshal(sc.Decoder); err == nil && sc.Resumable {
		stateFields(e, sc, new(string(state)))
	}
	return detail{
		data:  e.data,
		sizes: [2]int64{int64(split), int64(len(e.data) - split)},
		sums:  [2]uint64{xxhash.Sum64(e.data[:split]), xxhash.Sum64(e.data[split:])},
	}
}

func decodeUsage(data []byte, into []tree.Usage) ([]tree.Usage, bool) {
	d := &decoder{data: data}
	into = into[:0]
	usageFields(d, &into)
	return into, !d.failed
}

func decodeState(data []byte, sc *tree.Scan) bool {
	d := &decoder{data: data}
	var state string
	stateFields(d, sc, &state)
	return !d.failed && json.Unmarshal([]byte(state), sc.Decoder) == nil
}
