package store

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
	"sess/tree/store/internal/lineage"
	"sess/tree/store/internal/merge"
	"sess/tree/store/internal/trash"
)

// What becomes of each incoming session. Nothing here writes.

// A presence is the sessions that the store has already.
type presence struct {
	all      []*Summary
	byPath   map[string]*Summary
	byID     map[identity]*Summary
	forksOf  map[string][]*Summary // by the parent's id
	byStem   map[string]*Summary
	families map[family][]*Summary
}

func (im *importer) survey(imports []*Import) (err error) {
	p := &presence{byPath: map[string]*Summary{}, byID: map[identity]*Summary{}, forksOf: map[string][]*Summary{}}
	if im.options.Output == "" && (im.Dir == "" || isDir(im.Dir)) {
		if p.all, err = im.known.Everything(); err != nil {
			return err
		}
	}
	// A session that is not listed may be on its way to the trash, with its side files still to follow.
	trash.Open().AwaitIdle()
	for _, s := range p.all {
		p.byPath[s.Path] = s
		p.forksOf[s.Link.ParentID] = append(p.forksOf[s.Link.ParentID], s)
		key := identity{agent: s.Agent, id: s.ID}
		if !s.Superseded && !s.Headless && (p.byID[key] == nil || !isOwnName(p.byID[key])) {
			p.byID[key] = s
		}
	}
	if im.options.puller != nil {
		p.families = byFamily(slices.DeleteFunc(slices.Clone(p.all), func(s *Summary) bool { return s.Superseded }))
		p.byStem = map[string]*Summary{}
		for _, s := range p.all {
			p.byStem[host.Stem(s.Path)] = s
		}
	}
	im.present = p
	infos := make([]*tree.Info, len(imports))
	for i, in := range imports {
		infos[i] = &in.Source.Info
	}
	im.Introduce(infos)
	return nil
}

// isOwnName tells a session from a spare copy of it.
func isOwnName(s *Summary) bool {
	return filepath.Ext(s.Path) == ".jsonl" && strings.HasSuffix(stemOf(s.Path), s.ID)
}

func (im *importer) decideUnit(unit []*Import) error {
	if err := pairTwins(unit, im.options.AsFork); err != nil {
		return err
	}
	for _, in := range unit {
		if err := im.decide(in); err != nil {
			return err
		}
	}
	return nil
}

// pairTwins lets the longest of several copies of one session stand for the rest.
func pairTwins(unit []*Import, asFork bool) error {
	longest := map[identity]*Import{}
	for _, in := range unit {
		other := longest[in.identity()]
		if other == nil {
			longest[in.identity()] = in
			continue
		}
		c, err := merge.Compare(other.Source, in.Source)
		other.Source.Park()
		in.Source.Park()
		if err != nil {
			return err
		}
		extendsOther := c.Ahead() || (c.IncomingHasAll() && !c.StoredHasAll())
		switch {
		case in.Source.Superseded, !extendsOther && !other.Source.Superseded:
			in.twin = other
		case !c.Behind() || other.Source.Superseded:
			other.twin = in
			longest[in.identity()] = in
		case asFork:
			in.original = other
		default:
			return diverged(in.Source, other.Source.Path, c.LastShared()+1)
		}
	}
	return nil
}

func diverged(s *tree.Session, other string, shared int) error {
	return tree.Errorf(tree.Refused, s.Path, "%s has the same id, but they differ after %s", other, words.Count(shared, "entry")).
		Try("keep both with --as-fork")
}

// decide sets an import's action and its path, after those of the imports that they follow from.
func (im *importer) decide(in *Import) error {
	if in == nil || in.decided {
		return nil
	}
	in.decided = true
	defer in.Source.Park()
	if err := cmp.Or(im.decide(in.Owner), im.decide(in.twin), im.decide(in.original)); err != nil {
		return err
	}
	switch {
	case in.Owner != nil && in.Owner.sideDir == "": // a conversion starts with no subagents
		return nil
	case in.Owner != nil:
		in.Path = filepath.Join(in.Owner.sideDir, in.sideName)
	}
	if err := im.decideSession(in); err != nil {
		return err
	}
	im.planShared(in)
	return im.planSides(in)
}

