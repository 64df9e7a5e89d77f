package convert

import (
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/ancestry"
)

// compaction makes the target see what the source saw just after summarising.
// Agents put what they keep before the summary or after it; a draft has only
// "the summary, then a run of earlier items".
func (c *converter) compaction(p *place, entry int, summary tree.Message) error {
	before, after, err := c.around(entry, summary)
	if err != nil {
		return err
	}
	summary.Stored = jsonl.Value{}
	if summary.Join("") == "" {
		c.losses.add(lostSummary, 1)
		summary.Content = []tree.Block{tree.TextBlock("(Earlier messages were compacted by the provider.)")}
	}
	if c.keepsStart(before, entry) {
		// No other agent can summarise only the middle, so that becomes a branch that was left.
		lastKept := before[len(before)-1].Entry
		c.count(c.source.Between(lastKept, c.source.Parent(entry)), lostElsewhere)
		c.finish(*p)
		*p = c.at(lastKept)
		summary.Role = tree.RoleBranch
		c.message(p, entry, summary, tree.BranchSummary, false)
		return nil
	}
	if len(before) > 0 {
		summary.Content = []tree.Block{c.asText(append(before, summary))}
	}
	c.close(p, summary.Time)
	keeps := tree.None
	isConverted := func(m tree.Message) bool {
		return m.Entry != entry && m.Entry != tree.None && c.first[m.Entry] != tree.None
	}
	if at := slices.IndexFunc(after, isConverted); at >= 0 {
		c.keepSummaries(after, entry)
		keeps, after = c.first[after[at].Entry], nil
	}
	c.add(p, entry, tree.Compaction, summary)
	c.draft.Items[p.item].Keeps = int32(keeps + 1)
	c.summaries = append(c.summaries, entry)
	// What the source keeps inside the compaction itself follows as copies.
	for _, m := range after {
		m.Usage = nil
		c.message(p, tree.None, m, tree.Injected, false)
	}
	return nil
}

// asText makes one text of messages, since a summary can hold nothing else. It counts the files that this costs.
func (c *converter) asText(messages []tree.Message) tree.Block {
	var texts []string
	for _, m := range messages {
		texts = append(texts, tree.Describe([]tree.Message{m}))
		for _, b := range m.Content {
			if b.Type != tree.Text && b.Holds() != "" {
				c.losses.add("compacted "+b.Holds(), 1)
			}
		}
	}
	return tree.TextBlock(strings.Join(texts, "\n\n"))
}

// around is what the source sends before a summary, and after it. Where that spares a replay,
// it gives empty messages, and only for the entries that decide how the summary is converted.
func (c *converter) around(entry int, summary tree.Message) (before, after []tree.Message, err error) {
	run, known := c.keeps(entry)
	switch {
	case !known:
	case run.All && c.replied:
		return []tree.Message{{Entry: c.source.Parent(entry), Role: tree.RoleAssistant}}, nil, nil
	case !run.All:
		if kept, ok := c.outline(run, entry); ok {
			return nil, kept, nil
		}
	}
	text := summary.Join("\n")
	side := &before
	for m, err := range c.source.Format.Replay(c.source, entry) {
		switch {
		case err != nil:
			return nil, nil, err
		case side == &before && m.Entry == entry && m.Role != tree.RoleSystem && m.Join("\n") == text:
			side = &after
		case m.Role != tree.RoleSystem && !m.Standing && (!m.MadeUp || side == &before): // the result may still come
			*side = append(*side, m)
		}
	}
	return before, after, nil
}

func (c *converter) keeps(entry int) (run tree.KeptRun, known bool) {
	keeper, ok := c.source.Format.(tree.Keeper)
	if !ok || c.source.Entries[entry].Is(tree.Altered|tree.Resets) {
		return run, false
	}
	return keeper.Keeps(c.source, entry)
}

// outline gives the first entry of a run that was converted, and its summaries that are still compactions.
// It reports false if only a replay can tell.
func (c *converter) outline(run tree.KeptRun, entry int) (kept []tree.Message, ok bool) {
	s := c.source
	if c.forest == nil {
		c.forest = ancestry.New(len(s.Entries), s.Parent)
	}
	if !c.forest.Leads(run.First, s.Parent(entry)) {
		return nil, true
	}
	first := run.First
	for first != entry && !c.startsRun(first, run.Summaries) {
		first = c.forest.At(entry, c.forest.Depth(first)+1)
	}
	if first == entry || c.context.hidden[first] {
		return nil, false
	}
	kept = []tree.Message{{Entry: first}}
	for run.Summaries && len(c.summaries) > 0 {
		last := len(c.summaries) - 1
		if !c.forest.Leads(first, c.summaries[last]) {
			break
		}
		kept = append(kept, tree.Message{Entry: c.summaries[last]})
		c.summaries = c.summaries[:last]
	}
	return kept, true
}

// startsRun reports whether the target can keep from entry i on.
func (c *converter) startsRun(i int, withSummaries bool) bool {
	return c.first[i] != tree.None && (withSummaries || c.source.Entries[i].Kind != tree.Compaction)
}

// keepSummaries makes plain messages of the earlier summaries that a compaction keeps. As compactions, it would replace them.
func (c *converter) keepSummaries(kept []tree.Message, entry int) {
	for _, m := range kept {
		if m.Entry == entry || m.Entry == tree.None || c.source.Entries[m.Entry].Kind != tree.Compaction {
			continue
		}
		if item := c.first[m.Entry]; item != tree.None && c.draft.Items[item].Kind() == tree.Compaction {
			note := c.draft.Items[item].Note
			note.Kind, note.Message.Role = tree.Injected, tree.RoleUser
		}
	}
}

// keepsStart reports whether the compaction leaves the start of the conversation as it was.
func (c *converter) keepsStart(before []tree.Message, entry int) bool {
	return slices.ContainsFunc(before, func(m tree.Message) bool { return m.Role == tree.RoleAssistant && m.Entry != entry })
}
