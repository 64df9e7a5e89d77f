package gemini_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/check"
	"sess/tree/gemini"
	"sess/tree/internal/treetest"
	"sess/tree/repair"
)

const seeds = 120

// sent reduces the context at an entry to a line for each text and call.
func sent(t *testing.T, s *tree.Session, leaf int) (lines []string) {
	t.Helper()
	for m, err := range s.Format.Replay(s, leaf) {
		if err != nil {
			t.Fatal(err)
		}
		for _, b := range m.Content {
			if b.Type == tree.ToolCall {
				lines = append(lines, "call "+b.ID)
			} else {
				lines = append(lines, m.Role+" "+b.Text.Str())
			}
		}
	}
	return lines
}

func resumesWith(t *testing.T, stored string, want []string) *tree.Session {
	t.Helper()
	s := treetest.Load(t, stored)
	if got := sent(t, s, s.Head); !slices.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q\nfrom\n%s", got, want, stored)
	}
	return s
}

func fork(t *testing.T, s *tree.Session, at int) string {
	t.Helper()
	d, _, err := s.Fork(at, false)
	if err != nil {
		t.Fatal(err)
	}
	return treetest.Render(t, d)
}

func history(s *tree.Session, leaf int) (ids []string) {
	for _, i := range s.Branch(leaf) {
		ids = append(ids, s.IDOf(i))
	}
	return ids
}

func TestAnySessionResumesAsItsClientLeftIt(t *testing.T) {
	for seed := range uint64(seeds) {
		w := scribble(seed)
		s := resumesWith(t, w.file.String(), w.sent())
		treetest.Clean(t, w.file.String(), check.Error)
		if tips := len(s.Tips()); tips > len(w.undone)+1 {
			t.Fatalf("seed %d: %d rewinds have left %d branches", seed, len(w.undone), tips)
		}
		if same := treetest.Render(t, s.Whole("").KeepIdentity()); same != w.file.String() {
			t.Fatalf("seed %d: the session itself is written as\n%s", seed, same)
		}
		branch := fork(t, s, s.Head)
		resumesWith(t, branch, w.sent())
		for _, text := range w.undone {
			if strings.Contains(branch, text) {
				t.Fatalf("seed %d: the fork holds %s, which was rewound:\n%s", seed, text, branch)
			}
		}
	}
}

func TestAForkAndASwitchResumeAsTheSessionDidThere(t *testing.T) {
	for seed := range uint64(seeds) {
		w := scribble(seed)
		s := treetest.Load(t, w.file.String())
		for _, stop := range w.stops {
			if got := sent(t, s, s.Index(stop.id)); !slices.Equal(got, stop.sent) {
				t.Fatalf("seed %d at %s: got %q, want %q", seed, stop.id, got, stop.sent)
			}
		}
		for at := range s.Entries {
			forked := resumesWith(t, fork(t, s, at), sent(t, s, at))
			if forked.ID == s.ID || !slices.Equal(history(forked, forked.Head), history(s, at)) || len(forked.Tips()) != 1 {
				t.Fatalf("seed %d: the fork at %s has another history:\n%s", seed, s.IDOf(at), fork(t, s, at))
			}
			_, records, err := s.Format.Amend(s, tree.Note{Kind: tree.Pointer, Target: s.IDOf(at)})
			if err != nil {
				t.Fatal(err)
			}
			if switched := resumesWith(t, w.file.String()+records[0].Raw()+"\n", sent(t, s, at)); switched.Head != at {
				t.Fatalf("seed %d: a switch to %s leads to %s", seed, s.IDOf(at), switched.IDOf(switched.Head))
			}
		}
	}
}

// An import and a pull rely on this to tell a copy that has gone on from one that has diverged.
func TestAFileThatGrowsOnlyGainsEntries(t *testing.T) {
	for seed := range uint64(seeds / 10) {
		stored := scribble(seed).file.String()
		whole := treetest.Load(t, stored)
		size := 0
		for line := range strings.Lines(stored) {
			size += len(line)
			for i, e := range treetest.Load(t, stored[:size]).Entries {
				if e.ID != whole.Entries[i].ID || e.Span != whole.Entries[i].Span {
					t.Fatalf("seed %d: entry %s changes after %d bytes", seed, e.ID, size)
				}
			}
		}
	}
}

func TestEachReplyIsCountedOnce(t *testing.T) {
	for seed := range uint64(seeds) {
		w := scribble(seed)
		f, _ := jsonl.OpenStream("input", strings.NewReader(w.file.String()))
		scan, err := tree.Summarise(f, tree.Formats{gemini.Format}, true)
		if err != nil || scan.Damaged {
			t.Fatalf("seed %d: damaged: %v", seed, err)
		}
		var total tree.Usage
		for i := range scan.Usage {
			total.Add(&scan.Usage[i], 1)
		}
		if n := int64(w.spent); total.Input != 6*n || total.CacheRead != 4*n || total.Output != 3*n {
			t.Fatalf("seed %d: %d replies come to %+v", seed, n, total)
		}
	}
}

