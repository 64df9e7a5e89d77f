package agents_test

import (
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/agents"
	"sess/tree/check"
	"sess/tree/convert"
	"sess/tree/internal/treetest"
	"sess/tree/repair"
)

func FuzzPi(f *testing.F)     { fuzz(f, "pi/*.jsonl", "pi/*/*.jsonl", "pi-family/pi/*") }
func FuzzPrime(f *testing.F)  { fuzz(f, "prime-agent/agent/sessions/*", "pi-family/prime-agent/*") }
func FuzzOhMyPi(f *testing.F) { fuzz(f, "oh-my-pi/agent/sessions/*/*", "pi-family/oh-my-pi/*.jsonl") }
func FuzzClaude(f *testing.F) { fuzz(f, "claude-code/projects/*/*.jsonl") }
func FuzzCodex(f *testing.F)  { fuzz(f, "codex/home/sessions/*/*/*/*") }
func FuzzCopilot(f *testing.F) {
	fuzz(f, "copilot/home/*/*/events.jsonl", "copilot/live/*/*/events.jsonl")
}
func FuzzOpencode(f *testing.F) { fuzz(f, "opencode/*.json") }
func FuzzQwen(f *testing.F) {
	fuzz(f, "qwen/*/projects/*/chats/*", "qwen/*/projects/*/subagents/*/*.jsonl")
}
func FuzzGemini(f *testing.F) { fuzz(f, "gemini/home/tmp/*/chats/session-*") }

func fuzz(f *testing.F, patterns ...string) {
	f.Setenv("HOME", f.TempDir())
	f.Setenv("CODEX_HOME", "")
	searches := flag.Lookup("test.fuzz").Value.String() != ""
	if searches {
		limitShrinking(f)
	}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob("../../testdata/samples/" + pattern)
		for _, path := range paths {
			data, _ := os.ReadFile(path)
			// Long lines are mostly settings, and slow the search down.
			lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(data))), func(line string) bool {
				return len(line) > 1300 || strings.HasPrefix(line, `{"type":"api-`)
			})
			if searches && filepath.Ext(path) == ".jsonl" && len(lines) > 1 {
				addExcerpts(f, lines)
			} else {
				f.Add(strings.Join(lines, ""))
			}
		}
	}
	f.Fuzz(survives)
}

// limitShrinking overrules Go, which by default stops searching for a minute to shrink each input that reaches new code.
func limitShrinking(f *testing.F) {
	if limit := flag.Lookup("test.fuzzminimizetime"); limit.Value.String() == limit.DefValue {
		treetest.Must(f, limit.Value.Set("20x"))
	}
}

// addExcerpts makes several short seeds of a sample, each with its first line, since a trial takes as long as its input is.
func addExcerpts(f *testing.F, lines []string) {
	const length = 12
	for excerpt := range slices.Chunk(lines[1:], length) {
		f.Add(lines[0] + strings.Join(excerpt, ""))
	}
}

// survives demands that any input is refused by name or read consistently,
// and that all that sess writes from it is well formed and reads back.
func survives(t *testing.T, stored string) {
	refused := func(err error) bool {
		t.Helper()
		_, named := errors.AsType[*tree.Error](err)
		if _, limit := errors.AsType[*jsonl.LimitError](err); err != nil && !named && !limit && !strings.HasPrefix(stored, "\x1f\x8b") {
			t.Fatalf("an error without a cause: %v", err)
		}
		return err != nil
	}
	load := treetest.Loader(stored)
	s, err := load(tree.LoadOptions{Usage: true})
	if refused(err) {
		return
	}
	f, _ := jsonl.OpenStream("input", strings.NewReader(stored))
	summary, err := tree.Summarise(f, agents.All, true)
	if err != nil || summary.Messages != s.Messages || summary.EntryCount != len(s.Entries) {
		t.Fatalf("the summary %+v disagrees with the session %+v: %v", summary.Info, s.Info, err)
	}
	treetest.Context(t, s)
	_, err = check.File(load, nil)
	refused(err)
	var drafts []*tree.Draft
	if d, _, err := s.Fork(s.Head, false); !refused(err) {
		drafts = append(drafts, d)
	}
	if plan, err := repair.Plan(load, repair.Options{Guess: true, Cwd: "/"}); !refused(err) {
		drafts = append(drafts, plan.Draft)
	}
	for _, target := range agents.All {
		if !target.Traits().Converts || target == s.Format {
			continue
		}
		if d, _, err := convert.To(target, s, s.Head, true); !refused(err) {
			drafts = append(drafts, d)
		}
	}
	for _, d := range drafts {
		if refused(d.Render(io.Discard)) {
			continue
		}
		written := treetest.Render(t, d)
		for line := range strings.Lines(written) {
			if v, err := jsonl.Parse(line); err != nil || !v.IsObject() {
				t.Fatalf("wrote the line %q", line)
			}
		}
		treetest.Load(t, written)
	}
}
