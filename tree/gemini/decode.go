package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/host"
)

type decoder struct {
	HasHeader bool
	Hash      string // of the project's directory
	Reply     latestReply
	Summary   tree.Millis // the time of a summary whose acknowledgement and copies may follow
	Stage     stage

	history     *history // nil in a listing
	header      location
	isDocument  bool        // the header holds messages, as the whole file did before there were lines
	isIndented  bool        // and takes several lines
	isCut       bool        // and breaks off
	afterHeader bool        // the last record was a further header
	lastUpdated jsonl.Value // as the client has it
}

func (format) NewDecoder() tree.Decoder { return new(decoder) }

func (d *decoder) Decode(sc *tree.Scan, rec *jsonl.Record) {
	d.begin(sc, rec)
	kind := kindOf(rec.Value)
	switch kind {
	case messageRecord:
		d.message(sc, rec, false)
	case setRecord:
		d.set(sc, rec)
	case patchRecord:
		d.patch(sc, rec)
	case rewindRecord:
		d.rewind(sc, rec)
	case headerRecord:
		d.readHeader(sc, rec)
	default:
		d.own(sc, rec)
	}
	d.afterHeader = kind == headerRecord
	sc.Headless = !d.HasHeader || d.Hash == ""
}

func (d *decoder) begin(sc *tree.Scan, rec *jsonl.Record) {
	if s := sc.Session(); s != nil {
		if d.history == nil {
			d.history = newHistory(s)
		}
		d.history.record = rec.Span
	}
	if sc.Records == 0 {
		sc.ID = host.Stem(sc.Path) // until a header says
	}
	if d.isIndented {
		sc.Unopenable = "it is neither one document nor one record per line"
	}
}

func (d *decoder) Finish(s *tree.Session) {
	if d.history == nil { // there was only junk
		d.history = newHistory(s)
	}
	s.LinkParents()
	s.Head = d.history.head
	s.Pinned = true // nothing but an edit of the list moves it
}

// aside reports a record outside the tree. It belongs to the entry at which the list ends.
func (d *decoder) aside(sc *tree.Scan, e *tree.Entry, rec *jsonl.Record) {
	sc.AddAside(e, rec)
	if h := d.history; h != nil {
		h.s.Asides[len(h.s.Asides)-1].Parent = int32(h.head)
	}
}

func asideOf(sc *tree.Scan, recordType string) *tree.Entry {
	e := sc.Blank()
	e.Type = recordType
	return e
}

const headerType = "header"

func (d *decoder) readHeader(sc *tree.Scan, rec *jsonl.Record) {
	d.endCompaction()
	messages := rec.Get("messages")
	d.merge(sc, rec.Value)
	if d.HasHeader {
		d.aside(sc, asideOf(sc, headerType), rec)
	} else {
		d.firstHeader(sc, rec)
	}
	d.inner(sc, rec, messages, false)
}

func (d *decoder) firstHeader(sc *tree.Scan, rec *jsonl.Record) {
	d.HasHeader = true
	d.header = location{rec.Span, rec.Flaws}
	d.isDocument = rec.Get("messages").IsArray()
	d.isCut = d.isDocument && len(rec.Raw()) != int(rec.Len)
	if d.isDocument && sc.Records == 0 && strings.Contains(rec.Raw(), "\n") {
		d.isIndented = true
		sc.Unopenable = ""
	}
	if d.history != nil {
		sc.SetHeader(jsonl.Delete(rec.Value, "messages"), rec)
	}
	sc.Created = tree.ParseTime(rec.Get("startTime"))
	sc.Touch(sc.Created)
	d.offerCwd(sc, rec.Get("cwd").View())
	sc.ReadStamp(rec.Get("sess"), rec.Line)
	folder := filepath.Base(filepath.Dir(sc.Path))
	switch {
	case sc.Subagent && folder != chatsFolder && chatsOf(sc.Path) != "":
		sc.Link = tree.Link{Kind: tree.Child, ParentID: folder}
	case !sc.Subagent && folder == chatsFolder && !strings.HasPrefix(filepath.Base(sc.Path), namePrefix):
		sc.Fault(tree.WrongName, rec.Line, "the file's name does not start with "+namePrefix)
	}
}

// merge takes the fields of a header or of a $set.
func (d *decoder) merge(sc *tree.Scan, fields jsonl.Value) {
	var summary jsonl.Value
	for key, value := range fields.Members() {
		switch key {
		case "lastUpdated":
			if d.history != nil {
				d.lastUpdated = value.Clone()
			}
		case "sessionId":
			sc.ID = value.Str()
			d.endCompaction()
		case "projectHash":
			d.Hash = value.Str()
		case "kind":
			sc.Subagent = value.View() == subagentKind
		case "summary":
			summary = value
		}
	}
	if summary.Exists() && !sc.Subagent { // a subagent's is its report
		sc.Name = summary.Str()
	}
	if directories := fields.Get("directories"); directories.Count() > 0 {
		for dir := range directories.Items() {
			d.offerCwd(sc, dir.View())
		}
		if !sc.Subagent { // only a session that can be resumed grants them
			sc.Embeds(tree.Permission)
		}
	}
}

