// Package prime describes prime-agent's dialect of pi's format.
package prime

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/pi"
)

// Format is prime-agent's.
var Format tree.Format = &pi.Dialect{
	Layout:  layout{},
	Facts:   tree.Traits{Name: "prime-agent", Title: "prime-agent", Branches: true, Editable: true, LinksByPath: true},
	NoEdits: true,
	Claims: func(head []jsonl.Value) bool {
		return slices.ContainsFunc(head, func(v jsonl.Value) bool { return v.Get("rlmDepth").Exists() || v.Get("type").View() == "session_state" })
	},
	ReadHeader: readHeader,
	ReadEntry:  readEntry,
	WriteHeader: func(d *tree.Draft, header jsonl.Value) []jsonl.Value {
		// Without a depth, prime-agent rewrites the file. A fork keeps its source's.
		if !header.Get("rlmDepth").IsNumber() && !d.Same {
			header = jsonl.Set(header, 0, "rlmDepth")
		}
		return []jsonl.Value{header}
	},
	Refuse: func(s *tree.Session, _ tree.Note) error { return s.NeedUnheld() },
}

// readHeader tells a subagent, which is deeper than its parent, from a fork, which is not.
func readHeader(sc *tree.Scan, _ *pi.State, header jsonl.Value) {
	parent := header.Get("parentSession").View()
	if parent == "" || header.At("sess", "session").View() == sc.ID {
		return
	}
	sc.Link.ParentID = strings.Clone(cmp.Or(sc.Link.ParentID, tree.Stem(parent)))
	parentDepth := 0
	for dir := filepath.Dir(parent); strings.HasPrefix(filepath.Base(dir), "sub-"); dir = filepath.Dir(dir) {
		parentDepth++
	}
	if header.Get("rlmDepth").Int() > int64(parentDepth) {
		sc.Link.Kind, sc.Subagent = tree.Child, true
	}
}

var withheld = []string{"session_slash_command", "session_slash_command_result", "compaction_outcome", "refinement_outcome"}

func readEntry(sc *tree.Scan, state *pi.State, e *tree.Entry, record jsonl.Value) {
	switch {
	case e.Type == "session_state" || e.Type == "agent_status":
		e.Kind = tree.State
	case e.Kind == tree.Injected && slices.Contains(withheld, e.Tag):
		e.Flags |= tree.Withheld
	case e.Tag == "agent_message" && strings.HasPrefix(record.At("details", "id").View(), "spawn:"):
		sc.SetPrompt(record.At("details", "message").Or(record.Get("content")))
	case e.Type == "child_usage_attributed" && sc.WantsUsage():
		attribute(sc, state, e, record)
	}
}

// attribute separates a reply's own usage from its subagents'. The stored
// reply may or may not include theirs, but the aggregate always does.
func attribute(sc *tree.Scan, state *pi.State, e *tree.Entry, record jsonl.Value) {
	target := record.Get("targetId").Str()
	child, total := pi.ReadUsage(record, record.Get("childUsage"), e.ID, sc.Model), pi.ReadUsage(record, record.Get("aggregateUsage"), e.ID, "")
	if state.Children == nil {
		state.Children = map[string]tree.Usage{}
	}
	sum := state.Children[target]
	sum.Add(&child, 1)
	state.Children[target] = sum
	if own := pi.SpentBy(sc, target); own != nil {
		total.Add(&sum, -1)
		total.Key, total.Time, total.Model = own.Key, own.Time, own.Model
		*own = total
	}
	child.Flags |= tree.Delegated
	sc.Spend(child)
}

type layout struct{}

func agentDir() string {
	return cmp.Or(tree.AbsDir(os.Getenv("PRIME_AGENT_CODING_AGENT_DIR")), tree.Home(".prime", "agent"))
}

const artifacts = "session-artifacts"

func (layout) Stores() []tree.Store {
	stores := tree.StoreIn(agentDir(), "sessions")
	if dir := cmp.Or(os.Getenv("PRIME_AGENT_SESSION_DIR"), os.Getenv("PRIME_AGENT_CODING_AGENT_SESSION_DIR")); dir != "" {
		stores = []tree.Store{{Dir: tree.AbsDir(dir)}}
	}
	if len(stores) == 0 {
		return nil
	}
	return append(stores, tree.StoreIn(filepath.Dir(stores[0].Dir), artifacts)...)
}

func (layout) Folder(string, tree.Millis) string { return "" }

func (layout) FileName(id string, _ tree.Millis) string { return id + ".jsonl" }

func (l layout) Root(info *tree.Info) string {
	if before, _, ok := strings.Cut(info.Path, string(filepath.Separator)+artifacts+string(filepath.Separator)); ok {
		if stores := l.Stores(); len(stores) > 0 && filepath.Dir(stores[0].Dir) == before {
			return stores[0].Dir
		}
		return filepath.Join(before, "sessions")
	}
	if dir := filepath.Dir(info.Path); l.Arranged(dir) {
		return dir
	}
	return ""
}

func (layout) Arranged(dir string) bool {
	return filepath.Base(dir) == "sessions" && slices.Contains(tree.Names(filepath.Dir(dir)), artifacts)
}

// SideDir is a sibling of the session directory; in any other directory it is kept inside.
func (l layout) SideDir(path, id string) string {
	dir := filepath.Dir(path)
	if !tree.SafeID(id) || strings.Contains(dir, artifacts) {
		return ""
	}
	if filepath.Base(dir) == "sessions" || slices.Contains(l.Stores(), tree.Store{Dir: dir}) {
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, artifacts, id)
}

// Holder reads the lease. One whose process has gone, or whose number was reused, is dead.
func (l layout) Holder(info *tree.Info) string {
	lease := fmt.Sprintf("%x.lock", sha256.Sum256([]byte(tree.RealDir(info.Path))))
	for _, agent := range []string{filepath.Dir(cmp.Or(l.Root(info), filepath.Dir(info.Path))), agentDir()} {
		owner := jsonl.ReadSmall(filepath.Join(agent, "session-leases", lease, "owner.json"))
		pid := int(owner.Get("pid").Int())
		started, recorded := strings.CutPrefix(owner.Get("processStartId").View(), "proc:")
		if now := startOf(pid); tree.Alive(pid) && (!recorded || now == "" || now == started) {
			return fmt.Sprint("prime-agent, process ", pid)
		}
	}
	return ""
}

// startOf is field 22 of a process's stat, counted past its name, which may hold spaces.
func startOf(pid int) string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 19 {
		return fields[19]
	}
	return ""
}

func (layout) Resume(s *tree.Session, args []string) ([]string, error) {
	return append([]string{"prime-agent", "--resume", s.Path}, args...), nil
}
