package store

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/store/internal/repos"
)

// current resolves @: the session of the agent that runs this command, or else the latest of this directory, or of its repository.
func (st *Store) current() (string, error) {
	var hosts []File
	var failure error
	for _, format := range st.Formats {
		path, err := st.running(format)
		if err != nil {
			failure = err
		} else if path != "" {
			f, written := Stat(path)
			if !written { // it has only just started
				return path, nil
			}
			hosts = append(hosts, f)
		}
	}
	switch {
	case failure != nil: // any other session would be the wrong one
		return "", failure
	case len(hosts) == 0:
		return st.latestHere()
	}
	// An agent that another has started inherits its variables. The outer one is waiting, so the inner wrote last.
	return slices.MaxFunc(hosts, func(a, b File) int { return cmp.Compare(a.Stamp.Modified, b.Stamp.Modified) }).Path, nil
}

// running is the session that an agent has named to its shell, or "".
func (st *Store) running(format tree.Format) (string, error) {
	traits := format.Traits()
	if path := os.Getenv(traits.PathVariable); path != "" {
		return filepath.Abs(path)
	}
	id := os.Getenv(traits.IDVariable)
	if id == "" {
		return "", nil
	}
	var own []string
	for _, s := range format.Stores() {
		own = append(own, s.Dir)
	}
	// A file of that id under --dir may be a mere copy, so the agent's own directories come first.
	for _, dirs := range [][]string{own, {st.Dir}} {
		named := slices.DeleteFunc(st.Walk(dirs, nil), func(f File) bool { return !strings.Contains(NameOf(f.Path), id) })
		isOther := func(s *Summary) bool { return s.Agent != traits.Name || s.ID != id || s.Superseded }
		found := slices.DeleteFunc(st.known.Learn(named), isOther)
		slices.SortFunc(found, Newest)
		// Of two projects with that id, the agent takes the one that it runs in.
		here := InDir(".")
		if at := slices.IndexFunc(found, func(s *Summary) bool { return here(s.Cwd) }); len(found) > 0 {
			return found[max(at, 0)].Path, nil
		}
	}
	return "", tree.Errorf(tree.NotFound, "", "@ is the running session of %s, %s, but its file is not found", traits.Title, id).
		Try("name a session, or unset %s", traits.IDVariable)
}

func (st *Store) latestHere() (string, error) {
	all, err := st.known.Everything()
	if err != nil {
		return "", err
	}
	within := func(holds func(cwd string) bool) []*Summary {
		return slices.DeleteFunc(slices.Clone(all), func(s *Summary) bool { return !holds(s.Cwd) || s.Superseded })
	}
	found := within(InDir("."))
	if isRepo := repos.NewFinder().Of(host.AbsDir(".")) != ""; isRepo && !slices.ContainsFunc(found, isUsers) {
		found = within(InRepo("."))
	}
	if len(found) == 0 {
		return "", tree.Errorf(tree.NotFound, "", "no session belongs to %s", host.AbsDir(".")).Try("sess-ls lists those of every directory")
	}
	if slices.ContainsFunc(found, isUsers) {
		found = slices.DeleteFunc(found, func(s *Summary) bool { return !isUsers(s) })
	}
	return slices.MinFunc(found, Newest).Path, nil
}

// isUsers leaves out a subagent, which is never what the user was last talking to.
func isUsers(s *Summary) bool { return !s.Subagent }
