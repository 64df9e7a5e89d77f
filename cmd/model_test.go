//go:build unix

package cmd_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	runs      = flag.Int("runs", 60, "how many runs of random commands at once")
	firstSeed = flag.Int("seed", 0, "the seed of the first of them")
)

const (
	claudeID = "00000005-0000-4000-8000-000000000005"
	piID     = "00000001-1111"
)

// Two units in their agents' stores, one with a damaged line and one with side files, and files of the user's own among them.
const unitsSetUp = `mkdir old new incoming
sed "1s|/tmp|$PWD/old|" "$S/pi/healthy.jsonl" > incoming/pi.jsonl
pi=$(sess-import incoming/pi.jsonl)
sess-branch "$pi:u2" --name fork > /dev/null
echo '{"damaged line' >> "$pi"
cp -r "$S"/claude-code/projects/*/00000005* incoming
chmod -R u+w incoming
mkdir incoming/` + claudeID + `/tool-results
echo 'spilled output' > incoming/` + claudeID + `/tool-results/out.txt
claude=$(sess-import --cwd old incoming/` + claudeID + `.jsonl)
echo 'and more of it' >> incoming/` + claudeID + `/tool-results/out.txt
mkdir -p "${pi%.jsonl}" trash/20260301T100000-ABCDEFGH
for dir in "${pi%.jsonl}" "$(dirname "$claude")" trash/20260301T100000-ABCDEFGH; do echo mine > "$dir/foreign.txt"; done
echo "$pi"`

// A move is a command, and a shell test that must hold afterwards if it succeeded. N stands for a word of its own.
type move struct{ command, effect string }

var moves = []move{
	{"sess-label " + piID + ":u1 N", `holds ` + piID + ` '"label":"N"'`},
	{"sess-name " + piID + " N", `holds ` + piID + ` '"name":"N"'`},
	{"sess-name " + claudeID + " N", `holds ` + claudeID + ` '"customTitle":"N"'`},
	{"sess-policy " + piID + " --deny a/b", "sess-policy --json " + piID + " | grep -q a/b"},
	{"sess-policy " + piID + " --max-depth 9", "sess-policy --json " + piID + ` | grep -q '"maxDepth":9'`},
	{"sess-branch " + piID + " --name N", "sess-ls N"},
	{"sess-filter --in-place --prune e0000007 " + piID, ""},
	{"sess-filter --in-place --redact-pattern spilled " + claudeID, ""},
	{"sess-repair --in-place " + piID, ""},
	{"sess-mv old new", ""},
	{"sess-mv new old", ""},
	{"sess-rm " + claudeID, ""},
	{"sess-rm --reparent " + piID, ""},
	{"sess-rm --recursive " + piID, ""},
	{"sess-rm --restore trashed", "sess-ls trashed"},
	{"sess-import --cwd old incoming/grown", ""},
}

// A model is a world of whole units, and what must stay true of it.
type model struct {
	*world
	piName string
	env    []string
	log    []string
}

// Random commands run at once. Some fail, some are killed, and an agent appends meanwhile.
func TestCommandsAtOnceLoseNothing(t *testing.T) {
	var next atomic.Int64
	for worker := range runtime.NumCPU() {
		t.Run(fmt.Sprint(worker), func(t *testing.T) {
			t.Parallel()
			m := newModel(t, worker%2 == 1)
			for run := next.Add(1) - 1; run < int64(*runs); run = next.Add(1) - 1 {
				m.run(uint64(*firstSeed) + uint64(run))
			}
		})
	}
}

func newModel(t *testing.T, farTrash bool) *model {
	m := &model{world: &world{T: t, dir: t.TempDir()}}
	m.env = []string{"SESS_DIR=", "SESS_TRASH=" + m.dir + "/trash"}
	if far, err := os.MkdirTemp("/dev/shm", "sess"); err == nil { // another file system, where there is one
		t.Cleanup(func() { _ = os.RemoveAll(far) })
		if farTrash {
			m.far = far
			m.env[1] = "SESS_TRASH=" + far
		}
	}
	m.piName = filepath.Base(strings.TrimSpace(m.shell(unitsSetUp)))
	m.shell(`mkdir incoming/grown; cp -r incoming/` + claudeID + `* incoming/grown
		sess-rm "$(sess-new --cwd . --name trashed)"`)
	m.before = m.files()
	return m
}

