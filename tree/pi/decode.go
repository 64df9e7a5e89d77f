package pi

import (
	"cmp"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/shellrun"
)

// State is what reading a file has to remember between records.
type State struct {
	Version  int                   // 0 until the header
	Headed   bool                  // a header was seen, if perhaps too late
	Active   bool                  // a message has set the modified time
	Stamped  bool                  // sess wrote the header, so the link is as it says
	Children map[string]tree.Usage `json:",omitempty"` // what subagents spent, by the entry that started them

	dialect *Dialect
	foreign bool // the last header is another session's
}

// NewDecoder implements [tree.Reader].
func (f *Dialect) NewDecoder() tree.Decoder { return &State{dialect: f} }

// version also works for a dialect whose decoder embeds a [State].
func version(s *tree.Session) int { return s.Decoder.(interface{ version() int }).version() }

func (st *State) version() int { return st.Version }

// Finish implements [tree.Decoder].
func (*State) Finish(s *tree.Session) {
	s.LinkParents()
	for i := range s.Entries {
		edit := &s.Entries[i]
		if edit.Kind != tree.Edit || edit.Is(tree.Hides) {
			continue
		}
		if target := s.Index(edit.Ref); target != tree.None && editable(&s.Entries[target]) {
			s.Entries[target].Flags |= tree.Altered
		}
	}
}

// Decode implements [tree.Decoder].
func (st *State) Decode(sc *tree.Scan, rec *jsonl.Record) {
	var kind, id, parent, stamp, message jsonl.Value
	for key, v := range rec.Members() {
		switch key {
		case "type":
			kind = v
		case "id":
			id = v
		case "parentId":
			parent = v
		case "timestamp":
			stamp = v
		case "message":
			message = v
		}
	}
	e := sc.Blank()
	e.Type = kind.View()
	e.ID, e.ParentID = idOf(id), idOf(parent)
	if e.Type == "session" {
		st.header(sc, rec)
		return
	}
	if st.Version == 0 {
		if st.dialect.Preamble != nil && st.dialect.Preamble(sc, rec) {
			return
		}
		st.Version = currentVersion
		sc.Headless = true
		sc.Created = tree.ParseTime(stamp)
		sc.ID = idInStem(sc.Path)
	}
	switch {
	case st.Version == linearVersion:
		e.Flags |= tree.Positional
		e.ID = tree.PositionalID(sc.EntryCount + 1)
		e.ParentID = ""
		if sc.EntryCount > 0 {
			e.ParentID = tree.PositionalID(sc.EntryCount)
		}
	case e.ID == "":
		e.ID = tree.PositionalID(sc.EntryCount + 1)
		e.Flags = tree.Positional | tree.Malformed
	case !id.IsString(), !parent.IsNil() && !parent.IsString(), e.Type == "" && message.IsObject():
		e.Flags |= tree.Malformed
	case !parent.Exists() && sc.EntryCount > 0:
		e.ParentID = "(not recorded)" // a root says null, so this one's parent counts as missing
	}
	if st.foreign {
		e.Flags |= tree.Foreign
	}
	if sc.Session() != nil {
		e.Time = tree.ParseTime(stamp)
	}
	if e.Type == "message" {
		st.message(sc, e, rec.Value, message, stamp)
	} else {
		st.entry(sc, e, rec)
	}
	if st.dialect.ReadEntry != nil {
		st.dialect.ReadEntry(sc, st, e, rec.Value)
	}
	sc.Add(e, rec)
}

// idOf takes a number for an id too, so that links by it survive a repair.
func idOf(v jsonl.Value) string {
	if v.IsNumber() {
		return v.Raw()
	}
	return v.View()
}

