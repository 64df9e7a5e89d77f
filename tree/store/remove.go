package store

import (
	"cmp"
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/hook"
	"sess/tree/internal/backup"
	"sess/tree/internal/host"
	"sess/tree/store/internal/trash"
)

// RemoveOptions say what becomes of the children of a removed session.
type RemoveOptions struct {
	Recursive bool
	Reparent  bool
	DryRun    bool
}

// A removal is what has to happen for some sessions to go.
type removal struct {
	doomed   []*Summary // each takes what lies in its side directory along
	orphans  []*Summary // stay, and need another parent
	files    map[string]bool
	sideDirs map[string]string
}

func (r *removal) takes(path string) bool { return r.files[path] || enclosing(path, r.sideDirs) != "" }

// Remove moves sessions to the trash, all or none, and returns them.
func (st *Store) Remove(targets []*Summary, options RemoveOptions) ([]*Trashed, error) {
	for _, s := range targets {
		if st.InVault(s.Path) {
			return nil, tree.Errorf(tree.Refused, s.Path, "only the vault has this session, and sess deletes nothing from a vault").
				Try("delete the file by hand")
		}
	}
	r, err := st.planRemoval(targets, options)
	if err != nil {
		return nil, err
	}
	items, err := st.prepareRemoval(r)
	if err != nil || options.DryRun {
		return items, err
	}
	bin := trash.Open()
	var events []hook.Event
	err = bin.Transact(func(tx *jsonl.Transaction) error {
		for _, orphan := range r.orphans {
			if err := st.withCurrent(tx, &orphan.Info, func(s *tree.Session) error {
				events = append(events, EventOf("reparent", s, tree.None, ""))
				return st.reparent(tx, s, st.linkPast(&orphan.Info, r.takes))
			}); err != nil {
				return err
			}
		}
		// Children go first, so an interruption leaves none without its parent.
		for _, item := range slices.Backward(items) {
			if err := tx.Locked(item.Path, func() error { return bin.Put(tx, item) }); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	st.purgeCache(infosOf(r.doomed)...)
	for _, event := range events {
		st.notify(hook.AfterWrite, event)
	}
	return items, nil
}

func (st *Store) planRemoval(targets []*Summary, options RemoveOptions) (*removal, error) {
	all := st.Around(infosOf(targets)...)
	r := &removal{doomed: doom(targets, all, st.Children(all), options.Recursive), files: map[string]bool{}, sideDirs: map[string]string{}}
	for _, s := range r.doomed {
		r.files[s.Path] = true
		r.sideDirs[tree.SideDirOf(st.Formats.Named(s.Agent), &s.Info)] = s.Path
	}
	r.doomed = slices.DeleteFunc(r.doomed, func(s *Summary) bool { return enclosing(s.Path, r.sideDirs) != "" })
	for _, s := range all {
		if r.takes(s.Path) {
			continue
		}
		if at := slices.IndexFunc(s.Bases, r.takes); at >= 0 {
			return nil, tree.Errorf(tree.Refused, s.Bases[at], "%s reads its history from this file", s.Path).
				Try("remove both with --recursive; sess-branch makes a copy of the fork that stands alone")
		}
		parent := st.Parent(&s.Info)
		if parent == nil || !r.takes(parent.Path) {
			continue
		}
		if !options.Reparent {
			return nil, tree.Errorf(tree.Refused, parent.Path, "the session has children, such as %s", s.Path).
				Try("keep them with --reparent, or remove them with --recursive")
		}
		r.orphans = append(r.orphans, s)
	}
	return r, nil
}

// doom adds to the targets the files that they have replaced, and on request their descendants.
func doom(targets, all []*Summary, children map[string][]*Summary, recursive bool) (doomed []*Summary) {
	replaced := map[string][]*Summary{}
	for _, s := range all {
		if s.Superseded {
			replaced[s.ID] = append(replaced[s.ID], s)
		}
	}
	seen := map[string]bool{}
	for queue := slices.Clone(targets); len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s.Path] {
			continue
		}
		seen[s.Path] = true
		doomed = append(doomed, s)
		queue = append(queue, replaced[s.ID]...)
		if recursive {
			queue = append(queue, children[s.Path]...)
		}
	}
	slices.SortStableFunc(doomed, func(a, b *Summary) int { return len(a.Bases) - len(b.Bases) })
	return doomed
}

// prepareRemoval checks every session that is to change, and describes those that go.
func (st *Store) prepareRemoval(r *removal) (items []*Trashed, err error) {
	now := tree.Now()
	leaving := movedDirs{}
	for _, s := range r.doomed {
		item, err := st.prepareDoomed(s, now)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
		for _, dir := range []string{item.SideDir, trash.UnlistedOf(item).SpillDir} {
			if isDir(dir) {
				leaving[dir] = ""
			}
		}
	}
	for _, s := range r.orphans {
		if err := st.prepareOrphan(s, leaving); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (st *Store) prepareDoomed(summary *Summary, now tree.Millis) (*Trashed, error) {
	s, err := st.Load(summary.Path, tree.LoadOptions{})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if err := s.NeedIdle(); err != nil {
		return nil, err
	}
	if !s.OnDisk() {
		return nil, tree.Errorf(tree.Misuse, summary.Path, "a session from a pipe cannot be removed")
	}
	rules, _ := st.Policy(&summary.Info) // an unreadable policy does not keep a session from being removed
	item := newTrashed(s, rules.Rules(), now)
	*trash.UnlistedOf(item) = trash.Unlisted{SpillDir: spillDirOf(s.Format, &s.Info), Superseded: summary.Superseded}
	return item, nil
}

// prepareOrphan checks that a session can get another parent, and warns if it needs side files that are leaving.
func (st *Store) prepareOrphan(summary *Summary, leaving movedDirs) error {
	s, err := st.Load(summary.Path, tree.LoadOptions{})
	if err != nil {
		return err
	}
	defer s.Close()
	if s.Format.Traits().Frozen { // its new link is appended
		err = s.NeedIdle()
	} else {
		err = cmp.Or(needRewritable(s), s.NeedHeader())
	}
	if err != nil {
		return err
	}
	if _, err := st.Policy(&summary.Info); err != nil {
		return err
	}
	needsThem, err := leaving.namedBy(s)
	if needsThem && err == nil {
		st.Warn(tree.Errorf(tree.Refused, s.Path, "it names side files of a removed session, which go to the trash with that").
			Try("restore that session if the agent is to read them again"))
	}
	return err
}

func newTrashed(s *tree.Session, rules []tree.Rule, removed tree.Millis) *Trashed {
	return &Trashed{
		Path: s.Path, ID: s.ID, Agent: s.Agent, ParentID: tree.Optional(s.Link.ParentID),
		Name: tree.Optional(s.Name), Title: tree.Optional(s.FirstPrompt), Bytes: s.Bytes, Removed: removed,
		SideDir: tree.SideDirOf(s.Format, &s.Info), Bases: s.Bases, Rules: rules,
	}
}

// linkPast is a session's link to its nearest ancestor that stays, at the same depth.
func (st *Store) linkPast(orphan *tree.Info, gone func(path string) bool) tree.Link {
	link, seen := orphan.Link, map[string]bool{}
	for parent := st.Parent(orphan); parent != nil && gone(parent.Path); {
		above := st.Parent(parent)
		link.ParentID = parent.Link.ParentID
		link.ParentPath = parent.Link.ParentPath
		link.EntryID = parent.Link.EntryID
		link.Skipped += parent.Link.Levels()
		if above != nil {
			link.ParentID, link.ParentPath = above.ID, above.Path
		}
		seen[parent.Path] = true
		loops := above != nil && (seen[above.Path] || above.Path == orphan.Path)
		if !link.Linked() || loops {
			link = tree.Link{Kind: tree.Root, Skipped: link.Skipped + 1}
			break
		}
		parent = above
	}
	return link
}

// reparent gives another link to a session that is locked. It keeps its policy.
func (st *Store) reparent(tx *jsonl.Transaction, s *tree.Session, link tree.Link) error {
	rules, err := st.Policy(&s.Info)
	if err != nil {
		return err
	}
	if s.Format.Traits().Frozen {
		return st.amend(tx, s, tree.Note{Kind: tree.Policy, Rules: rules.Rules(), Link: &link})
	}
	job := &Job{Draft: s.Whole("").KeepIdentity()}
	job.Link, job.Rules = link, rules.Rules()
	file := host.RealDir(s.Path)
	return supersede(tx, job, file, jsonl.Replacement{Path: file, Backup: backup.Name(file), KeepTime: true})
}
