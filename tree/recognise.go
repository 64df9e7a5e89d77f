package tree

import (
	"slices"

	"sess/jsonl"
)

// A format is recognised by the first few records, or failing that by many.
const shortHead, longHead = 3, 64

// maxHeadReads bounds the search for those records, junk included.
const maxHeadReads = 2 * longHead

// recognise finds the format of a file. Settled means that more lines could not change the answer.
func recognise(r *jsonl.Reader, path string, formats Formats) (format Format, settled bool, err error) {
	r.Accept = func(v jsonl.Value) bool {
		return slices.ContainsFunc(formats, func(f Format) bool { return f.IsRecord(v) })
	}
	r.Document = func(v jsonl.Value) bool {
		return slices.ContainsFunc(formats, func(f Format) bool { return isDocument(f, v) })
	}
	var head []jsonl.Value
	var junk jsonl.Record
	read := 0
	for _, size := range []int{shortHead, longHead} {
		for ; len(head) < size && read < maxHeadReads && r.Next(); read++ {
			if rec := r.Record(); rec.Flaws&jsonl.Junk == 0 {
				head = append(head, r.Keep())
			} else if junk.Cause == "" {
				junk = *rec
			}
		}
		if r.Err() != nil {
			return nil, false, r.Err()
		}
		for _, f := range formats {
			if len(head) > 0 && f.Recognise(head) {
				return f, len(head) == size, nil
			}
		}
	}
	switch {
	case read == 0:
		return nil, false, &Error{Code: Unusable, Path: path, Message: "not a session: " + ErrEmpty.Error(), cause: ErrEmpty}
	case len(head) == 0:
		return nil, false, Errorf(Unusable, path, "not a session: %s", junk.Cause).At(junk.Line)
	}
	return nil, false, Errorf(Unusable, path, "not a session of any known agent")
}
