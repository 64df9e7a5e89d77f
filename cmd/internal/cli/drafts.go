package cli

import (
	"slices"
	"strings"

	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/convert"
	"sess/tree/store"
)

// A Model is a provider/model name given on the command line.
type Model string

// Validate is called by kong.
func (m Model) Validate() error {
	name := string(m)
	if name == "" {
		return nil
	}
	provider, model := tree.SplitModel(name)
	if provider == "" || model == "" || strings.ContainsAny(name, " \t\n") || name[0] == '-' {
		return Misuse("%q is not of the form provider/model", name).Try("for example anthropic/claude-sonnet-4-5")
	}
	return nil
}

// TidyName puts a name or a label on one line and trims it, as the agents do.
func TidyName(text string) string {
	return strings.TrimSpace(strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ").Replace(text))
}

// Convert plans s in an agent's format, and says what that loses. In its own format it is a plain copy.
func (app *App) Convert(agent string, s *tree.Session, at int, whole bool) (*tree.Draft, error) {
	target, err := store.Format(agent)
	if err != nil {
		return nil, err
	}
	if target == s.Format {
		d, err := app.Fork(s, at, whole, "")
		if err == nil {
			d.Link.Op = "export"
			app.NoteLeftBehind(d)
		}
		return d, err
	}
	app.WarnGap(s, at)
	collectSooner(s)
	d, losses, err := convert.Streamed(target, s, at, whole)
	if len(losses) > 0 {
		app.Note("%s: not carried over: %v", s.Path, losses)
	}
	return d, err
}

// WarnGap warns if a missing record cuts the history of an entry short.
func (app *App) WarnGap(s *tree.Session, at int) {
	_, warning, _ := s.Trace(at) // the error is a cycle, which planning the draft reports
	app.Warn(warning)
}

// NoteLeftBehind says how much of its source's history a draft lacks.
func (app *App) NoteLeftBehind(d *tree.Draft) {
	if left := d.LeftBehind(); left.Messages() > 0 {
		app.Note("%s: left behind: %v", d.Source.Path, left)
	}
}

// Fork plans a fork, on another model if one is given, and warns of what it will lack.
func (app *App) Fork(s *tree.Session, at int, whole bool, model Model) (*tree.Draft, error) {
	d, warnings, err := s.Fork(at, whole)
	for _, warning := range warnings {
		app.Warn(warning)
	}
	if err == nil && model != "" {
		d.Add(tree.Note{Kind: tree.ModelChange, Text: string(model)})
		app.WarnSealed(s, at, model)
	}
	return d, err
}

// WarnSealed warns if a copy on a model would take encrypted thinking to another provider than the one that can read it.
func (app *App) WarnSealed(s *tree.Session, at int, model Model) {
	provider := s.BoundElsewhere(string(model))
	if provider == "" {
		return
	}
	isSealed := func(b tree.Block) bool { return b.Type == tree.Thinking && b.Signature.View() != "" }
	for m, err := range s.Format.Replay(s, at) {
		if err == nil && slices.ContainsFunc(m.Content, isSealed) {
			app.Warn(tree.Errorf(tree.Refused, s.Path, "it holds thinking that %s has encrypted, and another provider may refuse that", provider).
				Try("sess-filter --active --strip-thinking --model %s %s", words.Quote(string(model)), words.Quote(refTo(s, at))))
			return
		}
	}
}

func refTo(s *tree.Session, at int) string {
	if at == s.Head {
		return s.Path
	}
	return s.Ref(at)
}
