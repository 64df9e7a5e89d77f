package copilot

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"sess/jsonl"
	"sess/tree"
)

// The file in which the client keeps a session's name, and the directory that it resumes in.

const workspaceName = "workspace.yaml"

// Companion implements [tree.Accompanied].
func (format) Companion(info *tree.Info) string {
	if !isInOwnFolder(info.Path, info.ID) {
		return ""
	}
	return filepath.Join(filepath.Dir(info.Path), workspaceName)
}

// A workspace is the members of that file, in their order.
type workspace struct{ members yaml.MapSlice }

const byteOrderMark = "\ufeff"

// readWorkspace also says why the client would refuse the session for the file, if it would.
func readWorkspace(content string) (w workspace, fault string) {
	text, hasMark := strings.CutPrefix(content, byteOrderMark)
	if err := yaml.Unmarshal([]byte(text), &w.members); err != nil {
		return workspace{}, "is not valid YAML"
	}
	for i, member := range w.members { // the client takes a key such as 1 for text too
		w.members[i].Key = fmt.Sprint(member.Key)
	}
	if hasMark {
		return w, "starts with a byte order mark"
	}
	if w.text("id") == "" {
		return w, "has no id"
	}
	for _, member := range w.members {
		if !fitsWorkspace(member) {
			return w, "has a value of the wrong type under " + member.Key.(string)
		}
	}
	return w, ""
}

func fitsWorkspace(member yaml.MapItem) (fits bool) {
	switch member.Key {
	case "cwd", "name", "created_at", "updated_at":
		_, fits = member.Value.(string)
	case "user_named":
		_, fits = member.Value.(bool)
	default:
		return true
	}
	return fits || member.Value == nil
}

func (w *workspace) find(key string) int {
	return slices.IndexFunc(w.members, func(member yaml.MapItem) bool { return member.Key == key })
}

func (w *workspace) text(key string) (text string) {
	if at := w.find(key); at >= 0 {
		text, _ = w.members[at].Value.(string)
	}
	return text
}

func (w *workspace) isTrue(key string) bool {
	at := w.find(key)
	return at >= 0 && w.members[at].Value == true
}

// facts takes the summary for a name, since early releases stored only that.
func (w *workspace) facts() tree.Facts {
	facts := tree.Facts{Cwd: w.text("cwd"), Name: w.text("name"), HasName: w.isTrue("user_named")}
	if facts.HasName {
		facts.Renamed = tree.ParseTime(jsonl.Encode(w.text("updated_at")))
	} else {
		facts.Name = cmp.Or(facts.Name, w.text("summary"))
	}
	return facts
}

// ReadCompanion implements [tree.Accompanied].
func (format) ReadCompanion(content string) tree.Facts {
	w, fault := readWorkspace(content)
	facts := w.facts()
	if fault != "" {
		facts.Unopenable = "its " + workspaceName + " " + fault
	}
	return facts
}

// Complete implements [tree.Completer]. Until a model or the user has named a session, its name only repeats its first prompt.
func (format) Complete(infos []*tree.Info) {
	for _, info := range infos {
		if !info.HasName && repeats(info.Name, info.FirstPrompt) {
			info.Name = ""
		}
	}
}

// repeats allows for either text having been cut.
func repeats(name, prompt string) bool {
	if cut, isCut := strings.CutSuffix(name, "..."); isCut && strings.HasPrefix(prompt, cut) {
		return true
	}
	const surelyCut = 150
	return name == strings.TrimSpace(prompt) || (len(prompt) > surelyCut && strings.HasPrefix(name, prompt[:surelyCut]))
}

// A revision is a workspace that is being changed.
type revision struct {
	workspace
	changed bool
}

// set takes a text or a flag.
func (r *revision) set(key string, value any) {
	switch at := r.find(key); {
	case at < 0:
		r.members = append(r.members, yaml.MapItem{Key: key, Value: value})
	case r.members[at].Value != value:
		r.members[at].Value = value
	default:
		return
	}
	r.changed = true
}

func (r *revision) remove(unwanted func(member yaml.MapItem) bool) {
	before := len(r.members)
	r.members = slices.DeleteFunc(r.members, unwanted)
	r.changed = r.changed || len(r.members) < before
}

// linksToRemote reports whether a member lets the session be steered from GitHub, or ties it to a task there.
func linksToRemote(member yaml.MapItem) bool {
	key, _ := member.Key.(string)
	return (key == "remote_steerable" && member.Value == true) || strings.HasPrefix(key, "mc_")
}

// WriteCompanion implements [tree.Accompanied]. What the client would refuse the session for is left out.
func (format) WriteCompanion(edit tree.CompanionEdit) (string, error) {
	stored, fault := readWorkspace(edit.Stored)
	r := revision{workspace: stored, changed: fault != ""}
	r.remove(func(member yaml.MapItem) bool {
		return !fitsWorkspace(member) || (edit.DropsPowers && linksToRemote(member))
	})
	r.set("id", edit.ID)
	r.move(edit.Cwd)
	r.rename(&edit)
	if edit.Masker != nil {
		r.mask(edit.Masker.Mask)
	}
	if r.changed && r.text("created_at") == "" && edit.Created != 0 {
		r.set("created_at", edit.Created.String())
	}
	if r.changed && r.text("updated_at") == "" {
		r.set("updated_at", tree.Now().String())
	}
	if !r.changed && edit.Masker == nil { // which may yet find something in a comment
		return edit.Stored, nil
	}
	return r.spell(&edit)
}

func (r *revision) move(cwd string) {
	old := r.text("cwd")
	if cwd == "" || cwd == old {
		return
	}
	r.set("cwd", cwd)
	if old != "" && r.text("git_root") == old {
		r.set("git_root", cwd)
	} else {
		r.remove(func(member yaml.MapItem) bool { return member.Key == "git_root" })
	}
}

func (r *revision) rename(edit *tree.CompanionEdit) {
	if was := r.facts(); edit.Name != was.Name && (edit.HasName || edit.Name != "") {
		r.set("name", edit.Name)
		r.set("user_named", edit.HasName)
		if edit.Renamed != 0 {
			r.set("updated_at", edit.Renamed.String())
		}
	}
}

// parsedMembers are the texts that mean something to the client, so that a mask would break them.
var parsedMembers = []string{"id", "cwd", "created_at", "updated_at", "host_type"}

func (r *revision) mask(masked func(text string) string) {
	for _, member := range r.members {
		key, _ := member.Key.(string)
		if text := r.text(key); text != "" && !slices.Contains(parsedMembers, key) {
			r.set(key, masked(text))
		}
	}
}
