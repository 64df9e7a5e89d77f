// Package commented reads settings files in which agents allow comments.
package commented

import (
	"strings"

	"github.com/tidwall/jsonc"

	"sess/jsonl"
	"sess/tree/internal/host"
)

// Read gives an absent value for a file that is missing or invalid. It follows a link, as into a folder of dotfiles.
func Read(path string) jsonl.Value {
	content, _ := host.ReadSmall(host.RealDir(path))
	plain := jsonc.ToJSON([]byte(strings.TrimPrefix(content, "\ufeff")))
	parsed, _ := jsonl.Parse(strings.TrimSpace(string(plain)))
	return parsed
}
