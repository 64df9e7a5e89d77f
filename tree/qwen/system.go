package qwen

import (
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// Reading system records.

// asideKind reports whether the client keeps records of a subtype out of its chain, and what they are.
func asideKind(subtype string) (kind tree.Kind, outside bool) {
	switch subtype {
	case "session_artifact_event", "session_artifact_snapshot":
		return tree.Other, true
	case "session_sources_snapshot", "managed_session_header_v1", "managed_session_event_v1", "managed_session_commit_v1":
		return tree.State, true
	}
	return tree.Other, false
}

// sourceSubtype says which program started the session.
const sourceSubtype = "session_source"

func (d *decoder) system(sc *tree.Scan, e *tree.Entry, f *fields, rec *jsonl.Record) {
	payload := f.payload
	switch e.Tag {
	case telemetrySubtype:
		d.telemetry(sc, e, f)
	case compactionSubtype:
		d.compaction(e, payload.Get("compressedHistory"))
	case "slash_command":
		d.slashCommand(sc, payload)
	case nameSubtype:
		e.Kind = tree.Name
		sc.Name = strings.TrimSpace(payload.Get("customTitle").Str())
		sc.HasName = true
	case pointerSubtype:
		e.Kind = tree.Pointer
	case labelSubtype:
		e.Kind = tree.Label
		e.Ref = payload.Get("target").View()
		sc.SetLabel(e.Ref, payload.Get("label").View(), e.Time)
	case policySubtype:
		e.Kind = tree.Policy
		sc.ReadRules(payload, rec.Line)
	case modelSubtype:
		e.Kind = tree.ModelChange
		e.Model = sc.UseModel(tree.SplitModel(payload.Get("model").View()))
	case "session_model":
		e.Kind = tree.ModelChange
		e.Model = sc.UseModel(provider, payload.Get("modelId").View())
	case "parent_session":
		e.Kind = tree.State
		if parent := payload.Get("parentSessionId").Str(); parent != "" && !d.Stamped && !sc.Link.Linked() {
			sc.Link = tree.Link{Kind: tree.Child, ParentID: parent}
		}
	case sourceSubtype, "turn_result", "file_history_snapshot": // the last names backups that are kept under the session's id
		e.Kind = tree.State
	}
}

func (d *decoder) compaction(e *tree.Entry, history jsonl.Value) {
	if history.IsNil() {
		return
	}
	d.command = ""
	e.Kind = tree.Compaction
	e.Role = tree.RoleCompaction
	if !history.IsArray() || !all(history, isSound) {
		e.Flags |= tree.Malformed
	}
}

// slashCommand withholds a prompt that an editor stored, and that then turned out to be a command for the client itself.
func (d *decoder) slashCommand(sc *tree.Scan, payload jsonl.Value) {
	command := d.command
	d.command = ""
	if command == "" || command != payload.Get("rawCommand").View() || !isAnsweredLocally(payload) {
		return
	}
	entries := sc.Session().Entries
	for i := range slices.Backward(entries) {
		if entries[i].Kind == tree.Prompt {
			entries[i].Flags |= tree.Withheld
			return
		}
	}
}

func isAnsweredLocally(payload jsonl.Value) bool {
	shown := payload.Get("outputHistoryItems")
	isAnswer := func(item jsonl.Value) bool { return item.Get("type").View() == replyType }
	return payload.Get("phase").View() == "result" && !payload.Get("sentToModel").IsTrue() && shown.Count() > 0 && all(shown, isAnswer)
}

// The events of telemetry that sess reads.
const (
	responseEvent = "qwen-code.api_response"
	failureEvent  = "qwen-code.api_error"
)

// telemetry makes a reply of a failed request, of which the client keeps no other trace.
func (d *decoder) telemetry(sc *tree.Scan, e *tree.Entry, f *fields) {
	event := f.payload.Get("uiEvent")
	switch name := event.Get("event.name").View(); {
	case name == responseEvent && sc.WantsUsage():
		d.spendResponse(sc, e, f, event)
	case name == failureEvent && isOfTurn(event):
		e.Kind = tree.Reply
		e.Role = tree.RoleAssistant
		e.Flags |= tree.Withheld
		sc.Messages++
	}
}

// isOfTurn tells a request of the conversation from one for a summary, a title or a subagent.
func isOfTurn(event jsonl.Value) bool {
	return strings.Contains(event.Get("prompt_id").View(), "########")
}

func all(list jsonl.Value, holds func(jsonl.Value) bool) bool {
	for item := range list.Items() {
		if !holds(item) {
			return false
		}
	}
	return true
}
