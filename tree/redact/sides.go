package redact

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/backup"
)

func (v *Survey) searchSides(s *tree.Session) {
	if companion := tree.CompanionOf(s.Format, &s.Info); companion != "" { // the rest of it is no text of the session
		v.note(Place{Side: companion}, v.Redactor.inText(s.Name))
	}
	v.searchListed(s.Sides())
	v.searchListed(tree.SpillOf(s.Format, &s.Info))
}

// searchListed also notes the error with which the listing has ended.
func (v *Survey) searchListed(sides tree.Sides, err error) {
	if err != nil {
		v.Unread = append(v.Unread, err)
	}
	search := func(place Place) {
		hits, err := v.Redactor.inStoredFile(place.Side)
		if err != nil {
			v.Unread = append(v.Unread, err)
		}
		v.note(place, hits)
	}
	for _, name := range sides.Files {
		search(Place{Side: sides.Path(name)})
	}
	for _, name := range sides.Others {
		files, err := filesAt(sides.Path(name))
		if err != nil {
			v.Unread = append(v.Unread, err)
		}
		for _, path := range files {
			search(Place{Side: path, Link: true})
		}
	}
}

func (r *Redactor) inStoredFile(path string) (hits []hit, err error) {
	stored, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	_, err = jsonl.Recode(path, string(stored), func(content string) string {
		hits = r.inFile(content, holdsRecords(path))
		return content
	})
	return hits, err
}

// mostBehindLink bounds a walk, since a link can lead to a whole disk.
const mostBehindLink = 5000

// filesAt lists the regular files with content at or below a path, which may be a link. It follows no further link.
func filesAt(path string) (files []string, err error) {
	info, err := os.Stat(path)
	switch {
	case os.IsNotExist(err):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.IsDir() && hasContent(info):
		return []string{path}, nil
	case !info.IsDir():
		return nil, nil
	}
	seen := 0
	err = filepath.Walk(path+string(os.PathSeparator), func(below string, info fs.FileInfo, err error) error {
		seen++
		if seen > mostBehindLink {
			return tree.Errorf(tree.Unusable, path, "this link leads to more than %d files", mostBehindLink)
		}
		if err == nil && hasContent(info) {
			files = append(files, below)
		}
		return err
	})
	return files, err
}

func hasContent(info fs.FileInfo) bool { return info.Mode().IsRegular() && info.Size() > 0 }

// InBackup reports whether a backup, or what was set aside with it, holds one of the secrets.
func (v *Survey) InBackup(path string) (bool, error) {
	for _, part := range backup.Parts(path) {
		files, err := filesAt(part)
		if err != nil {
			return false, err
		}
		for _, file := range files {
			hits, err := v.Redactor.inStoredFile(file)
			if err != nil || slices.ContainsFunc(hits, v.knows) {
				return err == nil, err
			}
		}
	}
	return false, nil
}

func (v *Survey) knows(h hit) bool { return v.bySecret[h.match.Secret] != nil }
