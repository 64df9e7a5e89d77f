package gemini_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"sess/jsonl"
)

type object = map[string]any

// A scribe writes a session as the client would, and knows from its own doings what the model gets.
type scribe struct {
	rng    *rand.Rand
	whole  bool // it restates the whole list where a later release writes a patch
	file   strings.Builder
	list   []turn
	made   int
	spent  int      // how many replies had tokens
	stops  []stop   // one after each whole turn
	undone []string // the texts of turns that were rewound
}

// A turn is a message of the list, with what it comes to in a context.
type turn struct {
	record    object
	sent      []string
	unwritten bool
}

// A stop is a reply with the context that it ended.
type stop struct {
	id   string
	sent []string
}

const sessionID = "11111111-2222-4333-8444-555555555555"

func scribble(seed uint64) *scribe {
	w := &scribe{rng: rand.New(rand.NewPCG(seed, 1)), whole: seed%3 == 0}
	w.header()
	w.add(w.context())
	for range 2 + w.rng.IntN(12) {
		steps := []func(){w.ask, w.ask, w.ask, w.rewind, w.compact, w.resume, w.mask, w.notify}
		steps[w.rng.IntN(len(steps))]()
	}
	w.ask()
	return w
}

func (w *scribe) write(record object) { w.file.WriteString(jsonl.Encode(record).Raw() + "\n") }

func (w *scribe) header() {
	w.write(object{"sessionId": sessionID, "projectHash": "x", "startTime": "2026-01-01T00:00:00.000Z", "kind": "main"})
}

func (w *scribe) word(kind string) string {
	w.made++
	return fmt.Sprintf("%s%d.", kind, w.made)
}

func (w *scribe) message(messageType string, content any, sent ...string) turn {
	record := object{"id": w.word("id"), "timestamp": "2026-01-01T00:00:01.000Z", "type": messageType, "content": content}
	return turn{record: record, sent: sent}
}

func text(words string) []object { return []object{{"text": words}} }

func (w *scribe) context() turn {
	t := w.message("user", text("<session_context>here</session_context>"))
	t.record["id"] = "context"
	return t
}

func (w *scribe) add(t turn) {
	w.list = append(w.list, t)
	w.write(t.record)
	w.write(object{"$set": object{"lastUpdated": "2026-01-01T00:00:02.000Z"}})
}

func (w *scribe) sent() (lines []string) {
	for _, t := range w.list {
		lines = append(lines, t.sent...)
	}
	return lines
}

func (w *scribe) reply() turn {
	said := w.word("reply")
	t := w.message("gemini", said, "assistant "+said)
	t.record["model"] = "gemini-2.5-pro"
	t.record["tokens"] = object{"input": 10, "cached": 4, "output": 2, "thoughts": 1}
	t.record["thoughts"] = []object{{"subject": "Plan", "description": w.word("musing")}}
	w.spent++
	return t
}

func (w *scribe) ask() {
	prompt := w.word("prompt")
	if w.rng.IntN(8) == 0 {
		w.add(w.message("user", text("/"+prompt)))
	} else {
		w.add(w.message("user", text(prompt), "user "+prompt))
	}
	for w.rng.IntN(2) == 0 {
		w.call()
	}
	last := w.reply()
	w.add(last)
	w.stops = append(w.stops, stop{last.record["id"].(string), w.sent()})
}

func response(id, output string) object {
	return object{"functionResponse": object{"id": "ls__" + id, "name": "ls", "response": object{"output": output}}}
}

func (w *scribe) call() {
	t := w.reply()
	if w.rng.IntN(2) == 0 {
		t.record["content"] = ""
		t.sent = nil
	}
	w.add(t)
	results := w.message("user", nil)
	var calls, responses []object
	for range 1 + w.rng.IntN(2) {
		id, output := w.word("call"), w.word("output")+strings.Repeat("-", 60)+"tail"
		calls = append(calls, object{"id": "ls__" + id, "name": "ls", "args": object{}})
		responses = append(responses, response(id, output))
		t.sent = append(t.sent, "call "+id)
		results.sent = append(results.sent, "toolResult "+output)
	}
	w.list[len(w.list)-1] = t
	t.record["toolCalls"] = calls
	if !w.whole {
		w.write(t.record)
	}
	for i := range calls {
		calls[i]["result"] = responses[i : i+1]
		calls[i]["resultDisplay"] = "its tail"
	}
	w.write(t.record)
	results.record["content"] = responses
	if w.whole || w.rng.IntN(4) > 0 {
		w.add(results)
		return
	}
	// As in a session that began as a document, only a resume gives the results a message.
	results.record["id"] = t.record["id"].(string) + "_response"
	results.unwritten = true
	w.list = append(w.list, results)
}