func (m *model) start(line string, env ...string) *exec.Cmd {
	cmd := m.command(line, env...)
	cmd.Env = append(cmd.Env, m.env...)
	return cmd
}

// holds looks for a text in a session, or in the trash, where a session stays if an import has taken its place.
const holds = `holds() { grep -qF -- "$2" "$(sess-ls "$1")" "$SESS_TRASH"/*/session.trashed; }; `

// held looks for a text in the backups of pi's sessions.
const held = `held() { grep -rqF --include='*.orig' -- "$2" .pi; }; `

func (m *model) shell(line string) string {
	m.Helper()
	out, err := m.start("set -e; " + holds + held + line).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		m.fail("%s: %v\n%s%s", line, err, out, exit.Stderr)
	}
	return string(out)
}

func (m *model) fail(format string, args ...any) {
	m.Helper()
	paths := slices.Sorted(maps.Keys(m.files()))
	m.Fatalf("%s\n%s\nfiles:\n%s", fmt.Sprintf(format, args...), strings.Join(m.log, "\n"), strings.Join(paths, "\n"))
}

// An outcome is how one command ended.
type outcome struct {
	move
	kind   int // its index among the moves
	status int
	killed bool
	output []byte
}

func anyPrunes(outcomes []outcome) bool {
	return slices.ContainsFunc(outcomes, func(o outcome) bool { return strings.Contains(o.command, "--prune") })
}

// effectAmong allows for a prune, which keeps only the latest name and label. One that another has replaced is then in the backup.
func (o outcome) effectAmong(all []outcome) string {
	effect := o.effect
	text, isStored := strings.CutPrefix(o.effect, "holds ")
	for _, other := range all {
		if isStored && anyPrunes(all) && other.kind == o.kind && other.effect != o.effect {
			effect += " || { " + other.effect + " && held " + text + "; }"
		}
	}
	return effect
}

func (m *model) run(seed uint64) {
	m.reset()
	m.log = []string{fmt.Sprint("-seed ", seed)}
	rng := rand.New(rand.NewPCG(seed, 13))
	outcomes := make([]outcome, 2+rng.IntN(3))
	for i := range outcomes {
		word := strings.NewReplacer("N", fmt.Sprint("word", i))
		outcomes[i].kind = rng.IntN(len(moves))
		chosen := moves[outcomes[i].kind]
		outcomes[i].move = move{word.Replace(chosen.command), word.Replace(chosen.effect)}
	}
	prunes := anyPrunes(outcomes)
	var commands sync.WaitGroup
	for i := range outcomes {
		own := rand.New(rand.NewPCG(rng.Uint64(), 0))
		commands.Go(func() { m.play(&outcomes[i], own) })
	}
	done := make(chan struct{})
	var written []string
	var agent sync.WaitGroup
	if rng.IntN(2) == 0 && !prunes { // pruning is meant to take the agent's lines away
		agent.Go(func() { written = m.appendUntil(done) })
	}
	commands.Wait()
	close(done)
	agent.Wait()
	for _, o := range outcomes {
		m.log = append(m.log, fmt.Sprintf("%s: status %d\n%s", o.command, o.status, o.output))
	}
	m.checkBytes(written)
	m.checkUnits(outcomes, written)
}

func (m *model) play(o *outcome, rng *rand.Rand) {
	time.Sleep(time.Duration(rng.IntN(30)) * time.Millisecond)
	fault := []string{"", "", "fail", "kill", "signal"}[rng.IntN(5)]
	cmd := m.start("exec "+o.command, fmt.Sprint("SESS_FAULT=", fault, ":", 1+rng.IntN(12)))
	if fault == "" || fault == "signal" {
		cmd = m.start("exec " + o.command)
	}
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		m.Error(err)
		return
	}
	if fault == "signal" {
		defer time.AfterFunc(time.Duration(rng.IntN(80))*time.Millisecond, func() { _ = cmd.Process.Kill() }).Stop()
	}
	_ = cmd.Wait()
	o.status, o.output = cmd.ProcessState.ExitCode(), output.Bytes()
	o.killed = o.status < 0 || o.status > 128
}