func (im *importer) decideSession(in *Import) error {
	switch {
	case in.twin != nil:
		im.follow(in, in.twin)
		return nil
	case in.original != nil:
		c, err := merge.Compare(in.original.Source, in.Source)
		if err != nil {
			return err
		}
		in.sideDir = in.original.sideDir
		parent := in.original.Source.Info
		parent.Path = in.original.Path
		if err := im.keepAsFork(in, &parent, in.original.Source.IDOf(c.LastShared()), c.Shared()); err != nil {
			return err
		}
	case im.options.puller != nil && in.Owner == nil:
		if err := im.reconcileLine(in); err != nil {
			return err
		}
		if in.stored == nil {
			return im.placeNew(in)
		}
	case im.counterpart(in) != nil:
		if err := im.reconcile(in, im.counterpart(in)); err != nil {
			return err
		}
	}
	if in.stored != nil {
		return nil
	}
	if !in.Mode().KeepsIdentity() {
		if made := im.Made(in.Draft, im.present.forksOf[in.Link.ParentID]); made != nil {
			in.adds(&made.Info)
			in.ID = made.ID
			in.settled = true
			return nil
		}
	}
	return im.placeNew(in)
}

// counterpart is the stored session that an import is a copy of, or nil.
func (im *importer) counterpart(in *Import) *Summary {
	if s := im.present.byPath[in.Path]; s != nil || in.Owner != nil {
		return s
	}
	return im.present.byID[identity{agent: in.Format.Traits().Name, id: in.ID}]
}

// follow sends a copy to where its twin goes. Whether it has anything to add shows once that is stored.
func (*importer) follow(in, twin *Import) {
	in.adds(&tree.Info{Path: twin.Path, ID: twin.ID, Cwd: twin.StoredCwd()})
	in.sideDir = twin.sideDir
	in.settled = in.Source.Superseded || !twin.Mode().KeepsIdentity() || twin.Path == Stream
}

func (im *importer) placeNew(in *Import) error {
	in.Action = cmp.Or(in.Action, Stored)
	if err := cmp.Or(im.rehome(in), allowForFragment(in)); err != nil {
		return err
	}
	in.verbatim = im.mayStayVerbatim(in) && im.bringBases(in)
	if in.vaultPath != "" && in.Mode().KeepsIdentity() {
		var err error
		if in.Path, err = im.placeFromVault(in); err != nil {
			return err
		}
	}
	if err := im.place(im.options.Request, &in.Job); err != nil || in.Path == Stream || !in.Native() {
		return err
	}
	if in.Mode().KeepsIdentity() {
		in.sideDir = in.Format.SideDir(in.Path, in.ID)
	}
	// The last line of a pulled copy may be on its way, and the vault keeps it in any case.
	awaitsRest := im.options.puller != nil && len(in.Source.Junk) == 1 && in.Source.Unfinished()
	if len(in.Source.Junk) > 0 && !in.verbatim && !awaitsRest {
		in.Extras = append(in.Extras, Extra{Path: func(session string) string { return session + ".lost" }, Write: in.Source.WriteJunk})
	}
	return nil
}

// rehome gives an import its working directory. A subagent's follows from its owner's.
func (im *importer) rehome(in *Import) error {
	if in.Owner != nil {
		if rest, ok := host.Within(in.Cwd, in.Owner.Source.Cwd); ok {
			in.SetCwd(in.Owner.StoredCwd() + rest)
		}
		return nil
	}
	if in.guide != nil {
		in.SetCwd(in.guide.Cwd)
		return nil
	}
	guide := im.guideFor(in.Source)
	cwd, err := im.options.Home(guide)
	staysPut := im.options.puller != nil && cwd == guide.Cwd
	if err == nil && !staysPut {
		in.SetCwd(cwd)
	}
	return err
}

// guideFor is the session whose working directory decides where an incoming one goes. That is itself, unless
// it was only begun and names none. Then it is another of its folder, if the agent named the folder for that.
func (im *importer) guideFor(s *tree.Session) *tree.Session {
	if s.Cwd != "" || len(s.Entries) > 0 {
		return s
	}
	folder := filepath.Dir(s.Path)
	for _, unit := range im.units {
		other := unit[0].Source
		isNeighbour := other.Agent == s.Agent && filepath.Dir(other.Path) == folder
		if isNeighbour && other.Cwd != "" && other.Format.Folder(other.Cwd, other.Created) == filepath.Base(folder) {
			return other
		}
	}
	return s
}

// relink points each import at where its parent is stored.
func (im *importer) relink(imports []*Import) {
	arriving := slices.Clone(im.present.all)
	for _, in := range imports {
		if in.isNew() && in.Path != Stream {
			arriving = append(arriving, &Summary{Info: tree.Info{Path: in.Path, ID: in.ID}})
		}
	}
	var places lineage.Catalog
	places.Add(arriving...)
	for _, in := range imports {
		if in.Link.ParentPath == "" || !in.isNew() {
			continue
		}
		link := in.Link
		if parent := im.Parent(&in.Source.Info); parent != nil && in.Mode().KeepsIdentity() {
			link.ParentID = parent.ID
		}
		if parent := places.BestParent(&tree.Info{Path: in.Path, Link: link}); parent != nil {
			in.Link.ParentPath = parent.Path
		}
	}
}
