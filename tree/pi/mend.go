package pi

import (
	"cmp"

	"sess/jsonl"
	"sess/tree"
)

// Mend implements [tree.Mender].
func (*Dialect) Mend(e *tree.Entry, record jsonl.Value) (jsonl.Value, string) {
	message := record.Get("message")
	content := message.Get("content")
	switch parent := record.Get("parentId"); {
	case e.Type == "message" && e.Role == "":
		return jsonl.Value{}, "the message is null or has no role"
	case e.Kind == tree.Edit && !record.Get("replacement").Exists():
		return jsonl.Value{}, "the context edit has no replacement"
	case !parent.IsNil() && !parent.IsString():
		return jsonl.Set(record, parent.Raw(), "parentId"), "the parent id is not a string"
	case e.Type != "message" || inspect(e.Kind, content)&tree.Malformed == 0:
		if id := record.Get("id"); id.IsNumber() {
			return jsonl.Set(record, id.Raw(), "id"), "the id is not a string"
		}
		if !record.Get("parentId").Exists() {
			return jsonl.Value{}, "the record has neither an id nor a parent"
		}
		return jsonl.Set(record, e.ID, "id"), "the entry has no id"
	case content.IsString():
		return jsonl.Set(record, textBlocks(content), "message", "content"), "the content is a string where a list belongs"
	case !content.IsArray():
		return jsonl.Set(record, textBlocks(jsonl.Encode(content.Raw())), "message", "content"), "the content is not a list"
	}
	fault := "a block of the content is null or has no text"
	var blocks []jsonl.Value
	for _, b := range tree.Blocks(content, readBlock) {
		switch {
		case b.Type == tree.ToolCall && !b.Text.IsObject():
			fault = "the arguments of call " + b.ID + " are not an object"
			blocks = append(blocks, jsonl.Set(b.Stored, b.Arguments(), "arguments"))
		case b.Stored.IsString():
			blocks = append(blocks, tree.StoredText(b.Stored))
		case b.Type == tree.Text && !b.Text.IsString() && !b.Text.IsNil():
			blocks = append(blocks, jsonl.Set(b.Stored, b.Text.Raw(), "text"))
		case b.Stored.IsObject() && (b.Type != tree.Text || b.Text.IsString()):
			blocks = append(blocks, b.Stored)
		}
	}
	return jsonl.Set(record, append([]jsonl.Value{}, blocks...), "message", "content"), fault
}

// Identify implements [tree.Reader].
func (*Dialect) Identify(start jsonl.Value) (string, bool) {
	return start.Get("id").Str(), start.Get("type").View() == "message"
}

// Placeholder implements [tree.Mender].
func (*Dialect) Placeholder(start jsonl.Value) jsonl.Value {
	if !start.Get("parentId").Exists() {
		return jsonl.Value{}
	}
	return jsonl.Encode(entryJSON{
		Type: "custom", CustomType: "sess.lost", ID: start.Get("id").View(), ParentID: tree.Optional(start.Get("parentId").View()),
		Timestamp: cmp.Or(tree.ParseTime(start.Get("timestamp")), tree.Now()),
	})
}
