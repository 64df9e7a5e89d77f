package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"sess/cmd/internal/term"
	"sess/tree"
	"sess/tree/store"
)

// List holds the flags of a command that takes many sessions.
type List struct {
	Stdin bool `group:"Many sessions" help:"Read a list of sessions from standard input, one per line."`
	Null  bool `short:"0" group:"Many sessions" help:"Separate lists with NUL instead of newline."`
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
	args = append(args, strings.FieldsFunc(string(data), l.isSeparator)...)
	return args, len(args) > 0, err
}

func (l *List) isSeparator(r rune) bool {
	if l.Null {
		return r == 0
	}
	return r == 0 || r == '\n' || r == '\r'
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

// Has reports whether a file is in the shard. It goes by the file's name alone, so that every machine agrees.
func (s Shard) Has(path string) bool {
	return s.count == 0 || tree.UsageKey(store.NameOf(path))%s.count == s.index-1
}

// Archive holds the flags of a command that works through many sessions.
type Archive struct {
	List
	Shard Shard `placeholder:"I/N" group:"Many sessions" help:"Take only part I of N, for CI matrices and GNU parallel."`
}

// Sessions lists the sessions that a command was given, of every shard.
// An error about one file comes with the others.
func (a *Archive) Sessions(app *App, args []string, withUsage bool) ([]*store.Summary, error) {
	args, some, err := a.Args(args)
	if !some || err != nil {
		return nil, err
	}
	return app.Store.Visible(args, withUsage)
}

// Find lists the files that a command was given, within its shard.
func (a *Archive) Find(app *App, args []string) ([]store.File, error) {
	args, some, err := a.Args(args)
	if !some || err != nil {
		return nil, err
	}
	return a.Expand(app, args)
}

// Expand is [Archive.Find] for arguments that [List.Args] has given.
func (a *Archive) Expand(app *App, args []string) ([]store.File, error) {
	files, err := app.Store.VisibleFiles(args)
	return slices.DeleteFunc(files, func(f store.File) bool { return !a.Shard.Has(f.Path) }), err
}
