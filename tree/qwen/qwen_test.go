package qwen_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sess/tree"
	"sess/tree/check"
	"sess/tree/convert"
	"sess/tree/internal/treetest"
	"sess/tree/qwen"
)

// bodies are the records that a test can name by a letter. %s is the record's argument.
var bodies = map[byte]string{
	'u': `"type":"user","message":{"role":"user","parts":[{"text":"%s"}]}`,
	'a': `"type":"assistant","message":{"role":"model","parts":[{"text":"%s"}]}`,
	'c': `"type":"assistant","message":{"role":"model","parts":[%s]}`,
	'r': `"type":"tool_result","message":{"role":"user","parts":[{"functionResponse":{"id":"%s","response":{"output":"ok"}}}]}`,
	't': `"type":"system","subtype":"custom_title","systemPayload":{"customTitle":"%s"}`,
	'f': `"type":"system","subtype":"session_artifact_event","systemPayload":{"name":"%s"}`,
	's': `"type":"system","subtype":"chat_compression","systemPayload":{"compressedHistory":[{"role":"user","parts":[{"text":"%s"}]}]}`,
	'l': `"type":"system","subtype":"slash_command",` +
		`"systemPayload":{"phase":"result","rawCommand":"%s","outputHistoryItems":[{"type":"assistant"}]}`,
	'g': `"type":"system","subtype":"goal_state","systemPayload":{"snapshot":{"goal":{"status":"%s"}}}`,
	'x': `"type":"%s"`,
}

// stored makes a file of words such as u:hello. Each hangs from the one before, or with <N from the Nth. c:1,2 makes two calls.
func stored(records string) string {
	var out strings.Builder
	for n, word := range strings.Fields(records) {
		argument, parent, _ := strings.Cut(word[2:], "<")
		if parent == "" {
			parent = fmt.Sprint(n)
		}
		if word[0] == 'c' {
			const opening = `{"functionCall":{"name":"ls","args":{},"id":"`
			argument = opening + strings.ReplaceAll(argument, ",", `"}},`+opening) + `"}}`
		}
		link := strings.Replace(`"`+parent+`"`, `"0"`, "null", 1)
		fmt.Fprintf(&out, `{"uuid":"%d","parentUuid":%s,"sessionId":"s","cwd":"/tmp",%s}`+"\n", n+1, link, fmt.Sprintf(bodies[word[0]], argument))
	}
	return out.String()
}

// sent lists the texts of the context. A call is >ID, a result <ID, and a made-up one ?ID.
func sent(t *testing.T, s *tree.Session) string {
	t.Helper()
	var words []string
	for m, err := range s.Format.Replay(s, s.Head) {
		switch {
		case err != nil:
			t.Fatal(err)
		case m.MadeUp:
			words = append(words, "?"+m.ToolCallID)
		case m.Role == tree.RoleToolResult:
			words = append(words, "<"+m.ToolCallID)
		default:
			for _, b := range m.Content {
				switch b.Type {
				case tree.ToolCall:
					words = append(words, ">"+b.ID)
				case tree.Text:
					words = append(words, b.Text.View())
				}
			}
		}
	}
	return strings.Join(words, " ")
}

func TestTheContextIsWhatTheClientSends(t *testing.T) {
	for records, want := range map[string]string{
		"u:q a:one a:two<1":               "q two",
		"u:q a:one f:page<1":              "q one",
		"u:q a:one x:note":                "q one",
		"u:q a:one x:note u:more":         "more",
		"u:q a:one s:summary u:more":      "summary more",
		"u:q c:1,2,3 r:3 u:more r:1":      "q >1 >2 >3 <3 ?2 <1 more",
		"u:q c:1 r:1 r:1 r:9":             "q >1 <1",
		"u:q c:1 r:1 c:1 r:1 a:done":      "q >1 <1 done",
		"u:q c:1 a:done r:1":              "q >1 ?1 done",
		"u:q a:one a: a:two u:more a:yes": "q more yes",
		"u:q a:one u:/about l:/about":     "q one",
		"u:/etc l:/about":                 "/etc",
	} {
		source := treetest.Load(t, stored(records))
		fork, _, err := source.Fork(source.Head, false)
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range []*tree.Session{source, treetest.Load(t, treetest.Render(t, fork))} {
			if got := sent(t, s); got != want {
				t.Errorf("%s: sends %q, want %q", records, got, want)
			}
		}
	}
}

