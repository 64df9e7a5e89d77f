package check_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"sess/tree"
	"sess/tree/check"
	"sess/tree/internal/treetest"
)

var (
	entry  = treetest.PiEntry
	prompt = treetest.PiPrompt
	reply  = treetest.PiReply
)

// start is three sound lines, so that a fault after it is on line 4.
var start = treetest.Lines(treetest.PiHeader, prompt("a", ""), reply("b", "a"))

func findings(t *testing.T, stored string) []check.Finding {
	t.Helper()
	report, err := check.File(treetest.Loader(stored), nil)
	treetest.Must(t, err)
	report.Sort()
	return report.Findings
}

func TestAFaultIsAnErrorOnlyIfTheAgentLosesHistoryOrFails(t *testing.T) {
	const result = `"message":{"role":"toolResult","toolCallId":"1","content":[]}`
	for _, c := range []struct{ fault, rest, want string }{
		{"none", treetest.Lines(prompt("c", "b")), ""},
		{"a write in progress", `{"type":"mess`, "4 note torn-tail"},
		{"a lost newline", treetest.Lines(prompt("c", "b") + reply("d", "c")), "4 error glued-lines"},
		{"a gap in the branch that resumes", treetest.Lines(prompt("c", "gone")), "4 error dangling-parent"},
		{"a gap in a dead branch", treetest.Lines(prompt("c", "gone"), prompt("d", "b")), "4 warning dangling-parent"},
		{"an entry stored twice", treetest.Lines(reply("b", "a")), "4 warning repeated-entry"},
		{"a result without its call", treetest.Lines(entry("message", "c", "b", result)), "4 error orphan-result"},
		{"a label on nothing", treetest.Lines(entry("label", "c", "b", `"targetId":"gone","label":"l"`)), "4 note missing-target"},
	} {
		var got []string
		for _, f := range findings(t, start+c.rest) {
			got = append(got, fmt.Sprint(f.Line, " ", f.Severity, " ", f.Rule))
		}
		treetest.Equal(t, c.fault, strings.Join(got, ", "), c.want)
	}
}

func TestAFindingSaysWhatItCostsAndHowToMendIt(t *testing.T) {
	found := findings(t, start+treetest.Lines(prompt("c", "gone")))[0]
	treetest.Equal(t, "cost", found.Cost, "pi resumes 1 of 3 messages")
	treetest.Equal(t, "fix", found.Fix, "sess-repair --guess input")
}

func TestABaselineKnowsAFindingByWhatMovingAndAppendingLeaveAlone(t *testing.T) {
	known := check.Finding{Path: "/a/s.jsonl", Session: "s", Rule: "secret", Severity: check.Warning, Entry: "e", Line: 4}
	for _, c := range []struct {
		change   string
		apply    func(*check.Finding)
		accepted bool
	}{
		{"another directory", func(f *check.Finding) { f.Path = "/b/s.jsonl" }, true},
		{"another line", func(f *check.Finding) { f.Line++ }, true},
		{"another wording", func(f *check.Finding) { f.Message = "new" }, true},
		{"another entry", func(f *check.Finding) { f.Entry = "f" }, false},
		{"another rule", func(f *check.Finding) { f.Rule = "encoding" }, false},
		{"a worse severity", func(f *check.Finding) { f.Severity = check.Error }, false},
	} {
		baseline, err := check.ParseBaseline("baseline", check.FormatBaseline([]check.Finding{known}))
		treetest.Must(t, err)
		now := known
		c.apply(&now)
		treetest.Equal(t, c.change, baseline.Accepts(&now), c.accepted)
		treetest.Equal(t, c.change+", a second time", baseline.Accepts(&now), false)
	}
}

func TestWhatIsNoBaselineIsRefused(t *testing.T) {
	for _, text := range []string{"", start, `{"sessBaseline":1}` + "\n<<<<<<< HEAD\n"} {
		_, err := check.ParseBaseline("baseline", text)
		treetest.Equal(t, text, treetest.Code(err), tree.Misuse)
	}
}

func TestADamagedBaselineIsRefusedAtItsLine(t *testing.T) {
	for _, damage := range []string{"<<<<<<< HEAD", "}", "]", `{"rule":`} {
		for _, end := range []string{"\n", "\r\n"} {
			_, err := check.ParseBaseline("baseline", `{"sessBaseline":1}`+end+`{"rule":"secret"}`+end+damage+end)
			if e, ok := errors.AsType[*tree.Error](err); !ok || e.Line != 3 {
				t.Errorf("%q: got %v, want an error in line 3", damage+end, err)
			}
		}
	}
}
