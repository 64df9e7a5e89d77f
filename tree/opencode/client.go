package opencode

import (
	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/wire"
)

// Client tells checks and repairs how opencode sends a request.
func (format) Client() wire.Client { return client{} }

type client struct{}

func (client) Provider(model string) *wire.Provider { return wire.For(model) }

func (client) CallID(stored string) string { return stored }

func (client) Copes(f *wire.Flaw) wire.Coping {
	if f.Kind == wire.OddID { // it replaces the signs
		return wire.Routine
	}
	return wire.Coping{}
}

func (client) Calls(record jsonl.Value) []wire.Slot {
	return wire.SlotsOfType(record.Get("parts"), toolPart, wire.Slot{ID: "callID", Name: "tool"})
}

// Results have no id of their own, since each is stored in its call.
func (c client) Results(record jsonl.Value) (slots []wire.Slot) {
	for _, call := range c.Calls(record) {
		switch state := call.Object.Get("state"); state.Get("status").View() {
		case "completed":
			slots = append(slots, wire.Slot{Object: state, Output: "output", PlainOutput: true})
		case "error":
			slots = append(slots, wire.Slot{Object: state, Output: "error", PlainOutput: true})
		}
	}
	return slots
}

func (client) Replace(patch *jsonl.Patch, old *wire.Old, with tree.Block) bool {
	part := old.Stored
	switch {
	case with.Type == tree.Image:
		part = jsonl.Set(jsonl.Set(part, with.URL(), "url"), with.Name, "mime")
	case old.Type == tree.Text:
		part = jsonl.Set(part, with.Text, "text")
	case old.InResult: // an attachment can only be a file
		return patch.Remove(part)
	default:
		for _, key := range []string{"url", "mime", "filename", "source"} {
			part = jsonl.Delete(part, key)
		}
		part = jsonl.Set(jsonl.Set(part, textPart, "type"), with.Text, "text")
	}
	return patch.Replace(old.Stored, part)
}

func (client) Failure(_ *tree.Entry, record jsonl.Value) wire.Failure {
	if !failed(record) {
		return wire.Failure{}
	}
	return wire.Failure{Text: failureText(record), Status: int(record.At("info", "error", "data", "statusCode").Int())}
}
