package gemini_test

import (
	"slices"
	"strings"
	"testing"

	"sess/tree"
	"sess/tree/check"
	"sess/tree/internal/treetest"
	"sess/tree/repair"
	"sess/tree/surgery"
)

func filtered(t *testing.T, s *tree.Session, filter surgery.Filter) string {
	t.Helper()
	d, err := filter.Plan(s, s.Head)
	if err != nil {
		t.Fatal(err)
	}
	written := treetest.Render(t, d)
	treetest.Clean(t, written, check.Error)
	return written
}

// prompts lists those of every branch.
func prompts(s *tree.Session) (histories []string) {
	for i := range s.Entries {
		if s.Entries[i].Kind == tree.Prompt {
			var ids []string
			for _, prompt := range s.Prompts(i) {
				ids = append(ids, s.IDOf(prompt))
			}
			histories = append(histories, strings.Join(ids, " "))
		}
	}
	slices.Sort(histories)
	return histories
}

func TestStrippedThinkingIsNowhereAndAllElseStays(t *testing.T) {
	for seed := range uint64(seeds) {
		w := scribble(seed)
		s := treetest.Load(t, w.file.String())
		written := filtered(t, s, surgery.Filter{StripThinking: true})
		if strings.Contains(written, "musing") {
			t.Fatalf("seed %d: a thought is left in\n%s", seed, written)
		}
		if result := resumesWith(t, written, w.sent()); !slices.Equal(prompts(result), prompts(s)) {
			t.Fatalf("seed %d: the branches are %q, and were %q", seed, prompts(result), prompts(s))
		}
	}
}

func TestWhatIsCutFromAResultIsNowhere(t *testing.T) {
	for seed := range uint64(seeds) {
		w := scribble(seed)
		written := filtered(t, treetest.Load(t, w.file.String()), surgery.Filter{MaxResult: 40})
		if strings.Contains(written, "tail") {
			t.Fatalf("seed %d: the end of a result is left in\n%s", seed, written)
		}
		result := treetest.Load(t, written)
		isAlike := func(a, b string) bool {
			return a == b || (strings.HasPrefix(a, "toolResult") && strings.HasPrefix(b, "toolResult"))
		}
		if got := sent(t, result, result.Head); !slices.EqualFunc(got, w.sent(), isAlike) {
			t.Fatalf("seed %d: got %q, want %q", seed, got, w.sent())
		}
	}
}

func TestDroppingCompactedHistoryKeepsTheContext(t *testing.T) {
	for seed := range uint64(seeds) {
		w := scribble(seed)
		resumesWith(t, filtered(t, treetest.Load(t, w.file.String()), surgery.Filter{DropCompacted: true}), w.sent())
	}
}

// Lines may be lost, repeated or out of order, as when two clients write to one file. Whatever that leaves, a fork has it too.
func TestAForkOfAJumbledFileResumesAsTheFileDoes(t *testing.T) {
	for seed := range uint64(3 * seeds) {
		w := scribble(seed)
		lines := slices.Collect(strings.Lines(w.file.String()))
		for range 1 + w.rng.IntN(4) {
			from, to := 1+w.rng.IntN(len(lines)-1), 1+w.rng.IntN(len(lines)-1)
			lines = slices.Insert(lines, to, lines[from])
			if at := 1 + w.rng.IntN(len(lines)-1); w.rng.IntN(2) == 0 {
				lines = slices.Delete(lines, at, at+1)
			}
		}
		stored := strings.Join(lines, "")
		s := treetest.Load(t, stored)
		if got, want := words(t, treetest.Load(t, fork(t, s, s.Head))), words(t, s); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
		plan, err := repair.Plan(treetest.Loader(stored), repair.Options{Guess: true})
		if err != nil {
			t.Fatal(err)
		}
		treetest.Load(t, treetest.Render(t, plan.Draft))
	}
}

// words is the context as the model gets it, to which a summary is words of the user.
func words(t *testing.T, s *tree.Session) []string {
	t.Helper()
	lines := sent(t, s, s.Head)
	for i := range lines {
		lines[i] = strings.Replace(lines[i], tree.RoleCompaction, tree.RoleUser, 1)
	}
	return lines
}
