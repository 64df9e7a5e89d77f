package store

import (
	"path/filepath"
	"slices"

	"sess/tree"
	"sess/tree/agents"
)

// A catalog holds every session that the store has come across.
type catalog struct {
	all      []*Summary
	byPath   map[string]*Summary
	byID     map[string][]*Summary
	byName   map[string][]*Summary
	mapped   int // how many of all are in the maps
	hasStore bool
	inStore  []*Summary
	searched map[string]bool
}

func (c *catalog) add(sessions []*Summary) { c.all = append(c.all, sessions...) }

func (c *catalog) update() {
	if c.byPath == nil {
		c.byPath, c.byID, c.byName = make(map[string]*Summary, len(c.all)), make(map[string][]*Summary, len(c.all)), make(map[string][]*Summary, len(c.all))
	}
	for _, s := range c.all[c.mapped:] {
		if known := c.byPath[s.Path]; known != nil {
			continue
		}
		name := tree.Stem(s.Path)
		c.byPath[s.Path], c.byID[s.ID], c.byName[name] = s, append(c.byID[s.ID], s), append(c.byName[name], s)
	}
	c.mapped = len(c.all)
}

// parent goes by id, then path, then file name. With sure set, a link that has an id must match by it.
func (c *catalog) parent(info *tree.Info, sure bool) *tree.Info {
	c.update()
	link := info.Link
	var candidates []*Summary
	if link.ParentID != "" {
		candidates = c.byID[link.ParentID]
	}
	if best := nearest(info, candidates); best != nil || sure && link.ParentID != "" || link.ParentPath == "" {
		return best
	}
	if s := c.byPath[link.ParentPath]; s != nil {
		return &s.Info
	}
	return nearest(info, c.byName[tree.Stem(link.ParentPath)])
}

// nearest picks among files of one id or name, as there are when a family was copied.
func nearest(child *tree.Info, candidates []*Summary) *tree.Info {
	var best *tree.Info
	bestScore := -1
	for _, s := range candidates {
		shared := 0
		for i := 0; i < min(len(s.Path), len(child.Path)) && s.Path[i] == child.Path[i]; i++ {
			if s.Path[i] == filepath.Separator {
				shared++
			}
		}
		score := 4 * shared
		if s.Path == child.Link.ParentPath {
			score += 2
		}
		if !s.Superseded {
			score++
		}
		if s.Path != child.Path && (score > bestScore || score == bestScore && s.Path < best.Path) {
			best, bestScore = &s.Info, score
		}
	}
	return best
}

// Refresh forgets what the store has learnt about lineage, keeping only the given sessions.
func (st *Store) Refresh(sessions []*Summary) {
	st.catalog = catalog{all: sessions, hasStore: sessions != nil, inStore: sessions}
	st.policies = newResolver(st)
}

// Introduce tells the store of sessions that were read by other means, so that it need not read them again.
func (st *Store) Introduce(infos []*tree.Info) {
	complete(infos)
	for _, info := range infos {
		st.catalog.add([]*Summary{{Info: *info}})
	}
}

// Parent finds a session's parent as things stand now, or returns nil. It
// looks in the cheap places first, and through the whole store last.
func (st *Store) Parent(info *tree.Info) *tree.Info {
	if !info.Link.Linked() {
		return nil
	}
	if parent := st.catalog.parent(info, true); parent != nil {
		return parent
	}
	for _, widen := range []func(*tree.Info){st.lookAtPath, st.lookNearby, func(*tree.Info) { _, _ = st.everything() }} {
		widen(info)
		if parent := st.catalog.parent(info, true); parent != nil {
			return parent
		}
	}
	return st.catalog.parent(info, false)
}

func (st *Store) lookAtPath(info *tree.Info) {
	recorded := info.Link.ParentPath
	var files []File
	for _, path := range []string{filepath.Join(filepath.Dir(info.Path), filepath.Base(recorded)), recorded} {
		if f, ok := Stat(path); ok && filepath.IsAbs(path) && st.catalog.byPath[path] == nil {
			files = append(files, f)
		}
	}
	st.learn(files)
}

