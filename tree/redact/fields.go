package redact

import (
	"cmp"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/redact/internal/detect"
)

// What is masked in a field depends on what the agent does with it. A listed value may be as harmless as "openai" or the
// name of the project's folder, so it never changes a setting or a place.
const (
	inIDs      detect.Class = 0
	inSettings              = detect.Shaped | detect.Personal
	inPlaces                = detect.Everything &^ detect.Listed
	inText                  = detect.Everything
)

// These hold for every format. A format's [tree.Traits] add to them, in the same notation.
const (
	commonIDs      = "id uuid uuids allUuids signature encrypted_content " + tree.UsageField
	commonSettings = "type subtype role timestamp api provider model stopReason stop_reason mimeType media_type " +
		"sess.kind sess.op sess.session sess.created"
	commonPlaces  = "cwd sess.parentPath"
	usualPayloads = "arguments input details data toolUseResult metadata"
)

var idEndings = []string{"Id", "ID", "_id", "Ids", "IDs", "_ids", "Uuid", "UUID", "Uuids", "Signature"}

// A field is a member of an object in an agent's own part of a record.
type field struct {
	key        string
	holderKey  string // under which the object stands, or the list that holds it
	holderType string
}

// isIn reports whether a list with spaces between its names has the field.
func (f field) isIn(list string) bool {
	for name := range strings.FieldsSeq(list) {
		holder, key, qualified := strings.Cut(name, ".")
		if name == f.key || (qualified && (key == f.key || key == "*") && (holder == f.holderKey || holder == f.holderType)) {
			return true
		}
	}
	return false
}

// longestSetting bounds the names of modes and models.
const longestSetting = 128

// isWord tells a setting from a sentence. Some keys, such as reason and error, hold either.
func isWord(value jsonl.Value) bool {
	return len(value.Raw()) <= longestSetting && !strings.Contains(value.Raw(), " ")
}

// classes says what is masked in the field's string.
func (f field) classes(traits *tree.Traits, value jsonl.Value) detect.Class {
	endsKey := func(ending string) bool { return strings.HasSuffix(f.key, ending) }
	switch {
	case f.isIn(commonIDs) || slices.ContainsFunc(idEndings, endsKey):
		return inIDs
	case isWord(value) && (f.isIn(commonSettings) || f.isIn(traits.Settings)):
		return inSettings
	case f.isIn(commonPlaces) || f.isIn(traits.Places):
		return inPlaces
	}
	return inText
}

func (f field) isPayload(traits *tree.Traits) bool {
	return f.isIn(cmp.Or(traits.Payloads, usualPayloads))
}

// classesInPayload is classes for a field whose key a tool has chosen.
func (f field) classesInPayload(traits *tree.Traits, value jsonl.Value) detect.Class {
	isOutermost := field{key: f.holderKey}.isPayload(traits)
	if isOutermost && isWord(value) && slices.Contains(strings.Fields(traits.Settings), f.holderKey+"."+f.key) {
		return inSettings
	}
	return inText
}

// keyClasses says what is masked in the key itself. An agent's own keys are plain words, but some objects are keyed by paths.
func (f field) keyClasses() detect.Class {
	if strings.ContainsAny(f.key, `/\.@: `) {
		return inText
	}
	return inSettings
}

// isOpaque reports whether the field holds image data or ciphertext.
func (f field) isOpaque(v jsonl.Value) bool {
	start := v.Prefix(40)
	if strings.HasPrefix(start, "data:image/") && strings.Contains(start, ";base64,") && !strings.Contains(v.Raw(), " ") {
		return true
	}
	if !v.IsString() || (f.key != "data" && f.key != "base64") {
		return false
	}
	holdsData := strings.HasPrefix(f.holderType, tree.Image) || f.holderType == "base64" || f.holderType == "redacted_thinking"
	return holdsData || (f.holderKey == "inlineData" && isBase64(v.View())) // that holder has no type, and a tool may put any text there
}

func isBase64(text string) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	return strings.TrimLeft(strings.TrimRight(text, "="), alphabet) == ""
}

// isSigned reports whether an object is thinking whose signature would no longer fit a changed text.
func isSigned(object jsonl.Value) bool {
	return object.Get("type").View() == tree.Thinking && object.Get("signature").Or(object.Get("thinkingSignature")).Prefix(1) != ""
}
