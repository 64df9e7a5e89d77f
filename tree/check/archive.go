package check

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
	"sess/tree/policy"
)

// An Archive applies the rules that need more than one file.
type Archive struct {
	Parent   func(*tree.Info) *tree.Info
	Sessions []*tree.Info // all of them, also those of other shards
	// Apart, if set, reports whether no agent sees both of two files, so that they may hold the same session.
	Apart    func(a, b string) bool
	CheckCwd bool
	Imposed  []tree.Rule // a policy for every session, with depth counted from its root

	files    map[identity][]*tree.Info // those with one id, by path
	depth    map[string]int            // of each session below its root, by path
	policies policy.Resolver
}

type identity struct{ agent, id string }

// inCycle is the depth of a session that is its own ancestor.
const inCycle = -1

func (a *Archive) prepare() {
	a.files = map[identity][]*tree.Info{}
	a.depth = map[string]int{}
	a.policies = policy.Resolver{Parent: a.Parent, Copies: a.copies}
	for _, info := range a.Sessions {
		if key := (identity{info.Agent, info.ID}); !info.Superseded && !info.Headless {
			a.files[key] = append(a.files[key], info)
		}
	}
}

// copies lists the other files of a session that state a policy.
func (a *Archive) copies(info, _ *tree.Info) []*tree.Info {
	addsNothing := func(other *tree.Info) bool {
		return other.Path == info.Path || other.ID == "" || len(other.Policies) == 0
	}
	return slices.DeleteFunc(slices.Clone(a.files[identity{info.Agent, info.ID}]), addsNothing)
}

// Check adds the findings about a session's place among the others.
func (a *Archive) Check(r *Report) {
	if r.format == nil {
		return
	}
	if a.files == nil {
		a.prepare()
	}
	info := &r.Info
	agent := r.format.Traits().Title
	if other := a.rivalOf(info); other != nil && !info.Superseded && !info.Subagent {
		r.add("duplicate-session", wholeFile, other.Path+" has the same id", minor("resuming by id may open either"))
	}
	if info.Link.Linked() && a.Parent(info) == nil {
		parent := cmp.Or(info.Link.ParentID, info.Link.ParentPath)
		r.add("missing-parent", wholeFile, "parent "+parent+" is not found", minor("the lineage is cut"))
	}
	if a.depthOf(info) == inCycle {
		r.add("lineage-cycle", wholeFile, "the session is its own ancestor", minor("the family has no root"))
	}
	if root := r.format.Root(info); root != "" && r.format.Traits().FolderByCwd && !info.Subagent && info.Cwd != "" {
		if folder := r.format.Folder(info.Cwd, info.Created); !host.Holds(filepath.Join(root, folder), info.Path) {
			f := r.add("wrong-folder", wholeFile, "a session of "+info.Cwd+" belongs in "+folder, minor(agent+" does not list it there"))
			f.Fix = tree.Optional("sess-mv " + words.Quote(info.Cwd) + " " + words.Quote(info.Cwd))
		}
	}
	if a.CheckCwd && (info.Cwd != "" || !info.Headless) { // a lost header has its own finding
		if dir, err := os.Stat(info.Cwd); err != nil || !dir.IsDir() {
			f := r.add("missing-cwd", wholeFile, "the working directory "+info.Cwd+" is not there", serious(agent+" cannot work where it did"))
			if r.onlyFix != "" { // it cannot be branched until that is done
				f.Fix = ""
			}
		}
	}
	a.audit(r)
}

// depthOf climbs to the root, a known depth or a cycle, and notes the depth of each session on the way back down.
func (a *Archive) depthOf(info *tree.Info) int {
	var chain []*tree.Info
	position := map[string]int{}
	depth := 0
	for at := info; at != nil; at = a.Parent(at) {
		if known, ok := a.depth[at.Path]; ok {
			depth = max(known, 0)
			break
		}
		if start, again := position[at.Path]; again {
			for _, member := range chain[start:] {
				a.depth[member.Path] = inCycle
			}
			chain = chain[:start]
			break
		}
		position[at.Path] = len(chain)
		chain = append(chain, at)
	}
	for _, at := range slices.Backward(chain) {
		if at.Link.Linked() {
			depth += at.Link.Levels()
		}
		a.depth[at.Path] = depth
	}
	return a.depth[info.Path]
}

// audit adds the findings about policies.
func (a *Archive) audit(r *Report) {
	refused := serious("sess refuses to branch or resume it")
	rules, err := a.policies.Of(&r.Info)
	if e, ok := errors.AsType[*tree.Error](err); ok {
		if e.Path == r.Info.Path {
			r.add("unreadable-policy", onLine(int32(e.Line)), e.Message, refused)
		} else {
			r.add("unreadable-policy", wholeFile, "an ancestor's: "+e.Error(), refused)
		}
	}
	for _, rule := range a.Imposed {
		rule.Depth = max(a.depthOf(&r.Info), 0)
		rules = append(slices.Clip(rules), policy.Bound{Rule: rule})
	}
	if why := rules.TooDeep(); why != "" {
		r.add("excess-depth", wholeFile, why, refused)
	}
	for _, model := range slices.Sorted(maps.Keys(r.lastUse)) {
		last := r.lastUse[model]
		for _, rule := range rules {
			if why := rule.Forbids(model); why != "" && (last.time == 0 || last.time >= rule.SetAt) {
				r.add("denied-model", last.location, model+" replied, but "+rule.Setter()+" "+why, serious("the policy was broken"))
				break
			}
		}
	}
}

// rivalOf is an earlier file with the same id that an agent could open instead, or nil.
func (a *Archive) rivalOf(info *tree.Info) *tree.Info {
	for _, other := range a.files[identity{info.Agent, info.ID}] {
		if other.Path == info.Path {
			break
		}
		if a.Apart == nil || !a.Apart(info.Path, other.Path) {
			return other
		}
	}
	return nil
}
