package gemini

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/cleanup"
	"sess/tree/internal/hashing"
	"sess/tree/internal/host"
	"sess/tree/internal/words"
)

// How sess keeps its writes from leading to a deletion. A new file is safe even if the clean-up is switched on later.

var _ cleanup.Cleaner = format{}

// Sweeps takes any folder of chats for one that some client uses.
func (format) Sweeps(path string) bool {
	if !isListed(filepath.Base(path)) {
		return false
	}
	dir := filepath.Dir(path)
	return filepath.Base(dir) == chatsFolder || filepath.Base(host.RealDir(dir)) == chatsFolder
}

// Apart ends the name in a hash of the whole id if another session's name has its first eight characters.
// The client still finds the file, by what that says.
func (format) Apart(path, id string, planned map[string]string) string {
	isOthers := func(c chat) bool { return c.id != id }
	clashes := slices.ContainsFunc(readChats(filepath.Dir(path), hasEndingOf(path)), isOthers)
	for other, otherID := range planned {
		clashes = clashes || (otherID != id && isGrouped(other, path))
	}
	if !clashes {
		return path
	}
	extension := filepath.Ext(path)
	return fmt.Sprintf("%s-%08x%s", strings.TrimSuffix(path, extension), uint32(hashing.Key(id)), extension)
}

func hasEndingOf(path string) func(name string) bool {
	group := groupOf(path)
	return func(name string) bool { return groupOf(name) == group }
}

// isGrouped reports whether the client deletes one file with the other.
func isGrouped(a, b string) bool {
	return filepath.Dir(a) == filepath.Dir(b) && groupOf(a) == groupOf(b)
}

// A trial is one change to a folder of chats.
type trial struct {
	cleanup.Change
	chat
	retentions []retention // the user's, and the project's, which counts once it is trusted
}

func (f format) Judge(change cleanup.Change) (cleanup.Remedy, error) {
	t := &trial{Change: change, chat: chatOf(change.Path, change.Session)}
	isNew := change.Kind == cleanup.Arrives || change.Kind == cleanup.Returns
	if why := unloadable(change.Session); why != "" {
		if !isNew { // it was no better before
			return cleanup.Remedy{}, nil
		}
		return cleanup.Remedy{}, t.refuseUnloadable(why)
	}
	if filepath.Ext(t.path) == documentExtension && (!t.Session.Decoder.(*decoder).isDocument || t.Session.Records > 1) {
		return cleanup.Remedy{}, t.refusal("this file in an early release, which takes only one document under such a name").
			Try("write a copy whose name ends in .jsonl")
	}
	project := filepath.Dir(host.RealDir(filepath.Dir(t.path)))
	home := f.homeOf(filepath.Dir(project))
	cwd := cmp.Or(projectsIn(filepath.Dir(project)).ownerOf(filepath.Base(project)), t.Session.Cwd)
	t.retentions = []retention{settingsOf(home, "").retention(), settingsOf(home, cwd).retention()}
	if err := t.needSafePlace(project); err != nil || !t.needsRenewal() {
		return cleanup.Remedy{}, err
	}
	return t.renew()
}

func (t *trial) needSafePlace(project string) error {
	switch t.Kind {
	case cleanup.Arrives:
		return cmp.Or(t.needHarmlessID(project), t.needOwnName(), t.needRoom())
	case cleanup.Returns:
		return cmp.Or(t.needOwnName(), t.needRoom())
	case cleanup.Grows:
		return t.needOwnName()
	}
	return nil
}

// needHarmlessID refuses an id that names something else in the project's folder. The client deletes that with the session.
func (t *trial) needHarmlessID(project string) error {
	isUsual := slices.Contains([]string{"memory", "checkpoints", "plans", "shell_history"}, strings.ToLower(t.id))
	if uuid.Validate(t.id) != nil && words.SafeID(t.id) && (isUsual || host.Exists(filepath.Join(project, t.id))) {
		return t.refusal("%s together with a session of that id", filepath.Join(project, t.id)).Try("give it another id with sess-branch")
	}
	return nil
}

func (t *trial) refusal(format string, args ...any) *tree.Error {
	return tree.Errorf(tree.Refused, t.path, "%s would delete %s", traits.Title, fmt.Sprintf(format, args...))
}

func (t *trial) refuseUnloadable(why string) error {
	refusal := t.refusal("this file when it starts, since %s", why)
	switch {
	case t.Session == nil:
		return refusal.Try("choose another name or folder")
	case t.Session.Subagent:
		return refusal.Try("take its session along, or make a session of it with sess-branch")
	case t.Kind == cleanup.Returns:
		return refusal.Try("write a sound copy first: sess-repair -o FILE %s", words.Quote(t.Session.Path))
	}
	return refusal.Try("mend it first with sess-repair --in-place")
}

