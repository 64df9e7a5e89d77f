package copilot

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// threads is what a load notes of how events belong together. Entries and asides are known by their indexes.
type threads struct {
	session *tree.Session
	byAgent map[string]*thread // the session's own is under ""
	facts   []facts            // by entry
	owners  []int32            // by aside, the entry that it belongs to

	assets map[string]int // the asides that hold files, by their ids
	skills map[string]int // the asides that hold the text of a skill, by its hash
}

// A thread is the conversation of the session, or of one subagent, as far as it has been read.
type thread struct {
	name  string
	last  int
	ahead []int // the asides that wait for the next entry

	calls     map[string]call // that have no result yet
	userCalls map[string]int  // the entries in which the user asks for a command
	spent     *tree.Usage     // on the reply that comes next

	compacting int // the aside that starts a compaction which has not ended, or [tree.None]
	firstKept  int // by that compaction
}

type call struct {
	tool  string
	reply int
}

// facts are what only other events tell of an entry.
type facts struct {
	subagent string
	spent    *tree.Usage
	request  int  // the entry that asks for the user's command of which this is the output, or [tree.None]
	reply    int  // that holds the call of a result, or [tree.None]
	quoted   bool // see isQuoted
}

func newThreads(s *tree.Session) *threads {
	return &threads{session: s, byAgent: map[string]*thread{}, assets: map[string]int{}, skills: map[string]int{}}
}

func (t *threads) of(subagent string) *thread {
	if t.byAgent[subagent] == nil {
		name := strings.Clone(subagent)
		t.byAgent[name] = &thread{name: name, last: tree.None, compacting: tree.None, calls: map[string]call{}, userCalls: map[string]int{}}
	}
	return t.byAgent[subagent]
}

// note takes an event that is about to be added. Spent is the usage that it records, if any.
func (t *threads) note(v *event, e *tree.Entry, subagent string, isEntry bool, spent *tree.Usage) {
	th := t.of(subagent)
	if isEntry {
		t.noteEntry(th, v, e, spent)
	} else {
		t.noteAside(th, v, e, spent)
	}
}

func (t *threads) noteAside(th *thread, v *event, e *tree.Entry, spent *tree.Usage) {
	at := len(t.owners)
	owner := th.last
	if owner == tree.None {
		owner = t.of("").last
	}
	t.owners = append(t.owners, int32(owner))
	if v.comesAhead() || (th.name != "" && th.last == tree.None) {
		e.Flags |= tree.Ahead
		th.ahead = append(th.ahead, at)
	}
	switch v.kind {
	case usageEvent:
		th.spent = spent
	case assetEvent:
		t.assets[v.data.Get("assetId").Str()] = at
	case skillEvent:
		t.skills[hashOf(v.data.Get("content"))] = at
	case compactingEvent:
		e.Flags |= tree.Ahead
		th.compacting, th.firstKept = at, tree.None
	case compactedEvent, clearedEvent: // it has failed, or its history is gone
		th.compacting = tree.None
	}
}

// hashOf is the id by which events refer to the text of a skill.
func hashOf(text jsonl.Value) string {
	sum := sha256.Sum256([]byte(text.View()))
	return "sha256:" + hex.EncodeToString(sum[:])
}

func (t *threads) noteEntry(th *thread, v *event, e *tree.Entry, spent *tree.Usage) {
	at := len(t.facts)
	f := facts{subagent: th.name, request: tree.None, reply: tree.None}
	switch {
	case v.kind == userEvent:
		f.quoted = isQuoted(v.data)
		if isWrapped(v.data) {
			e.Flags |= tree.Altered
		}
	case v.kind == userCallEvent:
		th.userCalls[v.data.Get("toolCallId").Str()] = at
	case v.kind == skillTextRefEvent:
		e.Flags |= tree.Altered
	case v.kind == clearedEvent:
		f.quoted = true
		th.compacting = tree.None
	case e.Kind == tree.Reply:
		f.spent = th.noteReply(v, at, spent)
	case v.kind == resultEvent:
		th.noteResult(v, e, &f)
	case e.Kind == tree.Compaction:
		t.endCompaction(th, e, at)
	}
	th.keep(at, e, &f)
	for _, aside := range th.ahead {
		t.owners[aside] = int32(at)
	}
	th.ahead = th.ahead[:0]
	e.Parent = int32(th.last)
	th.last = at
	t.facts = append(t.facts, f)
}

// noteReply returns what the reply has spent.
func (th *thread) noteReply(v *event, at int, spent *tree.Usage) *tree.Usage {
	for request := range v.data.Get("toolRequests").Items() {
		th.calls[request.Get("toolCallId").Str()] = call{request.Get("name").Str(), at}
	}
	if spent == nil {
		spent = th.spent
	}
	th.spent = nil
	return spent
}

func (th *thread) noteResult(v *event, e *tree.Entry, f *facts) {
	id := v.data.Get("toolCallId").View()
	if len(format{}.Quoted(v.record)) > 0 {
		e.Flags |= tree.Quotes
	}
	if request, asked := th.userCalls[id]; asked && e.Kind == tree.Injected {
		f.request = request
		e.Tag = "command output"
		e.Flags |= tree.Altered
	}
	if made, waits := th.calls[id]; waits && e.Kind == tree.Result {
		e.Tag = made.tool
		f.reply = made.reply
		delete(th.calls, id)
	}
}

// keep notes an entry that comes while a summary is being written. The client keeps it, and with a result also its call.
func (th *thread) keep(at int, e *tree.Entry, f *facts) {
	if th.compacting == tree.None || !e.Kind.IsMessage() {
		return
	}
	if th.firstKept == tree.None {
		th.firstKept = at
	}
	if f.reply != tree.None {
		th.firstKept = min(th.firstKept, f.reply)
	}
}

// endCompaction gives entry e the aside that started it, and what has come since.
func (t *threads) endCompaction(th *thread, e *tree.Entry, at int) {
	if th.compacting == tree.None {
		return
	}
	t.owners[th.compacting] = int32(at)
	th.compacting = tree.None
	if th.firstKept != tree.None {
		e.Ref = t.session.Entries[th.firstKept].ID
	}
}

func (d *decoder) Finish(s *tree.Session) {
	if d.threads == nil {
		d.threads = newThreads(s)
	}
	for i := range s.Entries {
		s.Entries[i].ParentID = s.IDOf(s.Parent(i))
	}
	for a, owner := range d.owners {
		aside := &s.Asides[a]
		aside.Parent = owner
		if owner == tree.None || s.Entries[owner].Off < aside.Off { // no entry has followed it
			aside.Flags &^= tree.Ahead
		}
	}
	s.Head = d.of("").last
}
