package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
)

// A session is HOME/tmp/PROJECT/chats/session-TIME-SHORT.jsonl, and its subagents lie in chats/ID.
const (
	storeFolder       = "tmp"
	chatsFolder       = "chats"
	outputsFolder     = "tool-outputs"
	namePrefix        = "session-"
	documentExtension = ".json"
	shortLength       = 8
)

func defaultHome() string {
	if home := host.AbsDir(os.Getenv("GEMINI_CLI_HOME")); home != "" {
		return filepath.Join(home, ".gemini")
	}
	return host.Home(".gemini")
}

// Stores includes the one that the client uses inside the sandbox of macOS.
func (format) Stores() []tree.Store {
	home := defaultHome()
	if home == "" {
		return nil
	}
	stores := tree.StoreIn(home, storeFolder)
	if sandboxed := filepath.Join(filepath.Dir(home), ".cache", ".gemini"); host.Exists(sandboxed) {
		stores = append(stores, tree.StoreIn(sandboxed, storeFolder)...)
	}
	return stores
}

// isOwnStore reports whether the client on this machine uses a store.
func (f format) isOwnStore(root string) bool {
	return slices.ContainsFunc(f.Stores(), func(s tree.Store) bool { return host.RealDir(s.Dir) == host.RealDir(root) })
}

// Folder is for the default store. [format.FolderIn] is for any.
func (f format) Folder(cwd string, _ tree.Millis) string {
	return f.FolderIn(filepath.Join(defaultHome(), storeFolder), cwd, nil)
}

// FolderIn looks up the folder for a working directory in a store. Without one, it goes by the session that a new one is made from.
func (f format) FolderIn(root, cwd string, source *tree.Session) string {
	if cwd != "" || source == nil || source.Format != Format {
		return filepath.Join(projectsIn(root).folderFor(cwd), chatsFolder)
	}
	if f.Root(&source.Info) == root {
		return filepath.Join(filepath.Base(projectOf(source.Path)), chatsFolder)
	}
	if hash := source.Decoder.(*decoder).Hash; isHash(hash) {
		return filepath.Join(hash, chatsFolder) // the client finds it from the directory that has this hash
	}
	return f.FolderIn(root, "", nil)
}

func (format) FileName(id string, created tree.Millis) string {
	return namePrefix + created.Time().UTC().Format("2006-01-02T15-04") + "-" + shortOf(id) + ".jsonl"
}

func shortOf(id string) string { return id[:min(len(id), shortLength)] }

// MayHold spares opening the files that are named for another session.
func (format) MayHold(name, id string) bool { return strings.Contains(name, shortOf(id)) }

// chatsOf is the folder of chats in which a session or a subagent lies, or "".
func chatsOf(path string) string {
	dir := filepath.Dir(path)
	if filepath.Base(dir) != chatsFolder {
		dir = filepath.Dir(dir)
	}
	if filepath.Base(dir) != chatsFolder {
		return ""
	}
	return dir
}

// projectOf is the folder of the project to which a file belongs in a store, or "".
func projectOf(path string) string {
	project := filepath.Dir(chatsOf(path))
	if filepath.Base(filepath.Dir(project)) != storeFolder {
		return ""
	}
	return project
}

func (format) Root(info *tree.Info) string {
	if project := projectOf(info.Path); project != "" {
		return filepath.Dir(project)
	}
	return ""
}

func (format) Arranged(dir string) bool {
	hasChats := func(name string) bool { return host.Exists(filepath.Join(dir, name, chatsFolder)) }
	return filepath.Base(dir) == storeFolder && slices.ContainsFunc(host.Names(dir), hasChats)
}

func (format) SideDir(path, id string) string {
	if !words.SafeID(id) || !strings.HasPrefix(filepath.Base(path), namePrefix) {
		return ""
	}
	return filepath.Join(filepath.Dir(path), id)
}

