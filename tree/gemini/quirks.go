package gemini

import (
	"path/filepath"
	"slices"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/quirk"
)

// Quirks is asked by sess-check and sess-repair. Whether a session is too old is left to sess-ls --expiring, since that is no damage.
func (f format) Quirks(s *tree.Session) []quirk.Finding {
	found := droppedPrompts(s)
	if f.Sweeps(s.Path) {
		found = append(found, dangers(s)...)
	}
	return found
}

// droppedPrompts lists those that were answered. Any other is no loss.
func droppedPrompts(s *tree.Session) (found []quirk.Finding) {
	for i := range s.Entries {
		if s.Entries[i].Kind != tree.Reply || s.Parent(i) == tree.None {
			continue
		}
		if e := &s.Entries[s.Parent(i)]; e.Kind == tree.Prompt && e.Is(tree.Withheld) {
			found = append(found, quirk.Finding{
				Rule: quirk.DroppedPrompt, Line: e.Line, Entry: e.ID, Message: "the prompt starts as a command does",
				Cost: traits.Title + " drops it when it resumes, and sends the reply without it",
			})
		}
	}
	return found
}

// dangers lists what makes the client delete a file that holds history, other than its age.
func dangers(s *tree.Session) (found []quirk.Finding) {
	deleted := quirk.Finding{Rule: quirk.WillBeDeleted, Cost: traits.Title + " deletes the file when it starts", Serious: true}
	h := historyOf(s)
	hasHistory := slices.ContainsFunc(s.Entries, func(e tree.Entry) bool { return e.Kind == tree.Reply })
	switch {
	case unloadable(s) != "":
		deleted.Message = unloadable(s)
		found = append(found, deleted)
	case hasHistory && !hasConversation(h.list.slots):
		deleted.Message = "no conversation is left to resume"
		deleted.Repair = "kept the session from being deleted as empty"
		found = append(found, deleted)
	}
	isGroupedWith := hasEndingOf(s.Path)
	for _, name := range host.Names(filepath.Dir(s.Path)) {
		if name != filepath.Base(s.Path) && isListed(name) && isGroupedWith(name) && !s.Superseded {
			found = append(found, quirk.Finding{
				Rule: quirk.WillBeDeleted, Message: "the name ends as that of " + name + " does",
				Cost: traits.Title + " deletes both as soon as one is too old or empty",
			})
		}
	}
	return found
}