// The index saves a decoder as JSON, and goes on with it when the file has grown.
func TestAListingGoesOnFromAnyLine(t *testing.T) {
	for seed := range uint64(seeds / 10) {
		stored := scribble(seed).file.String()
		whole := treetest.Load(t, stored)
		path := filepath.Join(t.TempDir(), "session.jsonl")
		var scan *tree.Scan
		size := 0
		for line := range strings.Lines(stored) {
			size += len(line)
			scan = scanOn(t, scan, path, stored[:size])
		}
		if scan.EntryCount != len(whole.Entries) || scan.Messages != whole.Messages || len(scan.Usage) != scribble(seed).spent {
			t.Fatalf("seed %d: line by line it is %+v, and as a whole %+v", seed, scan.Info, whole.Info)
		}
	}
}

func scanOn(t *testing.T, scan *tree.Scan, path, stored string) *tree.Scan {
	t.Helper()
	err := os.WriteFile(path, []byte(stored), 0o600)
	f, openErr := jsonl.Open(path)
	if err != nil || openErr != nil {
		t.Fatal(err, openErr)
	}
	defer f.Close()
	if scan == nil {
		scan, err = tree.Summarise(f, tree.Formats{gemini.Format}, true)
	} else {
		saved := jsonl.Encode(scan.Decoder).Raw()
		scan.Decoder = gemini.Format.NewDecoder()
		err = errors.Join(json.Unmarshal([]byte(saved), scan.Decoder), scan.Continue(f, gemini.Format))
	}
	if err != nil {
		t.Fatal(err)
	}
	return scan
}

func TestRepairBringsBackWhatAResumeErased(t *testing.T) {
	for seed := range uint64(seeds) {
		w := scribble(seed)
		var want []string
		for erasures := 1 + seed%2; erasures > 0; erasures-- {
			want = append(want, w.sent()...)
			w.header()
			w.list = []turn{w.context()}
			w.restate()
			if erasures > 1 || seed%4 > 1 {
				w.ask()
				w.resume()
			}
		}
		want = append(want, w.sent()...)
		plan, err := repair.Plan(treetest.Loader(w.file.String()), repair.Options{})
		if err != nil {
			t.Fatal(err)
		}
		repaired := treetest.Render(t, plan.Draft)
		s := resumesWith(t, repaired, want)
		treetest.Clean(t, repaired, check.Error)
		resumesWith(t, fork(t, s, s.Head), want)
	}
}

func TestSamplesResumeAsTheClientDid(t *testing.T) {
	const samples = "../../testdata/samples/gemini"
	for name, file := range jsonl.ReadSmall(samples + "/index.json").Members() {
		stored, err1 := os.ReadFile(filepath.Join(samples, file.View()))
		expected, err2 := os.ReadFile(filepath.Join(samples, "expected", name+".json"))
		contents, err3 := jsonl.Parse(strings.TrimSpace(string(expected)))
		if err1 != nil || err2 != nil || err3 != nil {
			t.Fatal(err1, err2, err3)
		}
		var want []string
		for content := range contents.Items() {
			for part := range content.Get("parts").Items() {
				want = append(want, lineOf(content.Get("role").View(), part))
			}
		}
		resumesWith(t, string(stored), want)
		treetest.Clean(t, string(stored), check.Note)
	}
}

func lineOf(role string, part jsonl.Value) string {
	said := part.Get("text").View()
	response := part.At("functionResponse", "response")
	switch {
	case part.Get("functionCall").Exists():
		return "call " + part.At("functionCall", "id").View()
	case response.Exists():
		return "toolResult " + response.Get("output").Or(response.Get("error")).View()
	case role == "model":
		return "assistant " + said
	case strings.HasPrefix(said, "<state_snapshot>"):
		return "compactionSummary " + said
	}
	return "user " + said
}

// A file that goes to standard output may end up among the chats, where the store cannot see to it.
func TestAnEmptyForkCountsAsAConversationByItself(t *testing.T) {
	s := treetest.Load(t, scribble(1).file.String())
	for generation := range 2 {
		stored := fork(t, s, tree.None)
		s = resumesWith(t, stored, nil)
		if !strings.Contains(stored, `"thoughts":[{`) {
			t.Fatalf("the client would delete fork %d:\n%s", generation, stored)
		}
	}
}
