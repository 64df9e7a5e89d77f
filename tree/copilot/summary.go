package copilot

import (
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// The client does not send a summary as it is stored. It puts every earlier prompt before it, and the skills in use after it.

// summary is the message for compaction i.
func (r reader) summary(i int, stored string) (string, error) {
	way := sinceClearing(r.s, i)
	prompts, err := r.quotedPrompts(way)
	text := "Some of the conversation history has been summarized to free up context.\n\n"
	if prompts != "" {
		text += "You were originally given instructions from a user over one or more turns. Here were the user messages:\n" + prompts + "\n"
	}
	text += "Here is a summary of the prior context:\n<summary>\n" + stored + "\n</summary>\n"
	return text + r.skillsInUse(way), err
}

func (r reader) quotedPrompts(way []int) (string, error) {
	var quoted strings.Builder
	opening := openingOf(r.s, way)
	for _, i := range way {
		if !r.facts[i].quoted || opening.goesUnquoted(i) {
			continue
		}
		record, err := r.s.Record(&r.s.Entries[i])
		if err != nil {
			return "", err
		}
		if text := userText(&r.s.Entries[i], record.Get("data")).View(); strings.TrimSpace(text) != "" {
			quoted.WriteString("<user_message>\n" + text + "\n</user_message>\n")
		}
	}
	return quoted.String(), nil
}

// skillsOn lists the data of the events that invoke a skill on a way, each skill once and the latest last.
func (r reader) skillsOn(way []int) (skills []jsonl.Value) {
	for a := range r.s.Asides {
		aside := &r.s.Asides[a]
		if !invokesSkill(aside) {
			continue
		}
		_, isOnWay := slices.BinarySearch(way, int(aside.Parent))
		if first := &r.s.Entries[way[0]]; !isOnWay || (empties(first) && aside.Off < first.Off) {
			continue
		}
		data := r.dataOf(a)
		skills = slices.DeleteFunc(skills, func(earlier jsonl.Value) bool { return earlier.Get("name").View() == data.Get("name").View() })
		skills = append(skills, data)
	}
	return skills
}

func invokesSkill(aside *tree.Entry) bool {
	return aside.Type == skillEvent || aside.Type == skillRefEvent
}

func (r reader) skillsInUse(way []int) string {
	skills := r.skillsOn(way)
	if len(skills) == 0 {
		return ""
	}
	latest, earlier := skills[len(skills)-1], skills[:len(skills)-1]
	text := "\n\n<invoked_skills>\n## Most recent skill: " + latest.Get("name").View() + "\nPath: " + latest.Get("path").View() +
		"\n\nContinue to follow these instructions:\n\n" + r.skillText(latest).View() + "\n"
	if len(earlier) > 0 {
		text += "\n## Previously used skills\nThese skills were used earlier in the session. " +
			"Reactivate one before relying on its instructions unless its instructions are retained below:\n"
	}
	for _, skill := range earlier {
		text += "- " + skill.Get("name").View() + ": " + skill.Get("path").View() + "\n"
	}
	return text + "</invoked_skills>"
}
