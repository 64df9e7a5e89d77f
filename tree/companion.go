package tree

import (
	"cmp"

	"sess/tree/internal/host"
)

// An Accompanied format keeps facts about a session in a companion: a small file near it, which may serve several sessions.
// The store reads a companion when it has changed, writes it together with its session, and carries it into a vault.
type Accompanied interface {
	// Companion is the path of the file for a session of that Path and ID, or "" if one in that place has none. It need not exist.
	Companion(info *Info) string
	// ReadCompanion says what a companion's content tells.
	ReadCompanion(content string) Facts
	// WriteCompanion returns the content that tells the edit's facts, and otherwise what is stored.
	WriteCompanion(edit CompanionEdit) (string, error)
}

// Facts are what a companion tells. Those that are set overrule the session's file.
type Facts struct {
	Cwd     string
	Name    string
	HasName bool   // the user has set or cleared the name
	Renamed Millis // the latest time at which that can have been

	Unopenable string // why the agent refuses the session for this file
}

// A CompanionEdit is what a companion is to tell.
type CompanionEdit struct {
	Facts
	Path    string // of the companion
	ID      string
	Created Millis
	// Stored is the content to build on: what is at Path, or what the same session has in another place. It may be empty.
	Stored string
	// DropsPowers asks to leave out of Stored what would grant anything here.
	DropsPowers bool
	// Masker, if set, is for each free text that the result holds, whether that comes from the facts or from Stored.
	Masker interface{ Mask(text string) string }
}

// CompanionOf is [Accompanied.Companion] for any format.
func CompanionOf(format Format, info *Info) string {
	if accompanied, ok := format.(Accompanied); ok {
		return accompanied.Companion(info)
	}
	return ""
}

// FactsOf reads a session's companion. One that is missing or cannot be read tells nothing.
func FactsOf(format Format, info *Info) Facts {
	path := CompanionOf(format, info)
	if path == "" {
		return Facts{}
	}
	content, err := host.ReadSmall(path)
	if err != nil {
		return Facts{}
	}
	return format.(Accompanied).ReadCompanion(content)
}

// Apply puts the facts that are set into a session's description.
func (facts Facts) Apply(i *Info) {
	i.Cwd = cmp.Or(facts.Cwd, i.Cwd)
	i.Unopenable = cmp.Or(i.Unopenable, facts.Unopenable)
	if facts.HasName || (facts.Name != "" && !i.HasName) {
		i.Name = facts.Name
		i.HasName = facts.HasName
		i.Renamed = facts.Renamed
	}
}
