package totals

import (
	"sess/tree"
	"sess/tree/activity"
	"sess/tree/agents"
	"sess/tree/usage"
)

// Delegated is the model calls of subagents, at any depth, by the entry that started them.
type Delegated map[int][]tree.Usage

// DelegatedOn finds those of a branch.
func DelegatedOn(s *tree.Session, way []int, relatives activity.Relatives) (Delegated, error) {
	started, err := activity.Started(s, way, relatives)
	if err != nil {
		return nil, err
	}
	delegated, err := inSameFile(s, way)
	if err != nil || len(started) == 0 {
		return delegated, err
	}
	d := delegation{relatives: relatives, ledger: usage.NewLedger(0), entered: map[string]bool{}}
	if s.OnDisk() { // some agents start a subagent with a copy of the history, which is paid for already
		if _, err := d.enter(&s.Info, false); err != nil {
			return nil, err
		}
	}
	for _, entry := range way {
		if len(started[entry]) == 0 {
			continue
		}
		calls, err := d.callsOf(started[entry])
		if err != nil {
			return nil, err
		}
		delegated[entry] = append(delegated[entry], calls...)
	}
	return delegated, nil
}

// inSameFile finds the calls of subagents that are stored among the session's entries. They count for the entry stored before them.
func inSameFile(s *tree.Session, way []int) (Delegated, error) {
	delegated := Delegated{}
	for _, entry := range way {
		var replies []int
		for i := entry + 1; i < len(s.Entries) && s.Entries[i].Is(tree.Side) && !s.Entries[entry].Is(tree.Side); i++ {
			if s.Entries[i].Kind == tree.Reply {
				replies = append(replies, i)
			}
		}
		for m, err := range s.Gather(replies) {
			if err != nil {
				return nil, err
			}
			if m.Usage != nil {
				delegated[entry] = append(delegated[entry], *m.Usage)
			}
		}
	}
	return delegated, nil
}

// By lists the calls of the subagents that some entries started.
func (d Delegated) By(entries []int) (calls []tree.Usage) {
	for _, entry := range entries {
		calls = append(calls, d[entry]...)
	}
	return calls
}

// A delegation counts each file, and each call, once.
type delegation struct {
	relatives activity.Relatives
	ledger    *usage.Ledger
	entered   map[string]bool
}

func (d *delegation) callsOf(subagents []*tree.Info) (calls []tree.Usage, err error) {
	for _, info := range subagents {
		if d.entered[info.Path] {
			continue
		}
		children := d.relatives.Subagents(info)
		own, err := d.enter(info, len(children) > 0)
		if err != nil {
			return nil, err
		}
		theirs, err := d.callsOf(children)
		if err != nil {
			return nil, err
		}
		calls = append(append(calls, own...), theirs...)
	}
	return calls, nil
}

// enter returns the calls that no earlier file had. A running total is none, and belongs to no one turn.
func (d *delegation) enter(info *tree.Info, hasSubagents bool) (calls []tree.Usage, err error) {
	d.entered[info.Path] = true
	s, err := tree.Open(info.Path, agents.All, tree.LoadOptions{Usage: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	d.ledger.Enter(info, s.Usage, hasSubagents, func(u *tree.Usage, _ bool) {
		if u.Flags&tree.Running == 0 {
			calls = append(calls, *u)
		}
	})
	return calls, nil
}
