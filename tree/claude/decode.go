package claude

import (
	"cmp"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
)

type decoder struct {
	Stamped            bool // our own link was found, so the client's traces do not count
	LastReply          string
	Custom, AI, Legacy string // the titles, in order of precedence
	Clock              tree.Millis

	// Only a load needs the rest.
	facts    []fact // one per entry
	calls    map[string]call
	progress map[string]string // the parent of each progress record
	pointer  pointer
}

// A fact is what linking needs to know of an entry.
type fact struct {
	reply   string // the id of the message that it is part of
	answers string // the id of the call
	kept    *kept
}

type call struct {
	entry int
	tool  string
}

// kept is what a compaction preserves: a list, or the ends of a chain.
type kept struct {
	anchor, head, tail string
	ids                []string
}

type pointer struct {
	set, explicit bool
	leaf          string
	entries       int // how many entries precede it
}

func (format) NewDecoder() tree.Decoder {
	return &decoder{calls: map[string]call{}, progress: map[string]string{}}
}

// fields are the members of a record that reading looks at.
type fields struct {
	kind, id, parent, time, session, cwd, message, stamp, forkedFrom, requester jsonl.Value
	meta, summary, sidechain, failed, placeholder                               bool
}

func (f *fields) read(record jsonl.Value) {
	for key, v := range record.Members() {
		switch key {
		case "type":
			f.kind = v
		case "uuid":
			f.id = v
		case "parentUuid":
			f.parent = v
		case "timestamp":
			f.time = v
		case "sessionId":
			f.session = v
		case "cwd":
			f.cwd = v
		case "message":
			f.message = v
		case "sess":
			f.stamp = v
		case "forkedFrom":
			f.forkedFrom = v
		case "requestSessionId":
			f.requester = v
		case "sessPlaceholder":
			f.placeholder = true
		case "isMeta":
			f.meta = v.IsTrue()
		case "isCompactSummary":
			f.summary = v.IsTrue()
		case "isSidechain":
			f.sidechain = v.IsTrue()
		case "isApiErrorMessage":
			f.failed = v.IsTrue()
		}
	}
}

func (d *decoder) Decode(sc *tree.Scan, rec *jsonl.Record) {
	var f fields
	f.read(rec.Value)
	sc.AllowDisorder()
	if sc.ID == "" {
		// The file's name is the identity; what is inside may be stale.
		if sc.ID = tree.Stem(sc.Path); !(format{}).ValidID(sc.ID) {
			sc.ID = f.session.Str()
		}
	}
	e := sc.Blank()
	e.Type, e.ID, e.ParentID, e.Time = f.kind.View(), f.id.View(), f.parent.View(), tree.ParseTime(f.time)
	if !isChain(e.Type) || e.ID == "" {
		d.aside(sc, e, rec)
		return
	}
	if d.Clock = max(d.Clock, e.Time); sc.EntryCount == 0 {
		d.begin(sc, &f, rec, e.Time)
	}
	if sc.Cwd == "" {
		sc.Cwd = f.cwd.Str()
	}
	d.lineage(sc, &f, rec.Line)
	var about fact
	if f.sidechain && !sc.Subagent {
		e.Flags |= tree.Side
	}
	switch e.Type {
	case "user":
		d.user(sc, e, &f, &about)
	case "assistant":
		d.assistant(sc, e, &f, &about, rec.Value)
	case "attachment":
		if e.Tag = rec.At("attachment", "type").View(); e.Tag == "prompt_snapshot" || rec.Get("rendered").Exists() {
			e.Kind = tree.Instruction
		}
	default:
		d.system(e, &about, rec.Value)
	}
	if sc.Session() != nil {
		d.facts = append(d.facts, about)
	}
	sc.Add(e, rec)
}

func (d *decoder) begin(sc *tree.Scan, f *fields, rec *jsonl.Record, t tree.Millis) {
	sc.Created, sc.Modified = t, t
	if agent := rec.Get("agentId").Str(); f.sidechain && agent != "" {
		sc.ID, sc.Subagent, d.Stamped = agent, true, true
		sc.Link = tree.Link{Kind: tree.Child, ParentID: f.session.Str()}
	}
	sc.ID = cmp.Or(sc.ID, tree.Stem(sc.Path))
}

// lineage prefers our own link, then the client's latest trace of another session.
func (d *decoder) lineage(sc *tree.Scan, f *fields, line int32) {
	if sc.ReadStamp(f.stamp, line) {
		d.Stamped = true
		sc.Created = cmp.Or(tree.ParseTime(f.stamp.Get("created")), sc.Created)
	}
	if d.Stamped {
		return
	}
	from := f.forkedFrom.Get("sessionId").Or(f.requester).Or(f.stamp.Get("session"))
	if id := from.View(); id != "" && id != sc.ID {
		sc.Link = tree.Link{Kind: tree.Fork, ParentID: from.Str(), EntryID: f.forkedFrom.Get("messageUuid").Or(f.id).Str()}
	}
}

var injectedPrefixes = []string{"<command-", "<local-command-", "<bash-", "<task-notification>", "[Request interrupted"}

