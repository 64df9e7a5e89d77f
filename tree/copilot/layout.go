package copilot

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sess/tree"
	"sess/tree/internal/cmdline"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
)

const (
	storeName = "session-state"
	logName   = "events.jsonl"
)

func defaultHome() string {
	return cmp.Or(host.AbsDir(os.Getenv("COPILOT_HOME")), host.Home(".copilot"))
}

func (format) Stores() []tree.Store { return tree.StoreIn(defaultHome(), storeName) }

func (format) Folder(string, tree.Millis) string { return "" }

func (format) FileName(id string, _ tree.Millis) string { return filepath.Join(id, logName) }

// isInOwnFolder reports whether a file, compressed or not, is the log in the folder of a session.
func isInOwnFolder(path, id string) bool {
	return isUUID(id) && filepath.Base(filepath.Dir(path)) == id && host.Stem(path) == host.Stem(logName)
}

// rootOf also knows the place of the files that the first releases wrote, which had no folders.
func rootOf(path, id string) string {
	dir := filepath.Dir(path)
	if isInOwnFolder(path, id) {
		dir = filepath.Dir(dir)
	}
	if filepath.Base(dir) != storeName {
		return ""
	}
	return dir
}

func (format) Root(info *tree.Info) string { return rootOf(info.Path, info.ID) }

func (format) Arranged(dir string) bool { return filepath.Base(dir) == storeName && host.Exists(dir) }

func (format) SideDir(path, id string) string {
	if !isInOwnFolder(path, id) {
		return ""
	}
	return filepath.Dir(path)
}

// Holder goes by a lock, which ends with its process. Early releases leave only a file that is named for that.
func (f format) Holder(info *tree.Info) string {
	dir := f.SideDir(info.Path, info.ID)
	if dir == "" {
		return ""
	}
	names := host.Names(dir)
	for _, name := range names {
		stem, isMark := strings.CutSuffix(name, ".lock")
		digits, isInUse := strings.CutPrefix(stem, "inuse.")
		pid, err := strconv.Atoi(digits)
		if !isMark || !isInUse || err != nil {
			continue
		}
		hasLock := slices.Contains(names, stem+".hold")
		if (hasLock && host.Locked(filepath.Join(dir, stem+".hold"))) || (!hasLock && host.Alive(pid)) {
			return "Copilot CLI, process " + digits
		}
	}
	return ""
}

// Resume never points the client at another home: that would load the archive's configuration.
func (format) Resume(s *tree.Session, args []string) ([]string, error) {
	path := words.Quote(s.Path)
	own := filepath.Join(defaultHome(), storeName, s.ID, logName)
	switch {
	case isUUID(s.ID) && host.RealDir(s.Path) == host.RealDir(own):
		return append([]string{"copilot", "--resume=" + s.ID}, args...), nil
	case host.RealDir(rootOf(s.Path, s.ID)) == host.RealDir(filepath.Join(defaultHome(), storeName)):
		return nil, tree.Errorf(tree.Unusable, s.Path, "Copilot CLI resumes only a plain ID/%s", logName).
			Try("make one of it: sess-resume %s:HEAD", path)
	}
	return nil, tree.Errorf(tree.Unusable, s.Path, "Copilot CLI resumes only what is in its home directory").Try("sess-import %s", path)
}

// grammar leaves out the flags that load agents, plugins or another session, or that let the client pick a model.
var grammar = cmdline.Grammar{
	Model: "--model",
	Switches: `--silent -s --allow-all --yolo --allow-all-tools --allow-all-paths --allow-all-urls --disallow-temp-dir --banner
		--screen-reader --plain-diff --no-color --no-mouse --no-auto-update --no-ask-user --no-custom-instructions --no-remote
		--no-remote-export --disable-builtin-mcps --autopilot --plan --help -h --version -v`,
	Options: `--prompt -p --interactive -i --reasoning-effort --context --mode --stream --output-format --attachment --log-dir --log-level
		--allow-tool --deny-tool --allow-url --deny-url --available-tools --excluded-tools --disable-mcp-server --max-ai-credits
		--max-autopilot-continues --secret-env-vars --usage-output-file`,
}

// Choose implements [tree.Chooser].
func (format) Choose(_ *tree.Session, model string, args []string) tree.ModelChoice {
	choice := grammar.Read(args).Exact(provider, model)
	if choice.Model == tree.JoinModel(provider, "auto") {
		choice.Aliases = append(choice.Aliases, choice.Model)
	}
	return choice
}
