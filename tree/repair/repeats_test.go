package repair_test

import (
	"fmt"
	"strings"
	"testing"

	"sess/tree/internal/treetest"
	"sess/tree/repair"
)

// The session resumes at the later copy, which is dropped. So the steps that look at the request must not see it.
func TestALastLineThatWasStoredTwiceIsOnlyDropped(t *testing.T) {
	const (
		unsigned = `{"type":"thinking","thinking":"hm","thinkingSignature":""},{"type":"text","text":"done"}`
		call     = `{"type":"toolCall","id":"c","name":"ls","arguments":{}}`
	)
	reply := func(blocks string) string {
		return treetest.PiEntry("message", "a", "u", `"message":{"role":"assistant","content":[`+blocks+`]}`)
	}
	result := treetest.PiEntry("message", "r", "a",
		`"message":{"role":"toolResult","toolCallId":"c","toolName":"ls","content":[{"type":"text","text":"x"}]}`)
	for name, records := range map[string][]string{
		"a reply with unsigned thinking": {reply(unsigned)},
		"a result":                       {reply(call), result},
	} {
		t.Run(name, func(t *testing.T) {
			once := treetest.Lines(treetest.PiHeader, treetest.PiPrompt("u", "")) + treetest.Lines(records...)
			want, wantSteps := repaired(t, once)
			got, steps := repaired(t, once+treetest.Lines(records[len(records)-1]))
			treetest.Equal(t, "file", got, want)
			line := strings.Count(once, "\n")
			treetest.Equal(t, "steps", steps, wantSteps+fmt.Sprintf("%d: dropped a repeat of line %d\n", line+1, line))
		})
	}
}

// repaired gives the entries of a file after a repair, and a line for each step.
func repaired(t *testing.T, stored string) (entries, steps string) {
	t.Helper()
	plan, err := repair.Plan(treetest.Loader(stored), repair.Options{})
	treetest.Must(t, err)
	for _, step := range plan.Steps {
		steps += fmt.Sprintf("%d: %s\n", step.Line, step.Message)
	}
	_, entries, _ = strings.Cut(treetest.Render(t, plan.Draft), "\n")
	return entries, steps
}
