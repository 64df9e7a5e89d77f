package qwen

import (
	"cmp"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/parts"
)

type decoder struct {
	Owner      string     // the session that the first record names, which is a subagent's parent
	Mixed      bool       // another record names another
	Stamped    bool       // our own link was found, so the client's traces do not count
	InReply    bool       // the last entry was a piece of a subagent's reply
	Unanswered tree.Usage // a response that only telemetry has told of so far

	command string // the text of the last message, if that is a slash command. Only a load needs it
}

func (format) NewDecoder() tree.Decoder { return new(decoder) }

// fields are the members of a record that reading looks at.
type fields struct {
	id, parent, session, time, kind, subtype jsonl.Value
	cwd, gitBranch, message, payload, model  jsonl.Value
	stamp, forkedFrom, provider              jsonl.Value

	summary bool
}

func (f *fields) read(record jsonl.Value) {
	for key, v := range record.Members() {
		switch key {
		case "uuid":
			f.id = v
		case "parentUuid":
			f.parent = v
		case "sessionId":
			f.session = v
		case "timestamp":
			f.time = v
		case "type":
			f.kind = v
		case "subtype":
			f.subtype = v
		case "cwd":
			f.cwd = v
		case "gitBranch":
			f.gitBranch = v
		case "message":
			f.message = v
		case "systemPayload":
			f.payload = v
		case "model":
			f.model = v
		case "sess":
			f.stamp = v
		case "forkedFrom":
			f.forkedFrom = v
		case "sessProvider":
			f.provider = v
		case "sessSummary":
			f.summary = true
		}
	}
}

// isSkipped reports whether the client passes over the record. What hangs from it then has no parent.
func (f *fields) isSkipped() bool {
	hasParent := f.parent.IsString() || f.parent.Raw() == "null"
	return !hasParent || f.session.View() == "" || !isKnownType(f.kind.View())
}

func (d *decoder) Decode(sc *tree.Scan, rec *jsonl.Record) {
	var f fields
	f.read(rec.Value)
	e := sc.Blank()
	e.ID = f.id.View()
	e.ParentID = f.parent.View()
	e.Type = f.kind.View()
	e.Tag = f.subtype.View()
	e.Time = tree.ParseTime(f.time)
	if e.ID == "" {
		sc.AddAside(e, rec)
		return
	}
	d.identify(sc, &f, rec, e.Time)
	d.lineage(sc, &f, rec.Line)
	followCwd(sc, f.cwd)
	sc.UseGitBranch(f.gitBranch.View())
	if kind, outside := asideKind(e.Tag); outside && e.Type == systemType {
		e.Kind = kind
		sc.AddAside(e, rec)
		return
	}
	switch {
	case f.isSkipped():
		e.Flags = tree.Malformed | tree.Resets
	case e.Type == systemType:
		d.system(sc, e, &f, rec)
	default:
		d.message(sc, e, &f, rec.Value)
	}
	if hasActiveGoal(e, rec.Value) {
		sc.Embeds(tree.Permission)
	}
	if session := f.session.View(); d.Mixed && session != d.Owner && session != lostSession {
		e.Flags |= tree.Foreign
	}
	if rec.Line == 1 && !f.cwd.IsString() {
		e.Flags |= tree.Malformed
	}
	d.InReply = sc.Subagent && e.Kind == tree.Reply
	sc.Add(e, rec)
}

// identify takes the session's id from the first record that has one. The client refuses a file in which they differ.
func (d *decoder) identify(sc *tree.Scan, f *fields, rec *jsonl.Record, t tree.Millis) {
	if sc.Created == 0 {
		sc.Created = t
		sc.Touch(t)
	}
	session := f.session.View()
	switch {
	case session == lostSession:
	case session == "" && sc.ID == "":
		sc.ID = host.Stem(sc.Path)
	case session == "" || session == d.Owner:
	case d.Owner == "":
		d.Owner = f.session.Str()
		sc.ID = d.Owner
		if agent := rec.Get("agentId").Str(); agent != "" && rec.Get("isSidechain").IsTrue() {
			sc.ID = agent
			sc.Subagent = true
			sc.Link = tree.Link{Kind: tree.Child, ParentID: d.Owner}
		}
	case !d.Mixed && !f.isSkipped():
		d.Mixed = true
		sc.Fault(tree.ForeignRecords, rec.Line, "this record belongs to the session "+session)
	}
}