const subagentKind = "subagent"

// offerCwd takes a directory that the file names for the session's, if the hash proves it.
func (d *decoder) offerCwd(sc *tree.Scan, dir string) {
	if sc.Cwd == "" && dir != "" && hashOf(dir) == d.Hash {
		sc.Cwd = strings.Clone(dir)
	}
}

func (d *decoder) set(sc *tree.Scan, rec *jsonl.Record) {
	fields := rec.Get(setKey)
	d.merge(sc, fields)
	messages := fields.Get("messages")
	if messages.IsArray() {
		d.setList(sc, rec, messages)
		return
	}
	e := asideOf(sc, setKey)
	e.Time = tree.ParseTime(rec.Get("timestamp"))
	switch ownType := rec.Get("type").View(); {
	case ownType == renewalType:
		e.Kind = tree.Header // it is about this file, and no part of the session that another copy could lack
	case fields.Get("summary").Exists() && !sc.Subagent:
		e.Kind = tree.Name
		sc.HasName = ownType == nameType
	}
	d.aside(sc, e, rec)
}

// listType is that of the aside for a record that replaces the whole list.
const listType = "$set.messages"

func (d *decoder) setList(sc *tree.Scan, rec *jsonl.Record, messages jsonl.Value) {
	d.endCompaction()
	e := asideOf(sc, listType)
	if rec.Get("type").View() == switchType {
		e.Kind = tree.Pointer
		e.Time = tree.ParseTime(rec.Get("timestamp"))
	}
	d.aside(sc, e, rec)
	h := d.history
	if h != nil {
		if d.afterHeader && !slices.ContainsFunc(slices.Collect(messages.Items()), isConversation) {
			h.noteErasure(rec.Line)
		}
		h.apply(edit{kind: rewind, at: location{Span: rec.Span}})
	}
	d.inner(sc, rec, messages, true)
	d.endCompaction()
	if h == nil {
		return
	}
	h.rejoin()
	if target := rec.Get("sessHead"); target.IsString() {
		h.switchTo(target.View())
	}
	h.follow()
}

// inner reads the messages that one record holds.
func (d *decoder) inner(sc *tree.Scan, rec *jsonl.Record, messages jsonl.Value, restates bool) {
	line := rec.Line
	counted := 0 // the offset up to which newlines are counted in line
	for stored := range messages.Items() {
		span, located := spanIn(rec, stored)
		if !located || !stored.Get("id").IsString() {
			continue
		}
		if d.isIndented {
			line += int32(strings.Count(rec.Raw()[counted:rec.Offset(stored)], "\n"))
			counted = rec.Offset(stored)
		}
		span.Line = line
		d.message(sc, &jsonl.Record{Value: stored, Span: span}, restates)
	}
}

// spanIn locates a part of a record. That fails for one which a repair has rescued, since the file holds other bytes.
func spanIn(rec *jsonl.Record, part jsonl.Value) (jsonl.Span, bool) {
	span := jsonl.Span{Off: rec.Off + int64(rec.Offset(part)), Len: int32(len(part.Raw())), Line: rec.Line}
	return span, rec.Flaws&jsonl.Junk == 0
}

func (d *decoder) rewind(sc *tree.Scan, rec *jsonl.Record) {
	d.endCompaction()
	if h := d.history; h != nil {
		h.apply(edit{kind: rewind, at: location{Span: rec.Span}, targets: h.known(rec.Get(rewindKey))})
		h.follow()
	}
	d.aside(sc, asideOf(sc, rewindKey), rec)
}

func (d *decoder) patch(sc *tree.Scan, rec *jsonl.Record) {
	d.endCompaction()
	if h := d.history; h != nil {
		patch := rec.Get(patchKey)
		h.update(rec, patch)
		for update := range patch.Get("updates").Items() {
			h.update(rec, update)
		}
		end := location{Span: jsonl.Span{Off: rec.End() - 1}} // so that the edits stay in the order of their offsets
		if removed := h.known(slices.Collect(patch.Get("removeIds").Items())...); len(removed) > 0 {
			h.apply(edit{kind: remove, at: end, targets: removed})
			h.uproot()
		}
		if moved := h.known(slices.Collect(patch.Get("orderIds").Items())...); len(moved) > 0 {
			h.apply(edit{kind: reorder, at: end, targets: moved})
		}
		h.follow()
	}
	d.aside(sc, asideOf(sc, patchKey), rec)
}

// own reads a record that the client ignores.
func (d *decoder) own(sc *tree.Scan, rec *jsonl.Record) {
	e := asideOf(sc, rec.Get("type").View())
	e.Time = tree.ParseTime(rec.Get("timestamp"))
	switch e.Type {
	case modelType:
		e.Kind = tree.ModelChange
		e.Model = sc.UseModel(tree.SplitModel(rec.Get("model").View()))
	case labelType:
		e.Kind = tree.Label
		e.Ref = rec.Get("target").View()
		sc.SetLabel(e.Ref, rec.Get("label").View(), e.Time)
	case policyType:
		e.Kind = tree.Policy
		sc.ReadRules(rec.Get("data"), rec.Line)
	}
	d.aside(sc, e, rec)
}
