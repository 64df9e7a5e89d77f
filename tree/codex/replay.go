package codex

import (
	"iter"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
)

func isSent(e *tree.Entry) bool {
	return !e.Is(tree.Withheld) && (e.Role != "" || e.Kind == tree.Compaction)
}

func (format) Window(s *tree.Session, leaf int) []int {
	return s.Decoder.(*decoder).window(s, leaf)
}

func (d *decoder) window(s *tree.Session, leaf int) []int {
	var entries []int
	onlyPrompts := false
	for i := leaf; i != tree.None; i = s.Parent(i) {
		e := &s.Entries[i]
		onlyPrompts = onlyPrompts || d.rollbacks.thinning[i]
		switch {
		case !isSent(e):
		case e.Kind == tree.Compaction:
			entries = append(entries, i)
			slices.Reverse(entries)
			return entries
		case !onlyPrompts || e.Kind == tree.Prompt:
			entries = append(entries, i)
		}
	}
	slices.Reverse(entries)
	return entries
}

// A link ties a call to its output. The zero link is that of an item which needs no partner.
type link struct {
	tool   toolKind
	id     string
	output bool
}

func linkOf(item jsonl.Value, itemType string) link {
	spec, id := specOf(itemType), item.Get("call_id")
	if spec.tool == noTool || !id.IsString() {
		return link{}
	}
	return link{spec.tool, id.Str(), spec.kind == tree.Result}
}

func (l link) partner() link { return link{l.tool, l.id, !l.output} }

// A piece is one item of the client's history.
type piece struct {
	tree.Message
	link      link
	continues bool // it may be part of the reply before it
	provided  bool // an output from the provider, which is sent even without its call
	spoken    bool // a compaction without a stored history keeps it
}

func (d *decoder) readPiece(item jsonl.Value, itemType string, t tree.Millis) piece {
	return piece{
		Message:  d.readItem(item, itemType, t),
		link:     linkOf(item, itemType),
		provided: itemType == toolSearchItem && item.Get("execution").View() == "server",
		spoken:   isSpoken(item, itemType),
	}
}

// isSpoken reports whether a compaction without a stored history keeps an item.
func isSpoken(item jsonl.Value, itemType string) bool {
	return itemType == messageItem && turnRoleOf(item, itemType) == startsTurn
}

// entryPiece reads an entry as it is sent.
func (d *decoder) entryPiece(s *tree.Session, i int) (piece, error) {
	e := &s.Entries[i]
	record, err := s.Record(e)
	if err != nil {
		return piece{}, err
	}
	p := d.readPiece(payloadOf(record), e.Type, e.Time)
	p.Entry = i
	p.Model = e.Model
	p.Usage = d.usage[i]
	p.continues = e.Is(tree.Continues)
	if e.Is(tree.Altered) {
		p.Content, _ = sentContent(record, e.Type)
	}
	return p, nil
}

// A leftover is the history that a compaction leaves.
type leftover struct {
	compaction int
	history    []piece
}

// replacement is the history that compaction i leaves. One that stores none works on the history
// before it, so this starts from the last one that does, or from the one that was last asked about.
func (d *decoder) replacement(s *tree.Session, i int) ([]piece, error) {
	var history []piece
	entries := []int{i} // the latest first
	for at := i; !d.rollbacks.replacing[at]; {
		earlier := d.window(s, s.Parent(at))
		slices.Reverse(earlier)
		entries = append(entries, earlier...)
		at = entries[len(entries)-1]
		if len(earlier) == 0 || s.Entries[at].Kind != tree.Compaction {
			break
		}
		if d.lastLeft != nil && d.lastLeft.compaction == at {
			history = slices.Clip(d.lastLeft.history)
			entries = entries[:len(entries)-1]
			break
		}
	}
	slices.Reverse(entries)
	for _, at := range entries {
		switch e := &s.Entries[at]; {
		case e.Kind == tree.Compaction:
			record, err := s.Record(e)
			if err != nil {
				return nil, err
			}
			history = d.compact(history, at, e, record.Get("payload"))
		case d.rollbacks.turnRoles[at] == startsTurn:
			p, err := d.entryPiece(s, at)
			if err != nil {
				return nil, err
			}
			history = append(history, p)
		}
	}
	d.lastLeft = &leftover{i, history}
	return history, nil
}

