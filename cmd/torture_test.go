//go:build unix

package cmd_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"sess/tree/store"
)

var kills = flag.Int("kills", 40, "how many runs to kill at a random moment")

// Every command that writes. Each runs in a copy of the same world.
var writers = []string{
	"sess-branch store/s.jsonl --count 2 --name twin",
	"sess-branch store/s.jsonl:u2 --before --prompt-file out/prompt --cwd new",
	"sess-import --cwd new incoming/claude",
	"sess-import incoming/longer.jsonl",
	"sess-import --to codex store/s.jsonl",
	"sess-export --to html store/s.jsonl -o out/page.html",
	"sess-new --parent store/s.jsonl --summary-of store/s.jsonl",
	"sess-switch store/s.jsonl:u2",
	"sess-name store/s.jsonl renamed",
	"sess-label store/s.jsonl:u1 first",
	"sess-policy store/s.jsonl --deny a/b",
	"sess-resume --print store/s.jsonl:u2",
	"sess-repair store/torn.jsonl",
	"sess-repair --in-place store/torn.jsonl",
	"sess-rebase store/s.jsonl --drop u1",
	"sess-filter --in-place --redact-pattern tax store/s.jsonl",
	"sess-mv old new",
	"sess-rm --reparent store/s.jsonl",
	"sess-rm --restore trashed",
}

const setUp = `mkdir store old new out incoming incoming/claude
sed "1s|/tmp|$PWD/old|; 4s|total|$(head -c 100000 /dev/zero | tr '\0' x)|" "$S/pi/healthy.jsonl" > incoming/longer.jsonl
head -7 incoming/longer.jsonl > store/s.jsonl
sed s/-1111-/-2222-/ "$S/pi/damaged/torn-then-glued.jsonl" > store/torn.jsonl
echo earlier > out/prompt
cp -r "$S"/claude-code/projects/*/00000005* incoming/claude
sess-branch store/s.jsonl -o store/child.jsonl
sess-rm "$(sess-new --name trashed --summary-of store/s.jsonl)"`

type world struct {
	*testing.T
	dir     string
	far     string // a directory on another file system that belongs to it, or ""
	before  map[string][]byte
	mayTear bool // a SIGKILL can cut an append short
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, dir: t.TempDir()}
	w.must(setUp)
	w.before = w.files()
	return w
}

func (w *world) command(line string, env ...string) *exec.Cmd {
	cmd := exec.Command("bash", shellArgs(line)...)
	cmd.Dir = w.dir
	cmd.Env = slices.Concat(env, inherited(), []string{
		"S=" + samples, "HOME=" + w.dir, "SESS_DIR=" + w.dir + "/store", "SESS_CACHE=/dev/null/none", "PATH=" + bin(w.T) + ":/usr/bin:/bin",
	})
	return cmd
}

func (w *world) must(line string) string {
	w.Helper()
	out, err := w.command(line).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		w.Fatalf("%s: %v\n%s%s", line, err, out, exit.Stderr)
	}
	return string(out)
}

func (w *world) files() map[string][]byte {
	files := map[string][]byte{}
	for _, dir := range []string{w.dir, w.far} {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path], _ = os.ReadFile(path)
			}
			return nil
		})
	}
	return files
}

func (w *world) reset() {
	_ = os.RemoveAll(w.dir)
	_ = os.RemoveAll(w.far)
	for _, dir := range []string{"old", "new", "out"} {
		_ = os.MkdirAll(filepath.Join(w.dir, dir), 0o700)
	}
	for path, content := range w.before {
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		_ = os.WriteFile(path, content, 0o600)
	}
}

// shapes are the line counts of the files that an agent would take for sessions.
func (w *world) shapes() (shapes []int) {
	for path, content := range w.files() {
		if store.Candidate(path) && !bytes.Equal(content, w.before[path]) {
			if w.mayTear && cutAtPageEnd(w.before[path], content) {
				continue
			}
			for line := range bytes.Lines(content) {
				if !gjson.ValidBytes(line) {
					w.Fatalf("%s has the partial line %.80q", path, line)
				}
			}
			shapes = append(shapes, bytes.Count(content, []byte("\n")))
		}
	}
	return shapes
}

// cutAtPageEnd reports whether now is what a killed append can leave. The
// kernel copies a write page by page, and looks for a SIGKILL before each.
func cutAtPageEnd(old, now []byte) bool {
	return old != nil && bytes.HasPrefix(now, old) && len(now)%os.Getpagesize() == 0
}

