package codex

import (
	"cmp"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
)

type decoder struct {
	Begun     bool
	Paginated bool
	Provider  string
	Turn      string
	Ordinal   int64
	Replying  bool       // the last entry was part of a reply
	Itemised  bool       // usage comes in records of its own, so running totals add nothing
	Total     tree.Usage // the last running total

	depth    int  // how many bases deep the current record is
	baseHead bool // the next record should be a base's header

	// Only a load needs the rest.
	callOf    map[int]string
	tools     map[string]string
	usage     map[int]*tree.Usage
	rollbacks map[int]int
	ahead     int // how many of the last asides belong to the entry still to come
}

func (format) NewDecoder() tree.Decoder {
	return &decoder{callOf: map[int]string{}, tools: map[string]string{}, usage: map[int]*tree.Usage{}, rollbacks: map[int]int{}}
}

func (d *decoder) Decode(sc *tree.Scan, rec *jsonl.Record) {
	var kind, stamp, payload, model jsonl.Value
	for key, v := range rec.Members() {
		switch key {
		case "type":
			kind = v
		case "timestamp":
			stamp = v
		case "payload":
			payload = v
		case "ordinal":
			d.Ordinal = v.Int()
		case "sessModel":
			model = v
		}
	}
	e := sc.Blank()
	e.Type, e.Time = kind.View(), tree.ParseTime(stamp)
	if e.Type == "session_meta" && (!d.Begun || d.baseHead) {
		d.header(sc, rec, payload)
		return
	}
	if d.baseHead = false; !d.Begun {
		d.Begun, sc.Headless, sc.Created, sc.ID = true, true, e.Time, threadInName(sc.Path)
	}
	sc.UseModel(tree.SplitModel(model.View()))
	switch e.Type {
	case "response_item":
		d.item(sc, e, payload)
	case "compacted":
		e.Kind, d.Replying = tree.Compaction, false
	default:
		if !d.aside(sc, e, rec, payload) {
			return
		}
	}
	if !stamp.IsString() {
		e.Flags |= tree.Malformed | tree.Withheld
	}
	if e.Flags |= tree.Positional; sc.Session() != nil {
		if e.ID, d.ahead = tree.PositionalID(sc.EntryCount+1), 0; sc.EntryCount > 0 {
			e.ParentID = tree.PositionalID(sc.EntryCount)
		}
	}
	sc.Add(e, rec)
}

func (d *decoder) header(sc *tree.Scan, rec *jsonl.Record, meta jsonl.Value) {
	if d.Begun, d.baseHead = true, false; d.depth == 0 {
		sc.SetHeader(rec.Value, rec)
		sc.ID, sc.Cwd, sc.Name = meta.Get("id").Str(), meta.Get("cwd").Str(), meta.At("sess", "name").Str()
		sc.Created = tree.ParseTime(meta.Get("timestamp"))
		d.Paginated, d.Provider = meta.Get("history_mode").View() == "paginated", meta.Get("model_provider").Str()
		if parent := meta.Get("parent_thread_id").Or(meta.At("source", "subagent", "thread_spawn", "parent_thread_id")).Str(); parent != "" {
			sc.Link, sc.Subagent = tree.Link{Kind: tree.Child, ParentID: parent}, true
		} else if parent := meta.Get("forked_from_id").Str(); parent != "" {
			sc.Link = tree.Link{Kind: tree.Fork, ParentID: parent}
		}
		sc.ReadStamp(meta.Get("sess"), rec.Line)
		if meta.Get("base_instructions").Exists() {
			sc.Embeds(tree.Instruction)
		}
	}
	if base := meta.Get("history_base"); base.IsObject() {
		d.include(sc, base.Get("thread_id").Str(), base.Get("end_byte_offset").Int(), base.Get("end_ordinal_exclusive").Int())
	}
	sc.Modified = sc.Created
}

const maxBases = 1000

// include reads the part of another rollout that this one starts with.
func (d *decoder) include(sc *tree.Scan, rollout string, size, ordinal int64) {
	path := findRollout(sc.Path, rollout)
	if d.depth >= maxBases {
		sc.Fail(&jsonl.LimitError{Path: sc.Path, Line: 1, Cause: "the fork is more than the limit of 1,000 references deep"})
		return
	}
	if path == "" || path == sc.Path || slices.Contains(sc.Bases, path) {
		sc.Bases = append(sc.Bases, "")
		sc.Fault(tree.BaseMissing, 1, "its history starts in rollout "+rollout+", which is not found")
		return
	}
	d.depth, d.baseHead = d.depth+1, true
	end, err := sc.Include(path, size)
	d.depth, d.baseHead = d.depth-1, false
	if sc.Fail(err); end != size || d.Ordinal != ordinal-1 {
		sc.Fault(tree.BaseChanged, 1, "its history starts in "+path+", which has changed since the fork")
	}
}

