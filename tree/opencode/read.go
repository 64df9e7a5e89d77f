package opencode

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
)

type decoder struct {
	Read bool

	undone  string            // the first message that a revert undid
	origins map[string]string // the usage key of each converted message, by its time
}

func (format) NewDecoder() tree.Decoder { return &decoder{origins: map[string]string{}} }

type located struct {
	jsonl.Record
	id   string
	time tree.Millis
}

func (d *decoder) Decode(sc *tree.Scan, rec *jsonl.Record) {
	if d.Read {
		sc.Fail(tree.Errorf(tree.Unusable, sc.Path, "not one session: a second document follows the export").At(rec.Line))
		return
	}
	d.Read = true
	d.header(sc, rec)
	var messages []located
	line, counted := rec.Line, 0
	for stored := range rec.Get("messages").Items() {
		at := rec.Offset(stored)
		line, counted = line+int32(strings.Count(rec.Raw()[counted:at], "\n")), at
		span := jsonl.Span{Off: rec.Off + int64(at), Len: int32(len(stored.Raw())), Line: line}
		info := stored.Get("info")
		messages = append(messages, located{jsonl.Record{Value: stored, Span: span}, info.Get("id").View(), tree.ParseTime(info.At("time", "created"))})
	}
	// Their place in the array means nothing.
	slices.SortStableFunc(messages, func(a, b located) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.id, b.id)) })
	previous, tails := "", map[string]string{}
	for i := range messages {
		m, e := &messages[i], sc.Blank()
		e.Type, e.ID, e.ParentID, e.Time = "message", cmp.Or(m.id, tree.PositionalID(i+1)), previous, m.time
		d.message(sc, e, m.Value, tails)
		previous = e.ID
		sc.Add(e, &m.Record)
	}
}

func (d *decoder) header(sc *tree.Scan, rec *jsonl.Record) {
	info := rec.Get("info")
	sc.SetHeader(info, rec)
	sc.ID, sc.Cwd, sc.Name = info.Get("id").Str(), info.Get("directory").Str(), info.Get("title").Str()
	sc.Created = tree.ParseTime(info.At("time", "created"))
	sc.Modified, d.undone = sc.Created, info.At("revert", "messageID").Str()
	stamp := info.At("metadata", "sess")
	if !sc.ReadStamp(stamp, rec.Line) && stamp.IsObject() { // opencode's own fork copied it
		sc.Link = tree.Link{Kind: tree.Fork, ParentID: stamp.Get("session").Str()}
	}
	if parent := info.Get("parentID").Str(); parent != "" {
		sc.Link, sc.Subagent = tree.Link{Kind: tree.Child, ParentID: parent}, true
	}
	if !info.Get("permission").IsNil() {
		sc.Embeds(tree.Permission)
	}
	for at, key := range info.At("metadata", tree.UsageField).Members() {
		d.origins[strings.Clone(at)] = key.Str()
	}
}

func (d *decoder) message(sc *tree.Scan, e *tree.Entry, stored jsonl.Value, tails map[string]string) {
	info := stored.Get("info")
	sc.Messages++
	sc.Touch(e.Time)
	if info.Get("role").View() != tree.RoleAssistant {
		e.Kind, e.Role = tree.Injected, tree.RoleCustom
		if info.Get("system").IsString() {
			sc.Embeds(tree.Instruction)
		}
		if info.Get("tools").IsObject() {
			sc.Embeds(tree.Permission)
		}
	} else {
		e.Kind, e.Role = tree.Reply, tree.RoleAssistant
		e.Model = sc.UseModel(info.Get("providerID").View(), info.Get("modelID").View())
		sc.Cwd = cmp.Or(sc.Cwd, info.At("path", "cwd").Str())
		sc.Spend(d.usage(e, info))
		if tail, asked := tails[info.Get("parentID").View()]; asked && info.Get("summary").IsTrue() && info.Get("finish").IsString() && info.Get("error").IsNil() {
			e.Kind, e.Role, e.Ref = tree.Compaction, tree.RoleCompaction, tail
		}
	}
	for part := range stored.Get("parts").Items() {
		switch partType := part.Get("type").View(); {
		case partType == "compaction":
			e.Kind, e.Role, e.Type, tails[e.ID] = tree.Other, "", partType, part.Get("tail_start_id").View()
		case partType == "tool":
			e.Flags |= tree.Calls
		case e.Kind == tree.Injected && !part.Get("synthetic").IsTrue():
			e.Kind, e.Role = tree.Prompt, tree.RoleUser
			sc.SetPrompt(part.Get("text"))
		}
	}
}

