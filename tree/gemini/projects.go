package gemini

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
)

// Which folder belongs to which working directory. The client keeps that in a registry, and in a marker in each folder.
// It finds a folder by its marker alone, so sess writes only those.

const (
	markerFile   = ".project_root"
	registryFile = "projects.json"
	// historyFolder lies beside the store, and has a marker for each project too.
	historyFolder = "history"
)

// hashOf is how a header names its project, and how early releases named its folder.
func hashOf(cwd string) string {
	sum := sha256.Sum256([]byte(cwd))
	return hex.EncodeToString(sum[:])
}

func isHash(name string) bool {
	return len(name) == 2*sha256.Size && strings.Trim(name, "0123456789abcdef") == ""
}

func isSlug(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r != '-' && !isPlain(r) })
}

func isPlain(r rune) bool { return ('a' <= r && r <= 'z') || ('0' <= r && r <= '9') }

func sameDir(a, b string) bool {
	a, b = filepath.Clean(a), filepath.Clean(b)
	return a == b || (runtime.GOOS == "windows" && strings.EqualFold(a, b))
}

// projects are those of one store.
type projects struct {
	root       string
	registered []project
	owners     map[string]string // by folder, as far as that was asked for
	folders    map[string]string // by working directory, likewise
}

type project struct{ cwd, folder string }

func projectsIn(root string) *projects {
	p := &projects{root: root, owners: map[string]string{}, folders: map[string]string{}}
	listed := jsonl.ReadSmall(filepath.Join(filepath.Dir(root), registryFile)).Get("projects")
	for _, folder := range listed.Members() {
		if isSlug(folder.View()) {
			p.registered = append(p.registered, project{listed.KeyOf(folder).Str(), folder.Str()})
		}
	}
	return p
}

func marker(dir, folder string) string {
	content, _ := host.ReadSmall(filepath.Join(dir, folder, markerFile)) // one that cannot be read names nobody
	return strings.TrimSpace(content)
}

// ownerOf is the working directory of a folder, or "".
func (p *projects) ownerOf(folder string) string {
	owner, known := p.owners[folder]
	if !known {
		owner = cmp.Or(marker(p.root, folder), p.registeredOwner(folder))
		p.owners[folder] = owner
	}
	return owner
}

func (p *projects) registeredOwner(folder string) string {
	for _, known := range p.registered {
		if known.folder == folder || (isHash(folder) && hashOf(known.cwd) == folder) {
			return known.cwd
		}
	}
	return ""
}

// find looks for a project's folder as the client does, and returns "" if that would make a new one.
func (p *projects) find(cwd string) string {
	history := filepath.Join(filepath.Dir(p.root), historyFolder)
	isUndisputed := func(folder string) bool {
		return sameDir(cmp.Or(marker(p.root, folder), cwd), cwd) && sameDir(cmp.Or(marker(history, folder), cwd), cwd)
	}
	for _, known := range p.registered {
		if sameDir(known.cwd, cwd) && isUndisputed(known.folder) {
			return known.folder
		}
	}
	for _, dir := range []string{p.root, history} {
		for _, folder := range host.Names(dir) {
			if sameDir(marker(dir, folder), cwd) && isUndisputed(folder) {
				return folder
			}
		}
	}
	return ""
}

// folderFor is where a session of a project goes.
func (p *projects) folderFor(cwd string) string {
	if cwd == "" {
		return "unknown_project" // the client gives no folder such a name
	}
	if _, known := p.folders[cwd]; !known {
		p.folders[cwd] = p.chooseFolder(cwd)
	}
	return p.folders[cwd]
}

func (p *projects) chooseFolder(cwd string) string {
	found := p.find(cwd)
	isContent := func(name string) bool { return name != markerFile }
	isUsed := found != "" && slices.ContainsFunc(host.Names(filepath.Join(p.root, found)), isContent)
	// The client takes over the folder of an early release only while the project has no other in use.
	if hash := hashOf(cwd); !isUsed && host.Exists(filepath.Join(p.root, hash)) {
		return hash
	}
	return cmp.Or(found, newFolder(cwd))
}

// newFolder is a name that no other project has, or could be given at the same moment by the client or by sess.
func newFolder(cwd string) string {
	const longestName, hashLength = 40, 12
	name := strings.FieldsFunc(strings.ToLower(filepath.Base(cwd)), func(r rune) bool { return !isPlain(r) })
	slug := cmp.Or(strings.Join(name, "-"), "project")
	return slug[:min(len(slug), longestName)] + "-" + hashOf(cwd)[:hashLength]
}

// hasCopy reports whether a file in a folder that is named by a hash is also in the one that the client uses now.
func (p *projects) hasCopy(folder string, info *tree.Info) bool {
	current := p.folderFor(info.Cwd)
	below, _ := host.Within(info.Path, filepath.Join(p.root, folder))
	return current != folder && host.Exists(filepath.Join(p.root, current, below))
}

// Companion implements [tree.Accompanied].
func (format) Companion(info *tree.Info) string {
	if project := projectOf(info.Path); project != "" {
		return filepath.Join(project, markerFile)
	}
	return ""
}

// ReadCompanion implements [tree.Accompanied].
func (format) ReadCompanion(content string) tree.Facts {
	return tree.Facts{Cwd: strings.TrimSpace(content)}
}

// WriteCompanion implements [tree.Accompanied]. It never gives a folder to another project.
func (format) WriteCompanion(edit tree.CompanionEdit) (string, error) {
	project := filepath.Dir(edit.Path)
	owner := projectsIn(filepath.Dir(project)).ownerOf(filepath.Base(project))
	isOthers := owner != "" && !sameDir(owner, edit.Cwd)
	if folder := filepath.Base(project); owner == "" && isHash(folder) {
		isOthers = folder != hashOf(edit.Cwd)
	}
	switch {
	case edit.Cwd != "" && isOthers:
		const mismatch = "the folder belongs to %s, and the session to %s"
		return "", tree.Errorf(tree.Refused, project, mismatch, cmp.Or(owner, "another project"), edit.Cwd).
			Try("leave out -o, or give the session that directory: --cwd %s", words.Quote(cmp.Or(owner, "DIR")))
	case isHash(filepath.Base(project)): // with a marker the client would clean that folder up, and not its copy
		return edit.Stored, nil
	case host.Exists(edit.Path) && owner != "":
		return edit.Stored, nil
	}
	return edit.Cwd, nil
}