// SpillDir implements [tree.Spiller]. It has the output of the session's subagents too.
func (f format) SpillDir(path, id string) string {
	project := projectOf(path)
	if project == "" || f.SideDir(path, id) == "" {
		return ""
	}
	return filepath.Join(project, outputsFolder, namePrefix+id)
}

// Holder is always "": the client takes no lock, and opens the file anew for each line.
func (format) Holder(*tree.Info) string { return "" }

// Resume never points the client at another home: that would load the archive's configuration.
func (f format) Resume(s *tree.Session, args []string) ([]string, error) {
	path := words.Quote(s.Path)
	root := f.Root(&s.Info)
	switch {
	case s.Subagent:
		return nil, tree.Errorf(tree.Unusable, s.Path, "%s does not resume a subagent", traits.Title).
			Try("resume a fork of it: sess-resume %s:HEAD", path)
	case s.Superseded:
		return nil, tree.Errorf(tree.Unusable, s.Path, "%s has gone on with this session in another file", traits.Title).
			Try("sess-resume %s", words.Quote(s.ID))
	case root == "" || !f.isOwnStore(root):
		return nil, tree.Errorf(tree.Unusable, s.Path, "%s resumes only what is in its home directory", traits.Title).Try("sess-import %s", path)
	case filepath.Dir(s.Path) != filepath.Join(root, f.FolderIn(root, s.Cwd, s)) || !isListed(filepath.Base(s.Path)):
		return nil, tree.Errorf(tree.Unusable, s.Path, "%s does not look for it there", traits.Title).
			Try("resume a fork of it: sess-resume %s:HEAD", path)
	}
	command := []string{"gemini", "--resume=" + s.ID}
	if _, model := tree.SplitModel(s.ChosenModel()); model != "" && grammar.Read(args).Model == "" {
		command = append(command, "--model="+model)
	}
	return append(command, args...), nil
}

// isListed reports whether the client looks at a file of that name among its chats.
func isListed(name string) bool {
	extension := filepath.Ext(name)
	return strings.HasPrefix(name, namePrefix) && (extension == documentExtension || extension == ".jsonl")
}

// Complete implements [tree.Completer]. It finds the projects of folders that have no marker, and marks the files that the client
// has left behind: a document that it has gone on with in lines, and what it has copied out of a folder named by a hash.
func (format) Complete(infos []*tree.Info) {
	stores := map[string]*projects{}
	for _, info := range infos {
		chats := chatsOf(info.Path)
		info.Superseded = isContinued(info.Path)
		if chats == "" {
			continue
		}
		root, folder := filepath.Split(filepath.Dir(chats))
		if stores[root] == nil {
			stores[root] = projectsIn(filepath.Clean(root))
		}
		p := stores[root]
		info.Cwd = cmp.Or(p.ownerOf(folder), info.Cwd)
		if isHash(folder) && info.Cwd != "" && !info.Superseded {
			info.Superseded = p.hasCopy(folder, info)
		}
	}
	markLeftBehind(infos)
}

// markLeftBehind is for an old file whose successor has moved to another project.
func markLeftBehind(infos []*tree.Info) {
	type session struct{ root, id string }
	latest := map[session]tree.Millis{}
	var old []*tree.Info
	for _, info := range infos {
		project := projectOf(info.Path)
		switch key := (session{filepath.Dir(project), info.ID}); {
		case project == "" || info.Superseded:
		case strings.HasSuffix(info.Path, documentExtension) || isHash(filepath.Base(project)):
			old = append(old, info)
		default:
			latest[key] = max(latest[key], info.Modified)
		}
	}
	for _, info := range old {
		modified, hasSuccessor := latest[session{filepath.Dir(projectOf(info.Path)), info.ID}]
		info.Superseded = hasSuccessor && modified >= info.Modified
	}
}

// isContinued reports whether a document has the file beside it in which a later release goes on.
func isContinued(path string) bool {
	return strings.HasSuffix(path, documentExtension) && host.Exists(path+"l")
}
