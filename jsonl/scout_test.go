package jsonl

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// A sighting is all that a reader tells of one record.
type sighting struct {
	Span
	flaws   Flaw
	id, end string
	mark    Mark
}

// sightings reads a file, and counts the records that came from scouts.
func sightings(t *testing.T, path string, processors int) (seen []sighting, scouted int) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(processors))
	f, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	r := NewReader(f, Mark{})
	defer r.Close()
	for more := true; more; {
		more = r.Next()
		mark, _ := r.Mark()
		if rec := r.Record(); more {
			seen = append(seen, sighting{rec.Span, rec.Flaws, rec.Get("id").Clone().Raw(), rec.Get("end").Str(), mark})
		} else {
			seen = append(seen, sighting{mark: mark})
		}
		if r.scouts != nil {
			scouted++
		}
	}
	if r.Err() != nil {
		t.Fatal(r.Err())
	}
	return seen, scouted
}

func TestScoutsChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	filler := strings.Repeat("x", 2*blockSize)
	var text strings.Builder
	addClean := func(size int) {
		for goal := text.Len() + size; text.Len() < goal; {
			key := []string{"id", `\u0069d`}[random.IntN(2)]
			last := []string{"plain", `\ud800`}[random.IntN(2)]
			ending := []string{"\n", " \r\n"}[random.IntN(2)]
			fmt.Fprintf(&text, `{"%s":%d,"t":["%s"],"end":"%s"}%s`, key, text.Len(), filler[:random.IntN(20_000)], last, ending)
		}
	}
	obstacles := []string{"\n", "{\n\"id\":1\n}\n", "{\"id\":1}{\"id\":2}\n", "{\"id\":1,\"m\":\n", "[1]\n", `{"t":"` + filler + "\"}\n"}
	for _, obstacle := range obstacles {
		addClean(scoutsRest + blockSize + random.IntN(blockSize))
		text.WriteString(obstacle)
	}
	addClean(scoutsRest + scoutingPays + blockSize)
	path := filepath.Join(t.TempDir(), "large")
	if err := os.WriteFile(path, []byte(text.String()+`{"id":"last"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	alone, _ := sightings(t, path, 1)
	helped, scouted := sightings(t, path, 2)
	if scouted < len(helped)/2 {
		t.Errorf("scouts read only %d of %d records", scouted, len(helped))
	}
	if !slices.Equal(alone, helped) {
		t.Errorf("the %d records read with scouts differ from the %d read without", len(helped), len(alone))
	}
}