func (w *scribe) pick(fits func(turn) bool) int {
	for _, i := range w.rng.Perm(len(w.list)) {
		if fits(w.list[i]) {
			return i
		}
	}
	return -1
}

func starts(with string) func(turn) bool {
	return func(t turn) bool { return len(t.sent) > 0 && strings.HasPrefix(t.sent[0], with) }
}

func (w *scribe) rewind() {
	at := w.pick(func(t turn) bool { return starts("user prompt")(t) && t.record["copy"] == nil })
	if at < 0 {
		return
	}
	w.write(object{"$rewindTo": w.list[at].record["id"]})
	w.undone = append(w.undone, strings.TrimPrefix(w.list[at].sent[0], "user "))
	w.list = w.list[:at]
}

func (w *scribe) restate() {
	records := []object{}
	for _, t := range w.list {
		records = append(records, t.record)
	}
	w.write(object{"$set": object{"messages": records}})
}

// replaceList is what the client does whenever its history has changed.
func (w *scribe) replaceList(now []turn) {
	old := w.list
	w.list = now
	if w.whole {
		w.header()
		w.write(object{"$set": object{"messages": []object{w.context().record}}})
		w.restate()
		return
	}
	w.write(object{"$set": object{"sessionId": sessionID}})
	isIn := func(list []turn, t turn) bool {
		return slices.ContainsFunc(list, func(other turn) bool { return other.record["id"] == t.record["id"] })
	}
	var removed, order []any
	for i, t := range now {
		order = append(order, t.record["id"])
		if !isIn(old, t) || t.unwritten {
			w.write(t.record)
			now[i].unwritten = false
		}
	}
	for _, t := range old {
		if !isIn(now, t) {
			removed = append(removed, t.record["id"])
		}
	}
	w.write(object{"$patch": object{"removeIds": removed, "orderIds": order}})
}

func (w *scribe) resume() {
	kept := slices.DeleteFunc(slices.Clone(w.list), func(t turn) bool { return len(t.sent) == 0 })
	w.replaceList(append([]turn{w.context()}, kept...))
}

func (w *scribe) compact() {
	from := w.pick(starts("user prompt"))
	if from < 0 {
		return
	}
	const thanks = "Got it. Thanks for the additional context!"
	summary := "<state_snapshot>" + w.word("summary") + "</state_snapshot>"
	now := []turn{w.context(), w.message("user", text(summary), "compactionSummary "+summary)}
	now = append(now, w.message("gemini", text(thanks), "assistant "+thanks))
	for _, t := range w.list[from:] {
		if len(t.sent) == 0 {
			continue
		}
		copied := w.message(t.record["type"].(string), asParts(t.record), t.sent...)
		copied.record["copy"] = true
		now = append(now, copied)
	}
	w.replaceList(now)
}

func asParts(record object) any {
	said, isString := record["content"].(string)
	if !isString {
		return record["content"]
	}
	content := append([]object{{"text": "musing", "thought": true}}, text(said)...)
	calls, _ := record["toolCalls"].([]object)
	for _, call := range calls {
		content = append(content, object{"functionCall": object{"id": call["id"], "name": "ls", "args": object{}}})
	}
	return content
}

// mask shortens an old result, and then goes on, as the client does before a request.
func (w *scribe) mask() {
	at := w.pick(func(t turn) bool { return starts("toolResult")(t) && !t.unwritten })
	if at < 0 {
		return
	}
	t := &w.list[at]
	responses := slices.Clone(t.record["content"].([]object))
	id := responses[0]["functionResponse"].(object)["id"].(string)
	responses[0] = response(strings.TrimPrefix(id, "ls__"), "masked")
	t.sent = slices.Concat([]string{"toolResult masked"}, t.sent[1:])
	t.record["content"] = responses
	prompt := w.word("prompt")
	w.add(w.message("user", text(prompt), "user "+prompt))
	if w.whole {
		w.restate()
	} else {
		w.write(object{"$patch": object{"updates": []object{{"id": t.record["id"], "content": responses}}}})
	}
	w.add(w.reply())
}

func (w *scribe) notify() { w.add(w.message("info", w.word("notice"))) }