func (st *State) header(sc *tree.Scan, rec *jsonl.Record) {
	awaited := st.Version == 0 || (sc.Headless && !st.Headed)
	if !awaited {
		st.foreign = rec.Get("id").View() != sc.ID
		sc.AddAside(&tree.Entry{Type: "session", Kind: tree.Header, ID: rec.Get("id").View()}, rec)
		return
	}
	st.Headed = true
	if st.Version == 0 {
		st.Version = int(max(rec.Get("version").Int(), linearVersion))
	}
	sc.SetHeader(rec.Value, rec)
	sc.ID, sc.Cwd = rec.Get("id").Str(), rec.Get("cwd").Str()
	if sc.ID == "" {
		sc.ID = idInStem(sc.Path)
		sc.Headless = true
	}
	sc.Created = tree.ParseTime(rec.Get("timestamp"))
	sc.Modified = sc.Created
	sc.UseModel(rec.Get("provider").View(), rec.Get("modelId").View())
	sc.ReadStamp(rec.Get("sess"), rec.Line)
	if parent := rec.Get("parentSession").Or(rec.Get("branchedFrom")).Str(); parent != "" {
		if !sc.Link.Linked() {
			sc.Link.Kind = tree.Fork
			sc.Link.ParentID = idInName(parent)
		}
		sc.Link.ParentPath = parent
	}
	if st.dialect.ReadHeader != nil {
		st.dialect.ReadHeader(sc, st, rec.Value)
	}
}

func (st *State) message(sc *tree.Scan, e *tree.Entry, record, message, stamp jsonl.Value) {
	sc.Messages++
	var content, sent, provider, model, usage, stop jsonl.Value
	for key, v := range message.Members() {
		switch key {
		case "role":
			e.Role = v.View()
		case "content":
			content = v
		case "timestamp":
			sent = v
		case "provider":
			provider = v
		case "model":
			model = v
		case "usage":
			usage = v
		case "toolName", "customType":
			e.Tag = v.View()
		case "stopReason":
			stop = v
		}
	}
	switch e.Role {
	case "":
		e.Flags |= tree.Malformed
		return
	case tree.RoleUser:
		e.Kind = tree.Prompt
		sc.SetPrompt(content)
	case tree.RoleAssistant:
		e.Kind = tree.Reply
		if reason := stop.View(); reason == "aborted" || reason == "error" {
			e.Flags |= tree.Withheld
		}
		if st.dialect.ChosenModel && sc.Model != "" {
			e.Model = tree.JoinModel(provider.View(), model.View())
		} else {
			e.Model = sc.UseModel(provider.View(), model.View())
		}
	case tree.RoleToolResult:
		e.Kind = tree.Result
	case tree.RoleSystem:
		e.Kind = tree.Instruction
		if st.dialect.NoEdits {
			e.Flags |= tree.Withheld
		}
	default:
		st.injected(e, message)
	}
	if isBasic(e.Kind) {
		e.Flags |= contentFlags(e.Kind, content)
	}
	if st.dialect.lacksUsage(e, usage, sent) {
		e.Flags |= tree.Malformed
	}
	if (e.Kind == tree.Prompt || e.Kind == tree.Reply) && content.Exists() {
		st.touch(sc, sent, stamp)
	}
	if usage.IsObject() && sc.WantsUsage() {
		sc.Spend(ReadUsage(record, usage, e.ID, cmp.Or(e.Model, sc.Model)))
	}
}

// lacksUsage reports whether the agent crashes on a reply's usage. pi looks at that of each reply that has a time and did not fail.
func (f *Dialect) lacksUsage(e *tree.Entry, usage, sent jsonl.Value) bool {
	looks := f.needsUsage && sent.IsNumber() && !e.Is(tree.Withheld)
	return e.Kind == tree.Reply && !usage.IsObject() && (usage.Exists() || looks)
}

// isBasic reports whether a kind is a prompt, a reply or a result, whose text is all in its content.
// An entry of no known kind is treated like them.
func isBasic(kind tree.Kind) bool { return kind <= tree.Result }

// injected decides on a message of any other role. pi passes over one that it does not know.
func (st *State) injected(e *tree.Entry, message jsonl.Value) {
	e.Kind = tree.Injected
	if e.Role == "hookMessage" && st.Version < currentVersion {
		e.Role = tree.RoleCustom
	}
	switch {
	case e.Role == tree.RoleCustom, e.Role == tree.RoleCompaction, e.Role == tree.RoleBranch:
	case e.Role == shellrun.Role && !message.Get("excludeFromContext").IsTrue():
		e.Flags |= tree.Altered
	default:
		e.Flags |= tree.Withheld
	}
}

