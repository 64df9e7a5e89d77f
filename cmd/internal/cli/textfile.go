package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sess/cmd/internal/host"
	"sess/jsonl"
	"sess/tree"
	"sess/tree/agents"
	"sess/tree/store"
)

// ReadText reads a file that a flag names, or standard input for "-".
func ReadText(name string) (string, error) {
	source := os.Stdin
	if name != "-" {
		var err error
		if source, err = os.Open(name); err != nil {
			return "", err
		}
		defer func() { _ = source.Close() }()
	}
	data, err := io.ReadAll(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// SaveText writes a file that a flag names. It replaces an earlier one, as a shell redirection would, but never a session.
func SaveText(tx *jsonl.Transaction, path, text string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, []byte(text), 0o600)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return err
	}
	if s, err := tree.Open(path, agents.All, tree.LoadOptions{}); err == nil {
		s.Close()
		return tree.Errorf(tree.Refused, path, "that would overwrite a session").Try("name another file")
	}
	if err := store.NeedUnswept(host.AbsDir(path)); err != nil {
		return err
	}
	return tx.Overwrite(host.RealDir(host.AbsDir(path)), jsonl.Content(text))
}

// ReadSummary is [ReadText] for text that must not be empty.
func ReadSummary(name string) (string, error) {
	text, err := ReadText(name)
	if err != nil {
		return "", err
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return "", tree.Errorf(tree.Misuse, name, "the summary is empty")
	}
	return text, nil
}