// appendUntil appends as pi does, to the session wherever it is. It returns the ids of its lines.
func (m *model) appendUntil(done chan struct{}) (written []string) {
	for leaf := "e0000008"; ; time.Sleep(2 * time.Millisecond) {
		select {
		case <-done:
			return written
		default:
		}
		paths, _ := filepath.Glob(filepath.Join(m.dir, ".pi/agent/sessions/*", m.piName))
		if len(paths) != 1 {
			continue
		}
		f, err := os.OpenFile(paths[0], os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			continue
		}
		id := fmt.Sprint("live", len(written))
		_, err = fmt.Fprintf(f, `{"type":"message","id":%q,"parentId":%q,"message":{"role":"user","content":"x"}}`+"\n", id, leaf)
		if errors.Join(err, f.Close()) == nil {
			written, leaf = append(written, id), id
		}
	}
}

// checkBytes finds every byte somewhere, and the user's own files untouched.
func (m *model) checkBytes(written []string) {
	after := m.files()
	contents := slices.Collect(maps.Values(after))
	for path, content := range m.before {
		isKept := func(now []byte) bool { return bytes.HasPrefix(now, content) }
		switch name := filepath.Base(path); {
		case name == "foreign.txt" || strings.Contains(path, "/incoming/"):
			if !bytes.Equal(after[path], content) {
				m.fail("%s was touched", path)
			}
		case name != "manifest" && !slices.ContainsFunc(contents, isKept):
			m.fail("%s is lost", path)
		}
	}
	all := bytes.Join(contents, nil)
	for _, id := range written {
		if !bytes.Contains(all, fmt.Appendf(nil, `"id":%q`, id)) {
			m.fail("the agent's line %s is lost", id)
		}
	}
}

// recovery is what a user would do next: take everything out of the trash, and run the move again.
const recovery = `sess-rm --list | sort -u | while read -r path; do sess-rm --restore "$path" || [ $? = 3 ] || [ -f "$path" ]; done
sess-mv old new; sess-mv new new`

// excuseGaps takes out of the report each gap that a kill may leave: an agent's line that is in a backup only.
const excuseGaps = `for id in $(sed -n 's/.*"parent \(live[0-9]*\) is not in the file.*/\1/p' report); do
	held ` + piID + ` "\"id\":\"$id\""
	sed -i.was "/\"parent $id is not in the file/d" report
done`

// checkUnits recovers, and then finds each unit whole, with every change that was reported as made.
func (m *model) checkUnits(outcomes []outcome, written []string) {
	m.shell(recovery)
	m.shell(`dir=$(dirname "$(sess-ls ` + claudeID + `)")/` + claudeID + `
		grep -q output "$dir/tool-results/out.txt"; ls "$dir"/subagents/*.jsonl "$dir"/subagents/*.meta.json
		sess-show ` + piID + `:u1 > /dev/null; sess-ls fork
		sess-check --disable missing-cwd --json > report || true`)
	anyKilled := slices.ContainsFunc(outcomes, func(o outcome) bool { return o.killed })
	if anyKilled {
		m.shell(excuseGaps)
	}
	m.shell(`! grep -E '"rule":"(dangling-parent|wrong-folder)"' report`)
	for _, o := range outcomes {
		if o.status == 0 && o.effect != "" {
			m.shell(o.effectAmong(outcomes))
		}
	}
	if anyKilled {
		return // the last lines before a kill may be in a backup only
	}
	tree := m.shell("sess-tree --json " + piID)
	for _, id := range written {
		if !strings.Contains(tree, fmt.Sprintf(`"id":%q`, id)) {
			m.fail("the agent's line %s is not in the session", id)
		}
	}
}
