package gemini

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/hashing"
	"sess/tree/internal/parts"
)

// Which messages become entries. The client stores a reply again as its calls are scheduled and finished, and then stores the
// results once more. Each version is an entry for what it adds, and an aside if it adds nothing.

// A piece says which calls and results of a record belong to its entry, by their stored ids.
type piece struct{ calls, results []string }

// A latestReply is what has been read of the last new one. The client adds to no other.
type latestReply struct {
	ID       string
	Called   []string
	Answered []string // the calls whose results have an entry
	Spent    bool
}

// echoType is that of the aside for a message which adds nothing.
const echoType = "message"

// message reads one version of a message. Restated says that it is part of a whole list, in which most are known.
func (d *decoder) message(sc *tree.Scan, rec *jsonl.Record, restated bool) {
	e := sc.Blank()
	e.ID = rec.Get("id").View()
	e.Type = rec.Get("type").View()
	e.Time = tree.ParseTime(rec.Get("timestamp"))
	isNew := !sc.Has(e.ID)
	part, adds := d.classify(sc, e, rec, isNew)
	h := d.history
	var m *message
	if h != nil {
		m = d.list(e, rec, adds)
	}
	if adds {
		d.add(sc, e, rec, m, part)
		return
	}
	if isNew {
		sc.Know(e.ID)
	}
	if h != nil && !restated {
		h.follow() // it may be one that was rewound
	}
	if isNew || !restated {
		aside := tree.Entry{Type: echoType, Ref: e.ID}
		if e.ID == placeholderID {
			aside.Kind = tree.Header // as with a renewal, no other copy lacks it
		}
		d.aside(sc, &aside, rec)
	}
}

// list puts a message into the list, and gives its entry a parent.
func (d *decoder) list(e *tree.Entry, rec *jsonl.Record, adds bool) *message {
	h := d.history
	parent := h.end()
	if e.Kind == tree.Compaction && h.list.lastSpoken() == nil && rec.Off > h.record.Off {
		// A whole list that starts with a summary has just replaced what that tells of.
		parent = h.lastHead
		h.erasures = slices.DeleteFunc(h.erasures, func(e erasure) bool { return e.tip == parent })
	}
	e.ParentID = h.s.IDOf(parent)
	isStanding := e.ID == placeholderID || (!adds && strings.HasPrefix(opening(rec.Get("content")), contextTag))
	isNew := h.messages[rec.Get("id").View()] == nil
	m := h.put(rec, (e.Type == userType || e.Type == replyType) && !isStanding)
	if reply := h.messages[strings.TrimSuffix(m.id, responseEnding)]; reply != nil && reply != m {
		parent = reply.last
	}
	if isNew {
		m.first, m.last = parent, parent
	}
	return m
}

func (d *decoder) add(sc *tree.Scan, e *tree.Entry, rec *jsonl.Record, m *message, part *piece) {
	if e.Kind.IsMessage() {
		sc.Touch(e.Time)
		if !e.Is(tree.Continues) {
			sc.Messages++
		}
	}
	if e.Kind == tree.Prompt && sc.WantsPrompt() {
		sc.OfferPrompt(promptBlocks(rec.Value))
	}
	h := d.history
	if h == nil {
		sc.Add(e, rec)
		return
	}
	if part != nil {
		h.pieces[rec.Off] = *part
	}
	sc.Add(e, rec)
	h.grow(m)
}

// classify fills in the entry of a message, and reports whether there is one.
func (d *decoder) classify(sc *tree.Scan, e *tree.Entry, rec *jsonl.Record, isNew bool) (part *piece, adds bool) {
	switch {
	case e.ID == placeholderID, isNew && d.isCopy(e, rec):
		return nil, false
	case e.Type == replyType:
		return d.reply(sc, e, rec, isNew)
	case !isNew, isLateResponse(sc, e.ID):
		return nil, false
	case e.Type == userType:
		return d.userMessage(sc, e, rec)
	}
	return nil, notice(sc, e, rec)
}

// responseEnding makes the id of a message of results from that of their reply. Where a file has them only in the reply,
// a resume appends such a message, and then moves it to its place.
const responseEnding = "_response"

func isLateResponse(sc *tree.Scan, id string) bool {
	reply, isResponse := strings.CutSuffix(id, responseEnding)
	return isResponse && sc.Has(reply)
}

// notice reads what the client only shows. One tells of the file that a session was copied from.
func notice(sc *tree.Scan, e *tree.Entry, rec *jsonl.Record) (adds bool) {
	text := rec.Get("content").View()
	source, isCopy := strings.CutPrefix(text, "Imported session from ")
	if isCopy && strings.HasPrefix(e.ID, "import-") && sc.EntryCount == 0 && !sc.Link.Descends() {
		sc.Link = tree.Link{Kind: tree.Fork, ParentPath: strings.Clone(source)}
	}
	return text != ""
}

