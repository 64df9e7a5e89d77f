package copilot

import (
	"cmp"
	"path/filepath"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/lazy"
)

type decoder struct {
	Started  bool   // a header has been read
	Stamped  bool   // it has the session's own stamp, which overrules the client's note of a fork
	Selected string // the model that was last chosen, as provider/model
	Last     string // the id of the last entry that is no subagent's
	Call     string // the id of the request that the last entry answers, if that is a reply
	Cleared  bool   // the history has been emptied for the next entry; see summaryField
	Meter    meter

	*threads // nil unless the session is being loaded
}

func (format) NewDecoder() tree.Decoder { return new(decoder) }

// decoderOf is the view of a session that is loaded, or being loaded.
func decoderOf(s *tree.Session) *decoder { return s.Decoder.(*decoder) }

func (d *decoder) Decode(sc *tree.Scan, rec *jsonl.Record) {
	if sc.Records == 0 {
		sc.Headless = true
		sc.ID = idInPath(sc.Path)
	}
	if d.threads == nil && sc.Session() != nil {
		d.threads = newThreads(sc.Session())
	}
	v := readEvent(rec.Value)
	v.line = rec.Line
	if v.kind == startEvent && !d.Started {
		d.header(sc, &v, rec)
		return
	}
	e := sc.Blank()
	e.Type = v.kind
	e.ID = v.id.View()
	e.Time = v.at
	subagent := v.subagent()
	if subagent != "" {
		e.Flags |= tree.Side
	}
	isEntry := d.classify(sc, &v, e)
	spent := d.Meter.read(sc, &v, e)
	if d.threads != nil {
		countPowers(sc, &v)
		d.note(&v, e, subagent, isEntry, spent)
	}
	if !isEntry {
		sc.AddAside(e, rec)
		return
	}
	if subagent == "" {
		d.count(sc, &v, e)
	}
	sc.Add(e, rec)
}

// idInPath is the name of the session's folder, by which the client goes whatever the header says.
// It is "" outside the client's directories, where a folder may have such a name by chance.
func idInPath(path string) string {
	if id := filepath.Base(filepath.Dir(path)); isInOwnFolder(path, id) && rootOf(path, id) != "" {
		return strings.Clone(id)
	}
	return ""
}

func (d *decoder) header(sc *tree.Scan, v *event, rec *jsonl.Record) {
	d.Started = true
	sc.Headless = v.fault() != ""
	sc.ID = cmp.Or(sc.ID, v.data.Get("sessionId").Str())
	sc.Created = tree.ParseTime(v.data.Get("startTime").Or(v.time))
	sc.Touch(sc.Created)
	sc.SetHeader(rec.Value, rec)
	d.Stamped = sc.ReadStamp(rec.Get("sess"), rec.Line)
	d.readContext(sc, v.data.Get("context"))
	d.choose(sc, v.data.Get("selectedModel"))
	countPowers(sc, v)
}

func (*decoder) readContext(sc *tree.Scan, context jsonl.Value) {
	if cwd := context.Get("cwd").View(); cwd != "" && cwd != sc.Cwd {
		sc.Cwd = strings.Clone(cwd)
	}
	sc.UseGitBranch(context.Get("branch").View())
}

// choose reports whether the model differs from the one that was chosen before.
func (d *decoder) choose(sc *tree.Scan, model jsonl.Value) bool {
	chosen := tree.JoinModel(provider, model.View())
	if chosen == "" || chosen == d.Selected {
		return false
	}
	d.Selected = chosen
	sc.Model = chosen
	return true
}

// classify fills in an entry or an aside, and reports which it is.
func (d *decoder) classify(sc *tree.Scan, v *event, e *tree.Entry) (isEntry bool) {
	e.Kind, isEntry = v.entryKind()
	if isEntry {
		d.takeClearing(v, e)
		d.describe(sc, v, e)
	} else {
		e.Kind = v.asideKind()
	}
	if v.fault() != "" { // as an entry, it can be found and mended
		if !isEntry {
			e.Kind = tree.Other
		}
		e.Flags |= tree.Malformed
		if !hasText(v.id) {
			e.Flags |= tree.Positional
			e.ID = tree.PositionalID(sc.EntryCount + 1)
		}
		return true
	}
	if !isEntry && !e.Is(tree.Side) {
		return d.readAside(sc, v, e)
	}
	return isEntry
}