// contentFlags finds tool calls, and content that makes pi fail.
func contentFlags(kind tree.Kind, content jsonl.Value) (flags tree.Flags) {
	if !content.IsArray() && !content.IsNil() && (kind != tree.Prompt || !content.IsString()) {
		return tree.Malformed
	}
	for block := range content.Items() {
		switch blockType := block.Get("type").View(); {
		case blockType == tree.ToolCall:
			flags |= tree.Calls
			if !block.Get("arguments").IsObject() || !block.Get("name").IsString() {
				flags |= tree.Malformed
			}
		case !block.IsObject(),
			blockType == tree.Text && !block.Get("text").IsString(),
			blockType == tree.Thinking && !block.Get("thinking").IsString(),
			blockType == tree.Image && !block.Get("data").IsString():
			flags |= tree.Malformed
		}
	}
	return flags
}

// touch sets the modified time as pi's list does: to that of the latest user or assistant
// message, even if that is older than the header, as it is in a fork.
func (st *State) touch(sc *tree.Scan, sent, stamp jsonl.Value) {
	if !sent.IsNumber() {
		sent = stamp
	}
	if t := tree.ParseTime(sent); t > 0 && (!st.Active || t > sc.Modified) {
		sc.Modified = t
		st.Active = true
	}
}

// entry reads an entry that is not of the type message.
func (st *State) entry(sc *tree.Scan, e *tree.Entry, rec *jsonl.Record) {
	model := sc.Model
	switch e.Type {
	case "compaction":
		e.Kind = tree.Compaction
		e.Ref = rec.Get("firstKeptEntryId").View()
		if !rec.Get("summary").IsString() {
			e.Flags |= tree.Malformed
		}
		if rec.Get("systemMessage").IsObject() {
			sc.Embeds(tree.Instruction)
		}
		if index := rec.Get("firstKeptEntryIndex").Int(); st.Version == linearVersion && index > 0 {
			e.Ref = tree.PositionalID(int(index) - headersBefore(sc, int(index)))
		}
	case "branch_summary":
		e.Kind = tree.BranchSummary
		if rec.Get("summary").Prefix(1) == "" {
			e.Flags |= tree.Withheld
		}
	case "custom_message":
		e.Kind, e.Role = tree.Injected, tree.RoleCustom
		e.Tag = rec.Get("customType").View()
	case "context_edit":
		e.Ref = rec.Get("targetId").View()
		if !st.dialect.NoEdits {
			e.Kind = tree.Edit
			e.Flags |= editFlags(rec.Get("replacement"))
		}
	case "label":
		e.Kind = tree.Label
		e.Ref = rec.Get("targetId").View()
		sc.SetLabel(e.Ref, rec.Get("label").View(), e.Time)
	case "session_info":
		e.Kind = tree.Name
		sc.Name = strings.TrimSpace(rec.Get("name").Str())
	case "model_change":
		e.Kind = tree.ModelChange
		if !st.dialect.ChosenModel {
			e.Model = sc.UseModel(rec.Get("provider").View(), rec.Get("modelId").View())
		}
	case "custom":
		e.Kind = tree.Custom
		e.Tag = rec.Get("customType").View()
		switch e.Tag {
		case policyType:
			e.Kind = tree.Policy
			sc.ReadRules(rec.Get("data"), rec.Line)
		case pointerType:
			e.Kind = tree.Pointer
		}
	default:
		if own := tree.JoinModel(rec.Get("provider").View(), rec.Get("model").View()); own != "" {
			model = own
		}
	}
	if usage := rec.Get("usage"); usage.IsObject() && sc.WantsUsage() {
		sc.Spend(ReadUsage(rec.Value, usage, e.ID, model))
	}
}

func editFlags(replacement jsonl.Value) tree.Flags {
	switch {
	case !replacement.Exists():
		return tree.Malformed
	case replacement.IsNil():
		return tree.Hides
	}
	return 0
}

// headersBefore counts the repeated headers before an index. In version 1 that is an index
// among all records, in which the first header is 0.
func headersBefore(sc *tree.Scan, index int) (n int) {
	if s := sc.Session(); s != nil {
		for _, aside := range s.Asides {
			entriesBefore := int(aside.Parent) + 1
			headers := 1 + n
			if entriesBefore+headers < index {
				n++
			}
		}
	}
	return n
}