func (d *decoder) reply(sc *tree.Scan, e *tree.Entry, rec *jsonl.Record, isNew bool) (*piece, bool) {
	if isNew {
		d.Reply = latestReply{ID: strings.Clone(e.ID)}
	} else if e.ID != d.Reply.ID {
		return nil, false
	}
	d.Reply.spend(sc, e.Time, rec.Value)
	part := d.Reply.newCalls(rec.Get("toolCalls"))
	switch {
	case isNew:
		e.Kind, e.Role = tree.Reply, tree.RoleAssistant
		if len(part.calls) > 0 || parts.Has(rec.Get("content"), parts.Call) {
			e.Flags |= tree.Calls
		}
		e.Model = sc.UseModel(provider, rec.Get("model").View())
		return nil, true
	case len(part.calls) > 0:
		e.Kind, e.Role = tree.Reply, tree.RoleAssistant
		e.Flags |= tree.Calls | tree.Continues
		e.Model = sc.UseModel(provider, rec.Get("model").View())
		e.ID = pieceID(e.ID, "call", part.calls[0])
	case len(part.results) > 0:
		e.Kind, e.Role = tree.Result, tree.RoleToolResult
		e.ID = pieceID(e.ID, "result", part.results[0])
		dateResults(e, rec.Get("toolCalls"), part.results)
	default:
		return nil, false
	}
	return &part, true
}

// pieceID is the same in every copy of the file. It does not start as the message's does, so a short prefix tells them apart.
func pieceID(message, what, call string) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, hashing.Key(message, what, call)))
}

// newCalls finds the calls and the results that no earlier version of the reply had.
func (r *latestReply) newCalls(calls jsonl.Value) (part piece) {
	for call := range calls.Items() {
		id := call.Get("id")
		if !slices.Contains(r.Called, id.View()) {
			part.calls = append(part.calls, id.Str())
		}
		if !call.Get("result").IsNil() && !slices.Contains(r.Answered, id.View()) {
			part.results = append(part.results, id.Str())
		}
	}
	r.Called = append(r.Called, part.calls...)
	r.Answered = append(r.Answered, part.results...)
	return part
}

// dateResults gives an entry the time of its last result, and the tool of its first.
func dateResults(e *tree.Entry, calls jsonl.Value, results []string) {
	for call := range calls.Items() {
		if slices.Contains(results, call.Get("id").View()) {
			e.Time = max(e.Time, tree.ParseTime(call.Get("timestamp")))
			e.Tag = cmp.Or(e.Tag, call.Get("name").View())
		}
	}
}

func (d *decoder) userMessage(sc *tree.Scan, e *tree.Entry, rec *jsonl.Record) (*piece, bool) {
	content := rec.Get("content")
	if parts.Has(content, parts.Response) {
		return d.results(e, content)
	}
	start := opening(content)
	switch {
	case strings.HasPrefix(start, contextTag):
		d.findCwd(sc, content)
		return nil, false
	case isSummary(content):
		e.Kind, e.Role = tree.Compaction, tree.RoleCompaction
		d.beginCompaction(sc, e.Time)
	case rec.Get(injectedKey).IsTrue(), isFromClient(start, content):
		e.Kind, e.Role = tree.Injected, tree.RoleCustom
	default:
		e.Kind, e.Role = tree.Prompt, tree.RoleUser
	}
	if isDropped(start) {
		e.Flags |= tree.Withheld
	}
	return nil, true
}

// results reads the message in which results go to the model. Mostly the reply has had them all.
func (d *decoder) results(e *tree.Entry, content jsonl.Value) (*piece, bool) {
	var part piece
	hasText := false
	for stored := range parts.All(content) {
		response := stored.Get(parts.Response)
		hasText = hasText || stored.Get("text").IsString()
		if id := response.Get("id"); response.IsObject() && !slices.Contains(d.Reply.Answered, id.View()) {
			part.results = append(part.results, id.Str())
			e.Tag = cmp.Or(e.Tag, response.Get("name").View())
		}
	}
	d.Reply.Answered = append(d.Reply.Answered, part.results...)
	e.Kind, e.Role = tree.Result, tree.RoleToolResult
	if len(part.results) == 0 {
		e.Kind, e.Role = tree.Injected, tree.RoleCustom
	}
	return &part, len(part.results) > 0 || hasText
}

// findCwd looks for the project among the directories that the client has told the model of.
func (d *decoder) findCwd(sc *tree.Scan, content jsonl.Value) {
	if sc.Cwd != "" {
		return
	}
	_, listed, _ := strings.Cut(textOf(content), "**Workspace Directories:**\n")
	for line := range strings.Lines(listed) {
		dir, isListed := strings.CutPrefix(line, "  - ")
		if !isListed {
			return
		}
		d.offerCwd(sc, strings.TrimSuffix(dir, "\n"))
	}
}

// update applies a change to one message, and marks the entries whose text the model then no longer gets.
func (h *history) update(rec *jsonl.Record, update jsonl.Value) {
	targets := h.known(update.Get("id"))
	span, located := spanIn(rec, update)
	if len(targets) == 0 || !located {
		return
	}
	m := targets[0]
	change := edit{kind: updateResults, at: location{Span: span}, targets: targets}
	if content := update.Get("content"); content.Exists() {
		start := opening(content)
		change.kind = updateContent
		change.isConversation = start != "" && (!m.isUser || !isDropped(start))
	}
	h.apply(change)
	if m.isUser && m.first != tree.None {
		if e := &h.s.Entries[m.first]; !e.Is(tree.Continues) && e.Kind != tree.Compaction {
			e.Flags |= tree.Altered
		}
	}
}