// lineage prefers our own link, then the client's trace of a fork.
func (d *decoder) lineage(sc *tree.Scan, f *fields, line int32) {
	if f.stamp.Exists() && sc.ReadStamp(f.stamp, line) {
		d.Stamped = true
		sc.Created = cmp.Or(tree.ParseTime(f.stamp.Get("created")), sc.Created)
	}
	if d.Stamped || sc.Subagent || !f.forkedFrom.Exists() {
		return
	}
	if from := f.forkedFrom.Get("sessionId"); from.View() != "" && from.View() != sc.ID {
		sc.Link = tree.Link{Kind: tree.Fork, ParentID: from.Str(), EntryID: f.forkedFrom.Get("messageUuid").Str()}
	}
}

// followCwd keeps the first working directory, unless the client has since moved the file to the folder of a later one.
func followCwd(sc *tree.Scan, cwd jsonl.Value) {
	dir := cwd.View()
	if dir == sc.Cwd || dir == "" {
		return
	}
	if sc.Cwd == "" || (isFiledUnder(sc.Path, dir) && !isFiledUnder(sc.Path, sc.Cwd)) {
		sc.Cwd = cwd.Str()
	}
}

// message reads a record that is no system record. The client goes by the role of its message, and not by its type.
func (d *decoder) message(sc *tree.Scan, e *tree.Entry, f *fields, record jsonl.Value) {
	content := f.message.Get("parts")
	role := f.message.Get("role").View()
	if e.Type == replyType {
		d.spendReply(sc, e, f, record)
	}
	if !f.message.Exists() {
		return
	}
	if !isSound(f.message) {
		e.Flags |= tree.Malformed
	}
	if !f.message.IsObject() {
		return
	}
	d.command = ""
	switch {
	case role == modelRole, role != userRole && e.Type == replyType:
		d.reply(sc, e, content)
	case parts.Has(content, parts.Response):
		result(sc, e, content)
	default:
		d.user(sc, e, f, content)
	}
	if e.Tag == "realtime_message" { // spoken words, which only the screen gets
		e.Flags |= tree.Withheld
	}
	if !e.Is(tree.Continues) {
		sc.Messages++
	}
	sc.Touch(e.Time)
}

func (d *decoder) reply(sc *tree.Scan, e *tree.Entry, content jsonl.Value) {
	e.Kind = tree.Reply
	e.Role = tree.RoleAssistant
	if d.InReply {
		e.Flags |= tree.Continues
	}
	if sc.Session() == nil {
		return
	}
	if parts.Has(content, parts.Call) {
		e.Flags |= tree.Calls
	}
	// A subagent's reply starts with a record for its words, even if it has none.
	if isHollow(content) && !sc.Subagent {
		e.Flags |= tree.Withheld
	}
}

func result(sc *tree.Scan, e *tree.Entry, content jsonl.Value) {
	e.Kind = tree.Result
	e.Role = tree.RoleToolResult
	if sc.Session() == nil {
		return
	}
	for part := range content.Items() {
		e.Tag = cmp.Or(e.Tag, part.At(parts.Response, "name").View())
	}
}

// interjectionSubtype marks words that the user typed while the agent was working.
const interjectionSubtype = "mid_turn_user_message"

func (d *decoder) user(sc *tree.Scan, e *tree.Entry, f *fields, content jsonl.Value) {
	switch {
	case f.summary:
		e.Kind = tree.BranchSummary
		e.Role = tree.RoleBranch
	case e.Tag == interjectionSubtype:
		e.Kind = tree.Injected
		e.Role = tree.RoleUser
	case e.Tag != "" || e.Type != userType: // a notice, a scheduled prompt, or a step towards a goal
		e.Kind = tree.Injected
		e.Role = tree.RoleCustom
	default:
		e.Kind = tree.Prompt
		e.Role = tree.RoleUser
		d.prompt(sc, content)
	}
}

func (d *decoder) prompt(sc *tree.Scan, content jsonl.Value) {
	if sc.WantsPrompt() {
		sc.OfferPrompt(promptBlocks(content))
	}
	if sc.Session() == nil || content.Count() != 1 {
		return
	}
	for part := range content.Items() {
		if text := part.Get("text"); strings.HasPrefix(text.Prefix(1), "/") {
			d.command = text.Str()
		}
	}
}