// usage is keyed by time and figures, which are all that a fork keeps.
func (d *decoder) usage(e *tree.Entry, info jsonl.Value) tree.Usage {
	tokens, created := info.Get("tokens"), info.At("time", "created").Raw()
	u := tree.Usage{
		Time: e.Time, Model: e.Model, Flags: tree.Universal, Input: tokens.Get("input").Int(),
		Output: tokens.Get("output").Int() + tokens.Get("reasoning").Int(), CacheRead: tokens.At("cache", "read").Int(), CacheWrite: tokens.At("cache", "write").Int(),
	}
	u.Key = tree.UsageKey(created) + uint64(u.Tokens())
	if origin, converted := d.origins[created]; converted {
		if u.Adopt(jsonl.Encode(origin)); info.Get("cost").Float() == 0 {
			return u
		}
	}
	u.SetCost(info.Get("cost"))
	return u
}

func (d *decoder) Finish(s *tree.Session) {
	s.LinkParents()
	if at := s.Index(d.undone); at != tree.None {
		s.Head, s.Pinned = s.Parent(at), true
	}
}

func (format) Messages(s *tree.Session, e *tree.Entry, record jsonl.Value) []tree.Message {
	if e.Role == "" {
		return nil
	}
	info := record.Get("info")
	messages := []tree.Message{{Role: cmp.Or(map[string]string{tree.RoleCustom: tree.RoleUser}[e.Role], e.Role), Time: e.Time, Model: e.Model}}
	if e.Kind == tree.Reply || e.Kind == tree.Compaction {
		messages[0].Usage = new(s.Decoder.(*decoder).usage(e, info))
	}
	for part := range record.Get("parts").Items() {
		b := tree.Block{Type: tree.Text, Text: part.Get("text")}
		switch part.Get("type").View() {
		case "text":
			if part.Get("ignored").IsTrue() {
				continue
			}
		case "reasoning":
			b.Type = tree.Thinking
		case "file":
			b = fileBlock(part)
		case "tool":
			b = tree.Block{Type: tree.ToolCall, ID: part.Get("callID").View(), Name: part.Get("tool").View(), Text: part.At("state", "input")}
			messages = append(messages, result(&b, part.Get("state"), e.Time))
		default:
			continue
		}
		messages[0].Content = append(messages[0].Content, b)
	}
	if failure := info.At("error", "name").View(); failure != "" && (failure != "MessageAbortedError" || len(messages[0].Content) == 0) {
		messages[0].StopReason = "error"
	}
	return messages
}

func fileBlock(part jsonl.Value) tree.Block {
	if strings.HasPrefix(part.Get("mime").View(), "image/") {
		return tree.ImageBlock(part.Get("url").View())
	}
	return tree.Block{Type: "file", Name: part.Get("filename").View()}
}

func result(call *tree.Block, state jsonl.Value, t tree.Millis) tree.Message {
	m := tree.FailedResult(call, "[Tool execution was interrupted]", t)
	m.Done = tree.ParseTime(state.At("time", "end"))
	switch state.Get("status").View() {
	case "completed":
		m.IsError, m.Content[0].Text = false, state.Get("output")
		for attachment := range state.Get("attachments").Items() {
			m.Content = append(m.Content, fileBlock(attachment))
		}
	case "error":
		m.Content[0].Text = state.Get("error")
	}
	return m
}

// question is what opencode sends in the place of a request to compact.
const question = "What did we do so far?"

func (format) Caption(*tree.Entry, jsonl.Value) string { return "asks for a summary" }

func (format) Window(s *tree.Session, leaf int) []int {
	entries := s.Branch(leaf)
	for at, i := range slices.Backward(entries) {
		if e := &s.Entries[i]; e.Kind == tree.Compaction {
			first := slices.Index(entries[:at], s.Index(e.Ref))
			if first < 0 {
				first = at
			}
			entries = slices.Concat([]int{i}, entries[first:at], entries[at+1:])
			break
		}
	}
	return slices.DeleteFunc(entries, func(i int) bool { return !s.Entries[i].Kind.IsMessage() })
}

func (f format) Replay(s *tree.Session, leaf int) iter.Seq2[tree.Message, error] {
	return func(yield func(tree.Message, error) bool) {
		failed := tree.None
		for m, err := range s.Stream(f.Window(s, leaf)) {
			if err == nil && (m.Aborted() || m.Entry == failed) {
				failed = m.Entry
				continue
			}
			if m.Role == tree.RoleCompaction {
				asked := tree.TextMessage(tree.RoleUser, question, m.Time)
				if asked.Standing, m.Role = true, tree.RoleAssistant; !yield(asked, nil) {
					return
				}
			}
			if !yield(m, err) {
				return
			}
		}
	}
}

func (format) Settings(s *tree.Session, leaf int) (tree.Settings, error) {
	return tree.Settings{Model: s.ModelAt(leaf), ThinkingLevel: "off"}, nil
}
