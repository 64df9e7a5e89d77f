package codex

import (
	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/wire"
)

// Mend implements [tree.Mender].
func (format) Mend(e *tree.Entry, record jsonl.Value) (jsonl.Value, string) {
	item := payloadOf(record)
	if !item.IsObject() {
		return jsonl.Value{}, nullItem
	}
	field := mistyped(item, e.Type)
	if field == "" {
		return jsonl.Set(record, tree.Now(), "timestamp"), "the record has no timestamp"
	}
	value, fault := mendField(e, field, item.Get(field))
	switch {
	case !value.Exists():
		return jsonl.Value{}, fault
	case isBareItem(record):
		return jsonl.Set(record, value, field), fault
	}
	return jsonl.Set(record, value, "payload", field), fault
}

const nullItem = "the item or its content is null"

func mendField(e *tree.Entry, field string, stored jsonl.Value) (jsonl.Value, string) {
	switch field {
	case "summary":
		return jsonl.Encode([]blockJSON{}), "the reasoning has no list of summaries"
	case "name":
		return jsonl.Encode("unknown"), "the call has no name"
	case "arguments":
		call := tree.Block{Text: stored}
		return jsonl.Encode(call.Arguments().Raw()), "the arguments are not in a string"
	case "output":
		if text := stored.Get("content"); text.IsString() {
			return text, "the output is an object where a string belongs"
		}
		return jsonl.Encode(stored.Or(jsonl.Value{}).Raw()), "the output is neither a string nor a list"
	}
	if stored.IsArray() {
		return fillHollowBlocks(stored), "a block lacks its text or its image"
	}
	if !stored.IsString() {
		return jsonl.Value{}, nullItem
	}
	m := tree.Message{Role: e.Role, Content: tree.Blocks(stored, readBlock)}
	return jsonl.Encode(content(&m)), "the content is a string where a list belongs"
}

// fillHollowBlocks puts a word in the place of what they lack.
func fillHollowBlocks(content jsonl.Value) jsonl.Value {
	patch := content.Patch()
	for block := range content.Items() {
		switch {
		case !isHollow(block):
		case block.Get("type").View() == "input_image":
			patch.Replace(block, blockJSON{Type: inputText, Text: jsonl.Encode("[image missing]")})
		default:
			patch.Replace(block, jsonl.Set(block, wire.NoOutput, "text"))
		}
	}
	return patch.Apply()
}

func (format) Identify(start jsonl.Value) (string, bool) {
	recordType := start.Get("type").View()
	return "", recordType == itemRecord || recordType == compactedRecord || !specOf(recordType).unsent
}

// Placeholder implements [tree.Mender]. Nothing hangs from a record of a log.
func (format) Placeholder(jsonl.Value) jsonl.Value { return jsonl.Value{} }
