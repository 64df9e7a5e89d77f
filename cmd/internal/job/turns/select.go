package turns

import (
	"slices"

	"sess/tree"
)

// Onward gives each entry the child in which it goes on: the one towards the head, or else its newest, or [tree.None].
func Onward(s *tree.Session) []int {
	active := s.OnBranch(s.Head)
	next := slices.Repeat([]int{tree.None}, len(s.Entries))
	for i := range s.Entries {
		if parent := s.Parent(i); parent != tree.None && (next[parent] == tree.None || !active[next[parent]]) {
			next[parent] = i
		}
	}
	return next
}

// Around lists the entries of the turn that an entry is in. Where the turn forks, it follows the branch that resumes,
// or else the newest.
func Around(s *tree.Session, entry int) []int {
	if entry == tree.None {
		return nil
	}
	next := Onward(s)
	for entry != s.Head {
		child := next[entry]
		if child == tree.None || s.Entries[child].Kind == tree.Prompt {
			break
		}
		entry = child
	}
	return Last(s, s.Branch(entry), 1)
}

// Last keeps the last turns of a run of entries.
func Last(s *tree.Session, entries []int, count uint) []int {
	for at, i := range slices.Backward(entries) {
		if s.Entries[i].Kind != tree.Prompt {
			continue
		}
		count--
		if count == 0 {
			return entries[at:]
		}
	}
	return entries
}
