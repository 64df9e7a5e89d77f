package codex

import (
	"sess/jsonl"
	"sess/tree"
)

// rehome moves the directories in a header or in settings, either of which the client may go by.
func (w *writer) rehome(record jsonl.Value, path ...string) jsonl.Value {
	if w.MoveCwd == nil {
		return record
	}
	patch := record.Patch()
	holder := record.At(path...)
	patch.Replace(holder.Get("cwd"), w.Cwd)
	for root := range holder.Get("runtime_workspace_roots").Items() {
		patch.Replace(root, w.MoveCwd(root.View()))
	}
	return patch.Apply()
}

type metaJSON struct {
	Originator string `json:"originator"`
	Version    string `json:"cli_version"`
	Source     string `json:"source"`
}

var ourMeta = metaJSON{Originator: "sess", Version: "0.0.0", Source: "cli"}

func (w *writer) header() jsonl.Value {
	h := w.Header(envelope(headerRecord, w.Created, ourMeta))
	if w.source.Bare {
		h = envelopHeader(h, w.Source.Created)
	}
	h = w.disarm(headerRecord, w.rehome(h, "payload"))
	meta := without(h.Get("payload"), "history_base", "forked_from_ordinal_exclusive")
	if meta.Get("cwd").View() != w.Cwd {
		meta = jsonl.Set(meta, w.Cwd, "cwd")
	}
	if w.choice.provider != "" {
		meta = jsonl.Set(meta, w.choice.provider, "model_provider")
	}
	if !w.Mode.KeepsIdentity() {
		if meta.At("source", "subagent").Exists() {
			meta = jsonl.Set(meta, "cli", "source")
			meta = without(meta, "thread_source")
		}
		meta = without(meta, "sess", "forked_from_id", "attached_thread")
		meta = without(meta, "parent_thread_id", "agent_nickname", "agent_role", "agent_path", "subagent_history_start_ordinal")
		meta = jsonl.Set(meta, w.ID, "id")
		meta = jsonl.Set(meta, w.ID, "session_id")
		meta = jsonl.Set(meta, w.Created, "timestamp")
		h = jsonl.Set(h, w.Created, "timestamp")
		if w.Native() && w.Link.Kind == tree.Fork && (format{}).ValidID(w.Link.ParentID) {
			meta = jsonl.Set(meta, w.Link.ParentID, "forked_from_id")
		}
	}
	if stamp, ok := w.Stamp(); ok {
		meta = jsonl.Set(meta, stamp.JSON(), "sess")
	}
	if w.Name != "" {
		meta = jsonl.Set(meta, w.Name, "sess", "name")
	}
	return jsonl.Set(h, meta, "payload")
}
