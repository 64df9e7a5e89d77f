package copilot_test

import (
	"fmt"
	"strings"
	"testing"

	"sess/tree"
	"sess/tree/check"
	"sess/tree/copilot"
	"sess/tree/internal/treetest"
	"sess/tree/repair"
)

// The pinned client sends each of these as it is wanted here.
func TestReplay(t *testing.T) {
	cleared := event("session.context_cleared", `"messagesCleared":2,"initialMessage":"again"`)
	failed := event("session.compaction_complete", `"success":false`)
	for name, c := range map[string]struct {
		events []string
		want   string
	}{
		"results come in the order of their calls, before what lay between them": {
			[]string{reply("", "a", "b"), result("b", "B"), prompt("q"), result("a", "A"), result("z", "Z")},
			"assistant: t {}\nt {} | toolResult: A | toolResult: B | user: q",
		},
		"the first of two results counts": {
			[]string{reply("", "a"), result("a", "1"), result("a", "2")}, "assistant: t {} | toolResult: 1",
		},
		"a call that was gone past": {
			[]string{reply("", "a"), prompt("q")}, "assistant: t {} | toolResult: skipped | user: q",
		},
		"the pieces of one answer are joined, and thinking is not sent": {
			[]string{with(reply("1"), `"apiCallId":"c","reasoningText":"hm"`), with(reply("2"), `"apiCallId":"c"`), reply("3")},
			"assistant: 1\n2 | assistant: 3",
		},
		"subagents are left out, however they are marked": {
			[]string{prompt("q"), by("s", prompt("order")), with(reply("inner"), `"parentToolCallId":"c"`), reply("a")},
			"user: q | assistant: a",
		},
		"a summary repeats what people typed, and keeps what came while it was written": {
			[]string{prompt("q"), with(prompt("hidden"), `"source":"system"`), reply("a"), compacting, prompt("r"), compacted("S"), reply("b")},
			"compactionSummary: (q)(r) S | user: r | assistant: b",
		},
		"a result that it keeps brings its call along": {
			[]string{prompt("q"), reply("", "a", "b"), result("a", "A"), compacting, result("b", "B"), compacted("S")},
			"compactionSummary: (q) S | assistant: t {}\nt {} | toolResult: A | toolResult: B",
		},
		"a result that comes after it has no call": {
			[]string{prompt("q"), reply("", "a"), compacting, compacted("S"), result("a", "A")}, "compactionSummary: (q) S",
		},
		"a compaction that failed changes nothing": {
			[]string{prompt("q"), compacting, reply("a"), failed, reply("b"), compacted("S")}, "compactionSummary: (q) S",
		},
		"no summary reaches behind a clearing, whose message is not sent twice": {
			[]string{prompt("q"), cleared, prompt("again"), prompt("r"), compacting, compacted("S")}, "compactionSummary: (again)(r) S",
		},
		"the message of a clearing waits for the user's next": {
			[]string{prompt("q"), cleared, reply("a"), prompt("r"), prompt("again")}, "assistant: a | user: again | user: r | user: again",
		},
		"it comes last if there is none, even after a summary": {
			[]string{prompt("q"), cleared, reply("a"), compacting, compacted("S")},
			"compactionSummary: Here is a summary of the prior context:\n<summary>\nS | user: again",
		},
		"a later message that repeats it stands for it": {
			[]string{cleared, reply("a"), with(prompt("again"), `"transformedContent":"again!"`)}, "assistant: a | user: again\n!",
		},
	} {
		treetest.Equal(t, name, sent(t, log(c.events...)), c.want)
	}
}

func TestAPromptIsShownAsTypedAndSentAsStored(t *testing.T) {
	const time = `<current_datetime>x</current_datetime>\n\n`
	for typed, c := range map[string]struct{ sent, unwrapped string }{
		"time":  {time + `time\n\n<system_reminder>r</system_reminder>`, "time"},
		"/tidy": {time + `Use the \"/tidy\" skill.`, `Use the "/tidy" skill.`},
	} {
		s := treetest.Load(t, log(with(prompt(typed), `"transformedContent":"`+c.sent+`"`)))
		treetest.Equal(t, "the first prompt", s.FirstPrompt, typed)
		for m, err := range s.Format.Replay(s, s.Head) {
			treetest.Must(t, err)
			treetest.Equal(t, "what is sent", fmt.Sprintf("%q", m.Join("")), `"`+c.sent+`"`)
			parts := tree.Unwrap(s.Format, m)
			treetest.Equal(t, "what a conversion takes for the prompt", parts.Typed.Join(""), c.unwrapped)
		}
	}
}