func TestARepeatedTitleIsNoBranch(t *testing.T) {
	file := stored("u:q t:name a:one<1 t:name t:name<3 u:more<3")
	s := treetest.Load(t, file)
	if tips := s.Tips(); len(tips) != 1 || s.Name != "name" {
		t.Errorf("the tips are %v, and the name is %q", tips, s.Name)
	}
	if again := treetest.Render(t, s.Whole("").KeepIdentity()); again != file {
		t.Errorf("a copy differs:\n%s", again)
	}
}

func TestClaudeCodeAndQwenCodeKeepTheirOwnFiles(t *testing.T) {
	const links = `{"uuid":"a","parentUuid":null,"sessionId":"s","cwd":"/tmp",`
	for body, want := range map[string]string{
		`"type":"system","subtype":"slash_command","systemPayload":{}}`:   "qwen",
		`"type":"system","subtype":"anything","provenance":"system"}`:     "qwen",
		`"type":"user","message":{"role":"user","parts":[{"text":"x"}]}}`: "qwen",
		`"type":"system","subtype":"local_command","content":"x"}`:        "claude",
		`"type":"user","message":{"role":"user","content":"parts"}}`:      "claude",
	} {
		if got := treetest.Load(t, links+body+"\n").Agent; got != want {
			t.Errorf("%s is read as %s", body, got)
		}
	}
}

func TestAFolderHasADashForEachOtherUnit(t *testing.T) {
	if got, want := qwen.Format.Folder("/home/dev/My_app.v2/é😀", 0), filepath.Join("-home-dev-My-app-v2----", "chats"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAConversionAndItsBranchesKeepTheContext(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		source := treetest.Load(t, treetest.Pi(rng, treetest.Words()))
		draft, _, err := convert.To(qwen.Format, source, source.Head, true)
		if err != nil {
			t.Fatal(err)
		}
		file := treetest.Render(t, draft)
		treetest.Clean(t, file, check.Note)
		s := treetest.Load(t, file)
		if got, want := sent(t, s), sent(t, source); got != want {
			t.Fatalf("seed %d: sends\n%s\nwant\n%s", seed, got, want)
		}
		s.Head = rng.IntN(len(s.Entries))
		fork, _, err := s.Fork(s.Head, seed%2 == 0)
		if err != nil {
			t.Fatal(err)
		}
		forked := treetest.Load(t, treetest.Render(t, fork))
		if got, want := sent(t, forked), sent(t, s); got != want || slices.ContainsFunc(forked.Entries, isUnknownToClient) {
			t.Fatalf("seed %d: the fork sends\n%s\nwant\n%s", seed, got, want)
		}
	}
}

func isUnknownToClient(e tree.Entry) bool {
	return !slices.Contains([]string{"user", "assistant", "tool_result", "system"}, e.Type)
}

func TestDroppingPermissionsPausesAGoal(t *testing.T) {
	s := treetest.Load(t, stored("u:q g:complete g:active a:a"))
	treetest.Equal(t, "the count", s.Holds(tree.Permission), 1)
	d := s.Whole("").KeepIdentity()
	treetest.Equal(t, "a plain copy", treetest.Render(t, d), stored("u:q g:complete g:active a:a"))
	d.Drop = []tree.Kind{tree.Permission}
	treetest.Equal(t, "an import", treetest.Render(t, d), stored("u:q g:complete g:paused a:a"))
}

func TestWhatRunsIsKnownInAnyCase(t *testing.T) {
	treetest.Equal(t, "it is mere data", qwen.Format.(tree.Runner).Runs("agent-a.Meta.JSON") == "", false)
}