func (d *decoder) compact(history []piece, i int, e *tree.Entry, payload jsonl.Value) []piece {
	summary := piece{Message: readSummary(e, payload)}
	summary.Entry = i
	text := summary.Join("\n")
	summary.spoken = !strings.HasPrefix(text, summaryStart)
	if !payload.Get("replacement_history").IsArray() {
		if text == "" {
			summary.Content = []tree.Block{tree.TextBlock("(no summary available)")}
		}
		return append(keptPrompts(history), summary)
	}
	var pieces []piece
	for item := range payload.Get("replacement_history").Items() {
		itemType := item.Get("type").View()
		p := d.readPiece(item, itemType, e.Time)
		p.Entry = i
		p.continues = true
		switch spec := specOf(itemType); {
		case spec.unsent:
		case spec.opaque && spec.kind == tree.Injected && text == "": // the provider summarised, and alone can read it
			summary.spoken = false
			pieces = append(pieces, summary)
		case p.Role == tree.RoleUser && text != "" && p.Join("\n") == text:
			pieces = append(pieces, summary)
		default:
			pieces = append(pieces, p)
		}
	}
	return pieces
}

func keptPrompts(history []piece) []piece {
	var prompts []tree.Message
	for _, p := range history {
		if p.spoken {
			p.Role = tree.RoleUser
			prompts = append(prompts, p.Message)
		}
	}
	var kept []piece
	for _, m := range latestPrompts(prompts) {
		kept = append(kept, piece{Message: m, spoken: true})
	}
	return kept
}

func (format) Replay(s *tree.Session, leaf int) iter.Seq2[tree.Message, error] {
	return func(yield func(tree.Message, error) bool) {
		r := &request{present: map[link]bool{}, yield: yield}
		if err := r.build(s, leaf); err != nil && !r.stopped {
			yield(tree.Message{}, err)
		}
	}
}

// A request joins pieces into messages, and pairs calls and outputs as the client does.
type request struct {
	present map[link]bool
	reply   *tree.Message // held back, since more of it may follow
	yield   func(tree.Message, error) bool
	stopped bool
}

func (r *request) build(s *tree.Session, leaf int) error {
	d := s.Decoder.(*decoder)
	window := d.window(s, leaf)
	for _, i := range window {
		r.present[d.links[i]] = true
	}
	if len(window) > 0 && s.Entries[window[0]].Kind == tree.Compaction {
		kept, err := d.replacement(s, window[0])
		if err != nil {
			return err
		}
		for _, p := range kept {
			r.present[p.link] = true
		}
		for _, p := range kept {
			r.add(p)
		}
		window = window[1:]
	}
	for _, i := range window {
		p, err := d.entryPiece(s, i)
		if err != nil || r.stopped {
			return err
		}
		r.add(p)
	}
	r.endReply()
	return nil
}

func (r *request) add(p piece) {
	unpaired := p.link != link{} && !r.present[p.link.partner()]
	switch {
	case unpaired && p.link.output && !p.provided:
		return
	case p.Role != tree.RoleAssistant:
		r.endReply()
		r.send(p.Message)
	case p.continues && r.reply != nil:
		r.reply.Absorb(p.Message)
	default:
		r.endReply()
		r.reply = &p.Message
	}
	if unpaired && !p.link.output {
		r.endReply()
		r.send(madeUpOutput(&p))
	}
}

// madeUpOutput answers a call that has no output. It goes right after that call, even within a reply.
func madeUpOutput(call *piece) tree.Message {
	if call.link.tool != searchTool {
		return tree.MadeUpResult(&call.Content[0], "aborted", call.Time)
	}
	nothingFound := tree.MadeUpResult(&call.Content[0], "[]", call.Time)
	nothingFound.IsError = false
	return nothingFound
}

func (r *request) endReply() {
	if r.reply != nil {
		r.send(*r.reply)
		r.reply = nil
	}
}

func (r *request) send(m tree.Message) {
	if !r.stopped {
		r.stopped = !r.yield(m, nil)
	}
}
