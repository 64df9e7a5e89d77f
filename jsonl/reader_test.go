package jsonl

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readAll(source io.Reader) (string, error) {
	f, err := OpenStream("input", source)
	if err != nil {
		return "", err
	}
	defer f.Close()
	r := NewReader(f, Mark{})
	defer r.Close()
	r.Accept = func(v Value) bool { return v.Get("id").Exists() }
	var found []string
	for r.Next() {
		if rec := r.Record(); rec.Flaws&Junk != 0 {
			found = append(found, fmt.Sprintf("junk@%d", rec.Line))
		} else if _, err := f.Record(rec.Span); err != nil {
			return "", err
		} else {
			found = append(found, fmt.Sprintf("%s@%d", rec.Get("id").Raw(), rec.Line))
		}
	}
	return strings.Join(found, " "), r.Err()
}

var framings = map[string]string{
	"{\"id\":1}\r\n\r\n{\"id\":2}":                             "1@1 2@3",
	bom + "{\"id\":1}\n" + bom + "{\"id\":2}\n":                "1@1 junk@2 2@2",
	"{\n \"id\": 1\n}\n{\n \"id\": 2\n}\n":                     "1@1 2@4",
	"[\n {\"id\":1},\n {\"id\":2}\n]\n":                        "1@2 2@3",
	"{\"id\":1}{\"id\":2}\n":                                   "1@1 2@1",
	"{\"id\":1,\"t\":\"ab{\"id\":2}\n{\"id\":3}\n":             "junk@1 2@1 3@2",
	"{\"id\":1,\"m\":\n{\"id\":2}\n{\"id\":3}\n":               "junk@1 2@2 3@3",
	"{\"id\":1,\"m\":[{\"id\":9},{\"x\":1}\n":                  "junk@1",
	"\x00\x00{\"id\":1}\nnull\n{\"id\":2":                      "junk@1 1@1 junk@2 junk@3",
	"{\x00\"\x00i\x00d\x00\"\x00:\x001\x00}\x00\n\x00":         "1@1",
	`{"id":1,"t":"` + strings.Repeat("x", 9<<20) + "\"}\n{}\n": "1@1 @2",
}

func TestFraming(t *testing.T) {
	for input, want := range framings {
		if got, err := readAll(strings.NewReader(input)); got != want || err != nil {
			t.Errorf("%.60q: got %q, %v; want %q", input, got, err, want)
		}
	}
}

// Whatever precedes it, an intact line is found.
func FuzzReader(f *testing.F) {
	for input := range framings {
		f.Add(input[:min(len(input), 100)])
	}
	f.Fuzz(func(t *testing.T, noise string) {
		got, err := readAll(strings.NewReader("{}\n" + noise + "\n{\"id\":777}\n"))
		if _, refused := errors.AsType[*LimitError](err); !refused && !strings.Contains(got, "777@") {
			t.Errorf("after %q: %q, %v", noise, got, err)
		}
	})
}

func TestPublishIsAllOrNone(t *testing.T) {
	dir := t.TempDir()
	taken := filepath.Join(dir, "taken")
	if err := errors.Join(os.WriteFile(taken, []byte("old"), 0o600), os.WriteFile(filepath.Join(dir, ".sess-1.tmp"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	first, _ := Stage(filepath.Join(dir, "new", "first"))
	second, _ := Stage(taken)
	if err := Publish(first, second); !errors.Is(err, fs.ErrExist) {
		t.Errorf("Publish = %v", err)
	}
	first.Discard()
	second.Discard()
	left, _ := os.ReadDir(dir)
	if old, _ := os.ReadFile(taken); len(left) != 1 || string(old) != "old" {
		t.Errorf("left %v holding %q", left, old)
	}
}

func TestKeptRecordsOutlastTheRestOfTheFile(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 40 {
		var want []string
		for n := range 1 + random.IntN(8) {
			size := random.IntN(4*bufferSize) >> random.IntN(8)
			want = append(want, fmt.Sprintf(`{"t":"%s","id":%d}`, strings.Repeat(fmt.Sprint(n), size), n))
		}
		gap := []string{"\n", "", "\njunk\n"}[random.IntN(3)]
		for n, got := range keepAll(t, strings.Join(want, gap), len(want)) {
			if got.Raw() != want[n] || got.Get("id").Raw() != fmt.Sprint(n) {
				t.Fatalf("record %d of %d, parted by %q, has changed", n, len(want), gap)
			}
		}
	}
}

// keepAll reads a text that has that many records. They last until the test ends.
func keepAll(t *testing.T, text string, records int) (kept []Value) {
	t.Helper()
	f, err := OpenStream("input", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	r := NewReader(f, Mark{})
	t.Cleanup(r.Close)
	for r.Next() {
		if r.Record().Flaws&Junk == 0 {
			kept = append(kept, r.Keep())
		}
	}
	if len(kept) != records {
		t.Fatalf("%d records, want %d: %v", len(kept), records, r.Err())
	}
	return kept
}
