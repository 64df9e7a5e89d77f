package store

import (
	"cmp"
	"path/filepath"
	"slices"

	"sess/tree"
	"sess/tree/hook"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
)

// A Move is one session that has to change because a project has moved.
type Move struct {
	To     string        `json:"path"`
	ID     string        `json:"id"`
	From   string        `json:"from"`
	Cwd    string        `json:"cwd"`
	Parent tree.Optional `json:"parent"`
	Backup tree.Optional `json:"backup"`

	writeTo   string // a subagent is rewritten where it is, and moves with its parent's directory
	sideDir   string // the one that it owns
	spillDir  string // likewise
	plan      *movePlan
	movedFrom string // for [tree.Link.MovedFrom]
	event     hook.Event
}

// A movePlan works out what follows from one project's move.
type movePlan struct {
	st        *Store
	from, to  string
	moves     map[string]*Move // for every session, by its path
	sideDirs  movedDirs
	staying   map[string]string // the side directories of sessions that cannot move
	spellings []string          // of from: as it was given, and as agents record it
}

// PlanMove lists what must change for sessions at or below one directory to
// belong to another, in the order to do it. The plan comes from the files
// alone, so after an interruption it is simply what is left.
func (st *Store) PlanMove(from, to string) (pending []*Move, err error) {
	sessions, err := st.List(nil, false)
	if err != nil {
		return nil, err
	}
	p := &movePlan{st: st, from: host.AbsDir(from), to: to, moves: map[string]*Move{}, sideDirs: movedDirs{}, staying: map[string]string{}}
	p.spellings = []string{p.from, filepath.Join(host.RealDir(filepath.Dir(p.from)), filepath.Base(p.from))}
	for _, s := range sessions {
		p.moves[s.Path] = p.place(s)
	}
	for _, s := range sessions {
		m := p.moves[s.Path]
		m.To = p.sideDirs.follow(m.To)
		if enclosing(s.Path, p.staying) != "" || p.isStranded(s, m) {
			m.Cwd = s.Cwd
		}
	}
	for _, s := range p.inOrder(sessions) {
		needed, err := p.needs(s)
		if err != nil {
			return nil, err
		}
		if needed {
			pending = append(pending, p.moves[s.Path])
		}
	}
	return pending, nil
}

// isStranded reports whether a subagent lies in a folder that stays its old project's, with no session to take it along.
func (p *movePlan) isStranded(s *Summary, m *Move) bool {
	format := p.st.Formats.Named(s.Agent)
	_, finds := format.(folderFinder)
	return finds && s.Subagent && m.To == s.Path && format.Root(&s.Info) != ""
}

// newCwd is where a working directory is after the move.
func (p *movePlan) newCwd(cwd string) string {
	for _, old := range p.spellings {
		if rest, ok := host.Within(cwd, old); ok && cwd != "" && !p.hasArrived(cwd, old) {
			return p.to + rest
		}
	}
	return cwd
}

// hasArrived is for a project that has moved from a to a/b. A cwd in a/b is new, unless the project had its own b, which is now a/b/b.
func (p *movePlan) hasArrived(cwd, old string) bool {
	below, nested := host.Within(p.to, old)
	return host.Holds(p.to, cwd) && nested && !isDir(p.to+below)
}

