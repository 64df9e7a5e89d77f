package qwen

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/google/uuid"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/commented"
	"sess/tree/internal/host"
	"sess/tree/internal/running"
	"sess/tree/internal/words"
)

// A store has a folder for each project, with these in it.
const (
	chatsDir     = "chats"
	archiveDir   = "archive" // within chatsDir
	subagentsDir = "subagents"
)

// metaEnding replaces .jsonl in the name of the file that describes a subagent.
const metaEnding = ".meta.json"

func configDir() string { return cmp.Or(host.AbsDir(os.Getenv("QWEN_HOME")), host.Home(".qwen")) }

// Stores starts with the directory that the client uses now. It has used the others where that was not set.
func (format) Stores() (stores []tree.Store) {
	for _, dir := range []string{host.AbsDir(os.Getenv("QWEN_RUNTIME_DIR")), configuredDir(), configDir()} {
		for _, store := range tree.StoreIn(dir, "projects") {
			if !slices.Contains(stores, store) {
				stores = append(stores, store)
			}
		}
	}
	return stores
}

func configuredDir() string {
	if configDir() == "" {
		return ""
	}
	settings := commented.Read(filepath.Join(configDir(), "settings.json"))
	return host.AbsDir(settings.At("advanced", "runtimeOutputDir").Str())
}

// projectName follows the client, which puts a dash for each UTF-16 unit that is no ASCII letter or digit.
func projectName(cwd string) string {
	if runtime.GOOS == "windows" {
		cwd = strings.ToLower(cwd)
	}
	var name strings.Builder
	for _, r := range cwd {
		isLetter := ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z')
		if isLetter || ('0' <= r && r <= '9') {
			name.WriteRune(r)
		} else {
			name.WriteString(strings.Repeat("-", utf16.RuneLen(r)))
		}
	}
	return name.String()
}

func (format) Folder(cwd string, _ tree.Millis) string {
	return filepath.Join(cmp.Or(projectName(cwd), "-"), chatsDir)
}

func (format) FileName(id string, _ tree.Millis) string { return id + ".jsonl" }

// projectOf is the project's folder in which a file lies where the client puts sessions, or "".
func projectOf(path string) string {
	dir := filepath.Dir(path)
	above := filepath.Dir(dir)
	var project string
	switch {
	case filepath.Base(dir) == chatsDir:
		project = above
	case filepath.Base(above) == subagentsDir, filepath.Base(above) == chatsDir && filepath.Base(dir) == archiveDir:
		project = filepath.Dir(above)
	}
	if !isProject(project) {
		return ""
	}
	return project
}

// isProject tells the client's folders from any other that has chats. On Windows their names start with the drive.
func isProject(dir string) bool {
	return strings.HasPrefix(filepath.Base(dir), "-") || filepath.Base(filepath.Dir(dir)) == "projects"
}

func isFiledUnder(path, cwd string) bool { return filepath.Base(projectOf(path)) == projectName(cwd) }

func (format) Root(info *tree.Info) string {
	if project := projectOf(info.Path); project != "" {
		return filepath.Dir(project)
	}
	return ""
}

func (format) Arranged(dir string) bool {
	return slices.ContainsFunc(host.Names(dir), func(name string) bool {
		project := filepath.Join(dir, name)
		return isProject(project) && host.Exists(filepath.Join(project, chatsDir))
	})
}

// SideDir holds the session's subagents. Outside the client's layout it lies beside the file.
func (format) SideDir(path, id string) string {
	switch project := projectOf(path); {
	case uuid.Validate(id) != nil || !words.SafeID(id):
		return ""
	case project != "":
		return filepath.Join(project, subagentsDir, id)
	}
	return filepath.Join(filepath.Dir(path), id)
}

// subagentModel reads the file beside a subagent, since its records name no model.
func subagentModel(sc *tree.Scan) string {
	meta := jsonl.ReadSmall(filepath.Join(filepath.Dir(sc.Path), host.Stem(sc.Path)+metaEnding))
	if meta.Get("agentId").View() != sc.ID {
		return ""
	}
	return meta.Get("model").Or(meta.At("persistedCliFlags", "model")).Str()
}

func (f format) Holder(info *tree.Info) string {
	for _, config := range host.Absolute(filepath.Dir(f.Root(info)), configDir()) {
		if pid := running.Process(filepath.Join(config, "sessions"), info); pid != "" {
			return "Qwen Code, process " + pid
		}
	}
	return ""
}

func (f format) Resume(s *tree.Session, args []string) ([]string, error) {
	if err := f.needFindable(s); err != nil {
		return nil, err
	}
	command := []string{"qwen", "--resume", s.ID}
	if _, model := tree.SplitModel(chosenModel(s)); model != "" && grammar.Read(args).Model == "" {
		command = append(command, "--model="+model)
	}
	return append(command, args...), nil
}

// needFindable refuses a file that the client would not find by its id.
func (f format) needFindable(s *tree.Session) error {
	path := words.Quote(s.Path)
	if s.Subagent {
		return tree.Errorf(tree.Unusable, s.Path, "Qwen Code does not resume a subagent").Try("make a session of it: sess-resume %s:HEAD", path)
	}
	stores := f.Stores()
	if len(stores) == 0 || host.RealDir(f.Root(&s.Info)) != host.RealDir(stores[0].Dir) {
		return tree.Errorf(tree.Unusable, s.Path, "Qwen Code resumes only what is in its own directory").Try("sess-import %s", path)
	}
	if !f.ValidID(s.ID) {
		return tree.Errorf(tree.Unusable, s.Path, "Qwen Code does not take %s for an id", s.ID).
			Try("resume a fork of it: sess-resume %s:HEAD", path)
	}
	wanted := filepath.Join(stores[0].Dir, f.Folder(s.Cwd, 0), f.FileName(s.ID, 0))
	if host.RealDir(wanted) != host.RealDir(s.Path) {
		return tree.Errorf(tree.Unusable, s.Path, "Qwen Code looks for this session only at %s", wanted).
			Try("resume a fork of it: sess-resume %s:HEAD", path)
	}
	return nil
}

// chosenModel is the model that was last chosen, unless another has answered since. The client restores none by itself.
func chosenModel(s *tree.Session) string {
	current := s.ModelAt(s.Head)
	for i := s.Head; i != tree.None; i = s.Parent(i) {
		switch e := &s.Entries[i]; {
		case e.Model != "" && e.Model != current:
			return ""
		case e.Kind == tree.ModelChange:
			return e.Model
		}
	}
	return ""
}
