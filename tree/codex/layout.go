package codex

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
)

const (
	archive   = "archived_sessions"
	nameIndex = "session_index.jsonl"
)

func defaultHome() string { return cmp.Or(host.AbsDir(os.Getenv("CODEX_HOME")), host.Home(".codex")) }

func (format) Stores() []tree.Store {
	return append(tree.StoreIn(defaultHome(), "sessions"), tree.StoreIn(defaultHome(), archive)...)
}

func (format) Folder(_ string, created tree.Millis) string {
	return filepath.FromSlash(created.Time().Format(dayFolder))
}

// The layouts of the times in a rollout's path, which are local.
const (
	dayFolder = "2006/01/02"
	nameTime  = "2006-01-02T15-04-05"
)

func (format) FileName(id string, created tree.Millis) string {
	return "rollout-" + created.Time().Format(nameTime) + "-" + id + ".jsonl"
}

// threadInName is the first id in a file's name. After a revert, a second names the rollout.
func threadInName(path string) string {
	stem, _, _ := strings.Cut(host.Stem(path), "_")
	return stem[max(0, len(stem)-uuidLength):]
}

// rootOf is the directory that holds a rollout's dated folders, or "".
func rootOf(path string) string {
	dir := filepath.Dir(path)
	if filepath.Base(dir) == archive {
		return filepath.Join(filepath.Dir(dir), "sessions")
	}
	if filepath.Base(dir) == "sessions" && host.RealDir(filepath.Dir(dir)) == host.RealDir(defaultHome()) {
		return dir // the first clients made no dated folders
	}
	root := filepath.Dir(filepath.Dir(filepath.Dir(dir)))
	if _, err := time.Parse(dayFolder, strings.TrimLeft(filepath.ToSlash(strings.TrimPrefix(dir, root)), "/")); err != nil {
		return ""
	}
	return root
}

func homeOf(path string) string {
	if root := rootOf(path); filepath.Base(root) == "sessions" {
		return filepath.Dir(root)
	}
	return ""
}

func (format) Root(info *tree.Info) string { return rootOf(info.Path) }

func (format) Arranged(dir string) bool {
	return slices.ContainsFunc(host.Names(dir), func(year string) bool {
		days, _ := fs.Glob(os.DirFS(dir), year+"/[01][0-9]/[0-3][0-9]")
		return len(year) == len("2006") && len(days) > 0
	})
}

func (format) SideDir(_, _ string) string { return "" }

// findRollout looks for a base: beside the fork, on the day that its id gives, and then everywhere.
func findRollout(fork, id string) string {
	parsed, err := uuid.Parse(id)
	if err != nil {
		return ""
	}
	in := func(dir string) string {
		for _, name := range host.Names(dir) { // sorted, so a plain file comes before its compressed form
			if path := filepath.Join(dir, name); strings.HasSuffix(host.Stem(name), id) {
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					return path
				}
			}
		}
		return ""
	}
	root := cmp.Or(rootOf(fork), filepath.Join(defaultHome(), "sessions"))
	day := format{}.Folder("", tree.Millis(time.Unix(parsed.Time().UnixTime()).UnixMilli()))
	for _, dir := range []string{filepath.Dir(fork), filepath.Join(root, day), filepath.Join(filepath.Dir(root), archive)} {
		if path := in(dir); path != "" {
			return path
		}
	}
	days, _ := fs.Glob(os.DirFS(root), "*/*/*")
	for _, day := range days {
		if path := in(filepath.Join(root, day)); path != "" {
			return path
		}
	}
	return ""
}

// Holder probes the client's lock.
func (f format) Holder(info *tree.Info) string {
	path := filepath.Join(cmp.Or(homeOf(info.Path), defaultHome()), "thread-writer-locks", info.ID+".lock")
	if !filepath.IsAbs(path) || !f.ValidID(info.ID) { // without a home, the path would lead into the current directory
		return ""
	}
	if !host.Locked(path) {
		return ""
	}
	return "Codex"
}

// Resume never points the client at another home: that would load the archive's configuration.
func (f format) Resume(s *tree.Session, args []string) ([]string, error) {
	switch {
	case s.Decoder.(*decoder).Bare:
		return nil, tree.Errorf(tree.Unusable, s.Path, "Codex does not resume it: %s", bareFault).Try("sess-repair %s", words.Quote(s.Path))
	case host.RealDir(homeOf(s.Path)) != host.RealDir(defaultHome()) || !f.ValidID(s.ID):
		return nil, tree.Errorf(tree.Unusable, s.Path, "Codex resumes only what is in its home directory").
			Try("sess-import %s", words.Quote(s.Path))
	case filepath.Base(filepath.Dir(s.Path)) == archive:
		return nil, tree.Errorf(tree.Unusable, s.Path, "Codex does not resume an archived thread").Try("codex unarchive %s", s.ID)
	}
	command := []string{"codex", "resume", s.ID}
	if _, model := tree.SplitModel(s.ChosenModel()); model != "" && grammar.Read(args).Model == "" {
		command = append(command, "--model="+model)
	}
	return append(command, args...), nil
}