func TestWhatNobodyTypedIsNotListedAsTheUsers(t *testing.T) {
	s := treetest.Load(t, log(
		prompt("q"), with(prompt("wait"), `"delivery":"steering"`), with(prompt("go on"), `"isAutopilotContinuation":true`),
		event("system.notification", `"content":"done"`), event("session.error", `"errorType":"quota","message":"429"`),
		by("s", with(prompt("order"), `"source":"agent-x"`)),
	))
	var roles []string
	for _, e := range s.Entries {
		roles = append(roles, e.Role)
	}
	treetest.Equal(t, "the roles", strings.Join(roles, " "), "user user custom custom custom user")
}

func TestTheReasonForARefusalIsTheUsersWords(t *testing.T) {
	const refusal = `"toolCallId":"c","success":false,"error":{"message":"The user rejected this tool call. User feedback: use the bin"}`
	s := treetest.Load(t, log(reply("", "c"), event("tool.execution_complete", refusal)))
	remarks, err := s.Remarks(s.Head)
	treetest.Must(t, err)
	treetest.Equal(t, "the remarks", tree.Describe(remarks), "use the bin")
}

func TestTheParentOfTheClientsOwnFork(t *testing.T) {
	const parent, other = "0000000a-0000-4000-8000-00000000000a", "0000000b-0000-4000-8000-00000000000b"
	for message, want := range map[string]string{
		`Forked from "a" (` + parent + `) as "b" (` + sessionID + `).`:                 parent,
		`Forked from ` + parent + ` as ` + sessionID + `.`:                             parent,
		`Forked from "see ` + other + `" (` + parent + `) as "b" (` + sessionID + `).`: parent,
		`Forked from "a" (` + parent + `) as "b" (` + other + `).`:                     "",
		`Forked this session into "b" (` + other + `).`:                                "",
	} {
		s := treetest.Load(t, log(prompt("q"), event("session.info", `"infoType":"fork","message":%q`, message)))
		treetest.Equal(t, message, s.Link.ParentID, want)
	}
}

func exit(calls, input, output int) string {
	return event("session.shutdown", `"shutdownType":"routine","totalApiDurationMs":1,"sessionStartTime":1,"modelMetrics":{"m":`+
		`{"requests":{"count":%d},"usage":{"inputTokens":%d,"outputTokens":%d,"cacheReadTokens":%d}}}`, calls, input, output, input/10)
}

func TestUsageCountsOnceInEveryRelease(t *testing.T) {
	early := with(reply("a"), `"outputTokens":5`)
	itemised := event("session.usage_record", `"usage":{"model":"m","inputTokens":100,"outputTokens":5,"cacheReadTokens":10}`)
	summary := with(compacted("S"), `"compactionTokensUsed":{"input":100,"output":5,"cachedInput":10}`)
	for name, c := range map[string]struct {
		events []string
		want   string // calls, input, output, cache
	}{
		"a record for each call":    {[]string{itemised, early, exit(1, 100, 5), itemised, early, exit(2, 200, 10)}, "2 180 10 20"},
		"totals of each run":        {[]string{early, exit(1, 100, 5), early, early, exit(2, 200, 10)}, "3 270 15 30"},
		"totals of all runs so far": {[]string{early, exit(1, 100, 5), early, early, exit(3, 300, 15), exit(3, 300, 15)}, "3 270 15 30"},
		"a run that was killed":     {[]string{early, exit(1, 100, 5), early}, "2 90 10 10"},
		"nothing but totals":        {[]string{reply("a"), exit(1, 100, 5)}, "1 90 5 10"},
		"a summary is in no totals": {[]string{early, summary, early, exit(2, 200, 10)}, "3 270 15 30"},
	} {
		s, err := treetest.Loader(log(c.events...))(tree.LoadOptions{Usage: true})
		treetest.Must(t, err)
		var sum tree.Usage
		for i := range s.Usage {
			sum.Add(&s.Usage[i], 1)
		}
		treetest.Equal(t, name, fmt.Sprint(len(s.Usage), sum.Input, sum.Output, sum.CacheRead), c.want)
	}
}