// takeClearing makes one entry of the two events of a converted compaction.
func (d *decoder) takeClearing(v *event, e *tree.Entry) {
	if !d.Cleared || e.Is(tree.Side) {
		return
	}
	d.Cleared = false
	if v.kind == userEvent && v.data.Get(summaryField).IsTrue() {
		e.Kind = tree.Compaction
	} else { // the summary has been lost
		e.Flags |= tree.Resets
	}
}

func (d *decoder) describe(sc *tree.Scan, v *event, e *tree.Entry) {
	switch e.Kind {
	case tree.Prompt:
		e.Role = tree.RoleUser
	case tree.Injected:
		e.Role = v.injectedRole()
	case tree.Reply:
		e.Role = tree.RoleAssistant
		e.Model = d.modelOf(sc, v)
		if v.data.Get("toolRequests").Count() > 0 {
			e.Flags |= tree.Calls
		}
	case tree.Result:
		e.Role = tree.RoleToolResult
	case tree.Compaction:
		e.Role = tree.RoleCompaction
	}
	switch v.kind {
	case compactedEvent:
		e.Flags |= tree.Altered
	case clearedEvent:
		e.Flags |= tree.Resets
	case errorEvent:
		e.Tag = "error"
		e.Flags |= tree.Withheld
	case userCallEvent:
		e.Tag = "command"
		e.Flags |= tree.Withheld
	case abortEvent: // with a tag, it belongs to its turn
		e.Tag = "interruption"
	}
}

// modelOf is the model of a reply. Early releases store none, and a converted reply keeps its own provider.
func (d *decoder) modelOf(sc *tree.Scan, v *event) string {
	if original := v.data.Get(modelField); original.IsString() {
		return original.Str()
	}
	model := v.data.Get("model").View()
	if service, current := tree.SplitModel(sc.Model); service == provider && current == model {
		return sc.Model
	}
	return cmp.Or(tree.JoinModel(provider, model), d.Selected)
}

// readAside takes in what an event says about the session. It reports true for a change of model, which is an entry after all.
func (d *decoder) readAside(sc *tree.Scan, v *event, e *tree.Entry) (isEntry bool) {
	switch v.kind {
	case modelEvent:
		isEntry = d.choose(sc, v.data.Get("newModel"))
	case resumeEvent:
		d.readContext(sc, v.data.Get("context"))
		d.choose(sc, v.data.Get("selectedModel"))
	case clearedEvent:
		d.Cleared = true
	case contextEvent:
		d.readContext(sc, v.data)
	case infoEvent:
		d.readInfo(sc, v, e)
	}
	if isEntry {
		e.Kind = tree.ModelChange
		e.Model = d.Selected
	}
	return isEntry
}

func (d *decoder) readInfo(sc *tree.Scan, v *event, e *tree.Entry) {
	switch e.Kind {
	case tree.Name:
		sc.Name = v.data.Get("name").Str()
		sc.HasName = true
	case tree.Label:
		e.Ref = v.data.Get("target").View()
		sc.SetLabel(e.Ref, v.data.Get("label").View(), e.Time)
	case tree.Policy:
		sc.ReadRules(v.data, v.line)
	default:
		d.readFork(sc, v.data)
	}
}

// forkNote matches the end of the sentence that the client puts into a fork. Either session may have no name.
var forkNote = lazy.Regexp(`(?s)^Forked from .*?([0-9a-f-]{36})\)? as .*?([0-9a-f-]{36})\)?\.?$`)

// readFork finds the parent in that sentence. A fork of a fork has its parent's too, which ends in another id.
func (d *decoder) readFork(sc *tree.Scan, data jsonl.Value) {
	if d.Stamped || data.Get("infoType").View() != "fork" {
		return
	}
	if ids := forkNote().FindStringSubmatch(data.Get("message").Str()); ids != nil && ids[2] == sc.ID {
		sc.Link = tree.Link{Kind: tree.Fork, ParentID: ids[1], EntryID: d.Last}
	}
}

// count takes in an entry of the session's own conversation.
func (d *decoder) count(sc *tree.Scan, v *event, e *tree.Entry) {
	d.Last = strings.Clone(e.ID)
	call := ""
	if e.Kind == tree.Reply {
		call = v.data.Get("apiCallId").Str()
		sc.Model = cmp.Or(e.Model, sc.Model)
	}
	if call != "" && call == d.Call {
		e.Flags |= tree.Continues
	}
	d.Call = call
	if !e.Kind.IsMessage() {
		return
	}
	sc.Touch(e.Time)
	if !e.Is(tree.Continues) {
		sc.Messages++
	}
	if e.Kind == tree.Prompt {
		sc.SetPrompt(v.data.Get("content"))
	}
}
