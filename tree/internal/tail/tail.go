// Package tail tells check and repair whether an agent would write on in the line of a whole record.
package tail

import (
	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/cleanup"
)

// OpenRecord is the last record if the file ends right after it, and the agent would lose it with the next one. Otherwise it is nil.
func OpenRecord(s *tree.Session) (*tree.Entry, error) {
	if traits := s.Format.Traits(); !traits.AppendsBlindly || traits.SplitsLines {
		return nil, nil
	}
	if cleaner, cleans := s.Format.(cleanup.Cleaner); cleans && cleaner.NeedLog(s) != nil {
		return nil, nil //nolint:nilerr // nothing is appended to such a file
	}
	records := s.InFileOrder()
	if len(records) == 0 || !s.Files[0].Plain() || s.Unfinished() {
		return nil, nil
	}
	end, err := s.Files[0].Bytes(jsonl.Span{Off: s.Bytes - 1, Len: 1})
	if err != nil || end != "}" {
		return nil, err
	}
	return records[len(records)-1], nil
}