// lookNearby reads the archive that a file lies in, or else just its directory.
func (st *Store) lookNearby(info *tree.Info) {
	if info.Path == Stdin {
		return
	}
	dir := agents.All.Named(info.Agent).Root(info)
	w := walker{warn: func(error) {}, shallow: dir == ""}
	if dir == "" {
		dir = filepath.Dir(info.Path)
	}
	if st.catalog.searched[dir] || st.catalog.hasStore && st.holds(dir) {
		return
	}
	if st.catalog.searched == nil {
		st.catalog.searched = map[string]bool{}
	}
	st.catalog.searched[dir] = true
	st.learn(w.walk([]string{dir}))
}

func (st *Store) holds(path string) bool {
	return slices.ContainsFunc(st.Roots(), func(root string) bool { _, ok := tree.Within(path, root); return ok })
}

// learn adds files to the catalog. Nobody asked for them, so their faults go unmentioned.
func (st *Store) learn(files []File) []*Summary {
	if len(files) == 0 {
		return nil
	}
	sessions := slices.DeleteFunc(st.Summarise(files, false), func(s *Summary) bool { return s.Err != nil })
	st.catalog.add(sessions)
	return sessions
}

// everything lists the sessions of the store.
func (st *Store) everything() ([]*Summary, error) {
	if !st.catalog.hasStore {
		files, err := st.Files(nil)
		if err != nil {
			return nil, err
		}
		st.Forget(st.Roots(), files)
		st.catalog.inStore, st.catalog.hasStore = st.learn(files), true
	}
	return st.catalog.inStore, nil
}

// Around lists the sessions among which the relatives of these may be: the
// store, and the archives that they lie in.
func (st *Store) Around(infos ...*tree.Info) []*Summary {
	_, _ = st.everything() // a missing store holds no relatives
	for _, info := range infos {
		st.lookNearby(info)
		if f, ok := Stat(info.Path); ok {
			st.learn([]File{f})
		}
	}
	// A link may lead through a file elsewhere, and back.
	for i := 0; i < len(st.catalog.all); i++ {
		st.Parent(&st.catalog.all[i].Info)
	}
	st.catalog.update()
	return slices.DeleteFunc(slices.Clone(st.catalog.all), func(s *Summary) bool { return st.catalog.byPath[s.Path] != s })
}

// Children maps the path of each parent to its children among the sessions, oldest first.
func (st *Store) Children(sessions []*Summary) map[string][]*Summary {
	children := map[string][]*Summary{}
	for _, s := range sessions {
		if parent := st.Parent(&s.Info); parent != nil {
			children[parent.Path] = append(children[parent.Path], s)
		}
	}
	for _, list := range children {
		slices.SortFunc(list, Oldest)
	}
	return children
}

// Family lists every session that shares a root with info, oldest first.
func (st *Store) Family(info *tree.Info) []*Summary {
	seen := map[string]bool{}
	root := info
	for parent := info; parent != nil && !seen[parent.Path]; parent = st.Parent(parent) {
		root, seen[parent.Path] = parent, true
	}
	children := st.Children(st.Around(info, root))
	top := st.catalog.byPath[root.Path]
	if top == nil {
		top = &Summary{Info: *root}
	}
	family := Descendants(children, top)
	slices.SortFunc(family, Oldest)
	return family
}

// Descendants lists a session and all below it, each after its parent.
func Descendants(children map[string][]*Summary, top *Summary) []*Summary {
	family := []*Summary{top}
	for i := 0; i < len(family); i++ {
		for _, child := range children[family[i].Path] {
			if child.Path != top.Path { // a cycle can only lead back to the start
				family = append(family, child)
			}
		}
	}
	return family
}
