package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
	"sess/tree/store/internal/walk"
)

// Stream is the selector and the path of a session on standard input, and the output that means standard output.
const Stream = walk.Stream

// Stdin is the same as [Stream].
//
// Deprecated: it also means standard output; use Stream.
const Stdin = Stream

// A reading is one way to split a selector at a colon.
type reading struct{ session, entry string }

// readings lists every way to split a selector, the longest session first.
func readings(selector string) (all []reading) {
	for end := len(selector); end > 0; end = strings.LastIndexByte(selector[:end], ':') {
		all = append(all, reading{session: selector[:end], entry: selector[min(end+1, len(selector)):]})
	}
	return all
}

// Resolve splits SESSION[:ENTRY] and finds the session's absolute path. Paths,
// names and labels may all hold colons, so the longest session that exists wins.
func (st *Store) Resolve(selector string) (path, entry string, err error) {
	ways := readings(selector)
	if len(ways) == 0 {
		return "", "", tree.Errorf(tree.Misuse, "", "%q names no session", selector).
			Try("give a path, an id, a name, or @ for the current session")
	}
	for _, way := range ways {
		info, err := os.Stat(way.session)
		switch {
		case way.session == Stream:
			return Stream, way.entry, nil
		case way.session == "@":
			path, err = st.current()
			return path, way.entry, err
		case err == nil && !info.IsDir():
			path, err = filepath.Abs(way.session)
			return path, way.entry, err
		case err == nil && sessionIn(way.session) != "":
			return sessionIn(way.session), way.entry, nil
		case os.IsPermission(err):
			return "", "", err
		}
	}
	return st.lookUp(ways)
}

// lookUp resolves a selector that is no file, by the ids and names in the store.
func (st *Store) lookUp(ways []reading) (path, entry string, err error) {
	shortest := ways[len(ways)-1].session
	if Candidate(shortest) && strings.ContainsRune(shortest, filepath.Separator) { // plainly a path, so spare the scan
		return "", "", tree.Errorf(tree.NotFound, shortest, "no such file")
	}
	all, err := st.known.Everything()
	if err != nil {
		return "", "", err
	}
	path, entry, err = st.pick(ways, all)
	if path == "" && err == nil {
		path, entry, err = st.pick(ways, st.onlyInVault(all, false))
	}
	if path != "" || err != nil {
		return path, entry, err
	}
	if isDir(shortest) {
		return "", "", tree.Errorf(tree.Unusable, shortest, "not a session: it is a directory").Try("sess-ls %s", words.Quote(shortest))
	}
	return "", "", tree.Errorf(tree.NotFound, "", "no file, session id or name matches %q", shortest).
		Try("sess-ls lists the sessions; --dir looks elsewhere")
}

// pick returns no path and no error if nothing matches.
func (st *Store) pick(ways []reading, all []*Summary) (path, entry string, err error) {
	for _, way := range ways {
		found := match(all, way.session)
		if len(found) > 1 && st.namesVault(nil) {
			found = st.withoutRepeats(found)
		}
		switch len(found) {
		case 0:
		case 1:
			return found[0].Path, way.entry, nil
		default:
			slices.SortFunc(found, Newest)
			return "", "", tree.Ambiguous("", way.session, "session", len(found), func(i int) string {
				return fmt.Sprintf("%s  %s", found[i].Path, words.OneLine(found[i].Title(), 40))
			})
		}
	}
	return "", "", nil
}

// match tries whole ids, then names, then the start or end of an id.
func match(all []*Summary, text string) []*Summary {
	for _, fits := range []func(*Summary) bool{
		func(s *Summary) bool { return s.ID == text },
		func(s *Summary) bool { return s.Name == text },
		func(s *Summary) bool { return strings.HasPrefix(s.ID, text) || strings.HasSuffix(s.ID, text) },
	} {
		var found []*Summary
		for _, s := range all {
			if fits(s) && !s.Superseded {
				found = append(found, s)
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// InDir returns a test for whether a session's cwd is dir.
func InDir(dir string) func(cwd string) bool {
	abs := host.AbsDir(dir)
	resolved := host.RealDir(abs)
	return func(cwd string) bool {
		clean := filepath.Clean(cwd)
		return cwd == dir || clean == abs || clean == resolved
	}
}

// Find summarises the one session that a selector names.
func (st *Store) Find(selector string) (*Summary, error) {
	path, _, err := st.Resolve(selector)
	if err != nil {
		return nil, err
	}
	found, err := st.List([]string{path}, false)
	if err != nil {
		return nil, err
	}
	return found[0], nil
}
