// Package importing decides in which form, and for which working directory, a session enters the store.
package importing

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sess/cmd/internal/host"
	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/store"
)

// A Converter plans a session in an agent's format.
type Converter func(agent string, s *tree.Session, at int, whole bool) (*tree.Draft, error)

// Adapt replaces the draft of a session that cannot be stored as it is: one that is wanted
// for another agent, or whose id its own agent could not look up. An empty agent keeps the format.
func Adapt(in *store.Import, agent string, convert Converter) error {
	s := in.Source
	defer s.Park()
	strict, isStrict := s.Format.(tree.Strict)
	switch {
	case in.Owner != nil: // a subagent goes wherever its owner does
	case agent != "" && agent != s.Agent:
		converted, err := convert(agent, s, s.Head, true)
		if err != nil {
			return err
		}
		in.Draft = converted
	case isStrict && !strict.ValidID(s.ID): // such as a subagent without its owner
		in.Draft = s.Whole(store.ReasonImport)
	}
	return nil
}

// Homes chooses the working directory of each imported session.
type Homes struct {
	cwd   string
	moves map[string]string // old directory to new
	ask   func(missing *tree.Error) (string, error)
}

// NewHomes takes one directory for all sessions, or else mappings of the form OLD=NEW.
// Ask gets another directory for one that is missing.
func NewHomes(cwd string, mappings []string, ask func(missing *tree.Error) (string, error)) (*Homes, error) {
	h := &Homes{cwd: cwd, moves: map[string]string{}, ask: ask}
	for _, mapping := range mappings {
		from, to, _ := strings.Cut(mapping, "=")
		if from == "" || to == "" {
			return nil, tree.Errorf(tree.Misuse, "", "--map takes OLD=NEW, not %q", mapping)
		}
		h.moves[from] = host.RealDir(host.AbsDir(to))
	}
	return h, nil
}

// Mappings lists the mappings with their new directories made absolute.
func (h *Homes) Mappings() (mappings []string) {
	for _, from := range slices.Sorted(maps.Keys(h.moves)) {
		mappings = append(mappings, from+"="+h.moves[from])
	}
	return mappings
}

// Of is the working directory for a session.
func (h *Homes) Of(s *tree.Session) (string, error) {
	if h.cwd != "" {
		return store.Cwd(h.cwd)
	}
	cwd := h.Moved(s.Cwd)
	problem := store.NeedDir(s.Path, cwd)
	if problem == nil {
		return cwd, nil
	}
	old := words.Quote(cmp.Or(s.Cwd, "OLD"))
	const hint = "re-home it: sess-import --cwd DIR %s, or --map %s=DIR; --keep-cwd stores it as it is"
	cwd, err := h.ask(problem.Try(hint, words.Quote(s.Path), old))
	if err != nil {
		return "", err
	}
	h.moves[s.Cwd] = cwd // one answer serves every session of that directory
	return cwd, nil
}

// Moved applies the longest mapping that holds a directory, which may be from Windows.
func (h *Homes) Moved(dir string) string {
	moved := dir
	longest := 0
	for from, to := range h.moves {
		if rest, ok := host.Within(dir, from); ok && len(from) > longest {
			moved = filepath.Join(to, strings.ReplaceAll(rest, `\`, "/"))
			longest = len(from)
		}
	}
	return moved
}
