package qwen

import (
	"slices"

	"sess/jsonl"
	"sess/tree"
)

// Telemetry repeats the text of each reply, the arguments of each call and the error of each result, and a note of the files
// that a prompt names repeats the prompt. When a message is taken out or changed, its words must not stay behind in those.

// staleEchoes marks the entries of the source that may repeat a message which the new file does not have as it was.
func staleEchoes(d *tree.Output) map[int]bool {
	if !d.Native() || !d.Retracts() {
		return nil
	}
	s := d.Source
	cuts := d.Cuts()
	isRetracted := func(message int) bool {
		at := d.Position(s, message)
		return at == tree.None || (d.Items[at].Change != nil && d.Items[at].Change.Record.Exists())
	}
	stale := map[int]bool{}
	// An echo is written just before the message that it tells of. That of a call comes between the call and its result.
	next := tree.None
	for i := range slices.Backward(s.Entries) {
		switch e := &s.Entries[i]; {
		case e.Type == systemType && (e.Tag == telemetrySubtype || e.Tag == mentionSubtype):
			stale[i] = cuts || (next != tree.None && isRetracted(next))
		case e.Kind.IsMessage():
			next = i
		}
	}
	return stale
}

func withoutEcho(e *tree.Entry, record jsonl.Value) jsonl.Value {
	if e.Tag == mentionSubtype { // the screen would show it in the place of whichever prompt comes next
		return emptied(record)
	}
	for _, key := range []string{"response_text", "function_args", "error"} {
		record = jsonl.Delete(record, "systemPayload", "uiEvent", key)
	}
	return record
}
