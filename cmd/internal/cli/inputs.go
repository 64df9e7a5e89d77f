package cli

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sess/cmd/internal/term"
	"sess/jsonl"
	"sess/tree"
	"sess/tree/agents"
	"sess/tree/redact"
	"sess/tree/store"
)

// List holds the flags of a command that takes many sessions.
type List struct {
	Stdin bool `help:"Read a list of sessions from standard input, one per line."`
	Null  bool `short:"0" help:"Separate lists with NUL instead of newline."`
}

// Args adds the list on standard input, if any. It reports false if that
// leaves nothing to do: an empty list must not mean every session.
func (l *List) Args(args []string) ([]string, bool, error) {
	if !l.Stdin {
		return args, true, nil
	}
	if term.IsTerminal(os.Stdin) {
		return nil, false, Misuse("--stdin needs a list on standard input").Try("pipe one in, as from sess-ls")
	}
	data, err := io.ReadAll(os.Stdin)
	args = append(args, strings.FieldsFunc(string(data), func(r rune) bool {
		return r == 0 || !l.Null && (r == '\n' || r == '\r')
	})...)
	return args, len(args) > 0, err
}

// A Shard is one of N parts of an archive.
type Shard struct{ index, count uint64 }

// UnmarshalText reads I/N, counting from 1.
func (s *Shard) UnmarshalText(text []byte) error {
	index, count, _ := strings.Cut(string(text), "/")
	s.index, _ = strconv.ParseUint(index, 10, 32)
	s.count, _ = strconv.ParseUint(count, 10, 32)
	if s.index < 1 || s.index > s.count {
		return fmt.Errorf("%q is not I/N with I from 1 to N", text)
	}
	return nil
}

// Has goes by the file's name alone, so that every machine agrees.
func (s Shard) Has(path string) bool {
	return s.count == 0 || tree.UsageKey(filepath.Base(path))%s.count == s.index-1
}

// Archive holds the flags of a command that works through many sessions.
type Archive struct {
	List
	Shard Shard `placeholder:"I/N" help:"Take only part I of N, for CI matrices and GNU parallel."`
}

// A Moment is a date, a time, or an age such as 7d.
type Moment struct{ start, end tree.Millis }

// UnmarshalText reads a moment. A date stands for its whole day, in local time.
func (m *Moment) UnmarshalText(data []byte) error {
	text := string(data)
	if back := slices.Index([]string{"today", "yesterday"}, text); back >= 0 {
		text = time.Now().AddDate(0, 0, -back).Format(time.DateOnly)
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02T15:04", "2006-01-02 15:04"} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			if m.start, m.end = tree.Millis(t.UnixMilli()), tree.Millis(t.UnixMilli()); layout == time.DateOnly {
				m.end = tree.Millis(t.AddDate(0, 0, 1).UnixMilli() - 1)
			}
			return nil
		}
	}
	for unit, seconds := range map[string]float64{"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400} {
		digits, hasUnit := strings.CutSuffix(text, unit)
		if n, err := strconv.ParseFloat(digits, 64); hasUnit && err == nil && n >= 0 && n < 1e8 {
			m.start = tree.Now() - tree.Millis(n*seconds*1000)
			m.end = m.start
			return nil
		}
	}
	return fmt.Errorf("%q is not a date such as 2026-03-01, or an age such as 7d", text)
}

// Filter holds the flags that choose among sessions.
type Filter struct {
	Here       bool     `xor:"cwd" group:"Filters" help:"Only sessions of the current directory."`
	Cwd        string   `xor:"cwd" placeholder:"DIR" group:"Filters" help:"Only sessions of this directory."`
	Since      *Moment  `placeholder:"WHEN" group:"Filters" help:"Only since a date, or an age such as 7d."`
	Until      *Moment  `placeholder:"WHEN" group:"Filters" help:"Only up to a date or an age."`
	Name       string   `placeholder:"TEXT" group:"Filters" help:"Only names that hold this text, or match this glob."`
	Model      string   `placeholder:"TEXT" group:"Filters" help:"Only sessions whose latest model does."`
	Agent      []string `placeholder:"AGENT" group:"Filters" help:"Only sessions of these agents."`
	ChildrenOf string   `placeholder:"SESSION" group:"Filters" help:"Only the direct forks and children of this session."`
}

// During reports whether a time passes --since and --until.
func (f *Filter) During(t tree.Millis) bool {
	return (f.Since == nil || t >= f.Since.start) && (f.Until == nil || t <= f.Until.end)
}