// needOwnName refuses a name by which the file would be deleted with another, or another with it.
func (t *trial) needOwnName() error {
	for _, other := range readChats(filepath.Dir(t.path), hasEndingOf(t.path)) {
		// Files that lay side by side before are no worse off than they were.
		if other.path != t.path && (t.Kind == cleanup.Arrives || t.isDue(other)) {
			return t.refusal("this file and %s together, since their names end alike", filepath.Base(other.path)).
				Try("choose another name, or remove that with sess-rm %s", words.Quote(other.path))
		}
	}
	return nil
}

// needRoom refuses one more session in a folder that has as many as the client keeps.
func (t *trial) needRoom() error {
	if !t.limitsCount() {
		return nil
	}
	chats := readChats(filepath.Dir(t.path), func(name string) bool { return name != filepath.Base(t.path) })
	for path := range t.Planned {
		if path != t.path && filepath.Dir(path) == filepath.Dir(t.path) && !host.Exists(path) {
			chats = append(chats, chat{path: path, resumable: true})
		}
	}
	return t.needNoExcess(append(chats, chat{path: t.path, resumable: true}), func(chat) bool { return true })
}

func (t *trial) limitsCount() bool {
	return slices.ContainsFunc(t.retentions, func(r retention) bool { return r.maxCount > 0 })
}

func (t *trial) needNoExcess(chats []chat, matters func(chat) bool) error {
	for _, r := range t.retentions {
		if slices.ContainsFunc(r.excess(chats), matters) {
			return t.refusal("another session for this one, since it keeps only %d in this project", r.maxCount).
				Try("raise general.sessionRetention.maxCount in its settings, or make room with sess-rm")
		}
	}
	return nil
}

// isDue reports whether a file could be picked before the user has had a day to do anything with it.
func (t *trial) isDue(c chat) bool {
	return !c.resumable || slices.ContainsFunc(t.retentions, func(r retention) bool {
		end := r.ownEnd(c)
		return end != 0 && end < tree.Now()+min(day, r.maxAge/2)
	})
}

// needsRenewal gives a session that comes from elsewhere its full time. One that was here keeps its place in the client's list if it can.
func (t *trial) needsRenewal() bool {
	const justNow = hour / 60
	isFromElsewhere := t.Kind == cleanup.Arrives || t.Kind == cleanup.Grows
	return t.isDue(t.chat) || (isFromElsewhere && t.updated < tree.Now()-justNow)
}

func (t *trial) renew() (cleanup.Remedy, error) {
	_, isContinuedSoon := t.Planned[t.path+"l"]
	// Of two files with one id the client resumes the one that was updated later, which must not be the one that it has left behind.
	switch isLeftBehind := isContinued(t.path) || isContinuedSoon; {
	case isLeftBehind && t.Kind == cleanup.Stays:
		return cleanup.Remedy{}, nil
	case isLeftBehind:
		return cleanup.Remedy{}, t.refusal("this old file when it starts, and with it the one that has replaced it").
			Try("take only %s", words.Quote(t.path+"l"))
	}
	if wasHere := t.Kind == cleanup.Stays || t.Kind == cleanup.Grows; wasHere && t.limitsCount() {
		if err := t.needNoOtherInItsPlace(); err != nil {
			return cleanup.Remedy{}, err
		}
	}
	if t.Session.Decoder.(*decoder).isIndented || filepath.Ext(t.path) == documentExtension {
		resumable := t.resumable
		return cleanup.Remedy{Header: func(document jsonl.Value) jsonl.Value { return renewDocument(document, resumable) }}, nil
	}
	return cleanup.Remedy{Records: renewal(t.resumable)}, nil
}

// needNoOtherInItsPlace refuses to renew a session that does not count among those that are kept, where those are enough.
func (t *trial) needNoOtherInItsPlace() error {
	chats := readChats(filepath.Dir(t.path), anyName)
	for i := range chats {
		if chats[i].path == t.path && !chats[i].resumable {
			chats[i] = chat{path: t.path, resumable: true, updated: atOnce}
		}
	}
	return t.needNoExcess(chats, func(c chat) bool { return c.path == t.path })
}

func renewDocument(document jsonl.Value, hasConversation bool) jsonl.Value {
	now := tree.Now()
	if !hasConversation {
		messages := slices.Collect(document.Get("messages").Items())
		document = jsonl.Set(document, append(messages, placeholder(now.String())), "messages")
	}
	return jsonl.Set(document, now, "lastUpdated")
}