// unchanged checks that a command that failed has left every file as it was.
func (w *world) unchanged(how string) {
	after := w.files()
	for path := range after {
		if _, known := w.before[path]; !known && len(after[path]) > 0 {
			w.Fatalf("%s: it left %s", how, path)
		}
	}
	for path, content := range w.before {
		if now, there := after[path]; !there || !bytes.Equal(now, content) {
			w.Fatalf("%s: it changed %s", how, path)
		}
	}
}

// recovers checks the guarantees after a run that was cut short. Whole is what a good run writes.
func (w *world) recovers(line, how string, whole []int) {
	after := slices.Collect(maps.Values(w.files()))
	// Once the fork is there, its prompt has replaced the earlier one, as was asked.
	promptWritten := strings.Contains(line, "--prompt-file") && len(w.shapes()) > 0
	for path, content := range w.before {
		if promptWritten && filepath.Base(path) == "prompt" {
			continue
		}
		if filepath.Base(path) != "manifest" && !slices.ContainsFunc(after, func(now []byte) bool { return bytes.HasPrefix(now, content) }) {
			w.Fatalf("%s: %s is lost", how, path)
		}
	}
	for _, shape := range w.shapes() {
		if !slices.Contains(whole, shape) {
			w.Fatalf("%s: a session of %d lines is visible; whole ones have %v", how, shape, whole)
		}
	}
	// The run may have got far enough that the next finds its source gone, or its output there.
	w.must(line + " || [ $? = 3 ] || [ -f out/page.html ]")
	for path := range w.files() {
		if strings.HasSuffix(path, ".tmp") {
			w.Fatalf("%s: the next run left %s", how, path)
		}
	}
}

func forWriters(t *testing.T, test func(w *world, line string, whole []int, took time.Duration)) {
	for _, line := range writers {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			w, start := newWorld(t), time.Now()
			w.must(line)
			took := time.Since(start)
			test(w, line, w.shapes(), took)
		})
	}
}

func TestFailingAtEachStep(t *testing.T) {
	forWriters(t, func(w *world, line string, whole []int, _ time.Duration) {
		for _, fault := range []string{"fail", "kill"} {
			for step := 1; ; step++ {
				w.reset()
				how := fmt.Sprint("SESS_FAULT=", fault, ":", step)
				cmd := w.command("exec "+line, how)
				out, _ := cmd.CombinedOutput()
				if !bytes.Contains(out, []byte("injected fault")) {
					if step == 1 {
						w.Fatal("no step can fail")
					}
					break
				}
				// Once a file has moved, a directory that will not sync is no reason to fail.
				moved := (strings.HasPrefix(line, "sess-rm") || strings.HasPrefix(line, "sess-mv")) && bytes.Contains(out, []byte("fault: sync"))
				if code := cmd.ProcessState.ExitCode(); fault == "fail" && code != 7 && (code != 0 || !moved) {
					w.Fatalf("%s: exit status %d\n%s", how, code, out)
				}
				if fault == "fail" && cmd.ProcessState.ExitCode() != 0 {
					w.unchanged(how)
				}
				w.recovers(line, how, whole)
			}
		}
	})
}