// The pinned client refuses the whole session for each of these.
func TestWhatTheClientRefusesIsAnErrorAndIsRepaired(t *testing.T) {
	sound := log(prompt("q"), event("assistant.turn_start", `"turnId":"0"`), reply("a", "c"), result("c", "out"))
	for old, damaged := range map[string]string{
		`"id":"` + idOf(1) + `"`:                `"id":"1"`,
		`"id":"` + idOf(2) + `",`:               ``,
		`"2026-03-01T10:00:01.000Z"`:            `"2026-03-01T10:00:01"`,
		`"2026-03-01T10:00:03.000Z"`:            `999999999999999`,
		`01.000Z","parentId":null`:              `01.000Z"`,
		`02.000Z","parentId":null`:              `02.000Z","parentId":"x"`,
		`"turnId":"0"`:                          ``,
		`"messageId":"m",`:                      ``,
		`"content":"q"`:                         `"content":"q","attachments":3`,
		`"success":true,`:                       ``,
		`"result":{"content":"out"}`:            `"result":"out"`,
		`"producer":"p",`:                       ``,
		`"type":"user.message"`:                 `"type":"user.message","agentId":null`,
		`"id":"` + idOf(0) + `","timestamp":"2`: `"id":7,"timestamp":"2`,
	} {
		stored := strings.Replace(sound, old, damaged, 1)
		report, err := check.File(treetest.Loader(stored), nil)
		treetest.Must(t, err)
		if len(report.Findings) != 1 || report.Findings[0].Severity != check.Error || !strings.Contains(report.Findings[0].Message, "refuses") {
			t.Errorf("%s as %s: %+v", old, damaged, report.Findings)
		}
		plan, err := repair.Plan(treetest.Loader(stored), repair.Options{})
		treetest.Must(t, err)
		repaired := treetest.Render(t, plan.Draft)
		treetest.Clean(t, repaired, check.Warning)
		treetest.Equal(t, "the context without "+old, sent(t, repaired), sent(t, sound))
	}
}

func TestARepairMayLeaveNoEntry(t *testing.T) {
	stored := log(prompt("q"), event("session.error", `"errorType":"query","message":"no","statusCode":400`))
	lines := strings.SplitAfter(stored, "\n")
	plan, err := repair.Plan(treetest.Loader(lines[0]+lines[1]+lines[1]+lines[2]), repair.Options{Guess: true})
	treetest.Must(t, err)
	treetest.Equal(t, "the context", sent(t, treetest.Render(t, plan.Draft)), "")
}

func TestWhatTheClientPassesOverIsNoFinding(t *testing.T) {
	treetest.Clean(t, "\ufeff"+`{"type":"other.thing","id":"x"}`+"\n"+log(prompt("q"))+`{"a":1}`, check.Note)
}

func TestTools(t *testing.T) {
	shown := func(rows string) string {
		return `{"data":{"result":{"detailedContent":"\ndiff\n@@ -1,2 +1,2 @@\n` + rows + `"}}}`
	}
	treetest.Acts(t, copilot.Format, map[string]treetest.Call{
		"a whole file": {
			Tool: "view", Arguments: `{"path":"a"}`, Result: "x\r\n", Record: shown(` x\n \n`), Want: `reads a "x\r\n" from 1 to the end`,
		},
		"a range, whose last line may have an end": {
			Tool: "view", Arguments: `{"path":"a","view_range":[2,3]}`, Result: "x\ny", Record: shown(` x\n y\n`), Want: `reads a "x\n" from 2`,
		},
		"numbered lines":   {Tool: "view", Arguments: `{"path":"a"}`, Result: "1. x\n2. y\n3. ", Want: `reads a "x\ny\n" from 1`},
		"the client's own": {Tool: "view", Arguments: `{"path":"a"}`, Result: "File too large to read at once", Want: "reads a"},
		"a new file":       {Tool: "create", Arguments: `{"path":"a","file_text":"x"}`, Want: `writes a "x"`},
		"an edit":          {Tool: "edit", Arguments: `{"path":"a","old_str":"x","new_str":"y"}`, Want: `edits a "x">"y"`},
		"another agent's":  {Tool: "edit", Arguments: `{"path":"a","oldText":"x"}`},
		"the early tool":   {Tool: "str_replace_editor", Arguments: `{"command":"create","path":"a","file_text":"x"}`, Want: `writes a "x"`},
		"a patch":          {Tool: "apply_patch", Arguments: `"*** Begin Patch\n*** Delete File: a\n*** End Patch"`, Want: "deletes a"},
		"a command": {
			Tool: "bash", Arguments: `{"command":"make"}`, Result: "no\n<shellId: 4 completed with exit code 2>",
			Want: `runs make "no" exit 2 failed`,
		},
		"an early one": {Tool: "bash", Arguments: `{"command":"ls"}`, Result: "<exited with exit code 0>", Want: `runs ls "" exit 0`},
		"a refusal": {
			Tool: "bash", Arguments: `{"command":"rm"}`, Result: "no", IsError: true, Record: `{"data":{"error":{"code":"denied"}}}`,
			Want: `runs rm "no" refused`,
		},
	})
}