// The client writes these under the role of the user. The first are standing
// context, which it makes afresh; the others tell of things that happened.
var (
	standing = []string{"<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<permissions instructions>"}
	notices  = []string{"<turn_aborted>", "<subagent_notification>", "<user_shell_command>", "<skill>", "<user_action>"}
)

// classify says what a response item is. It serves records and a compaction's replacement history alike.
func classify(item jsonl.Value, itemType string) (tree.Kind, string) {
	switch {
	case itemType == "reasoning", strings.HasSuffix(itemType, "_call"):
		return tree.Reply, tree.RoleAssistant
	case strings.HasSuffix(itemType, "_call_output"):
		return tree.Result, tree.RoleToolResult
	case itemType == "agent_message":
		return tree.Injected, tree.RoleCustom
	case itemType != "message":
		return tree.Other, ""
	}
	switch item.Get("role").View() {
	case tree.RoleAssistant:
		return tree.Reply, tree.RoleAssistant
	case tree.RoleUser:
		return classifyUser(item)
	}
	return tree.Instruction, tree.RoleSystem
}

func classifyUser(item jsonl.Value) (tree.Kind, string) {
	kinds := item.At("internal_chat_message_metadata_passthrough", "content_item_kinds").Raw()
	start := ""
	for block := range item.Get("content").Items() {
		start = block.Get("text").Prefix(32)
		break
	}
	starts := func(prefix string) bool { return strings.HasPrefix(start, prefix) }
	switch {
	case strings.Contains(kinds, `"user.`):
	case slices.ContainsFunc(standing, starts):
		return tree.Instruction, tree.RoleCustom
	case slices.ContainsFunc(notices, starts), item.Get("sessInjected").IsTrue(), len(kinds) > 2 && !strings.Contains(kinds, `"unknown"`):
		return tree.Injected, tree.RoleCustom
	}
	return tree.Prompt, tree.RoleUser
}

func (d *decoder) item(sc *tree.Scan, e *tree.Entry, item jsonl.Value) {
	e.Type = cmp.Or(item.Get("type").View(), e.Type)
	e.Kind, e.Role = classify(item, e.Type)
	if !item.IsObject() || e.Type == "message" && !item.Get("content").IsArray() {
		e.Flags |= tree.Malformed | tree.Withheld
	}
	if e.Kind == tree.Reply && d.Replying {
		e.Flags |= tree.Continues
	} else if e.Kind >= tree.Prompt && e.Kind <= tree.Result {
		sc.Messages++
	}
	d.Replying = e.Kind == tree.Reply
	switch e.Kind {
	case tree.Prompt:
		sc.Touch(e.Time)
		sc.SetPrompt(item.Get("content"))
	case tree.Reply:
		sc.Touch(e.Time)
		e.Model = sc.Model
	}
	if id := item.Get("call_id"); id.IsString() && sc.Session() != nil {
		if d.callOf[sc.EntryCount] = id.Str(); e.Kind == tree.Reply {
			e.Flags |= tree.Calls
			d.tools[id.Str()] = cmp.Or(item.Get("name").Str(), strings.Clone(e.Type))
		} else {
			e.Tag = d.tools[id.View()]
		}
	}
}

// aside handles a record that the model never sees. It reports true for the one that is an entry after all.
func (d *decoder) aside(sc *tree.Scan, e *tree.Entry, rec *jsonl.Record, payload jsonl.Value) bool {
	if e.Type == "event_msg" {
		e.Type = payload.Get("type").View()
	}
	ahead := d.ahead > 0
	switch e.Type {
	case "thread_rolled_back":
		e.Kind, d.Replying, d.rollbacks[sc.EntryCount] = tree.Pointer, false, int(payload.Get("num_turns").Int())
		return true
	case "session_meta":
		e.Kind = tree.Header
	case "task_started":
		d.Turn, d.Replying, ahead = payload.Get("turn_id").Str(), false, true
	case "task_complete", "turn_aborted":
		d.release(sc.Session())
		ahead = false
	case "agent_message", "agent_reasoning":
		ahead = true
	case "item_completed":
		ahead = ahead || payload.At("item", "type").View() != "UserMessage"
	case "turn_context":
		sc.UseModel(cmp.Or(d.Provider, "openai"), payload.Get("model").View())
	case "thread_settings_applied":
		if e.Kind = tree.Permission; d.depth == 0 {
			sc.Cwd = cmp.Or(payload.At("thread_settings", "cwd").Str(), sc.Cwd)
		}
	case "token_usage_record", "token_count":
		d.spend(sc, e, rec.Value, payload)
	case modelType:
		e.Kind, e.Model = tree.ModelChange, sc.UseModel(tree.SplitModel(payload.Get("model").View()))
	case policyType:
		e.Kind = tree.Policy
		sc.ReadRules(payload, rec.Line)
	}
	sc.AddAside(e, rec)
	// The screen's copy of an item, and the start of a turn, are written before what they belong to.
	if s := sc.Session(); s != nil && ahead {
		last := &s.Asides[len(s.Asides)-1]
		last.Parent, last.Flags, d.ahead = last.Parent+1, last.Flags|tree.Ahead, d.ahead+1
	}
	return false
}

