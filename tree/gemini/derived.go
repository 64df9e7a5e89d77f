package gemini

import (
	"sess/jsonl"
	"sess/tree"
)

var _ tree.Deriver = format{}

// DropDerived removes the copy of the terminal that is stored with a command. That has the output in rows and colours,
// so a secret may lie there in pieces.
func (format) DropDerived(_, masked jsonl.Value) (jsonl.Value, string) {
	patch := masked.Patch()
	dropScreens := func(message jsonl.Value) {
		for call := range message.Get("toolCalls").Items() {
			if screen := call.Get("resultDisplay"); screen.IsArray() {
				patch.Remove(screen)
			}
		}
	}
	dropScreens(masked)
	for message := range masked.Get("messages").Or(masked.At(setKey, "messages")).Items() {
		dropScreens(message)
	}
	if !patch.Changed() {
		return masked, ""
	}
	return patch.Apply(), "terminal screen"
}
