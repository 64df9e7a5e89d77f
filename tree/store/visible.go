package store

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
	"sess/tree/store/internal/merge"
	"sess/tree/store/internal/vault"
)

// What a user sees of a vault: each session once, however many machines have a copy of it.

// InVault reports whether a path lies in the vault that stands behind the store.
func (st *Store) InVault(path string) bool {
	return host.Holds(st.Vault, path) && st.Dir == ""
}

// needLocal keeps a command from changing the vault's copy of a session, which is another machine's to write.
func (st *Store) needLocal(path string) error {
	if st.InVault(path) {
		return tree.Errorf(tree.Refused, path, "this is the vault's copy of the session").
			Try("bring it here first: sess-pull %s", words.Quote(path))
	}
	return nil
}

// Visible is [Store.List] for commands that only read. Of the copies of one session in a vault it keeps those that add something.
// With no arguments, it adds the sessions that only the store's vault holds.
func (st *Store) Visible(args []string, withUsage bool) ([]*Summary, error) {
	sessions, err := st.List(args, withUsage)
	if st.namesVault(args) {
		return st.withoutRepeats(sessions), err
	}
	if len(args) == 0 {
		sessions = append(sessions, st.onlyInVault(sessions, withUsage)...)
	}
	return sessions, err
}

// VisibleFiles is [Store.Visible] for commands that need no summaries. It makes none unless a vault is involved.
func (st *Store) VisibleFiles(args []string) ([]File, error) {
	files, err := st.Files(args)
	addsVault := len(args) == 0 && st.InVault(st.Vault)
	if err != nil || (!st.namesVault(args) && !addsVault) {
		return files, err
	}
	sessions := slices.DeleteFunc(st.Summarise(files, false), func(s *Summary) bool { return s.Err != nil })
	if addsVault {
		for _, s := range st.onlyInVault(sessions, false) {
			files = append(files, File{Path: s.Path, Stamp: s.Stamp})
		}
		return files, nil
	}
	repeats := map[string]bool{}
	for _, s := range sessions {
		repeats[s.Path] = true
	}
	for _, s := range st.withoutRepeats(sessions) {
		delete(repeats, s.Path)
	}
	return slices.DeleteFunc(files, func(f File) bool { return repeats[f.Path] }), nil
}

func (st *Store) namesVault(args []string) bool {
	if len(args) == 0 {
		return vault.Is(st.Dir)
	}
	return slices.ContainsFunc(args, vault.Is)
}

// inVault lists the sessions of a vault, every copy of each. A vault that is not mounted has none.
func (st *Store) inVault(dir string, withUsage bool) (sessions []*Summary) {
	files := st.Walk([]string{dir}, nil)
	if len(files) > 0 {
		st.Forget([]string{dir}, files)
	}
	var failure error // none of the files was named, so there is none
	for i, s := range st.Summarise(files, withUsage) {
		if s.Err == nil {
			sessions = append(sessions, s)
		} else {
			st.PassOver(files[i], s.Err, &failure)
		}
	}
	return sessions
}

func (st *Store) onlyInVault(local []*Summary, withUsage bool) []*Summary {
	if !st.InVault(st.Vault) {
		return nil
	}
	here := byFamily(local)
	copies := slices.DeleteFunc(st.inVault(st.Vault, withUsage), func(s *Summary) bool { return here[familyOf(&s.Info)] != nil })
	copies = st.withoutRepeats(copies)
	st.known.Add(copies...)
	return copies
}

func byFamily(sessions []*Summary) map[family][]*Summary {
	families := make(map[family][]*Summary, len(sessions))
	for _, s := range sessions {
		families[familyOf(&s.Info)] = append(families[familyOf(&s.Info)], s)
	}
	return families
}

// withoutRepeats keeps the order.
func (st *Store) withoutRepeats(sessions []*Summary) []*Summary {
	type kind struct {
		family
		replaced string // the name of a file that a later one has replaced
	}
	groups := map[kind][]*Summary{}
	for _, s := range sessions {
		key := kind{family: familyOf(&s.Info)}
		if s.Superseded {
			key.replaced = host.Stem(s.Path)
		}
		groups[key] = append(groups[key], s)
	}
	several := slices.DeleteFunc(slices.Collect(maps.Values(groups)), func(group []*Summary) bool { return len(group) == 1 })
	lines := make([][]*Summary, len(several))
	Parallel(len(several), func(i int) { lines[i] = st.distinct(several[i]) })
	repeats := map[*Summary]bool{}
	for i, group := range several {
		for _, s := range group {
			repeats[s] = !s.Named && !slices.Contains(lines[i], s)
		}
	}
	return slices.DeleteFunc(slices.Clone(sessions), func(s *Summary) bool { return repeats[s] })
}

// distinct keeps, of the copies of one family, the longest of each line. A copy that cannot be read is kept.
func (st *Store) distinct(copies []*Summary) (lines []*Summary) {
	var kept []*tree.Session
	for _, s := range slices.SortedStableFunc(slices.Values(copies), fullest) {
		loaded, err := st.Load(s.Path, tree.LoadOptions{})
		if err != nil {
			lines = append(lines, s)
			continue
		}
		defer loaded.Close()
		holdsIt := func(other *tree.Session) bool {
			c, err := merge.CompareAcross(other, loaded)
			return err == nil && !c.Ahead()
		}
		if !slices.ContainsFunc(kept, holdsIt) {
			kept = append(kept, loaded)
			lines = append(lines, s)
		}
	}
	return lines
}

// fullest orders copies by how much they say. Of equal ones, the session itself comes before a fork of it, and then the latest.
func fullest(a, b *Summary) int {
	return cmp.Or(b.Messages-a.Messages, len(a.Link.DivergedFrom)-len(b.Link.DivergedFrom), b.EntryCount-a.EntryCount,
		cmp.Compare(b.Renamed, a.Renamed), len(filepath.Base(a.Path))-len(filepath.Base(b.Path)), cmp.Compare(b.Stamp.Modified, a.Stamp.Modified))
}

// VaultCopies lists what the store's vault has of a session: each machine's copy, its side files, and their earlier versions.
func (st *Store) VaultCopies(info *tree.Info) (paths []string) {
	if !st.InVault(st.Vault) {
		return nil
	}
	for _, s := range byFamily(st.inVault(st.Vault, false))[familyOf(info)] {
		paths = append(append(paths, s.Path), vault.Versions(s.Path)...)
		if dir := tree.SideDirOf(st.Formats.Named(s.Agent), &s.Info); isDir(dir) {
			paths = append(paths, dir)
		}
	}
	return paths
}
