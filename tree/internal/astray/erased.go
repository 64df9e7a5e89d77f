package astray

import "sess/tree"

// An Erasure is a record with which the agent has set aside the whole conversation by mistake.
type Erasure struct {
	Line     int32
	Tip      int // where that conversation ended
	Root     int // where the one that followed starts, or None
	Messages int
}

// An Eraser is the format of an agent that does that.
type Eraser interface {
	Erasures(s *tree.Session) []Erasure
}

// Erasures lists them in the order of the file.
func Erasures(s *tree.Session) []Erasure {
	if eraser, ok := s.Format.(Eraser); ok {
		return eraser.Erasures(s)
	}
	return nil
}
