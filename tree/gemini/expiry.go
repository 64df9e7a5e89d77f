package gemini

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sess/tree"
	"sess/tree/internal/host"
)

// What the client deletes. Each start in a project goes through the files of its chats, and picks those that it cannot resume,
// that are too old, or that are too many. With each it deletes every file whose name ends in the same eight characters.

// A chat is a file as the clean-up sees it.
type chat struct {
	path      string
	id        string
	resumable bool
	updated   tree.Millis // 0 is never too old
}

// unloadable says why the client makes nothing of a file, or is "".
func unloadable(s *tree.Session) string {
	switch {
	case s == nil:
		return "it is no session of " + traits.Title
	case s.Unopenable != "":
		return s.Unopenable
	case s.Headless:
		return "it has no valid header"
	case s.Decoder.(*decoder).isCut, s.Decoder.(*decoder).isIndented && len(s.Junk) > 0:
		return "it is no valid document"
	case s.Subagent:
		return "it is a subagent's, and not in the folder of its session"
	}
	return ""
}

func chatOf(path string, s *tree.Session) chat {
	if unloadable(s) != "" {
		return chat{path: path}
	}
	d := s.Decoder.(*decoder)
	return chat{path: path, id: s.ID, resumable: hasConversation(d.history.list.slots), updated: tree.ParseTime(d.lastUpdated)}
}

// readChats reads those files of a folder that the client looks at, and that are wanted.
func readChats(dir string, wanted func(name string) bool) (chats []chat) {
	for _, name := range host.Names(dir) {
		if !isListed(name) || !wanted(name) {
			continue
		}
		path := filepath.Join(dir, name)
		s, err := tree.Open(path, tree.Formats{Format}, tree.LoadOptions{AsAgent: true})
		if err == nil {
			s.Close()
		}
		chats = append(chats, chatOf(path, s))
	}
	return chats
}

func anyName(string) bool { return true }

// endingOf is the eight characters by which the client groups a file with others, or "" if it stands alone.
func endingOf(path string) string {
	stem := host.Stem(path)
	ending := stem[strings.LastIndexByte(stem, '-')+1:]
	if len(ending) != shortLength || strings.ContainsFunc(strings.ToLower(ending), func(r rune) bool { return !isPlain(r) }) {
		return ""
	}
	return ending
}

// atOnce is the time of a deletion that the next start brings.
const atOnce tree.Millis = 1

// ownEnd is when a file is picked for what it holds, or 0 for never.
func (r retention) ownEnd(c chat) tree.Millis {
	switch {
	case !r.enabled:
		return 0
	case !c.resumable:
		return atOnce
	case r.maxAge == 0 || c.updated == 0:
		return 0
	}
	return c.updated + r.maxAge
}

// excess lists the sessions that are too many.
func (r retention) excess(chats []chat) []chat {
	now := tree.Now()
	sessions := slices.DeleteFunc(slices.Clone(chats), func(c chat) bool { return !c.resumable })
	if r.maxCount == 0 || len(sessions) <= r.maxCount {
		return nil
	}
	slices.SortStableFunc(sessions, func(a, b chat) int { return cmp.Compare(cmp.Or(b.updated, now), cmp.Or(a.updated, now)) })
	return sessions[r.maxCount:]
}

// ends says from when each file of a folder may be deleted, by its group.
func (r retention) ends(chats []chat) map[string]tree.Millis {
	ends := map[string]tree.Millis{}
	for _, c := range chats {
		if end, group := r.ownEnd(c), groupOf(c.path); end != 0 && (ends[group] == 0 || end < ends[group]) {
			ends[group] = end
		}
	}
	for _, c := range r.excess(chats) {
		ends[groupOf(c.path)] = atOnce
	}
	return ends
}

func groupOf(path string) string { return cmp.Or(endingOf(path), filepath.Base(path)) }

// Expiry implements [tree.Expirer]. It goes by what the files say, and not by when they were written.
func (f format) Expiry() func(info *tree.Info, written tree.Millis) tree.Millis {
	byFolder := map[string]map[string]tree.Millis{}
	return func(info *tree.Info, _ tree.Millis) tree.Millis {
		dir := filepath.Dir(info.Path)
		if _, known := byFolder[dir]; !known {
			byFolder[dir] = f.endsIn(dir, info)
		}
		if !isListed(filepath.Base(info.Path)) {
			return 0
		}
		return byFolder[dir][groupOf(info.Path)]
	}
}

// endsIn is for the folder of a session. The client leaves one alone that it has only copied from.
func (f format) endsIn(dir string, info *tree.Info) map[string]tree.Millis {
	root := f.Root(info)
	if root == "" || !f.isOwnStore(root) || filepath.Base(dir) != chatsFolder {
		return nil
	}
	if folder := filepath.Base(filepath.Dir(dir)); isHash(folder) && projectsIn(root).find(info.Cwd) != folder {
		return nil
	}
	r := retentionIn(defaultHome(), info.Cwd)
	if !r.enabled {
		return nil
	}
	return r.ends(readChats(dir, anyName))
}
