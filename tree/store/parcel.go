package store

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/hashing"
	"sess/tree/internal/host"
	"sess/tree/store/internal/vault"
)

// A parcel is a session with its side files, as it goes into a vault or comes out of one.
type parcel struct {
	*Summary
	format tree.Format
	sides  tree.Sides
	files  []File // those of sides that are regular and finished
	err    error
}

// parcelsOf leaves out the sessions that lie in another's side directory, since they travel with that.
func (st *Store) parcelsOf(sessions []*Summary) []*parcel {
	parcels := make([]*parcel, len(sessions))
	Parallel(len(sessions), func(i int) { parcels[i] = st.parcelOf(sessions[i]) })
	sideDirs := map[string]string{}
	for _, p := range parcels {
		if len(p.files) > 0 {
			sideDirs[p.sides.Dir] = p.Path
		}
	}
	return slices.DeleteFunc(parcels, func(p *parcel) bool { return enclosing(p.Path, sideDirs) != "" })
}

func (st *Store) parcelOf(s *Summary) *parcel {
	p := &parcel{Summary: s, format: st.Formats.Named(s.Agent)}
	p.sides, p.err = tree.SidesOf(p.format, &s.Info)
	for _, name := range p.sides.Files {
		if f, regular := Stat(p.sides.Path(name)); regular && !vault.IsUnfinished(name) {
			p.files = append(p.files, f)
		}
	}
	return p
}

// signature changes whenever a file of the parcel does, or its name.
func (p *parcel) signature(of func(jsonl.Stamp) uint64) uint64 {
	sum := of(p.Stamp) + hashing.Key(p.Name)
	for _, f := range p.files {
		sum = sum*31 + of(f.Stamp) + hashing.Key(f.Path)
	}
	return sum
}

// A family is a session as all machines have it: itself, and the forks that pulls have made where two of them diverged.
type family struct{ agent, id string }

func familyOf(info *tree.Info) family {
	return family{info.Agent, cmp.Or(info.Link.DivergedFrom, info.ID)}
}

// elsewhere is the folder, in the place of a store's, for files that lie in no agent's layout.
const elsewhere = "elsewhere"

// placeInVault is a session's path below its agent's folder. That is the path below the agent's home, so the folder can serve as one.
func (p *parcel) placeInVault(stores []tree.Store) string {
	root := p.format.Root(&p.Info)
	if rest, ok := host.Within(p.Path, root); ok {
		return storeName(stores, root) + rest
	}
	if rest, ok := host.Within(p.Path, filepath.Dir(root)); ok && root != "" { // such as an archive beside the store
		return rest[1:]
	}
	return p.placeApart("")
}

func storeName(stores []tree.Store, root string) string {
	stores = slices.DeleteFunc(slices.Clone(stores), func(s tree.Store) bool { return s.Flat })
	name := filepath.Base(root)
	if len(stores) == 0 || slices.ContainsFunc(stores, func(s tree.Store) bool { return filepath.Base(s.Dir) == name }) {
		return name
	}
	return filepath.Base(stores[0].Dir)
}

// placeApart is a path that no other file of this machine has.
func (p *parcel) placeApart(salt string) string {
	return filepath.Join(elsewhere, fmt.Sprintf("%016x", hashing.Key(filepath.Dir(p.Path), salt)), NameOf(p.Path))
}

// placeFromVault is where a pulled session goes: to the path that it had, as far as this machine's agent would look there.
// It is "" where the usual place must do.
func (im *importer) placeFromVault(in *Import) (string, error) {
	usual, err := im.placeInStore(in.Draft)
	if err != nil {
		return "", err
	}
	if _, finds := in.Format.(folderFinder); finds { // another machine's folder means nothing here
		return "", nil
	}
	folder := folderOf("", in.Draft)
	root, inLayout := strings.CutSuffix(usual, string(filepath.Separator)+filepath.Join(folder, fileName(in.Draft)))
	store, below, _ := strings.Cut(in.vaultPath, string(filepath.Separator))
	below = vault.PlainName(below)
	if !in.verbatim {
		below = strings.TrimSuffix(below, ".gz")
	}
	isOwnName := strings.HasSuffix(stemOf(below), in.ID) || len(in.Source.Bases) > 0 || in.Source.Subagent
	if !inLayout || store == elsewhere || !filepath.IsLocal(below) || !isOwnName {
		return "", nil
	}
	beside := filepath.Join(filepath.Dir(root), store)
	if slices.Contains(in.Format.Stores(), tree.Store{Dir: beside}) {
		root = beside
	}
	// Some agents name the folder for the working directory, and some for the way to it from this machine's home.
	followsCwd := in.Format.Folder("/a", in.Created) != in.Format.Folder("/b", in.Created)
	if _, inFolder, ok := strings.Cut(below, string(filepath.Separator)); ok && followsCwd {
		if in.MoveCwd != nil || !in.Format.Traits().FolderByCwd {
			project, _, _ := strings.Cut(folder, string(filepath.Separator)) // any further levels are in inFolder
			below = filepath.Join(project, inFolder)
		}
	}
	return filepath.Join(root, below), nil
}
