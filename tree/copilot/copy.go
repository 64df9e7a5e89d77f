package copilot

import (
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// Copying stored events. Whatever they refer to must come before them, and whatever repeats a changed text must follow it.

func (w *writer) copy(st step) {
	record := w.fetch(st)
	if v := readEvent(record); v.isPower() && w.disarms(st.from) {
		return
	}
	if st.forgotten {
		record = jsonl.Delete(jsonl.Delete(record, "data", "attachments"), "data", "transformedContent")
	}
	record = w.settle(st.from, record)
	data := record.Get("data")
	switch st.entry.Type {
	case assetEvent:
		w.assets[data.Get("assetId").Str()] = true
	case skillEvent:
		w.skills[hashOf(data.Get("content"))] = true
	case skillRefEvent, skillTextRefEvent:
		record = w.resolveSkill(st.from, record)
	case userEvent:
		w.bringAssets(st.from, data.Get("attachments"))
	case resultEvent:
		w.bringAssets(st.from, data.At("result", "binaryResultsForLlm"))
	case callEvent:
		if arguments, changed := w.arguments[data.Get("toolCallId").View()]; changed {
			record = jsonl.Set(record, arguments, "data", "arguments")
		}
	}
	w.line(record)
}

// fetch reads an event with the draft's changes.
func (w *writer) fetch(st step) jsonl.Value {
	if st.item == tree.None {
		record, err := w.Fetch(st.from, st.entry)
		w.out.Fail(err)
		return record
	}
	record, revised, err := w.Revised(st.item)
	w.out.Fail(err)
	if revised {
		stored, err := st.from.Record(st.entry)
		w.out.Fail(err)
		record = w.conform(st.entry, stored.Get("data"), record)
	}
	if id := w.IDOf(st.item); id != st.entry.ID {
		record = jsonl.Set(record, id, "id")
	}
	return record
}

// disarms reports whether the events of a session lose their powers. What another session was permitted never comes along.
func (w *writer) disarms(from *tree.Session) bool {
	return w.Drops(tree.Permission) || from != w.Source
}

// settle fits an event to the new session.
func (w *writer) settle(from *tree.Session, record jsonl.Value) jsonl.Value {
	v := readEvent(record)
	if w.disarms(from) {
		record = disarm(&v)
	}
	if w.promotes && v.subagent() != "" {
		record = promoted(record)
	}
	switch {
	case w.MoveCwd == nil:
	case v.kind == startEvent || v.kind == resumeEvent:
		record = w.moved(record, record.At("data", "context"))
	case v.kind == contextEvent:
		record = w.moved(record, record.Get("data"))
	}
	return record
}

// promoted makes a subagent's event the session's own, and its orders a prompt.
func promoted(record jsonl.Value) jsonl.Value {
	record = jsonl.Delete(jsonl.Delete(record, "agentId"), "data", "parentToolCallId")
	if strings.HasPrefix(record.At("data", "source").View(), "agent-") {
		return jsonl.Delete(record, "data", "source")
	}
	return record
}

func (w *writer) moved(record, context jsonl.Value) jsonl.Value {
	patch := record.Patch()
	for _, dir := range []jsonl.Value{context.Get("cwd"), context.Get("gitRoot")} {
		if to := w.MoveCwd(dir.View()); to != dir.View() {
			patch.Replace(dir, to)
		}
	}
	return patch.Apply()
}

// bringAssets writes the files that attachments refer to. Each is stored once, perhaps in a turn that is left out.
func (w *writer) bringAssets(from *tree.Session, attachments jsonl.Value) {
	for attachment := range attachments.Items() {
		id := attachment.Get("assetId")
		if at := lookUp(decoderOf(from).assets, id); at != tree.None && !w.assets[id.View()] {
			w.copy(step{item: tree.None, from: from, entry: &from.Asides[at]})
		}
	}
}

// resolveSkill puts the text of a skill into an event that refers to it by a hash which no longer leads there.
func (w *writer) resolveSkill(from *tree.Session, record jsonl.Value) jsonl.Value {
	data := record.Get("data")
	at := lookUp(decoderOf(from).skills, data.Get("contentId"))
	if at == tree.None || w.skills[data.Get("contentId").View()] {
		return record
	}
	text := w.fetch(step{item: tree.None, from: from, entry: &from.Asides[at]}).At("data", "content").View()
	record = jsonl.Set(record, data.Get("prefix").View()+text+data.Get("suffix").View(), "data", "content")
	for _, key := range []string{"contentId", "contentLength", "prefix", "suffix"} {
		record = jsonl.Delete(record, "data", key)
	}
	return jsonl.Set(record, strings.TrimSuffix(record.Get("type").View(), "_ref"), "type")
}

// conform puts an event whose message was changed into the client's terms. Was is its data as they are stored.
func (w *writer) conform(e *tree.Entry, was, record jsonl.Value) jsonl.Value {
	now := record.Get("data")
	switch e.Type {
	case userEvent:
		if !w.Mends() && isReworded(was, now) {
			record = jsonl.Delete(record, "data", "transformedContent")
		}
		record, notes := takeNotes(record, "data", "attachments")
		return withNotes(withNotes(record, notes, "data", "content"), notes, "data", "transformedContent")
	case resultEvent:
		if !w.Mends() {
			for _, key := range []string{"detailedContent", "contents", "structuredContent"} {
				record = jsonl.Delete(record, "data", "result", key)
			}
		}
		record, notes := takeNotes(record, "data", "result", "binaryResultsForLlm")
		return withNotes(record, notes, "data", "result", "content")
	case replyEvent:
		for request := range now.Get("toolRequests").Items() {
			if arguments := request.Get("arguments"); arguments.Exists() && !w.Mends() {
				w.arguments[request.Get("toolCallId").Str()] = arguments.Clone()
			}
		}
		isGone := func(key string) bool { return was.Get(key).Exists() && !now.Get(key).Exists() }
		if isGone("reasoningText") || isGone("reasoningOpaque") {
			return withoutSeals(record)
		}
	}
	return record
}

// isReworded reports whether a prompt was changed, but not the form in which it is sent. Masking changes both.
func isReworded(was, now jsonl.Value) bool {
	if was.Get("content").Raw() == now.Get("content").Raw() {
		return false
	}
	sent := now.Get("transformedContent")
	return was.Get("transformedContent").Raw() == sent.Raw() || !strings.Contains(sent.View(), now.Get("content").View())
}

// takeNotes takes out of a list of attachments the texts that stand for removed files, since the client allows none there.
func takeNotes(record jsonl.Value, path ...string) (without jsonl.Value, notes string) {
	patch := record.Patch()
	for attachment := range record.At(path...).Items() {
		if attachment.Get("type").View() == tree.Text {
			notes += "\n" + attachment.Get("text").View()
			patch.Remove(attachment)
		}
	}
	return patch.Apply(), notes
}

func withNotes(record jsonl.Value, notes string, path ...string) jsonl.Value {
	if text := record.At(path...); text.IsString() && notes != "" {
		return jsonl.Set(record, text.View()+notes, path...)
	}
	return record
}
