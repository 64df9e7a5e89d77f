package wire

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/lazy"
)

// The statuses of HTTP that blame the request.
const (
	BadRequest = 400
	tooLarge   = 413
)

// A Failure is an agent's note that a request failed.
type Failure struct {
	Text    string
	Status  int  // of HTTP, if it is stored apart from the text
	Handled bool // the agent leaves the cause out of its next request
}

// A Refusal is a 400 or 413 that no reply has followed.
type Refusal struct {
	Failure             // the latest; Text is only the provider's sentence
	Note    *tree.Entry // the entry or aside that holds it
	Topic   Topic
	Failed  []int         // all replies that failed since the last that did not
	Asides  []*tree.Entry // all that tell of failures since then
	// Answered is that last good reply, or None. The provider has accepted everything before it.
	Answered int
}

// A Topic is what a refusal is about.
type Topic uint8

// The topics that decide what can be done.
const (
	AboutContent    Topic = iota // anything in the conversation
	AboutAccount                 // credit, limits or settings, so no change to the session helps
	AboutPairing                 // calls and their results
	AboutReferences              // tools that a search found
	AboutLength                  // more tokens than the model takes
	AboutThinking                // its signature or encryption
)

var topicWords = []struct {
	topic Topic
	words []string
}{
	{AboutReferences, []string{"tool reference", "tool_reference"}},
	{AboutPairing, []string{"tool use concurrency", "ids were found without", "in `tool_result` blocks", "no tool output found"}},
	{AboutAccount, []string{
		"credit balance", "billing", "usage limit", "extra usage", "quota", "organization", "api key", "consumer terms",
		"model is not supported", "unsupported parameter", "unsupported value",
	}},
	{AboutLength, []string{"prompt is too long", "input is too long", "context window", "context length", "context limit"}},
	{AboutThinking, []string{"thinking", "reasoning", "signature", "encrypted"}},
}

func topicOf(text string) Topic {
	text = strings.ToLower(text)
	for _, t := range topicWords {
		if slices.ContainsFunc(t.words, func(word string) bool { return strings.Contains(text, word) }) {
			return t.topic
		}
	}
	return AboutContent
}

var statusInText = lazy.Regexp(`(?i)(?:^|error:? \(?|status(?: code)?:? |code\\?": ?|status\\?": ?)([45]\d\d)\b`)

// refuses tells a request that was wrong from one that met with a fault, or lacked the right.
func (f *Failure) refuses() bool {
	status := f.Status
	if found := statusInText().FindStringSubmatch(f.Text); status == 0 && found != nil {
		status, _ = strconv.Atoi(found[1])
	}
	if status != 0 {
		return status == BadRequest || status == tooLarge
	}
	signs := []string{"invalid_request", "request_too_large", "Validation error", "ValidationException"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(f.Text, sign) })
}

// sentence takes the provider's words out of the JSON that agents store with them.
func sentence(text string) string {
	start, end := strings.IndexByte(text, '{'), strings.LastIndexByte(text, '}')
	if start < 0 || end < start {
		return text
	}
	body, _ := jsonl.Parse(text[start : end+1])
	return cmp.Or(body.At("error", "message").Or(body.Get("message")).View(), text)
}

// findRefusal goes back from the leaf to the last reply that a model gave.
func (r *Request) findRefusal(leaf int) (*Refusal, error) {
	s := r.Session
	found := &Refusal{Answered: leaf}
	_, usesAsides := r.Client.(Forgiver)
	unanswered := map[int]bool{} // where such an aside could hang
	for ; found.Answered != tree.None; found.Answered = s.Parent(found.Answered) {
		e := &s.Entries[found.Answered]
		if usesAsides {
			unanswered[found.Answered] = true
		}
		if e.Kind == tree.Compaction || e.Is(tree.Resets) {
			break
		}
		if e.Kind != tree.Reply && !e.Is(tree.Withheld) { // some agents store a failure as a note of its own
			continue
		}
		failed, err := r.noteFailure(found, e)
		if err != nil {
			return nil, err
		}
		madeUp := e.Model == "" && s.Model != ""
		if failed {
			found.Failed = append(found.Failed, found.Answered)
		} else if !e.Is(tree.Withheld) && !madeUp {
			break
		}
	}
	if usesAsides {
		for a := len(s.Asides) - 1; a >= 0 && int(s.Asides[a].Parent) >= found.Answered; a-- {
			if !unanswered[int(s.Asides[a].Parent)] {
				continue
			}
			failed, err := r.noteFailure(found, &s.Asides[a])
			if err != nil {
				return nil, err
			}
			if failed {
				found.Asides = append(found.Asides, &s.Asides[a])
			}
		}
	}
	if found.Note == nil {
		return nil, nil
	}
	return found, nil
}

// noteFailure reports whether a record tells of a failure. The first refusal that it meets stays.
func (r *Request) noteFailure(found *Refusal, e *tree.Entry) (bool, error) {
	record, err := r.Session.Record(e)
	if err != nil {
		return false, err
	}
	failure := r.Client.Failure(e, record)
	if found.Note == nil && failure.refuses() {
		failure.Text = strings.Clone(sentence(failure.Text))
		found.Failure = failure
		found.Note = e
		found.Topic = topicOf(failure.Text)
	}
	return failure != Failure{}, nil
}
