package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
	"sess/tree/store/internal/index"
	"sess/tree/store/internal/vault"
)

// PushOptions adjust [Store.Push].
type PushOptions struct {
	Vault    string
	Machine  string // names this machine's folder; by default, one that follows from the host
	Compress bool
	Force    bool // keep no earlier version of a rewritten file; of a session that was named, delete those that were kept before
	DryRun   bool
}

// A pusher is one run of [Store.Push].
type pusher struct {
	*Store
	PushOptions
	sender   *vault.Sender
	machines []string     // the folders of the others
	prepare  func() error // makes this machine's folder, once
	// companions is held while one is sent, since several sessions may have the same.
	companions sync.Mutex
}

// An outgoing is a parcel with its place in the vault.
type outgoing struct {
	*parcel
	Transfer
	place    string          // below this machine's folder
	packs    map[string]bool // the files to compress
	isBase   bool            // a fork in this machine's folder reads from it, so no other machine's copy will do
	isOwn    bool            // its copy is in this machine's folder
	replaces bool            // the vault had it in another form
}

// Push copies into a vault what is new in some sessions. One that fails has its error in its transfer, and the rest go on.
func (st *Store) Push(options PushOptions, sessions []*Summary) (transfers []*Transfer, err error) {
	options.Vault = host.AbsDir(options.Vault)
	options.Machine = cmp.Or(options.Machine, vault.MachineName())
	ledger, err := st.openVault(options.Vault, options.DryRun)
	if err != nil {
		return nil, err
	}
	defer st.closeLedger(ledger)
	if !words.SafeID(options.Machine) {
		return nil, tree.Errorf(tree.Misuse, "", "%q cannot name a machine's folder", options.Machine).Try("use letters, digits and dashes")
	}
	pu := &pusher{Store: st, PushOptions: options}
	pu.sender = &vault.Sender{Dir: options.Vault, Ledger: ledger, Force: options.Force, DryRun: options.DryRun}
	pu.machines = slices.DeleteFunc(vault.Machines(options.Vault), func(name string) bool { return name == options.Machine })
	if !options.DryRun {
		if err := vault.Prepare(options.Vault); err != nil {
			return nil, err
		}
	}
	pu.prepare = sync.OnceValue(func() error { return vault.PrepareFolder(options.Vault, options.Machine) })
	all := pu.plan(st.withOwners(sessions))
	pu.sendAll(all)
	all = append(all, pu.sendBases(all)...)
	pu.sendNames(all)
	pu.findUnmasked(all)
	for _, out := range all {
		transfers = append(transfers, &out.Transfer)
	}
	return transfers, nil
}

// mostPlaces ends the search for a free place, since some agents' side files lie in the same one wherever the session goes.
const mostPlaces = 16

func (pu *pusher) sendAll(all []*outgoing) {
	files := make([]File, len(all))
	for i, out := range all {
		files[i].Stamp = out.Stamp
	}
	done := pu.Meter(files)
	Parallel(len(all), func(i int) {
		out := all[i]
		if out.Err == nil {
			out.Err = pu.send(out)
		}
		// A twin of this machine may write to its folder. The places are tried in order, so that one is found again without a ledger.
		for attempt := 1; attempt <= mostPlaces && errors.Is(out.Err, vault.ErrForeign); attempt++ {
			out.place = filepath.Join(out.parcel.Agent, out.placeApart(strconv.Itoa(attempt)))
			out.replaces = true
			out.Err = pu.send(out)
		}
		if errors.Is(out.Err, fs.ErrNotExist) && !exists(out.parcel.Path) { // it has just been removed
			out.Err = nil
		}
		done(files[i])
	})
}

