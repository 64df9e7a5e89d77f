package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/running"
	"sess/tree/internal/words"
)

func configDir() string {
	return cmp.Or(host.AbsDir(os.Getenv("CLAUDE_CONFIG_DIR")), host.Home(".claude"))
}

// Stores includes the place that some releases of 2025 used, unless the user has chosen one.
func (format) Stores() []tree.Store {
	stores := tree.StoreIn(configDir(), "projects")
	if xdg := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), host.Home(".config")); os.Getenv("CLAUDE_CONFIG_DIR") == "" && filepath.IsAbs(xdg) {
		stores = append(stores, tree.StoreIn(filepath.Join(xdg, "claude"), "projects")...)
	}
	return stores
}

// Folder follows the client: UTF-16 units, and a hash once the name is too long.
func (format) Folder(cwd string, _ tree.Millis) string {
	var name []byte
	var hash int32
	for _, unit := range utf16.Encode([]rune(cwd)) {
		hash = hash*31 + int32(unit)
		if !words.SafeID(string(rune(unit))) {
			unit = '-'
		}
		name = append(name, byte(unit))
	}
	if len(name) <= 200 {
		return string(name)
	}
	return string(name[:200]) + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

func (format) FileName(id string, _ tree.Millis) string { return id + ".jsonl" }

func isProject(name string) bool {
	return strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "--")
}

func (format) Root(info *tree.Info) string {
	dir := filepath.Dir(info.Path)
	if filepath.Base(dir) == "subagents" {
		dir = filepath.Dir(filepath.Dir(dir))
	}
	root := filepath.Dir(dir)
	if isProject(filepath.Base(dir)) {
		return root
	}
	// In the client's own store a project may have any name, as it does on Windows.
	if filepath.Base(root) == "projects" && root == filepath.Join(configDir(), "projects") {
		return root
	}
	return ""
}

func (f format) Arranged(dir string) bool {
	return slices.ContainsFunc(host.Names(dir), func(project string) bool {
		return isProject(project) && (filepath.Base(dir) == "projects" ||
			slices.ContainsFunc(host.Names(filepath.Join(dir, project)), func(name string) bool { return f.ValidID(host.Stem(name)) }))
	})
}

func (f format) SideDir(path, id string) string {
	if !f.ValidID(id) {
		return ""
	}
	return filepath.Join(filepath.Dir(path), id)
}

// Complete implements [tree.Completer]. A title line beats the file beside the session.
func (f format) Complete(infos []*tree.Info) {
	for _, info := range infos {
		if dir := f.SideDir(info.Path, info.ID); dir != "" && !info.HasName {
			info.Name = cmp.Or(jsonl.ReadSmall(filepath.Join(dir, "custom-title.json")).Get("customTitle").Str(), info.Name)
		}
	}
}

func (f format) Holder(info *tree.Info) string {
	for _, config := range host.Absolute(filepath.Dir(f.Root(info)), configDir()) {
		if pid := running.Process(filepath.Join(config, "sessions"), info); pid != "" {
			return "Claude Code, process " + pid
		}
	}
	return ""
}

func (f format) Resume(s *tree.Session, args []string) ([]string, error) {
	if s.Subagent {
		return nil, tree.Errorf(tree.Unusable, s.Path, "Claude Code does not resume a subagent").
			Try("make a session of it: sess-resume %s:HEAD", words.Quote(s.Path))
	}
	command := []string{"claude", "--resume", s.Path}
	if f.ValidID(s.ID) && host.RealDir(f.Root(&s.Info)) == host.RealDir(filepath.Join(configDir(), "projects")) {
		command[2] = s.ID
	}
	if _, model := tree.SplitModel(s.ChosenModel()); model != "" && grammar.Read(args).Model == "" {
		command = append(command, "--model="+model)
	}
	return append(command, args...), nil
}
