package check

import (
	"fmt"
	"slices"

	"sess/tree"
	"sess/tree/internal/astray"
	"sess/tree/internal/words"
)

// skipped reports work that is in the file, but that the agent goes past when it resumes.
func (c *checker) skipped() {
	s := c.s
	agent := c.traits.Title
	for _, detour := range astray.Detours(s) {
		message := fmt.Sprintf("this note of a failed request hangs from %s, past the work up to %s", s.IDOf(detour.From), s.IDOf(detour.Tip))
		cost := serious(agent + " never sends " + words.Count(detour.Messages, "message") + " again")
		found := c.add("skipped-work", atEntry(&s.Entries[detour.Note]), message, cost)
		if detour.Certain {
			found.Fix = c.fix(repair)
		}
	}
	for _, erasure := range astray.Erasures(s) {
		cost := serious(agent + " resumes without the " + words.Count(erasure.Messages, "message") + " before it")
		c.add("erased-history", onLine(erasure.Line), "a resume emptied the history here, and never wrote it back", cost)
	}
	isRefused := slices.ContainsFunc(s.Faults, func(f tree.Fault) bool { return f.Rule == tree.ForeignRecords })
	if intrusion := astray.Intruder(s); intrusion != nil && !isRefused {
		cost := serious(agent + " resumes those, and not the " + words.Count(intrusion.Messages, "message") + " of this one")
		c.add(tree.ForeignRecords, atEntry(&s.Entries[intrusion.Root]), "the records of another session start here", cost)
	}
}
