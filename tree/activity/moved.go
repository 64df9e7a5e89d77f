package activity

import (
	"maps"
	"slices"
	"strings"

	"sess/tree"
	"sess/tree/internal/host"
)

// When a project moves, or a fork gets another directory, the calls in its history still name the old one.

// followMove turns the paths below a session's former directories into paths below its present one.
func followMove(events []Event, s *tree.Session, relatives Relatives) {
	former := []string{s.Link.MovedFrom, vanishedRoot(events, s.Cwd)}
	for _, forebear := range forebears(s, relatives) {
		if forebear.Cwd != s.Cwd && !slices.Contains(former, forebear.Cwd) { // it may itself have moved there
			former = append(former, forebear.Cwd, vanishedRoot(events, forebear.Cwd))
		}
	}
	follow := func(path *string) {
		if host.Holds(s.Cwd, *path) || s.Cwd == "" {
			return
		}
		for _, dir := range former {
			if rest, ok := host.Within(*path, dir); ok {
				*path = rehomed(s.Cwd, rest)
				return
			}
		}
	}
	for i := range events {
		e := &events[i]
		follow(&e.Path)
		follow(&e.To)
		for p := range e.paths {
			follow(&e.paths[p])
		}
	}
}

func rehomed(cwd, rest string) string {
	return host.Resolve(cwd, "."+strings.ReplaceAll(rest, `\`, "/"))
}

// vanishedRoot finds where a project was, since nothing records that: a directory that is gone, most of whose files are
// now below the working directory. Only what was named before the first file in that directory counts.
func vanishedRoot(events []Event, cwd string) (best string) {
	outside := map[string]bool{}
	for _, e := range events {
		if host.Holds(cwd, e.Named) {
			break
		}
		if e.Path != "" && !host.Holds(cwd, e.Path) && !e.Failed {
			outside[e.Path] = true
		}
	}
	found, below := map[string]int{}, map[string]int{}
	for path := range outside {
		for end := 1; end < len(path); end++ {
			if path[end] != '/' && path[end] != '\\' {
				continue
			}
			below[path[:end]]++
			if host.Exists(rehomed(cwd, path[end:])) {
				found[path[:end]]++
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(found)) {
		isScratch := strings.Count(dir, "/") < 2 && !strings.Contains(dir, `\`)
		if 2*found[dir] > below[dir] && found[dir] > found[best] && !isScratch && !host.Exists(dir) {
			best = dir
		}
	}
	return best
}