func (pu *pusher) send(out *outgoing) error {
	ledger := pu.sender.Ledger
	ledger.SetHad(out.parcel.Agent, out.parcel.ID, out.parcel.Path)
	if !out.isBase && pu.isCovered(out) {
		return nil
	}
	out.isOwn = true
	if err := pu.sendCompanion(out); err != nil {
		return err
	}
	for _, f := range pu.filesFor(out, pu.Machine) {
		if err := pu.sendFile(out, f); err != nil && (f.IsSession || exists(f.Path)) {
			return err
		}
	}
	if out.Action != Unchanged {
		for _, warning := range out.sides.Unread() {
			pu.Warn(warning)
		}
	}
	if ledger.Covered(out.parcel.Path).Copy != "" {
		out.replaces = true
		ledger.SetCovered(out.parcel.Path, vault.Covered{})
	}
	return nil
}

// isCovered reports whether another machine's copy holds the whole parcel: because it was pulled from there, or has the same bytes.
func (pu *pusher) isCovered(out *outgoing) bool {
	ledger := pu.sender.Ledger
	path := out.parcel.Path
	covered := ledger.Covered(path)
	if covered.Copy != "" && covered.Signature == out.signature(vault.Signature) && exists(filepath.Join(pu.PushOptions.Vault, covered.Copy)) {
		out.Copy = filepath.Join(pu.PushOptions.Vault, covered.Copy)
		return true
	}
	if ledger.Sent(path).Copy != "" {
		return false
	}
	for _, machine := range pu.machines {
		files := pu.filesFor(out, machine)
		slices.Reverse(files)
		if slices.ContainsFunc(files, func(f vault.File) bool { return !pu.sender.Holds(f) }) {
			continue
		}
		name, _, _ := pu.sender.Locate(files[0])
		copied := &tree.Info{Path: filepath.Join(pu.PushOptions.Vault, name), ID: out.parcel.ID, Agent: out.parcel.Agent, Name: out.Name}
		if out.Renamed != 0 {
			copied.Name = tree.FactsOf(out.format, copied).Name
			index.Complete(pu.Formats, []*tree.Info{copied})
		}
		if copied.Name == out.Name {
			out.Copy = copied.Path
			ledger.SetCovered(path, vault.Covered{Copy: name, Signature: out.signature(vault.Signature)})
			return true
		}
	}
	return false
}

func (pu *pusher) sendFile(out *outgoing, f vault.File) error {
	sent, err := pu.update(out, f)
	if err != nil {
		return err
	}
	path := filepath.Join(pu.PushOptions.Vault, sent.Copy)
	out.Transfer.Bytes += sent.Bytes
	out.Behind = out.Behind || sent.Behind
	switch {
	case sent.Change == vault.Rewritten:
		out.Action = Rewritten
		out.replaces = true
	case sent.Change == vault.Created && f.IsSession && out.Action != Rewritten:
		out.Action = Stored
	case sent.Change != vault.None && out.Action == Unchanged:
		out.Action = Advanced
	}
	if f.IsSession {
		out.Copy = path
	}
	if sent.Earlier != "" {
		out.Earlier = append(out.Earlier, sent.Earlier)
		if !pu.DryRun && masksIn(sent.Earlier, vault.IsPacked(path)) < masksIn(path, vault.IsPacked(path)) {
			out.Unmasked = append(out.Unmasked, sent.Earlier)
		}
	}
	if pu.Force && out.Named {
		return pu.dropVersions(out, path)
	}
	return nil
}

// update sends a file if it has changed, after what must be in the vault before it.
func (pu *pusher) update(out *outgoing, f vault.File) (vault.Outcome, error) {
	if name, isCurrent := pu.sender.Current(f); isCurrent {
		return vault.Outcome{Copy: name}, nil
	}
	if !pu.DryRun {
		if err := pu.prepare(); err != nil {
			return vault.Outcome{}, err
		}
		if err := pu.sendShared(out, f); err != nil {
			return vault.Outcome{}, err
		}
	}
	return pu.sender.Send(f)
}

func (pu *pusher) dropVersions(out *outgoing, path string) error {
	out.replaces = true
	for _, version := range vault.Versions(path) {
		out.Action = Rewritten
		if pu.DryRun {
			continue
		}
		if err := os.Remove(version); err != nil {
			return err
		}
	}
	return nil
}
