package store

import (
	"io"
	"path/filepath"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/cleanup"
	"sess/tree/internal/host"
	"sess/tree/store/internal/vault"
)

// A pull that changes nothing in a session brings its very bytes, damaged lines included.

// mayStayVerbatim reports whether nothing is to be changed in a pulled session.
func (im *importer) mayStayVerbatim(in *Import) bool {
	if _, cleans := in.Format.(cleanup.Cleaner); cleans { // as it is, it may look old enough to delete
		return false
	}
	return im.options.puller != nil && len(in.Drop) == 0 && in.Mode().KeepsIdentity() && in.MoveCwd == nil
}

// contentOf reads what the vault's copy held when it was loaded.
func contentOf(f *jsonl.File) (*vault.Content, error) {
	return vault.Open(f.Path, f.Stamp.Size, vault.IsPacked(f.Path))
}

func writeContent(f *jsonl.File) func(io.Writer) error {
	return func(w io.Writer) error {
		content, err := contentOf(f)
		if err != nil {
			return err
		}
		defer content.Close()
		_, err = io.Copy(w, content)
		return err
	}
}

// relationTo says how a file here stands to a copy in the vault, and how many bytes they start with alike.
func relationTo(f *jsonl.File, path string) (vault.Relation, int64, error) {
	file, _ := Stat(path)
	here, err := vault.Open(path, file.Stamp.Size, vault.IsPacked(path))
	if err != nil {
		return vault.Differs, 0, err
	}
	defer here.Close()
	there, err := contentOf(f)
	if err != nil {
		return vault.Differs, 0, err
	}
	defer there.Close()
	return vault.Compare(here, there)
}

// bringBases reports whether a fork can go on reading its start from other files, which it does by offsets.
// Each must be here with the same bytes, or be one that a later file has replaced, which then comes along.
func (im *importer) bringBases(in *Import) bool {
	var extras []Extra
	for _, base := range in.Source.Files[1:] {
		name := strings.TrimSuffix(filepath.Base(base.Path), vault.Packed)
		here := im.present.byStem[host.Stem(name)]
		if here != nil {
			if relation, _, err := relationTo(base, here.Path); err != nil || relation == vault.Differs || relation == vault.Shorter {
				return false
			}
			continue
		}
		info, err := im.loadParked(base.Path)
		if err != nil || info.ID != in.ID {
			return false
		}
		replaced := arrival(info)
		replaced.verbatim = true
		_, _, replaced.vaultPath, _ = vault.Split(im.options.puller.PullOptions.Vault, base.Path)
		path, err := im.placeFromVault(replaced)
		if err != nil || path == "" {
			return false
		}
		extras = append(extras, Extra{Path: func(string) string { return path }, Write: writeContent(base)})
	}
	in.Extras = append(in.Extras, extras...)
	return true
}

// lacksOnlyBytes says from which offset on a stored session lacks the bytes of a pulled copy, if it is a start of that.
func (im *importer) lacksOnlyBytes(in *Import, stored *tree.Session) (from int64, lacks bool) {
	if !im.mayStayVerbatim(in) || !stored.Files[0].Plain() || in.Source.Files[0].Encoding&jsonl.Gzip != 0 {
		return 0, false
	}
	relation, common, err := relationTo(in.Source.Files[0], stored.Path)
	return common, err == nil && relation == vault.Shorter
}

func appendContent(tx *jsonl.Transaction, in *Import, from int64) error {
	content, err := contentOf(in.Source.Files[0])
	if err != nil {
		return err
	}
	defer content.Close()
	if _, err := io.CopyN(io.Discard, content, from); err != nil {
		return err
	}
	rest, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return tx.AppendBytes(in.Path, rest)
}