func (d *decoder) user(sc *tree.Scan, e *tree.Entry, f *fields, about *fact) {
	content := f.message.Get("content")
	e.Kind, e.Role = tree.Prompt, tree.RoleUser
	if !content.IsString() && !content.IsArray() {
		e.Kind, e.Flags = tree.Other, e.Flags|tree.Malformed
		return
	}
	if f.placeholder {
		e.Kind, e.Role, e.Tag = tree.Other, "", "placeholder"
		return
	}
	sc.Messages++
	sc.Touch(e.Time)
	text := content
	for block := range content.Items() {
		if id := block.Get("tool_use_id"); id.Exists() {
			if e.Kind, e.Role = tree.Result, tree.RoleToolResult; sc.Session() != nil {
				about.answers, e.Tag = id.Str(), d.calls[id.View()].tool
			}
			return
		}
		if !text.IsString() {
			text = block.Get("text")
		}
	}
	start := text.Prefix(24)
	switch {
	case f.summary:
		e.Kind, e.Role = tree.Injected, tree.RoleCompaction
	case f.meta || slices.ContainsFunc(injectedPrefixes, func(prefix string) bool { return strings.HasPrefix(start, prefix) }):
		e.Kind, e.Role = tree.Injected, tree.RoleCustom
	case !e.Is(tree.Side):
		sc.SetPrompt(content)
	}
}

func (d *decoder) assistant(sc *tree.Scan, e *tree.Entry, f *fields, about *fact, record jsonl.Value) {
	content := f.message.Get("content")
	e.Kind, e.Role = tree.Reply, tree.RoleAssistant
	if !content.IsString() && !content.IsArray() {
		e.Kind, e.Flags = tree.Other, e.Flags|tree.Malformed
		return
	}
	if id := f.message.Get("id").View(); id == "" || id != d.LastReply {
		sc.Messages++
		d.LastReply = strings.Clone(id)
	}
	sc.Touch(e.Time)
	if about.reply = d.LastReply; f.failed {
		e.Flags |= tree.Withheld
	}
	if model := f.message.Get("model").View(); model != "<synthetic>" {
		e.Model = sc.UseModel(cmp.Or(record.Get("sessProvider").View(), provider), model)
	}
	for block := range content.Items() {
		if block.Get("type").View() != "tool_use" {
			continue
		}
		if e.Flags |= tree.Calls; !block.Get("input").IsObject() {
			e.Flags |= tree.Malformed
		}
		if sc.Session() != nil {
			d.calls[block.Get("id").Str()] = call{len(d.facts), block.Get("name").Str()}
		}
	}
	if sc.WantsUsage() {
		sc.Spend(readUsage(e, record, f.message))
	}
}

func readUsage(e *tree.Entry, record, message jsonl.Value) tree.Usage {
	u := tree.Usage{Time: e.Time, Model: e.Model, Flags: tree.Universal, Key: tree.UsageKey(cmp.Or(message.Get("id").View(), e.ID))}
	for key, v := range message.Get("usage").Members() {
		switch key {
		case "input_tokens":
			u.Input = v.Int()
		case "output_tokens":
			u.Output = v.Int()
		case "cache_read_input_tokens":
			u.CacheRead = v.Int()
		case "cache_creation_input_tokens":
			u.CacheWrite = v.Int()
		}
	}
	u.SetCost(record.Get("costUSD"))
	u.Adopt(record.Get(tree.UsageField))
	return u
}

func (d *decoder) system(e *tree.Entry, about *fact, record jsonl.Value) {
	switch e.Tag = record.Get("subtype").View(); e.Tag {
	case "local_command":
		e.Kind, e.Role = tree.Injected, tree.RoleCustom
	case "compact_boundary":
		e.Kind, e.Flags, e.ParentID = tree.Compaction, e.Flags|tree.Marker, record.Get("logicalParentUuid").View()
		list, segment := record.At("compactMetadata", "preservedMessages"), record.At("compactMetadata", "preservedSegment")
		about.kept = &kept{anchor: list.Or(segment).Get("anchorUuid").Str()}
		if !list.IsObject() {
			about.kept.head, about.kept.tail = segment.Get("headUuid").Str(), segment.Get("tailUuid").Str()
		}
		for id := range list.Get("uuids").Items() {
			about.kept.ids = append(about.kept.ids, id.Str())
		}
		d.pointer = pointer{}
	}
}

func (d *decoder) aside(sc *tree.Scan, e *tree.Entry, rec *jsonl.Record) {
	switch e.Kind = asideKind(e.Type); e.Type {
	case "last-prompt":
		if leaf := rec.Get("leafUuid"); leaf.Exists() && sc.Session() != nil {
			next := pointer{true, rec.Get("explicit").IsTrue(), leaf.Str(), len(d.facts)}
			if next.explicit || next.leaf != d.pointer.leaf { // a plain repeat does not clear the flag
				d.pointer = next
			}
		}
	case "custom-title":
		d.Custom, sc.HasName = rec.Get("customTitle").Str(), true
	case "ai-title":
		d.AI = rec.Get("aiTitle").Str()
	case "summary":
		d.Legacy = rec.Get("summary").Str()
	case "progress":
		if sc.Know(e.ID); sc.Session() != nil {
			d.progress[strings.Clone(e.ID)] = strings.Clone(e.ParentID)
		}
	case "cost-state":
		for model, total := range rec.Get("modelUsage").Members() {
			sc.Spend(tree.Usage{
				Key: tree.UsageKey(rec.Get("startTime").Raw(), model), Time: d.Clock, Model: tree.JoinModel(provider, model),
				Cost: total.Get("costUSD").Float(), Flags: tree.Running | tree.Priced,
			})
		}
	case labelType:
		e.Ref = rec.Get("target").View()
		sc.SetLabel(e.Ref, rec.Get("label").View(), e.Time)
	case policyType:
		sc.ReadRules(rec.Get("data"), rec.Line)
	case modelType:
		e.Model = sc.UseModel(tree.SplitModel(rec.Get("model").View()))
	}
	if e.Kind == tree.Name {
		sc.Name = strings.TrimSpace(cmp.Or(d.Custom, d.AI, d.Legacy))
	}
	sc.AddAside(e, rec)
}
