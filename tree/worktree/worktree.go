// Package worktree gives forks their own git worktrees.
package worktree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
)

// A Repo is the git repository that a session works in.
type Repo struct {
	cwd       string
	below     string    // the session's directory, relative to the top
	index     string    // if set, git uses this in the place of its own
	overrides []setting // of git's configuration, so that git runs nothing from the repository
}

type setting struct{ key, value string }

// Open finds the repository of a working directory. A session chooses that
// directory, so the repository's hooks, monitor and filters are never run.
func Open(cwd string) (*Repo, error) {
	r := &Repo{cwd: cwd, overrides: []setting{{"core.hooksPath", os.DevNull}, {"core.fsmonitor", "false"}, {"submodule.recurse", "false"}}}
	var err error
	if r.below, err = r.git("rev-parse", "--show-prefix"); err != nil {
		return nil, err
	}
	filters, _ := r.git("config", "--show-scope", "--name-only", "--get-regexp", `^filter\.`) // it fails if there are none
	for line := range strings.Lines(filters) {
		if scope, key, _ := strings.Cut(strings.TrimRight(line, "\n"), "\t"); scope == "local" || scope == "worktree" {
			r.overrides = append(r.overrides, setting{key: key})
		}
	}
	return r, nil
}

func (r *Repo) git(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-C", r.cwd}, args...)...)
	cmd.Env = append(os.Environ(), fmt.Sprint("GIT_CONFIG_COUNT=", len(r.overrides)), "GIT_OPTIONAL_LOCKS=0")
	if r.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+r.index)
	}
	for n, s := range r.overrides {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, s.value))
	}
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", tree.Errorf(tree.Refused, r.cwd, "git %s: %s", args[0], words.OneLine(string(exit.Stderr), 300)).
			Try("--worktree needs a git repository with a commit")
	}
	return string(bytes.TrimRight(out, "\n")), err
}

// Dirty reports whether there are changes that a new worktree would not have.
func (r *Repo) Dirty() (bool, error) {
	status, err := r.git("status", "--porcelain", "--ignore-submodules=all")
	return status != "", err
}

// A Worktree is one to be made.
type Worktree struct{ Dir, Branch, Cwd string }

// BranchFor names the branch of a fork's worktree.
func BranchFor(sessionID string) string { return "sess/" + sessionID[max(len(sessionID)-12, 0):] }

// Plan checks that a worktree can go into dir.
func (r *Repo) Plan(dir, branch string) (Worktree, error) {
	dir = host.AbsDir(dir)
	if host.Exists(dir) {
		return Worktree{}, tree.Errorf(tree.Refused, dir, "the directory exists").Try("name a new one for the worktree")
	}
	dir = filepath.Join(host.RealDir(filepath.Dir(dir)), filepath.Base(dir))
	return Worktree{Dir: dir, Branch: branch, Cwd: filepath.Join(dir, r.below)}, nil
}

// Add makes the worktrees, all or none, each on a new branch from HEAD.
func (r *Repo) Add(worktrees []Worktree) (undo func(), err error) {
	return r.AddAt("HEAD", worktrees, nil)
}

// AddAt is [Repo.Add] from another commit. Prepare, if set, changes the files of each worktree; [Changes] counts from after that.
func (r *Repo) AddAt(commit string, worktrees []Worktree, prepare func(Worktree) error) (undo func(), err error) {
	for _, w := range worktrees { // undoing a failure would delete such a branch
		if _, err := r.git("show-ref", "--verify", "--quiet", "refs/heads/"+w.Branch); err == nil {
			return nil, tree.Errorf(tree.Refused, r.cwd, "the branch %s exists", w.Branch)
		}
	}
	var made []Worktree
	undo = func() {
		for _, w := range slices.Backward(made) {
			_, _ = r.git("worktree", "remove", "--force", w.Dir) // the failure that led here is the one to report
			_, _ = r.git("branch", "-D", w.Branch)
		}
	}
	for _, w := range worktrees {
		made = append(made, w)
		if _, err = r.git("worktree", "add", "--quiet", "-b", w.Branch, w.Dir, commit); err == nil {
			err = os.MkdirAll(w.Cwd, 0o777)
		}
		if err == nil && prepare != nil {
			err = cmp.Or(prepare(w), r.in(w.Dir).markStart())
		}
		if err != nil {
			undo()
			return nil, err
		}
	}
	return undo, nil
}
