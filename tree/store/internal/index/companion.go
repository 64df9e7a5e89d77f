package index

import (
	"os"
	"time"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/parallel"
)

// A companion is the index's knowledge of a session's companion file. It goes stale apart from the session, by the same rules.
type companion struct {
	stamp jsonl.Stamp
	racy  bool
	facts tree.Facts
}

func (c *companion) fields(codec codec) {
	codec.text(&c.facts.Cwd)
	codec.text(&c.facts.Name)
	codec.text(&c.facts.Unopenable)
	for _, n := range [...]*int64{&c.stamp.Size, &c.stamp.Modified, &c.stamp.Changed, (*int64)(&c.facts.Renamed)} {
		codec.number(n)
	}
	codec.hash(&c.stamp.Inode)
	codec.hash(&c.stamp.Device)
	flag(codec, &c.facts.HasName)
	flag(codec, &c.racy)
}

// accompany adds to summaries what their companions tell. It reads only those that have changed.
func (ix *Index) accompany(summaries []*Summary) {
	formats := map[string]tree.Format{}
	for _, format := range ix.formats {
		if _, ok := format.(tree.Accompanied); ok {
			formats[format.Traits().Name] = format
		}
	}
	var accompanied []*Summary
	for _, s := range summaries {
		if s.Err == nil && s.Stamp != (jsonl.Stamp{}) && formats[s.Agent] != nil {
			accompanied = append(accompanied, s)
		}
	}
	now := make([]*companion, len(accompanied))
	parallel.Each(len(accompanied), func(i int) {
		s := accompanied[i]
		now[i] = currentCompanion(formats[s.Agent], s)
	})
	for i, s := range accompanied {
		ix.dirty = ix.dirty || now[i] != s.record.companion
		s.record.companion = now[i]
		if now[i] != nil {
			now[i].facts.Apply(&s.Info)
		}
	}
}

// currentCompanion is what the index knows if that still holds, and nil if the session has no companion.
func currentCompanion(format tree.Format, s *Summary) *companion {
	info, err := os.Lstat(tree.CompanionOf(format, &s.Info))
	if err != nil {
		return nil
	}
	stamp := jsonl.StampOf(info)
	if known := s.record.companion; known != nil && known.stamp == stamp && !known.racy {
		return known
	}
	racy := IsRacy(stamp, time.Now())
	return &companion{stamp: stamp, racy: racy, facts: tree.FactsOf(format, &s.Info)}
}