// Uses reports whether a model passes --model.
func (f *Filter) Uses(model string) bool { return holds(model, f.Model) }

// Apply keeps the sessions that pass every filter.
func (f *Filter) Apply(app *App, sessions []*store.Summary) ([]*store.Summary, error) {
	for _, agent := range f.Agent {
		if _, err := store.Format(agent); err != nil {
			return nil, err
		}
	}
	inDir := func(string) bool { return true }
	if f.Here {
		inDir = store.InDir(".")
	} else if f.Cwd != "" {
		inDir = store.InDir(f.Cwd)
	}
	var parent *store.Summary
	if f.ChildrenOf != "" {
		var err error
		if parent, err = app.Store.Find(f.ChildrenOf); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(sessions), func(s *store.Summary) bool {
		if !inDir(s.Cwd) || !f.During(s.Modified) || !holds(s.Name, f.Name) || !f.Uses(s.Model) ||
			len(f.Agent) > 0 && !slices.Contains(f.Agent, s.Agent) {
			return true
		}
		if parent == nil {
			return false
		}
		found := app.Store.Parent(&s.Info)
		return found == nil || found.ID != parent.ID
	}), nil
}

func holds(text, pattern string) bool {
	if pattern == "" {
		return true
	}
	text, pattern = strings.ToLower(text), strings.ToLower(pattern)
	// A star should cross the slash in provider/model.
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
	return text != "" && (matched || strings.Contains(text, pattern))
}

// Sessions lists the sessions that a command was given, of every shard.
// An error about one file comes with the others.
func (a *Archive) Sessions(app *App, args []string, withUsage bool) ([]*store.Summary, error) {
	args, some, err := a.Args(args)
	if !some || err != nil {
		return nil, err
	}
	return app.Store.List(args, withUsage)
}

// Find lists the files that a command was given, within its shard.
func (a *Archive) Find(app *App, args []string) ([]store.File, error) {
	args, some, err := a.Args(args)
	if !some || err != nil {
		return nil, err
	}
	files, err := app.Store.Files(args)
	return slices.DeleteFunc(files, func(f store.File) bool { return !a.Shard.Has(f.Path) }), err
}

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
func SaveText(path, text string) (undo func(), err error) {
	info, statErr := os.Stat(path)
	if statErr == nil && !info.Mode().IsRegular() {
		return func() {}, os.WriteFile(path, []byte(text), 0o600)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if s, err := tree.Open(path, agents.All, tree.LoadOptions{}); err == nil {
		s.Close()
		return nil, tree.Errorf(tree.Refused, path, "that would overwrite a session").Try("name another file")
	}
	return func() {
		if statErr != nil {
			_ = os.Remove(path)
		}
	}, jsonl.WriteOver(tree.RealDir(tree.AbsDir(path)), text)
}

// ReadSummary is [ReadText] for text that must not be empty.
func ReadSummary(name string) (string, error) {
	text, err := ReadText(name)
	if text = strings.TrimSpace(text); text == "" && err == nil {
		return "", tree.Errorf(tree.Misuse, name, "the summary is empty")
	}
	return text, err
}

// Secrets holds the flags that say what else counts as a secret.
type Secrets struct {
	SecretsFrom   []string `placeholder:"FILE" sep:"none" help:"Also the values in this .env file or gitleaks report. Repeatable."`
	RedactPattern []string `placeholder:"RE" sep:"none" help:"Also whatever this regular expression matches. Repeatable."`
}

// Redactor is nil unless it is wanted, or one of the flags implies that.
func (s *Secrets) Redactor(app *App, wanted bool) (*redact.Redactor, error) {
	if !wanted && len(s.SecretsFrom)+len(s.RedactPattern) == 0 {
		return nil, nil
	}
	r := redact.New()
	for _, pattern := range s.RedactPattern {
		if err := r.AddPattern(pattern); err != nil {
			return nil, err
		}
	}
	for _, path := range s.SecretsFrom {
		text, err := ReadText(path)
		if err != nil {
			return nil, err
		}
		skipped, err := r.AddSecrets(path, text)
		if err != nil {
			return nil, err
		}
		if len(skipped) > 0 {
			app.Warn(tree.Errorf(tree.Misuse, path, "too short to tell from ordinary text: %s", strings.Join(skipped, ", ")).Try("--redact-pattern masks anything"))
		}
	}
	return r, nil
}
