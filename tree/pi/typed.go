package pi

import (
	"strings"

	"sess/tree"
	"sess/tree/internal/lazy"
)

// Unwrap implements [tree.Unwrapper]. pi stores all of a prompt in one text: a skill
// or the files named on the command line, then the user's words, then notes on the images.
func (*Dialect) Unwrap(b *tree.Block) (added, typed string) {
	text, notes := cutImageNotes(b.Text.View())
	if !strings.HasPrefix(text, "<") {
		return notes, text
	}
	added, typed = cutSkill(text)
	if added == "" {
		added, typed = cutFiles(text)
	}
	if added != "" && notes != "" {
		added += "\n"
	}
	return added + notes, typed
}

var skillTag = lazy.Regexp(`^<skill name="([^"]+)" location="[^"]+">\n`)

// cutSkill gives back the /skill:NAME command that the skill's text has replaced.
func cutSkill(text string) (skill, typed string) {
	const end = "\n</skill>"
	tag := skillTag().FindStringSubmatch(text)
	if tag == nil {
		return "", text
	}
	command := "/skill:" + tag[1]
	if body, args, found := strings.Cut(text, end+"\n\n"); found {
		return body + end, command + " " + args
	}
	if strings.HasSuffix(text, end) {
		return text, command
	}
	return "", text
}

var fileTag = lazy.Regexp(`^<file name="([^"\n]+)">`)

// cutFiles takes off the files of @FILE arguments. Where the user wrote nothing else, the first argument stands for the prompt.
func cutFiles(text string) (files, typed string) {
	const end = "</file>\n"
	tag := fileTag().FindStringSubmatch(text)
	if tag == nil {
		return "", text
	}
	// Nothing is escaped, so a file may hold the closing tag too.
	last := strings.LastIndex(text, end)
	if last < 0 {
		return "", text
	}
	files, typed = text[:last+len(end)], text[last+len(end):]
	if typed == "" {
		typed = "@" + tag[1]
	}
	return files, typed
}

var imageNotes = lazy.Regexp(`^(\[Image(: original | converted from | omitted: )[^\n]*\]\n?)+$`)

// cutImageNotes takes off a last paragraph that says how images were scaled or converted.
func cutImageNotes(text string) (rest, notes string) {
	if !strings.HasSuffix(text, "]") {
		return text, ""
	}
	gap := strings.LastIndex(text, "\n\n")
	if gap < 0 || !imageNotes().MatchString(text[gap+2:]) {
		return text, ""
	}
	return text[:gap], text[gap+2:]
}
