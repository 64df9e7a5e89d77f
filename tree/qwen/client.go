package qwen

import (
	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/parts"
	"sess/tree/internal/wire"
)

// Client tells checks and repairs how Qwen Code sends a request.
func (format) Client() wire.Client { return client{} }

type client struct{}

// Provider goes by the model's name, since the client can be pointed at any API. It has one rule of its own.
func (client) Provider(model string) *wire.Provider {
	rules := *wire.Other
	if model != "" {
		rules = *wire.For(model)
	}
	rules.UniqueIDs = true
	return &rules
}

func (client) CallID(stored string) string { return stored }

func (client) Copes(f *wire.Flaw) wire.Coping {
	switch f.Kind {
	case wire.BlankMessage:
		return wire.Routine
	case wire.RepeatedID:
		return wire.Coping{How: "leaves out this call and its result"}
	}
	return wire.Coping{}
}

func slots(record jsonl.Value, member string) (found []wire.Slot) {
	for _, b := range blocksOf(record) {
		if object := b.Stored.Get(member); object.IsObject() {
			found = append(found, wire.Slot{Object: object, ID: "id", Name: "name"})
		}
	}
	return found
}

func (client) Calls(record jsonl.Value) []wire.Slot { return slots(record, parts.Call) }

func (client) Results(record jsonl.Value) []wire.Slot { return slots(record, parts.Response) }

func (client) Replace(patch *jsonl.Patch, old *wire.Old, with tree.Block) bool {
	if with.Type == tree.Text && !old.Stored.Exists() { // the output of a tool
		return patch.Replace(old.Text, with.Text)
	}
	part, _ := partOf(&with)
	return patch.Replace(old.Stored, part)
}

func (client) Failure(_ *tree.Entry, record jsonl.Value) wire.Failure {
	event := record.At("systemPayload", "uiEvent")
	if event.Get("event.name").View() != failureEvent {
		return wire.Failure{}
	}
	return wire.Failure{Text: event.Get("error_message").View(), Status: int(event.Get("status_code").Int())}
}
