// Command sweep puts every session in a directory through the installed commands,
// and reports each promise that they break, with the commands that show it.
// It only reads the directory. docs/sweep.md says what the promises are.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"sess/tree"
	"sess/tree/store"
)

type options struct {
	Dirs  []string `arg:"" name:"dir" type:"path" help:"Directories of sessions."`
	Bin   string   `required:"" type:"existingdir" help:"The directory that holds sess."`
	Judge string   `type:"existingfile" help:"A program that fails unless the real agent sends what sess shows for a file."`
	Share float64  `default:"0.05" help:"The share of the sessions that the judge gets."`
	Seed  uint64   `default:"1" help:"Chooses that share, and the turns that are edited."`
}

func main() {
	var o options
	kong.Parse(&o, kong.Name("sweep"))
	clean, err := o.run()
	if err != nil {
		fmt.Fprintln(os.Stderr, "sweep:", err)
		os.Exit(2)
	}
	if !clean {
		os.Exit(1)
	}
}

func (o *options) run() (clean bool, err error) {
	st := store.New(store.Options{NoIndex: true, Warn: func(err error) { fmt.Fprintln(os.Stderr, "sweep:", err) }})
	sessions, err := st.List(o.Dirs, false)
	if err != nil {
		return false, err
	}
	if len(sessions) == 0 {
		return false, fmt.Errorf("there is no session in %s", strings.Join(o.Dirs, " or "))
	}
	var sum totals
	err = store.Ordered(len(sessions), func(i int) *trial { return o.try(sessions[i].Path) }, func(_ int, t *trial) error {
		sum.add(t)
		fmt.Print(t.report())
		return t.failure
	})
	fmt.Println(sum)
	return sum.broken == 0, err
}

// dice depend on the file's name alone, so that a run over one file repeats what a run over many did with it.
func (o *options) dice(path string) *rand.Rand {
	return rand.New(rand.NewPCG(o.Seed, tree.UsageKey(store.NameOf(path))))
}

type totals struct{ sessions, written, judged, violations, broken int }

func (s *totals) add(t *trial) {
	s.sessions++
	s.written += t.written
	s.judged += t.judged
	s.violations += len(t.violations)
	s.broken += min(len(t.violations), 1)
}

func (s totals) String() string {
	return fmt.Sprintf("%s, %s written, %d resumed by agents: %s in %s", tree.Count(s.sessions, "session"),
		tree.Count(s.written, "file"), s.judged, tree.Count(s.violations, "violation"), tree.Count(s.broken, "session"))
}
