package claude

import (
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/acting"
	"sess/tree/internal/lazy"
)

// The client writes much under the user's role that nobody typed. This file tells them apart.

// A source is who or what a user record's text comes from.
type source int

const (
	notice       source = iota // the client tells the model of something
	localCommand               // a slash command that the client may have run by itself
	typedText
)

// notices start the text of a whole block.
var notices = []string{
	"<local-command-", "<bash-", "<user-memory-input>", "<task-notification>", "<agent-notification>", "<teammate-message", "<tick>",
	"[Request interrupted",
}

// proseNotice matches those that have no markup. A person may paste one, so it counts only in a record that shows no sign of typing.
var proseNotice = lazy.Regexp(`^(Operation stopped by hook|Stop hook feedback:|Caveat: The messages below were generated` +
	`|Unknown (skill|slash command): \S+$|Tool loaded\.$)`)

// isProseNotice reports whether content is a notice in plain words.
func isProseNotice(content jsonl.Value) bool {
	for block := range content.Items() {
		content = block.Get("text")
		break
	}
	start := content.Prefix(200)
	return start != "" && strings.ContainsAny(start[:1], "OSCUT") && proseNotice().MatchString(start)
}

// wrappers are the elements that the client and editors put in front of what was typed.
var wrappers = []string{
	"ide_opened_file", "ide_selection", "ide_diagnostics", "system-reminder", "user-prompt-submit-hook", "session-start-hook",
}

// The client starts a command's markup with the message if the model is to answer, and else with the name.
const (
	sentCommandMark  = "<command-message>"
	localCommandMark = "<command-name>"
)

// opening is enough of a text to recognise it by.
func opening(text jsonl.Value) string { return strings.TrimLeft(text.Prefix(48), " \t\r\n") }

func isNotice(start string) bool { return acting.StartsWithAny(start, notices...) }

// fromPerson reads the origin that newer clients record.
func fromPerson(origin jsonl.Value) bool {
	kind := origin.Get("kind").View()
	return kind == "" || kind == "human"
}

// classify says where content that is a string or a list of blocks comes from.
func classify(content jsonl.Value) source {
	if content.IsString() {
		return classifyText(content)
	}
	found := notice
	for block := range content.Items() {
		if text := block.Get("text"); text.IsString() {
			found = max(found, classifyText(text))
		} else {
			found = typedText // an image or a document
		}
	}
	return found
}

func classifyText(text jsonl.Value) source {
	start := opening(text)
	if start == "" || start[0] == '<' {
		_, start = cutWrappers(text.View())
	}
	switch {
	case start == "" && text.View() != "", isNotice(start):
		return notice
	case strings.HasPrefix(start, localCommandMark):
		return localCommand
	}
	return typedText
}

// cutWrappers splits text after the whole wrapper elements that lead it.
func cutWrappers(text string) (wrapping, rest string) {
	rest = strings.TrimLeft(text, " \t\r\n")
	for {
		at := slices.IndexFunc(wrappers, func(name string) bool { return strings.HasPrefix(rest, "<"+name+">") })
		if at < 0 {
			break
		}
		_, after, closed := strings.Cut(rest, "</"+wrappers[at]+">")
		if !closed {
			break
		}
		rest = strings.TrimLeft(after, " \t\r\n")
	}
	return strings.TrimSpace(text[:len(text)-len(rest)]), rest
}

// Unwrap implements [tree.Unwrapper].
func (format) Unwrap(b *tree.Block) (added, typed string) {
	text := b.Text.View()
	added, rest := cutWrappers(text)
	switch {
	case isNotice(rest):
		return text, ""
	case strings.HasPrefix(rest, sentCommandMark), strings.HasPrefix(rest, localCommandMark):
		if command := slashCommand(rest); command != "" {
			return added, command
		}
	}
	if typed, trailer := cutTrailer(rest); trailer != "" {
		return strings.TrimSpace(added + "\n" + trailer), typed
	}
	if added == "" {
		return "", text
	}
	return added, rest
}

// cutTrailer splits text before the reminders that the client has appended on lines of their own.
func cutTrailer(text string) (typed, trailer string) {
	at := strings.Index(text, "\n<system-reminder>")
	if at < 0 {
		return text, ""
	}
	trailer, rest := cutWrappers(text[at:])
	if rest != "" {
		return text, ""
	}
	return strings.TrimSpace(text[:at]), trailer
}

// slashCommand turns the markup of a command back into the line that was typed.
func slashCommand(markup string) string {
	name := element(markup, "command-name")
	if name == "" {
		return ""
	}
	return strings.TrimSpace("/" + strings.TrimPrefix(name, "/") + " " + element(markup, "command-args"))
}

func element(markup, name string) string {
	_, rest, _ := strings.Cut(markup, "<"+name+">")
	end := strings.LastIndex(rest, "</"+name+">")
	return strings.TrimSpace(rest[:max(end, 0)])
}

// typedIn is all that the user typed in a record's content.
func typedIn(content jsonl.Value) string {
	typed := tree.Unwrap(Format, tree.Message{Content: tree.Blocks(content, readBlock)}).Typed
	return strings.Clone(typed.Join(" "))
}

// handsOverPlan recognises the prompt with which the client starts afresh on a plan that the user approved.
func handsOverPlan(content jsonl.Value) bool {
	return strings.HasPrefix(opening(content), "Implement the following plan:")
}

// The result of a call that the user refused starts with the first, and has their words after the second.
const (
	refusalStart = "The user doesn't want to proceed"
	refusalWords = "the user said:\n"
)

func isRefusal(result jsonl.Value) bool {
	return result.Get("is_error").IsTrue() && strings.HasPrefix(opening(result.Get("content")), refusalStart)
}

// Quoted implements [tree.Quoter].
func (format) Quoted(record jsonl.Value) (texts []string) {
	for result := range record.At("message", "content").Items() {
		if _, said, found := strings.Cut(result.Get("content").View(), refusalWords); found && isRefusal(result) {
			typed, _ := cutTrailer(said)
			texts = append(texts, typed)
		}
	}
	return texts
}
