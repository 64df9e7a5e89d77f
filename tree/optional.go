package tree

import (
	"strings"

	"sess/jsonl"
)

// Optional is a string whose JSON is null when it is empty.
type Optional string

// MarshalJSON implements [encoding/json.Marshaler].
func (o Optional) MarshalJSON() ([]byte, error) {
	if o == "" {
		return []byte("null"), nil
	}
	if !strings.ContainsFunc(string(o), mayNeedEscape) { // most are ids
		return []byte(`"` + o + `"`), nil
	}
	return jsonl.Encode(string(o)).MarshalJSON()
}

func mayNeedEscape(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }
