package codex_test

import (
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"sess/tree"
	"sess/tree/codex"
	"sess/tree/internal/treetest"
)

const threadID = "01a23110-9500-7000-8000-000000000001"

func record(kind, payload string) string {
	return `{"timestamp":"2026-12-01T10:00:00.000Z","type":"` + kind + `","payload":` + payload + `}`
}

func userItem(text string) string {
	return `{"type":"message","role":"user","content":[{"type":"input_text","text":"` + text + `"}]}`
}

// prompt is stored twice: for the model, and as an event for the screen.
func prompt(text string) string {
	return record("response_item", userItem(text)) + "\n" + record("event_msg", `{"type":"user_message","message":"`+text+`"}`)
}

func reply(text string) string {
	return record("response_item", `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"`+text+`"}]}`)
}

// rollout holds the turn a, b and then the records.
func rollout(records ...string) string {
	header := record("session_meta", `{"id":"`+threadID+`","timestamp":"2026-12-01T10:00:00.000Z","cwd":"/tmp","source":"cli"}`)
	return treetest.Lines(append([]string{header, prompt("a"), reply("b")}, records...)...)
}

var rollback = record("event_msg", `{"type":"thread_rolled_back","num_turns":1}`)

func TestWhatCodexResumesWith(t *testing.T) {
	for _, c := range []struct{ rule, stored, want string }{
		{"items are sent and events are not", rollout(), "user: a | assistant: b"},
		{"a rollback takes whole turns back", rollout(prompt("c"), reply("d"), rollback, prompt("e")), "user: a | assistant: b | user: e"},
		{
			"a compaction brings the history that replaces all before it",
			rollout(record("compacted", `{"message":"","replacement_history":[`+userItem("kept")+`]}`), prompt("c")),
			"user: kept | user: c",
		},
	} {
		t.Run(c.rule, func(t *testing.T) { treetest.Resumes(t, "codex", c.stored, c.want) })
	}
}

func TestATurnThatWasRolledBackIsADeadBranch(t *testing.T) {
	s := treetest.Load(t, rollout(prompt("c"), reply("d"), rollback, prompt("e")))
	treetest.Equal(t, "tips", len(s.Tips()), 2)
}

func TestWhatTheClientSaysAsTheUserIsNoPrompt(t *testing.T) {
	s := treetest.Load(t, rollout(record("response_item", userItem("<environment_context>x</environment_context>")), prompt("c")))
	treetest.Equal(t, "prompts", len(s.Prompts(s.Head)), 2)
}

func TestARolloutIsFiledByLocalDayWhateverItsDirectory(t *testing.T) {
	created := tree.Millis(time.Date(2026, 12, 1, 10, 0, 0, 0, time.Local).UnixMilli())
	path := filepath.Join(codex.Format.Folder("/anywhere", created), codex.Format.FileName(threadID, created))
	treetest.Equal(t, "path", filepath.ToSlash(path), "2026/12/01/rollout-2026-12-01T10-00-00-"+threadID+".jsonl")
}

func TestPollingACommandCostsInProportionToItsOutput(t *testing.T) {
	printed := strings.Repeat("x", 2000)
	exchange := func(n int, tool, state string) string {
		id := `"call_id":"c` + strconv.Itoa(n) + `"`
		call := `{"type":"function_call",` + id + `,"name":"` + tool + `","arguments":"{\"cmd\":\"make\",\"session_id\":7}"}`
		output := `{"type":"function_call_output",` + id + `,"output":"Wall time: 1\n` + state + `\nOutput:\n` + printed + `"}`
		return record("response_item", call) + "\n" + record("response_item", output)
	}
	allocated := func(polls int) uint64 {
		const running = "Process running with session ID 7"
		records := []string{exchange(0, "exec_command", running)}
		for n := 1; n < polls; n++ {
			records = append(records, exchange(n, "write_stdin", running))
		}
		records = append(records, exchange(polls, "write_stdin", "Process exited with code 0"))
		s := treetest.Load(t, rollout(records...))
		see := codex.Format.(tree.Witness).Witness(s)
		var before, after runtime.MemStats
		var all []tree.Act
		runtime.ReadMemStats(&before)
		for i := range s.Entries {
			acts, err := see(&s.Entries[i])
			treetest.Must(t, err)
			all = append(all, acts...)
		}
		runtime.ReadMemStats(&after)
		if len(all) != 1 || all[0].Output.View() != strings.Repeat(printed, polls+1) {
			t.Fatalf("%d polls give %d acts, and not one with all of the output", polls, len(all))
		}
		return after.TotalAlloc - before.TotalAlloc
	}
	if one, ten := allocated(30), allocated(300); ten > 20*one {
		t.Errorf("ten times the polls allocate %d times as much", ten/one)
	}
}