func TestFailingForReal(t *testing.T) {
	forWriters(t, func(w *world, line string, whole []int, _ time.Duration) {
		w.reset()
		_ = w.command("ulimit -f 1; exec " + line).Run() // a small enough change succeeds
		w.recovers(line, "file size limit", whole)

		w.reset()
		w.must("chmod -R a+rX,a-w . && chmod a+rx .. " + bin(w.T))
		cmd := w.command("exec " + line)
		if os.Getuid() == 0 { // nothing is read-only to root
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		out, err := cmd.CombinedOutput()
		w.must("chmod -R u+w .")
		if cmd.ProcessState == nil {
			w.Skip("cannot run as another user:", err)
		}
		if code := cmd.ProcessState.ExitCode(); code != 7 || len(w.shapes()) > 0 {
			w.Fatalf("read-only: exit status %d\n%s", code, out)
		}
		w.recovers(line, "read-only", whole)
	})
}

func TestKilledAtRandom(t *testing.T) {
	forWriters(t, func(w *world, line string, whole []int, took time.Duration) {
		w.mayTear = true
		rng := rand.New(rand.NewPCG(uint64(len(line)), 8))
		for killed, tries := 0, 0; killed*len(writers) < *kills && tries < 10**kills; tries++ {
			w.reset()
			cmd, delay := w.command("exec "+line), time.Duration(rng.Int64N(int64(took)))
			if err := cmd.Start(); err != nil {
				w.Fatal(err)
			}
			time.Sleep(delay)
			_ = cmd.Process.Kill()
			if cmd.Wait() != nil {
				killed++
			} else {
				took = took * 9 / 10 // it had finished
			}
			w.recovers(line, fmt.Sprint("killed after ", delay), whole)
		}
	})
}

// A random kill seldom tears an append, so this cuts each one short by hand.
// A torn policy is not here: it refuses everything until someone corrects it.
func TestKilledWithinAnAppend(t *testing.T) {
	const state = `sess-show --context store/s.jsonl
		sess-name store/s.jsonl || [ $? = 1 ]
		sess-label store/s.jsonl:u1 || [ $? = 1 ]`
	for _, line := range []string{
		"sess-import incoming/longer.jsonl",
		"sess-switch store/s.jsonl:u2",
		"sess-name store/s.jsonl renamed",
		"sess-label store/s.jsonl:u1 first",
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			path := filepath.Join(w.dir, "store/s.jsonl")
			untouched := w.must(state)
			w.must(line)
			whole, want := w.files()[path], w.must(state)
			if want == untouched {
				t.Fatal("the command has no effect that this test sees")
			}
			start, end := len(w.before[path]), len(whole)
			for _, cut := range []int{start + 1, (start + end) / 2, end - 2, end - 1} {
				w.reset()
				if err := os.WriteFile(path, whole[:cut], 0o600); err != nil {
					t.Fatal(err)
				}
				w.must(line)
				if !bytes.HasPrefix(w.files()[path], whole[:cut]) {
					t.Errorf("cut %d bytes before its end: the next run did more than append", end-cut)
				}
				if got := w.must(state); got != want {
					t.Errorf("cut %d bytes before its end: the next run gives\n%.2000s\nand not\n%.2000s", end-cut, got, want)
				}
			}
		})
	}
}

// An agent appends as pi does: it opens the file anew for each line, and keeps its leaf in memory.
func TestAgainstALiveWriter(t *testing.T) {
	w := newWorld(t)
	live := filepath.Join(w.dir, "store/s.jsonl")
	watcher := w.command("exec sess-watch --json > events")
	if err := watcher.Start(); err != nil {
		t.Fatal(err)
	}
	written, leaf := []string{}, "e0000006"
	appendLine := func(line string) {
		f, err := os.OpenFile(live, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err == nil {
			_, err = f.WriteString(line + "\n")
			err = errors.Join(err, f.Close())
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for round := range 8 + *kills/25 {
		appendLine(`{"torn`) // something to repair
		done := make(chan string, 1)
		go func() {
			out, err := w.command(`sess-branch store/s.jsonl & a=$!; sess-name store/s.jsonl n & b=$!; sess-label store/s.jsonl:u1 l & c=$!
				sess-repair --in-place store/s.jsonl || case $? in 1|6) ;; *) exit 1;; esac; wait $a; wait $b; wait $c`).CombinedOutput()
			if err == nil {
				out = nil
			}
			done <- string(out)
		}()
		// In some rounds the agent falls silent while the commands are still at work.
		for n := 0; len(done) == 0 && (round%2 == 0 || n < 10*round); n++ {
			id := fmt.Sprint("w", len(written))
			appendLine(fmt.Sprintf(`{"type":"message","id":%q,"parentId":%q,"message":{"role":"user","content":"x"}}`, id, leaf))
			written, leaf = append(written, id), id
			time.Sleep(300 * time.Microsecond)
		}
		if out := <-done; out != "" {
			t.Fatal(out)
		}
		for _, command := range []string{"sess-show --json", "sess-tree --json"} {
			var got []string
			for line := range strings.Lines(w.must(command + " store/s.jsonl")) {
				if id := gjson.Get(line, "id").Str; id[0] == 'w' {
					got = append(got, id)
				}
			}
			if !slices.Equal(got, written) {
				t.Fatalf("round %d: %s has %d of the %d lines, or another order", round, command, len(got), len(written))
			}
		}
	}
	w.must("sess-check --disable duplicate-session $(sess-ls --children-of store/s.jsonl) store/s.jsonl")
	if err := errors.Join(watcher.Process.Signal(syscall.SIGTERM), watcher.Wait()); err != nil {
		t.Fatal("the watcher:", err)
	}
	if indexed := w.must("grep /s.jsonl.,.session events | tail -1"); gjson.Get(indexed, "session.messages").Int() != int64(6+len(written)) {
		t.Fatalf("after %d lines the watcher last said %s", len(written), indexed)
	}
}
