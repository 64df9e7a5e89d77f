package claude

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
)

// A witness reads what the client stores about files and commands outside the session's own calls.
type witness struct {
	*tree.Session
	backups map[string]bool       // that were told of already
	calls   map[string]tree.Block // of subagents, until their results come
}

// Witness implements [tree.Witness].
func (format) Witness(s *tree.Session) func(e *tree.Entry) ([]tree.Act, error) {
	w := &witness{Session: s, backups: map[string]bool{}, calls: map[string]tree.Block{}}
	history := w.historyDir()
	return func(e *tree.Entry) ([]tree.Act, error) {
		var read func(jsonl.Value) []tree.Act
		switch {
		case e.Type == "progress":
			read = w.progress
		case e.Type == "attachment":
			read = attachedFile
		case e.Type == "user" && e.Kind != tree.Result:
			read = typedCommand
		case strings.HasPrefix(e.Type, "file-history-") && history != "":
			read = func(record jsonl.Value) []tree.Act { return w.fileHistory(history, record) }
		default:
			return nil, nil
		}
		record, err := s.Record(e)
		return read(record), err
	}
}

// progress reads the messages that older clients copy from a running subagent. They may be all that is left of it.
func (w *witness) progress(record jsonl.Value) (acts []tree.Act) {
	inner := record.At("data", "message")
	for _, b := range tree.Blocks(inner.At("message", "content"), readBlock) {
		if b.Type == tree.ToolCall {
			w.calls[b.ID] = b
		}
		call, known := w.calls[b.Stored.Get("tool_use_id").View()]
		if b.Type != "tool_result" || !known {
			continue
		}
		delete(w.calls, call.ID)
		result := new(readResult(b.Stored))
		for _, act := range (format{}).Acts(tree.Step{Call: &call, Result: result, Record: inner}) {
			act.Call = call.ID
			act.Failed = result.IsError
			act.Time = tree.ParseTime(inner.Get("timestamp"))
			act.Subagent = record.At("data", "agentId").Str()
			acts = append(acts, act)
		}
	}
	return acts
}

// attachedFile reads a file that the user mentioned, or that the client noticed had changed.
func attachedFile(record jsonl.Value) []tree.Act {
	attachment := record.Get("attachment")
	path := attachment.Get("filename").Str()
	file := attachment.At("content", "file")
	switch kind := attachment.Get("type").View(); {
	case path == "":
	case kind == "file" && file.Get("content").IsString() && !attachment.Get("truncated").IsTrue():
		return []tree.Act{shown(path, file)}
	case kind == "edited_text_file":
		return []tree.Act{{Verb: tree.Notices, Path: path}}
	}
	return nil
}

// typedCommand reads a command that the user ran after a "!".
func typedCommand(record jsonl.Value) []tree.Act {
	content := record.At("message", "content")
	if !strings.HasPrefix(content.Prefix(len("<bash-input>")), "<bash-input>") {
		return nil
	}
	typed := strings.TrimSuffix(strings.TrimPrefix(content.Str(), "<bash-input>"), "</bash-input>")
	return []tree.Act{{Verb: tree.Runs, Command: typed, Dir: record.Get("cwd").Str()}}
}

// historyDir is where the client keeps the session's backups of edited files, or "" if there is none.
func (w *witness) historyDir() string {
	root := format{}.Root(&w.Info)
	for _, id := range []string{w.ID, w.Link.ParentID} {
		if dir := filepath.Join(filepath.Dir(root), "file-history", id); root != "" && words.SafeID(id) && host.Exists(dir) {
			return dir
		}
	}
	return ""
}

func (w *witness) fileHistory(dir string, record jsonl.Value) (acts []tree.Act) {
	add := func(path string, backup jsonl.Value) {
		name := backup.Get("backupFileName")
		act := tree.Act{Verb: tree.Sees, Path: path, Time: tree.ParseTime(backup.Get("backupTime")), First: 1, ToEnd: true}
		key := path + backup.Raw()
		if w.backups[key] || act.Time == 0 {
			return
		}
		w.backups[key] = true
		act.Absent = name.IsNil()
		act.Text = readBackup(dir, name.View())
		if act.Absent || act.Text.Exists() {
			acts = append(acts, act)
		}
	}
	add(record.Get("trackingPath").Str(), record.Get("backup"))
	tracked := record.At("snapshot", "trackedFileBackups")
	for _, backup := range tracked.Members() {
		add(tracked.KeyOf(backup).Str(), backup)
	}
	return acts
}

// readBackup is absent for anything but a file of text in that very directory.
func readBackup(dir, name string) jsonl.Value {
	path := filepath.Join(dir, name)
	if info, err := os.Lstat(path); err != nil || filepath.Base(name) != name || !info.Mode().IsRegular() || info.Size() > jsonl.MaxLine {
		return jsonl.Value{}
	}
	content, err := os.ReadFile(path)
	if err != nil || !utf8.Valid(content) {
		return jsonl.Value{}
	}
	return jsonl.Encode(string(content))
}
