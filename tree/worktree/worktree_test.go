package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sess/tree"
	"sess/tree/internal/treetest"
)

func TestABranchThatWasThereSurvivesARefusal(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_SYSTEM", os.DevNull)
	r := &Repo{cwd: t.TempDir(), overrides: []setting{{"user.name", "test"}, {"user.email", "test@example.com"}}}
	for _, args := range [][]string{{"init"}, {"commit", "--allow-empty", "--message=first"}, {"branch", "mine"}} {
		_, err := r.git(args...)
		treetest.Must(t, err)
	}
	planned, err := r.Plan(filepath.Join(t.TempDir(), "new"), "mine")
	treetest.Must(t, err)

	_, err = r.Add([]Worktree{planned})
	treetest.Equal(t, "the refusal", treetest.Code(err), tree.Refused)
	_, err = r.git("rev-parse", "--verify", "refs/heads/mine")
	treetest.Must(t, err)
}
