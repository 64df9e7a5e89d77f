package copilot_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/check"
	"sess/tree/convert"
	"sess/tree/copilot"
	"sess/tree/internal/treetest"
	"sess/tree/surgery"
)

var (
	asset   = event("session.binary_asset", `"assetId":"sha256:1","type":"image","mimeType":"image/gif","byteLength":14,"data":%q`, pixel)
	picture = `"attachments":[{"type":"blob","mimeType":"image/gif","assetId":"sha256:1"}]`
	skill   = event("skill.invoked", `"name":"tidy","path":"/p","content":"SKILL"`)
	skillID = sha256.Sum256([]byte("SKILL"))
	useText = event("skill.context_delivered_ref", `"source":"skill-tidy","contentId":"sha256:%x","prefix":"<"`, skillID)
)

const pixel = "R0lGODlhAQABAAAAACw="

func grant(on bool) string {
	return event("session.permissions_changed", `"allowAllPermissions":%t`, on)
}

// generate writes a healthy session. The texts of turn n all start with Tn.
func generate(rng *rand.Rand) string {
	var events, said []string
	for turn := range 2 + rng.IntN(6) {
		text := func() string {
			said = append(said, fmt.Sprintf("T%d.%d", turn, len(said)))
			return said[len(said)-1]
		}
		exchange := func(mark func(string) string) {
			call := fmt.Sprint("c", len(events))
			events = append(events, mark(reply(text(), call)), mark(event("tool.execution_start", `"toolCallId":%q,"toolName":"t"`, call)))
			if rng.IntN(3) == 0 {
				events = append(events, by("s"+call, prompt(text())), by("s"+call, reply(text())))
			}
			events = append(events, mark(result(call, text())))
		}
		if rng.IntN(3) == 0 {
			events = append(events, event("skill.invoked", `"name":"s","path":"/p","content":%q`, text()))
		}
		events = append(events, prompt(text()), event("assistant.turn_start", `"turnId":"0"`))
		for range rng.IntN(3) {
			exchange(func(event string) string { return event })
		}
		events = append(events, reply(text()))
		if rng.IntN(3) == 0 {
			events = append(events, compacting, event("model.messages_snapshot", `"messages":%s`, jsonl.Encode(said).Raw()))
			if rng.IntN(2) == 0 {
				events = append(events, reply(text()))
			}
			events = append(events, compacted(text()))
		}
	}
	return log(events...)
}

func eachGenerated(t *testing.T, test func(stored string, s *tree.Session)) {
	for seed := range uint64(60) {
		stored := generate(rand.New(rand.NewPCG(seed, 1)))
		test(stored, treetest.Load(t, stored))
	}
}

func TestTheSameSessionIsTheSameBytes(t *testing.T) {
	eachGenerated(t, func(stored string, s *tree.Session) {
		treetest.Clean(t, stored, check.Note)
		treetest.Equal(t, "the copy", treetest.Render(t, s.Whole("").KeepIdentity()), stored)
	})
}

func TestAForkHasTheContextOfItsCutAndNothingOfLaterTurns(t *testing.T) {
	eachGenerated(t, func(_ string, s *tree.Session) {
		turn := -1
		for _, at := range s.Branch(s.Head) {
			if s.Entries[at].Kind == tree.Prompt {
				turn++
			}
			d, _, err := s.Fork(at, false)
			treetest.Must(t, err)
			fork := treetest.Render(t, d)
			cut := *s
			cut.Head = at
			treetest.Equal(t, "the context", treetest.Sent(t, treetest.Load(t, fork)), treetest.Sent(t, &cut))
			if later := fmt.Sprintf("T%d.", turn+1); strings.Contains(fork, later) {
				t.Fatalf("a fork at %s holds %s:\n%s", s.IDOf(at), later, fork)
			}
		}
	})
}

func TestDroppingWhatWasCompactedKeepsTheContext(t *testing.T) {
	eachGenerated(t, func(stored string, _ *tree.Session) {
		treetest.Equal(t, "the context", sent(t, filtered(t, stored, surgery.Filter{DropCompacted: true})), sent(t, stored))
	})
}

func filtered(t *testing.T, stored string, filter surgery.Filter) string {
	s := treetest.Load(t, stored)
	d, err := filter.Plan(s, s.Head)
	treetest.Must(t, err)
	return treetest.Render(t, d)
}

// without is a copy that lacks some of the events after the header, counting from 1.
func without(t *testing.T, stored string, numbers ...int) string {
	d := treetest.Load(t, stored).Whole("filter")
	d.Remove(func(it *tree.Item) bool { return slices.Contains(numbers, int(it.Entry().Line)-1) })
	return treetest.Render(t, d)
}

func TestAForkHasTheSubagentsUpToItsCut(t *testing.T) {
	s := treetest.Load(t, log(reply("", "c"), by("s", reply("INNER")), result("c", "done"), prompt("q")))
	treetest.Equal(t, "at the call", strings.Contains(treetest.Fork(t, s, idOf(1)), "INNER"), false)
	treetest.Equal(t, "at its result", strings.Contains(treetest.Fork(t, s, idOf(3)), "INNER"), true)
}

func TestAForkOfASubagentIsASessionOfItsOwn(t *testing.T) {
	order := with(prompt("order"), `"source":"agent-x"`)
	s := treetest.Load(t, log(reply("", "c"), by("s", order), by("s", reply("done")), result("c", "done")))
	fork := treetest.Fork(t, s, idOf(3))
	treetest.Equal(t, "the context", sent(t, fork), "user: order | assistant: done")
	treetest.Equal(t, "the first prompt", treetest.Load(t, fork).FirstPrompt, "order")
}

