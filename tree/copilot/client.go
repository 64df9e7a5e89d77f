package copilot

import (
	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/wire"
)

// Client tells checks and repairs how Copilot CLI sends a request.
func (format) Client() wire.Client { return client{} }

type client struct{}

func (client) Provider(model string) *wire.Provider { return wire.For(model) }

func (client) CallID(stored string) string { return stored }

func (client) Copes(f *wire.Flaw) wire.Coping {
	switch f.Kind {
	case wire.OddID, wire.RepeatedID, wire.BlankMessage: // it makes other ids, and leaves out what is empty
		return wire.Routine
	}
	return wire.Coping{}
}

func (client) Calls(record jsonl.Value) (slots []wire.Slot) {
	for request := range record.At("data", "toolRequests").Items() {
		slots = append(slots, wire.Slot{Object: request, ID: "toolCallId", Name: "name"})
	}
	return slots
}

// Results have no member for their output, which lies a level deeper than their id.
func (client) Results(record jsonl.Value) []wire.Slot {
	if record.Get("type").View() != resultEvent {
		return nil
	}
	return []wire.Slot{{Object: record.Get("data"), ID: "toolCallId"}}
}

// Replace stores a new image in its attachment, which the client reads as well as a reference.
func (client) Replace(patch *jsonl.Patch, old *wire.Old, with tree.Block) bool {
	switch {
	case with.Type == tree.Image && old.InResult:
		return patch.Replace(old.Stored, fileJSON{tree.Image, with.Name, with.Text})
	case with.Type == tree.Image:
		return patch.Replace(old.Stored, fileJSON{blob, with.Name, with.Text})
	case old.Holds() != "":
		return patch.Replace(old.Stored, tree.StoredText(with.Text))
	}
	return patch.Replace(old.Text, with.Text)
}

func (client) Failure(e *tree.Entry, record jsonl.Value) wire.Failure {
	if e.Type != errorEvent {
		return wire.Failure{}
	}
	return wire.Failure{Text: record.At("data", "message").View(), Status: int(record.At("data", "statusCode").Int())}
}