// place says where a session and its side directory belong.
func (p *movePlan) place(s *Summary) *Move {
	m := &Move{To: s.Path, ID: s.ID, From: s.Path, Cwd: s.Cwd, Parent: tree.Optional(s.Link.ParentPath), plan: p}
	m.writeTo = s.Path
	// When a/b moves to a, then a/b/b arrives at a/b, and only this note tells it from what has yet to move.
	if done := s.Link.MovedFrom != "" && p.newCwd(s.Link.MovedFrom) == s.Cwd; done {
		return m
	}
	m.Cwd = p.newCwd(s.Cwd)
	if p.newCwd(m.Cwd) != m.Cwd {
		m.movedFrom = s.Cwd
	}
	format := p.st.Formats.Named(s.Agent)
	misfiled := host.Holds(p.from, s.Cwd) && p.from == p.to // a move to the same place puts sessions into their folders
	root := format.Root(&s.Info)
	finder, finds := format.(folderFinder)
	if finds && s.Superseded { // beside the file that has replaced it, it could only do harm
		m.Cwd = s.Cwd
		return m
	}
	if (m.Cwd == s.Cwd && !misfiled) || s.Subagent || format.Traits().Frozen || root == "" {
		return m
	}
	folder := filepath.Join(root, format.Folder(m.Cwd, s.Created))
	// What an agent has put aside within the folder, as in an archive, stays aside.
	if aside, ok := host.Within(filepath.Dir(s.Path), filepath.Join(root, format.Folder(s.Cwd, s.Created))); ok {
		folder += aside
	}
	if finds {
		folder = filepath.Join(root, finder.FolderIn(root, m.Cwd, nil))
	}
	if isSameDir(folder, filepath.Dir(s.Path)) { // as when one is a link to the other
		return m
	}
	m.sideDir = tree.SideDirOf(format, &s.Info)
	if s.Headless || isCompressed(s.Path) {
		p.staying[m.sideDir] = s.Path
		return m
	}
	m.To = p.st.nameApart(filepath.Join(folder, filepath.Base(s.Path)), s.ID, true)
	m.writeTo = m.To
	if to := format.SideDir(m.To, s.ID); m.sideDir != "" && to != m.sideDir && (exists(m.sideDir) || exists(to)) {
		p.sideDirs[m.sideDir] = to
	}
	if spiller, spills := format.(tree.Spiller); spills {
		m.spillDir = spillDirOf(format, &s.Info)
		from, to := spiller.SpillDir(s.Path, s.ID), spiller.SpillDir(m.To, s.ID)
		if from != "" && to != "" && (m.spillDir != "" || exists(to)) { // an interrupted move has taken it there
			p.sideDirs[from] = to
		}
	}
	return m
}

// inOrder puts what lies in a side directory before the session that takes the directory along. And it puts
// forks before their parents, since only a plan that moves the parent knows which of their paths to follow.
func (p *movePlan) inOrder(sessions []*Summary) []*Summary {
	nesting := map[*Summary]int{} // of two files in side directories, the inner has the longer path
	generation := map[*Summary]int{}
	for _, s := range sessions {
		if enclosing(s.Path, p.sideDirs) != "" {
			nesting[s] = len(s.Path)
		}
		generation[s] = len(p.st.ancestors(&s.Info))
	}
	return slices.SortedStableFunc(slices.Values(sessions), func(a, b *Summary) int {
		return cmp.Or(nesting[b]-nesting[a], generation[b]-generation[a])
	})
}

// needs reports whether a session has to be rewritten, and can be.
func (p *movePlan) needs(s *Summary) (bool, error) {
	m := p.moves[s.Path]
	p.followParent(s)
	changes := m.Cwd != s.Cwd || m.writeTo != s.Path || string(m.Parent) != s.Link.ParentPath
	if !changes && !p.inheritsPaths(s) {
		return false, nil
	}
	loaded, err := p.st.Load(s.Path, tree.LoadOptions{})
	if err != nil {
		return false, err
	}
	defer loaded.Close()
	if !changes {
		if names, err := p.sideDirs.namedBy(loaded); err != nil || !names {
			return false, err
		}
	}
	if err := loaded.NeedIdle(); err != nil {
		return false, err
	}
	if needRewritable(loaded) != nil || s.Headless {
		p.st.Warn(tree.Errorf(tree.Refused, s.Path, "left as it is, since this file cannot be rewritten; a copy of it can move").
			Try("sess-branch --whole --cwd %s %s", words.Quote(m.Cwd), words.Quote(s.Path)))
		return false, nil
	}
	return true, nil
}

// followParent renews a link that goes by the parent's path.
func (p *movePlan) followParent(s *Summary) {
	m := p.moves[s.Path]
	if m.Parent == "" || !p.st.Formats.Named(s.Agent).Traits().LinksByPath {
		return
	}
	if parent := p.st.Parent(&s.Info); parent != nil && p.moves[parent.Path] != nil {
		if host.Holds(p.to, p.moves[parent.Path].Cwd) {
			m.Parent = tree.Optional(p.moves[parent.Path].To)
		}
	}
}

// inheritsPaths reports whether a session descends from one whose side directory moves.
func (p *movePlan) inheritsPaths(s *Summary) bool {
	return len(p.sideDirs) > 0 && slices.ContainsFunc(p.st.ancestors(&s.Info), func(ancestor *tree.Info) bool {
		m := p.moves[ancestor.Path]
		return m != nil && (p.sideDirs[m.sideDir] != "" || p.sideDirs[m.spillDir] != "")
	})
}
