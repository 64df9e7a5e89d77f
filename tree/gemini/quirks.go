package gemini

import (
	"path/filepath"
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/internal/quirk"
)

// Quirks is asked by sess-check and sess-repair. Whether a session is too old is left to sess-ls --expiring, since that is no damage.
func (f format) Quirks(s *tree.Session) ([]quirk.Finding, error) {
	found := droppedPrompts(s)
	if f.Sweeps(s.Path) {
		found = append(found, dangers(s)...)
	}
	last, err := openLastLine(s)
	if last != nil {
		found = append(found, quirk.Finding{
			Rule: quirk.MissingNewline, Line: last.Line, Message: "the last line has no end", Repair: "ended the last line",
			Cost: traits.Title + " appends to that line, and then cannot read it", Serious: last.Kind.IsMessage() || last.Type == listType,
		})
	}
	return found, err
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

// openLastLine is the last record if the file ends right after it, or else nil. The client does not append to a document.
func openLastLine(s *tree.Session) (*tree.Entry, error) {
	records := s.InFileOrder()
	if len(records) == 0 || !s.Files[0].Plain() || s.Unfinished() || isOneDocument(s) {
		return nil, nil
	}
	end, err := s.Files[0].Bytes(jsonl.Span{Off: s.Bytes - 1, Len: 1})
	if err != nil || end != "}" {
		return nil, err
	}
	return records[len(records)-1], nil
}
