package tree

import (
	"strings"

	"sess/tree/internal/words"
)

// An Unwrapper is a format whose client stores more in a prompt than the user
// typed: editor tags, the text of a skill, the markup of a slash command.
// Titles, views, search, rebase and conversion all ask it, and nothing else.
type Unwrapper interface {
	// Unwrap takes one text block of a prompt apart. Added is what the client
	// put there for the model to read, and comes before typed. Either may be empty.
	Unwrap(b *Block) (added, typed string)
}

// A Wrapped is a prompt, taken apart into messages of the user's role.
type Wrapped struct {
	Before Message // what the client put in front
	Typed  Message
	After  Message // what the client appended
}

// Unwrap separates what the user typed from what the client added. A block
// that was all typed stays as it is, so that it still points into its record.
func Unwrap(format Format, prompt Message) Wrapped {
	unwrapper, wraps := format.(Unwrapper)
	if !wraps {
		return Wrapped{Typed: prompt}
	}
	empty := prompt
	empty.Content = nil
	w := Wrapped{Before: empty, Typed: empty, After: empty}
	for n := range prompt.Content {
		b := &prompt.Content[n]
		if b.Type != Text {
			w.keep(prompt.Content[n:])
			continue
		}
		added, typed := unwrapper.Unwrap(b)
		if added != "" {
			w.addWrapping(added)
		}
		switch {
		case added == "" && typed == b.Text.View():
			w.keep(prompt.Content[n:])
		case typed != "":
			w.Typed.Content = append(w.Typed.Content, TextBlock(typed))
		}
	}
	return w
}

// keep takes the first of some blocks as typed. Most prompts have only one, which needs no copy.
func (w *Wrapped) keep(blocks []Block) {
	if w.Typed.Content == nil {
		w.Typed.Content = blocks[:1:1]
	} else {
		w.Typed.Content = append(w.Typed.Content, blocks[0])
	}
}

func (w *Wrapped) addWrapping(text string) {
	side := &w.Before
	if len(w.Typed.Content) > 0 {
		side = &w.After
	}
	side.Content = append(side.Content, TextBlock(text))
}

// Said is like [Session.Read], but gives a prompt as the user typed it.
func (s *Session) Said(i int) ([]Message, error) {
	messages, err := s.Read(i)
	return s.unwrapped(&s.Entries[i], messages), err
}

func (s *Session) unwrapped(e *Entry, messages []Message) []Message {
	for n, m := range messages {
		if e.Kind == Prompt || m.Interjected {
			messages[n] = Unwrap(s.Format, m).Typed
		}
	}
	return messages
}

const titleLength = 200

// WantsPrompt reports whether the session's first prompt is still to be found.
func (sc *Scan) WantsPrompt() bool { return sc.FirstPrompt == "" }

// OfferPrompt offers the blocks of a prompt; the first in which the user typed anything is kept.
func (sc *Scan) OfferPrompt(content []Block) {
	if !sc.WantsPrompt() {
		return
	}
	var texts []string
	for _, b := range Unwrap(sc.format, Message{Content: content}).Typed.Content {
		if b.Type == Text {
			texts = append(texts, b.Text.Prefix(4*titleLength))
		}
	}
	sc.FirstPrompt = strings.Clone(words.Cut(strings.Join(texts, " "), titleLength))
}
