package surgery

import (
	"fmt"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/words"
)

// The filters that change what an entry holds.

// slims reports whether slim could change an entry.
func (f *Filter) slims(e *tree.Entry) bool {
	switch {
	case f.StripImages, e.Kind == tree.Compaction:
		return true
	case e.Kind == tree.Reply && f.StripThinking:
		return true
	}
	mayHoldResults := e.Kind == tree.Result || e.Is(tree.Calls) // some agents store a result with its call
	return mayHoldResults && f.MaxResult > 0 && int(e.Len) > f.MaxResult
}

// leastEcho is how much of each text in an echo stays, however small the limit, since ids and paths are among them.
const leastEcho = 256

// A fileEchoer is a format whose echo can hold a file that the messages of its record do not.
type fileEchoer interface {
	EchoedFile(record jsonl.Value) jsonl.Value
}

func (f *Filter) slim(s *tree.Session, e *tree.Entry, record jsonl.Value) jsonl.Value {
	patch := record.Patch()
	stripped := map[string]bool{} // the data of files
	for _, m := range s.Contents(e, record) {
		room := f.MaxResult
		for _, b := range m.Content {
			switch {
			case b.Type == tree.Thinking && f.StripThinking:
				patch.Remove(b.Stored)
			case b.Holds() != "" && f.StripImages:
				stripped[b.Text.Raw()] = patch.Replace(b.Stored, tree.StoredText(jsonl.Encode("["+b.Holds()+" removed]")))
			case b.Type == tree.Text && m.Role == tree.RoleToolResult && f.MaxResult > 0:
				room = shorten(patch, b, room)
			}
		}
	}
	if echoer, ok := s.Format.(fileEchoer); ok && f.StripImages {
		stripped[echoer.EchoedFile(record).Raw()] = true
	}
	if echoer, ok := s.Format.(tree.Echoer); ok {
		for text := range echoer.Echoes(record).Strings() {
			if stripped[text.Raw()] {
				patch.Replace(text, "")
			} else if f.MaxResult > 0 {
				shorten(patch, tree.Block{Text: text}, max(f.MaxResult, leastEcho))
			}
		}
	}
	return patch.Apply()
}

// shorten fits a text, with a note of the cut, into the room left, and returns what is left then.
func shorten(patch *jsonl.Patch, b tree.Block, room int) int {
	stored := len(b.Text.Raw()) - 2
	if stored <= room {
		return room - stored
	}
	if room < 0 && patch.Remove(b.Stored) {
		return room
	}
	if least := stored - 5*strings.Count(b.Text.Raw(), `\`); least <= room { // an escape decodes to at most five bytes less
		if size := len(b.Text.View()); size <= room {
			return room - size
		}
	}
	note := fmt.Sprintf("\n[cut from %s]", words.Size(int64(stored)))
	if len(note) > room {
		note = "…"
	}
	patch.Replace(b.Text, b.Text.Truncate(room-len(note), note))
	return -1
}
