package store

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/store/internal/vault"
)

// Which files a push takes, and where each goes.

// withOwners puts in the place of each subagent the session in whose side directory it lies.
func (st *Store) withOwners(sessions []*Summary) (all []*Summary) {
	seen := map[string]bool{}
	for _, s := range sessions {
		seen[s.Path] = true
	}
	all = slices.Clone(sessions)
	for i := 0; i < len(all); i++ {
		if !all[i].Subagent {
			continue
		}
		owner := st.Parent(&all[i].Info)
		if owner == nil || seen[owner.Path] {
			continue
		}
		if host.Holds(tree.SideDirOf(st.Formats.Named(owner.Agent), owner), all[i].Path) {
			seen[owner.Path] = true
			all = append(all, st.summariesAt(owner.Path)...)
		}
	}
	return all
}

// summariesAt leaves out the paths at which there is no session.
func (st *Store) summariesAt(paths ...string) []*Summary {
	var files []File
	for _, path := range paths {
		if f, regular := Stat(path); regular {
			files = append(files, f)
		}
	}
	return slices.DeleteFunc(st.Summarise(files, false), func(s *Summary) bool { return s.Err != nil })
}

// plan gives each session a place that no other file of this machine has. A file keeps the one that it got first.
func (pu *pusher) plan(sessions []*Summary) (all []*outgoing) {
	claims := pu.sender.Ledger.Claims()
	stores := map[string][]tree.Store{}
	for _, format := range pu.Formats {
		stores[format.Traits().Name] = format.Stores()
	}
	for _, p := range pu.parcelsOf(sessions) {
		out := &outgoing{parcel: p, Transfer: Transfer{Path: p.Path, ID: p.ID, Agent: p.Agent, Cwd: p.Cwd, Action: Unchanged, Err: p.err}}
		earlier, wasSent := strings.CutPrefix(pu.sender.Ledger.Sent(p.Path).Copy, pu.Machine+string(filepath.Separator))
		if wasSent && !vault.IsPacked(p.Path) {
			earlier = strings.TrimSuffix(earlier, vault.Packed)
		}
		out.place = earlier
		if !wasSent {
			out.place = filepath.Join(p.Agent, p.placeInVault(stores[p.Agent]))
		}
		name := strings.TrimSuffix(filepath.Join(pu.Machine, out.place), vault.Packed)
		if rival := claims[name]; !wasSent && rival != "" && rival != p.Path && exists(rival) {
			out.place = filepath.Join(p.Agent, p.placeApart(""))
		} else {
			claims[name] = p.Path
		}
		switch {
		case p.Stamp == jsonl.Stamp{}:
			out.Err = tree.Errorf(tree.Misuse, p.Path, "a session from a pipe cannot be pushed").Try("store it first with sess-import")
		case host.Holds(pu.PushOptions.Vault, p.Path):
			continue
		}
		all = append(all, out)
	}
	pu.choosePacked(all)
	return all
}

// choosePacked compresses only sessions, so that an agent's other files stay readable to the commands that open them.
func (pu *pusher) choosePacked(all []*outgoing) {
	if !pu.Compress {
		return
	}
	packs := map[string]bool{}
	var sides []File
	for _, out := range all {
		out.packs = packs
		packs[out.parcel.Path] = filepath.Ext(out.parcel.Path) != vault.Packed && filepath.Ext(out.parcel.Path) != ".gz"
		for _, f := range out.files {
			if filepath.Ext(f.Path) == ".jsonl" {
				sides = append(sides, f)
			}
		}
	}
	for _, s := range pu.Summarise(sides, false) {
		packs[s.Path] = s.Err == nil && !s.Headless
	}
}

// filesFor lists a parcel's files with their names in one machine's folder. The session comes last,
// so that it never appears before what it refers to.
func (pu *pusher) filesFor(out *outgoing, machine string) (files []vault.File) {
	dir := pu.PushOptions.Vault
	main := filepath.Join(machine, out.place)
	if len(out.files) > 0 {
		sideDir, _ := filepath.Rel(dir, cmp.Or(out.format.SideDir(filepath.Join(dir, main), out.parcel.ID), filepath.Join(dir, main+".side")))
		for _, f := range out.files {
			files = append(files, vault.File{Path: f.Path, Stamp: f.Stamp, Copy: sideDir + f.Path[len(out.sides.Dir):], Packs: out.packs[f.Path]})
		}
	}
	path := out.parcel.Path
	return append(files, vault.File{Path: path, Stamp: out.Stamp, Copy: main, Packs: out.packs[path], IsSession: true})
}
