package store

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/store/internal/index"
	"sess/tree/store/internal/vault"
)

// What a session needs in the vault besides its own files.

// sendShared copies the files that a session shares with others. They are named by their content, so they never change.
func (pu *pusher) sendShared(out *outgoing, f vault.File) error {
	sharer, shares := out.format.(tree.Sharer)
	if !shares || !f.IsSession {
		return nil
	}
	paths := []string{f.Path}
	for _, side := range out.files {
		if Candidate(side.Path) {
			paths = append(paths, side.Path)
		}
	}
	for _, path := range paths {
		s, err := pu.Load(path, tree.LoadOptions{})
		if err != nil { // it is no session, or sending it will fail and say why
			continue
		}
		copies, missing := sharer.Shared(s, filepath.Join(pu.PushOptions.Vault, f.Copy))
		s.Close()
		if missing != nil {
			pu.Warn(missing)
		}
		for _, c := range copies {
			if err := pu.sendSharedFile(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// sendSharedFile also replaces a copy that a carrier has cut short.
func (pu *pusher) sendSharedFile(c tree.Copy) error {
	if err := vault.NeedNoLink(pu.PushOptions.Vault, c.To); err != nil {
		return err
	}
	local, _ := Stat(c.From)
	held, isHeld := Stat(c.To)
	write := func(w io.Writer) error { return jsonl.CopyFile(w, c.From) }
	err := jsonl.Transact(func(tx *jsonl.Transaction) error {
		switch {
		case !isHeld:
			return tx.Create(c.To, write)
		case held.Stamp.Size < local.Stamp.Size:
			return tx.Overwrite(c.To, write)
		}
		return nil
	})
	if errors.Is(err, fs.ErrExist) { // another session has just sent it
		return nil
	}
	return err
}

// sendCompanion keeps no earlier version, since an agent may rewrite the file with every turn.
func (pu *pusher) sendCompanion(out *outgoing) error {
	local, exists := Stat(tree.CompanionOf(out.format, &out.Info))
	if !exists || isLink(local.Path) {
		return nil
	}
	folder := filepath.Join(pu.PushOptions.Vault, pu.Machine)
	copied := &tree.Info{Path: filepath.Join(folder, out.place), ID: out.parcel.ID}
	rest, hasPlace := host.Within(tree.CompanionOf(out.format, copied), folder)
	if !hasPlace {
		return nil
	}
	pu.companions.Lock()
	defer pu.companions.Unlock()
	sent, err := pu.update(out, vault.File{Path: local.Path, Stamp: local.Stamp, Copy: pu.Machine + rest, Overwrites: true})
	out.Transfer.Bytes += sent.Bytes
	if sent.Change != vault.None && out.Action == Unchanged {
		out.Action = Advanced
	}
	return err
}

// sendBases adds the files from which the forks in this machine's folder take the start of their history.
func (pu *pusher) sendBases(all []*outgoing) (added []*outgoing) {
	byPath := map[string]*outgoing{}
	for _, out := range all {
		byPath[out.parcel.Path] = out
	}
	var again []*outgoing
	var missing []string
	for _, out := range all {
		for _, path := range out.Bases {
			switch base, listed := byPath[path]; {
			case !out.isOwn:
			case !listed:
				byPath[path] = nil
				missing = append(missing, path)
			case base != nil && !base.isOwn && !base.isBase:
				base.isBase = true
				again = append(again, base)
			}
		}
	}
	if len(missing) > 0 {
		added = pu.plan(pu.summariesAt(missing...))
	}
	for _, out := range added {
		out.isBase = true
	}
	if both := slices.Concat(again, added); len(both) > 0 {
		pu.sendAll(both)
	}
	return added
}

// sendNames is for agents that keep names in a file of their own. The vault gets such a file too, with the times of the changes.
func (pu *pusher) sendNames(all []*outgoing) {
	var named []*outgoing
	var copies []*tree.Info
	for _, out := range all {
		if out.isOwn && out.Err == nil && hasRegistry(out.format) && (out.Name != "" || out.Renamed != 0) {
			named = append(named, out)
			copies = append(copies, &tree.Info{Path: out.Copy, ID: out.parcel.ID, Agent: out.parcel.Agent})
		}
	}
	index.Complete(pu.Formats, copies)
	for i, out := range named {
		change := tree.Note{Kind: tree.Name, Text: out.Name, Time: cmp.Or(out.Renamed, out.Created)}
		path, records, noRegistry := out.format.Amend(&tree.Session{Info: *copies[i], Format: out.format}, change)
		if copies[i].Name == out.Name || noRegistry != nil {
			continue
		}
		if out.Action == Unchanged {
			out.Action = Advanced
		}
		out.Err = vault.NeedNoLink(pu.PushOptions.Vault, path)
		if out.Err == nil && !pu.DryRun {
			out.Err = jsonl.Transact(func(tx *jsonl.Transaction) error { return appendApart(tx, path, records) })
		}
	}
}
