package repair_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sess/jsonl"
	"sess/tree/check"
	"sess/tree/internal/treetest"
	"sess/tree/repair"
)

// damage spoils one line, and reports whether the record on it is still intact.
func damage(rng *rand.Rand, lines []string, i int) (intact bool) {
	line := lines[i]
	switch rng.IntN(9) {
	case 0:
		lines[i] = strings.TrimSuffix(line, "\n")
	case 1:
		lines[i] = line[:1+rng.IntN(len(line)-3)] + line
	case 2:
		lines[i] = strings.Repeat("\x00", 1+rng.IntN(99)) + line
	case 3:
		lines[i] = line + line
	case 4:
		lines[i] = strings.Replace(line, `"parentId":"e`, `"parentId":"x`, 1)
	case 5:
		lines[i] = strings.Replace(line, `"text `, `"te\*xt `, 1)
		return false
	case 6:
		lines[i] = line[:1+rng.IntN(len(line)-3)] + "\n"
		return false
	case 7:
		lines[i] = line[:1+rng.IntN(len(line)-3)]
		return false
	default:
		lines[i] = ""
		return false
	}
	return true
}

// body is a record without the links that a repair may change.
func body(line string) string {
	v, _ := jsonl.Parse(line)
	return jsonl.Delete(jsonl.Delete(v, "parentId"), "firstKeptEntryId").Raw()
}

func TestEveryIntactRecordSurvives(t *testing.T) {
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 5))
		original := slices.Collect(strings.Lines(treetest.Pi(rng, treetest.Words())))
		lines, spoilt := slices.Clone(original), map[int]bool{}
		for _, i := range rng.Perm(len(lines) - 1)[:1+rng.IntN(3)] {
			spoilt[i+1] = !damage(rng, lines, i+1)
		}
		options := repair.Options{Guess: true}
		plan, err := repair.Plan(treetest.Loader(strings.Join(lines, "")), options)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		repaired, kept := treetest.Render(t, plan.Draft), map[string]bool{}
		for line := range strings.Lines(repaired) {
			kept[body(line)] = true
		}
		for i, line := range original[1:] {
			if !spoilt[i+1] && !kept[body(line)] {
				t.Fatalf("seed %d: lost %s", seed, line)
			}
		}
		treetest.Clean(t, repaired, check.Error)
		if again, err := repair.Plan(treetest.Loader(repaired), options); err != nil || len(again.Steps) > 0 {
			t.Fatalf("seed %d: a second repair would do %v, %v", seed, again.Steps, err)
		}
	}
}