// release gives the asides that waited for an entry to the one before them.
func (d *decoder) release(s *tree.Session) {
	for ; d.ahead > 0; d.ahead-- {
		aside := &s.Asides[len(s.Asides)-d.ahead]
		aside.Parent, aside.Flags = aside.Parent-1, aside.Flags&^tree.Ahead
	}
}

// readTokens takes cached tokens out of the input, which includes them.
func readTokens(counts jsonl.Value) tree.Usage {
	u := tree.Usage{Output: counts.Get("output_tokens").Int(), CacheRead: counts.Get("cached_input_tokens").Int(), CacheWrite: counts.Get("cache_write_input_tokens").Int()}
	u.Input = max(0, counts.Get("input_tokens").Int()-u.CacheRead-u.CacheWrite)
	return u
}

func (d *decoder) spend(sc *tree.Scan, e *tree.Entry, record, payload jsonl.Value) {
	var u tree.Usage
	if e.Type == "token_usage_record" {
		u, d.Itemised = readTokens(payload.Get("usage")), true
		u.Key, u.Flags = tree.UsageKey(payload.Get("thread_id").View(), payload.Get("turn_id").View(), payload.Get("response_id").View()), tree.Universal
		u.SetCost(record.Get("sessCost"))
		u.Adopt(record.Get(tree.UsageField))
		if _, current := tree.SplitModel(sc.Model); payload.Get("model").IsString() && payload.Get("model").View() != current {
			u.Model = tree.JoinModel(cmp.Or(d.Provider, "openai"), payload.Get("model").View())
		}
	} else if counts := payload.At("info", "total_token_usage"); counts.IsObject() && !d.Itemised {
		was, now := d.Total, readTokens(counts)
		if d.Total = now; now.Tokens() < was.Tokens() {
			was = tree.Usage{}
		}
		u = tree.Usage{Input: now.Input - was.Input, Output: now.Output - was.Output, CacheRead: now.CacheRead - was.CacheRead, CacheWrite: now.CacheWrite - was.CacheWrite}
		u.Key = tree.UsageKey(d.Turn) + uint64(now.Tokens())<<20 + uint64(now.Output)
	}
	if u.Tokens() == 0 {
		return
	}
	u.Time, u.Model = e.Time, cmp.Or(u.Model, sc.Model)
	if s := sc.Session(); s != nil {
		for i := len(s.Entries) - 1; i >= 0 && s.Entries[i].Kind != tree.Prompt && d.usage[i] == nil; i-- {
			if s.Entries[i].Kind == tree.Reply {
				d.usage[i] = new(u)
				break
			}
		}
	}
	if d.depth == 0 { // what a base spent is the base's
		sc.Spend(u)
	}
}

func (d *decoder) Finish(s *tree.Session) {
	if rootOf(s.Path) != "" && (threadInName(s.Path) != s.ID || !strings.HasPrefix(tree.Stem(s.Path), "rollout-")) {
		s.Faults = append(s.Faults, tree.Fault{Rule: tree.WrongName, Line: 1, Message: "the file is not named after its id, " + s.ID})
	}
	d.release(s)
	s.LinkParents()
	for i := range s.Entries {
		e := &s.Entries[i]
		for turns, at := d.rollbacks[i], s.Parent(i); turns > 0 && at != tree.None; at = s.Parent(at) {
			if s.Entries[at].Kind == tree.Prompt {
				e.Parent, e.ParentID, turns = s.Entries[at].Parent, s.Entries[at].ParentID, turns-1
			}
		}
	}
}
