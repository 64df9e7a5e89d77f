package check

import (
	"slices"
	"strings"
	"unicode/utf8"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/tail"
	"sess/tree/internal/words"
)

// bytes applies the rules about encoding and broken lines.
func (c *checker) bytes() error {
	s := c.s
	agent := c.traits.Title
	if s.Unopenable != "" {
		c.add("encoding", wholeFile, s.Unopenable, serious(agent+" cannot open it"))
	}
	explained := map[int32]bool{} // among the shared lines
	lastLine := int32(0)
	err := s.EachJunk(func(junk tree.Junk, text string) {
		// One finding for each line, and one more for a compressed stream that breaks off, which is junk without bytes.
		if junk.Line != lastLine || junk.Len == 0 {
			c.junk(junk, text)
		}
		lastLine = junk.Line
		if c.isShared(junk.Line) {
			explained[junk.Line] = true
		}
	})
	if err != nil {
		return err
	}
	for _, line := range s.SharedLines {
		if !explained[line] {
			c.add("glued-lines", onLine(line), "several records share this line", c.sharedCost(line))
		}
	}
	for _, line := range c.BadText {
		cost := minor(agent + " replaces the bad bytes")
		if c.traits.NeedsUTF8 {
			cost = c.refusal()
		} else if c.traits.SkipsBadText {
			cost = serious(agent + " drops the record")
		}
		c.add("invalid-utf8", onLine(line), "the record is not valid UTF-8", cost)
	}
	if s.Flaws&jsonl.LoneSurrogate != 0 {
		c.loneSurrogates(s.Entries)
		c.loneSurrogates(s.Asides)
	}
	return nil
}

func (c *checker) loneSurrogates(entries []tree.Entry) {
	for i := range entries {
		if e := &entries[i]; e.Flaws&jsonl.LoneSurrogate != 0 {
			c.add("lone-surrogate", atEntry(e), "a string holds half of a surrogate pair", minor("that character is lost"))
		}
	}
}

func (c *checker) refusal() cost { return serious(c.traits.Title + " refuses the file") }

// sharedCost is the cost of a line with more than one record, all of which the agent drops.
func (c *checker) sharedCost(line int32) cost {
	if line == c.s.HeaderLine {
		return serious(c.traits.Title + " finds no header and refuses the file")
	}
	return c.lostHistory(0)
}

// junk reports bytes that are no whole record.
func (c *checker) junk(junk tree.Junk, text string) {
	id, holdsMessage := c.s.Format.Identify(jsonl.Legible(text))
	if c.Wants(id) {
		c.broken[id] = true
	}
	cost := c.junkCost(junk, text, id, holdsMessage)
	torn := junk.Cause == jsonl.CauseShort
	rule := "invalid-json"
	message := junk.Cause
	switch {
	case strings.HasPrefix(junk.Cause, jsonl.CauseStream):
		rule = "unreadable"
		cost = serious("whatever followed is lost")
	case junk.Flaws&jsonl.Padding != 0:
		rule = "nul-padding"
		message = words.Count(len(text), "byte") + " of padding"
	case c.isShared(junk.Line):
		rule = "glued-lines"
		message = "a fragment and a record share this line"
	case c.traits.AppendsBlindly && junk.Flaws&jsonl.Unfinished != 0 && c.s.NeedIdle() == nil:
		rule = openTailRule
		cost = serious(c.traits.Title + writesOn)
	case torn && junk.Flaws&jsonl.Unfinished != 0:
		rule = "torn-tail"
	case torn:
		rule = "torn-line"
	}
	c.add(rule, location{line: junk.Line, entry: id}, message, cost)
}

const (
	openTailRule = "open-tail"
	writesOn     = " writes on in this line, and the resume after that loses history"
)

// openRecord reports a whole last record that lacks only the end of its line.
func (c *checker) openRecord() error {
	last, err := tail.OpenRecord(c.s)
	if last != nil {
		c.add(openTailRule, onLine(last.Line), "the last line has no end", serious(c.traits.Title+writesOn))
	}
	return err
}

func (c *checker) isShared(line int32) bool {
	_, shared := slices.BinarySearch(c.s.SharedLines, line)
	return shared
}

func (c *checker) junkCost(junk tree.Junk, text, id string, holdsMessage bool) cost {
	isParent := id != "" && c.Wants(id)
	// A torn message that nothing hangs from was never wholly written, so it does not count as lost.
	losesMessage := holdsMessage && (isParent || junk.Cause != jsonl.CauseShort)
	switch {
	case c.traits.Document:
		return c.refusal()
	case c.isShared(junk.Line):
		return c.sharedCost(junk.Line)
	case c.traits.NeedsHeaderFirst && junk.Line < c.s.HeaderLine:
		return c.refusal()
	case c.traits.NeedsUTF8 && !utf8.ValidString(text) && junk.Flaws&jsonl.Unfinished == 0:
		return c.refusal()
	case losesMessage:
		return c.lostHistory(1)
	case isParent:
		return c.lostHistory(0)
	}
	return minor(c.traits.Title + " skips it")
}
