package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sess/tree"
	"sess/tree/check"
	"sess/tree/copilot"
)

// A piece is one thing in a context, in a form that does not depend on the agent.
type piece struct {
	text string
	loss *regexp.Regexp // what a conversion reports if it leaves the piece out; nil if it must not
}

var (
	thinkingLoss = regexp.MustCompile(`not carried over: .*thinking`)
	blockLoss    = regexp.MustCompile(`not carried over: .* block`)
	orphanLoss   = regexp.MustCompile(`not carried over: .*orphan tool result`)
	summaryLoss  = regexp.MustCompile(`not carried over: .*encrypted summar`)
	clearedNote  = "(The conversation was cleared here.)" // stands for a clearing in a conversion
	always       = regexp.MustCompile(``)
)

// A reduction turns the messages of a context into pieces. Agents differ in how they
// divide text into messages and where they put a result, so text is taken word
// by word, and each result goes with its call.
type reduction struct {
	*tree.Session
	pieces []piece
	calls  map[string]int // where each call that has no result yet stands among the pieces
}

func reduce(s *tree.Session, leaf int) ([]piece, error) {
	r := &reduction{Session: s, calls: map[string]int{}}
	for m, err := range s.Format.Replay(s, leaf) {
		if err != nil {
			return nil, err
		}
		r.message(m)
	}
	return r.pieces, nil
}

func (r *reduction) message(m tree.Message) {
	switch {
	case m.Role == tree.RoleToolResult:
		r.result(&m)
	case m.Join("") == clearedNote:
	case m.Role == tree.RoleSystem || m.Standing:
		// An agent supplies its own, so the result may have what the source has not.
		r.pieces = append(r.pieces, piece{"standing " + tree.OneLine(m.Join(" "), 200), always})
	case m.Entry != tree.None && r.Entries[m.Entry].Kind == tree.Prompt:
		parts := tree.Unwrap(r.Format, m)
		r.blocks(slices.Concat(parts.Before.Content, parts.Typed.Content, parts.After.Content), "user")
	case m.Role == tree.RoleAssistant && !r.isSummary(&m):
		r.blocks(m.Content, "assistant")
	default:
		r.blocks(m.Content, "user")
	}
}

// isSummary recognises the summary that an agent sends as the model's own words.
func (r *reduction) isSummary(m *tree.Message) bool {
	if m.Entry == tree.None || r.Entries[m.Entry].Kind != tree.Compaction {
		return false
	}
	stored, _ := r.Read(m.Entry) // replaying has just read it
	return len(stored) > 0 && stored[0].Join("") == m.Join("")
}

// blocks puts a reply's calls after its text, as some agents must store them.
func (r *reduction) blocks(content []tree.Block, speaker string) {
	for _, b := range content {
		if b.Type != tree.ToolCall {
			r.pieces = append(r.pieces, split(&b, speaker)...)
		}
	}
	for _, b := range content {
		if b.Type == tree.ToolCall {
			r.calls[b.ID] = len(r.pieces)
			r.pieces = append(r.pieces, piece{text: "call " + legible(b.Arguments().Canonical())})
		}
	}
}

func split(b *tree.Block, speaker string) (pieces []piece) {
	switch {
	case b.Type == tree.Text:
		for word := range strings.FieldsSeq(legible(b.Text.View())) {
			pieces = append(pieces, piece{text: speaker + " " + word})
		}
		return pieces
	case b.Type == tree.Thinking:
		return []piece{{"thinking " + b.Text.View(), thinkingLoss}}
	case b.Type == tree.Image && !b.Missing:
		return []piece{{text: fmt.Sprintf("image %x", tree.UsageKey(b.Name, b.Text.View()))}}
	}
	return []piece{{b.Type + " block", blockLoss}}
}

// legible is text as any agent reads it.
func legible(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func (r *reduction) result(m *tree.Message) {
	at, called := r.calls[m.ToolCallID]
	if !called {
		r.pieces = append(r.pieces, piece{"result without a call", orphanLoss})
		return
	}
	delete(r.calls, m.ToolCallID)
	if m.MadeUp || m.Join("") == "No result provided" { // each agent has its own words for that
		return
	}
	// Some agents store a result's images after its text.
	var words, images []string
	for _, b := range m.Content {
		for _, p := range split(&b, "") {
			if b.Type == tree.Text {
				words = append(words, p.text)
			} else if p.loss == nil {
				images = append(images, p.text)
			}
		}
	}
	r.pieces[at].text += fmt.Sprintf(" gives %v %v, failed: %v", strings.Join(words, ""), images, m.IsError)
}

// checkSame compares the context of a result with that of its source at an entry.
func (t *trial) checkSame(source *subject, at int, result *subject) {
	shown := "sess show --context " + tree.Quote(result.Path)
	was, err1 := reduce(source.Session, at)
	now, err2 := reduce(result.Session, result.Head)
	if err := cmp.Or(err1, err2); err != nil {
		t.violate(works, result, err.Error(), shown)
		return
	}
	if source.has(check.Error) || summaryLoss.MatchString(result.said) {
		return // sess mends what it can read, or has said that it cannot
	}
	if source.Format != result.Format {
		isReported := func(p piece) bool { return p.loss != nil && p.loss.MatchString(result.said) }
		was, now = slices.DeleteFunc(was, isReported), slices.DeleteFunc(now, func(p piece) bool { return p.loss == always })
	}
	if result.Format == copilot.Format && source.Format != result.Format {
		was, now = imagesLast(was), imagesLast(now)
	}
	for n := range max(len(was), len(now)) {
		if n >= min(len(was), len(now)) || was[n].text != now[n].text {
			t.violate(same, result, fmt.Sprintf("the context had %s, and has %s", quote(was, now, n), quote(now, was, n)), shown)
			return
		}
	}
}

// imagesLast puts the user's images after the words around them, for an agent whose messages have one text and then attachments.
func imagesLast(pieces []piece) (ordered []piece) {
	var images []piece
	for _, p := range pieces {
		switch {
		case strings.HasPrefix(p.text, "image "):
			images = append(images, p)
		case strings.HasPrefix(p.text, "user "):
			ordered = append(ordered, p)
		default:
			ordered = append(append(ordered, images...), p)
			images = nil
		}
	}
	return append(ordered, images...)
}

// quote shows a context from where it starts to differ from another.
func quote(pieces, others []piece, n int) string {
	if n >= len(pieces) {
		return "nothing more"
	}
	var texts []string
	for _, p := range pieces[n:min(n+6, len(pieces))] {
		texts = append(texts, p.text)
	}
	text, shared := strings.Join(texts, " | "), 0
	for n < len(others) && shared < min(len(pieces[n].text), len(others[n].text)) && text[shared] == others[n].text[shared] {
		shared++
	}
	return fmt.Sprintf("%q", tree.Cut(text[max(0, shared-20):], 100))
}