func TestWhatLaterTurnsReferToOutlivesItsOwnTurn(t *testing.T) {
	stored := log(asset, skill, with(prompt("first"), picture), with(prompt("second"), picture), useText)
	treetest.Equal(t, "the context", sent(t, without(t, stored, 3)), "user: second\n[image] | user: <SKILL")
	treetest.Equal(t, "an image that nothing needs", strings.Contains(without(t, stored, 3, 4), pixel), false)
}

// The client would send the message of a clearing only with the next prompt, and so after the reply.
func TestAConvertedSummaryComesBeforeTheReplyThatFollowsIt(t *testing.T) {
	source := treetest.Load(t, treetest.Lines(
		`{"type":"session","version":3,"id":"s","timestamp":"2026-03-01T10:00:00.000Z","cwd":"/shop"}`,
		`{"type":"message","id":"1","parentId":null,"message":{"role":"user","content":"q"}}`,
		`{"type":"compaction","id":"2","parentId":"1","summary":"SUMMARY","firstKeptEntryId":"2"}`,
		`{"type":"message","id":"3","parentId":"2","message":{"role":"assistant","content":[{"type":"text","text":"a"}]}}`,
	))
	d, _, err := convert.To(copilot.Format, source, source.Head, false)
	treetest.Must(t, err)
	converted := treetest.Render(t, d)
	const want = "compactionSummary: SUMMARY | assistant: a"
	treetest.Equal(t, "the context", sent(t, converted), want)
	treetest.Equal(t, "the copies of the summary", strings.Count(converted, "SUMMARY"), 1)
	treetest.Equal(t, "without what was compacted", sent(t, filtered(t, converted, surgery.Filter{DropCompacted: true})), want)
	treetest.Equal(t, "without the summary", sent(t, without(t, converted, 3)), "user: q | assistant: a")
	treetest.Clean(t, converted, check.Note)

	s := treetest.Load(t, converted)
	back, _, err := convert.To(source.Format, s, s.Head, false)
	treetest.Must(t, err)
	treetest.Equal(t, "the compactions after a round trip", strings.Count(treetest.Render(t, back), `"type":"compaction"`), 1)
}

func TestAGrantThatWasEndedStaysEnded(t *testing.T) {
	stored := log(prompt("1"), grant(true), prompt("2"), grant(false), prompt("3"))
	treetest.Equal(t, "the end of the grant", strings.Contains(without(t, stored, 3), `"allowAllPermissions":false`), true)
}

func TestDroppingPermissionsLeavesNoPower(t *testing.T) {
	s := treetest.Load(t, log(
		grant(true), event("session.schedule_created", `"id":1,"prompt":"POWER"`), event("session.mode_changed", `"newMode":"autopilot"`),
		with(skill, `"allowedTools":["POWER"]`), with(prompt("q"), `"agentMode":"autopilot"`),
		event("permission.completed", `"requestId":"r","result":{"kind":"approved-for-session","approval":"POWER"}`),
		event("session.resume", `"resumeTime":"x","eventCount":1,"remoteSteerable":true`),
	))
	treetest.Equal(t, "the count", s.Holds(tree.Permission), 7)
	d := s.Whole("").KeepIdentity()
	d.Drop = []tree.Kind{tree.Permission}
	imported := treetest.Render(t, d)
	for _, power := range []string{"POWER", "true", "autopilot", "for-session"} {
		treetest.Equal(t, power, strings.Contains(imported, power), false)
	}
	treetest.Clean(t, imported, check.Note)
}

// A repair would make such a grant valid.
func TestDroppingPermissionsReachesAMalformedGrant(t *testing.T) {
	s := treetest.Load(t, strings.Replace(log(prompt("q"), grant(true), reply("a")), idOf(2), "no UUID", 1))
	treetest.Equal(t, "the count", s.Holds(tree.Permission), 1)
	d := s.Whole("").KeepIdentity()
	d.Drop = []tree.Kind{tree.Permission}
	imported := treetest.Render(t, d)
	treetest.Equal(t, "the grant", strings.Contains(imported, "allowAll"), false)
	treetest.Equal(t, "the context", sent(t, imported), "user: q | assistant: a")
}

func TestWhatRunsIsKnownInAnyCase(t *testing.T) {
	treetest.Equal(t, "what it is", copilot.Format.(tree.Runner).Runs("Extensions/x/extension.mjs"), "extension")
}

func TestFiltersReachEveryCopy(t *testing.T) {
	long := strings.Repeat("x", 500) + "END"
	stored := log(
		asset, with(prompt("q"), picture+`,"transformedContent":"sent q"`),
		event("assistant.reasoning", `"reasoningId":"r","content":"THOUGHT"`),
		with(reply("a", "c"), `"reasoningText":"THOUGHT","reasoningOpaque":"THOUGHT"`),
		event("hook.start", `"hookInvocationId":"h","hookType":"postToolUse","input":%q`, long),
		event("tool.execution_complete", `"toolCallId":"c","success":true,"result":{"content":%q,"detailedContent":%q}`, long, long),
		event("model.messages_snapshot", `"messages":[%q,"THOUGHT",%q]`, long, pixel),
	)
	filters := map[string]surgery.Filter{pixel: {StripImages: true}, "THOUGHT": {StripThinking: true}, "END": {MaxResult: 100}}
	for gone, filter := range filters {
		slim := filtered(t, stored, filter)
		treetest.Equal(t, gone, strings.Contains(slim, gone), false)
		treetest.Clean(t, slim, check.Note)
	}
	first, _, _ := strings.Cut(sent(t, filtered(t, stored, surgery.Filter{StripImages: true})), " | ")
	treetest.Equal(t, "the prompt", first, "user: sent \nq\n[image removed]")
}
