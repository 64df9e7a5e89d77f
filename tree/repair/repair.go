// Package repair plans a sound form of a damaged session.
package repair

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/check"
	"sess/tree/internal/quirk"
	"sess/tree/internal/tail"
	"sess/tree/internal/words"
)

// Options adjust [Plan].
type Options struct {
	Guess bool   // also do what may not restore the session as it was
	Cwd   string // for a header that has to be rebuilt
	// JunkApart leaves the junk out of Result.Lost, which would hold it all in memory. [tree.Session.WriteJunk] has it.
	JunkApart bool
}

// A Step is one thing that a repair does, or would do if it could guess.
type Step struct {
	Line    int32  `json:"line"`
	Message string `json:"message"`
	Guess   bool   `json:"guess"`
}

// A Result is a planned repair. Close its draft's source when done.
type Result struct {
	Draft    *tree.Draft
	Steps    []Step
	Declined []Step   // guesses that were not allowed
	Lost     []string // bytes of the source that the draft does not hold as they were
	// Before and After count the messages of the context, in the source and in the draft. If it shrinks, the last step says so.
	Before, After int
}

type planner struct {
	*Result
	*check.Exam
	Options
	removed []bool // by item; the draft has an item for each entry, in the same order, until Plan removes these
	freed   bool   // a fault was mended for which providers refuse the request
}

// report records a step that is certain.
func (p *planner) report(line int32, format string, args ...any) {
	p.Steps = append(p.Steps, Step{Line: line, Message: fmt.Sprintf(format, args...)})
}

// mayGuess reports whether a guess is allowed, and records it as a step or as declined.
func (p *planner) mayGuess(line int32, format string, args ...any) bool {
	step := Step{Line: line, Message: fmt.Sprintf(format, args...), Guess: true}
	if p.Guess {
		p.Steps = append(p.Steps, step)
	} else {
		p.Declined = append(p.Declined, step)
	}
	return p.Guess
}

// Plan works out the repair of a session. With no steps, there is nothing to write.
func Plan(load check.Loader, options Options) (*Result, error) {
	p := &planner{Result: new(Result), Options: options}
	if err := p.read(load); err != nil {
		return nil, err
	}
	p.Before = contextSize(p.Session)
	storedHead := p.Head
	p.Draft = p.Whole(tree.Repair)
	p.Draft.Mends = true
	p.removed = make([]bool, len(p.Entries))
	p.Draft.SetMode(tree.AsCopy)
	for _, phase := range []func() error{p.header, p.quirks, p.records, p.ids, p.links, p.request, p.provider} {
		if err := phase(); err != nil {
			p.Close()
			return nil, err
		}
	}
	// The phases have moved the source's head along with the draft's, so a writer would see no change to record.
	if p.Head != storedHead && storedHead != tree.None {
		p.Draft.Items[storedHead].Changed()
	}
	p.Draft.Remove(func(it *tree.Item) bool { return p.removed[it.Index] })
	p.Draft.Sort()
	slices.SortStableFunc(p.Steps, func(a, b Step) int { return cmp.Compare(a.Line, b.Line) })
	if err := p.measure(); err != nil {
		p.Close()
		return nil, err
	}
	return p.Result, nil
}

// read loads the session, a second time if broken lines can be brought back.
func (p *planner) read(load check.Loader) error {
	plain, err := check.Examine(load, tree.LoadOptions{}, nil)
	if err != nil {
		return err
	}
	p.Exam = plain
	if plain.Unopenable != "" {
		p.report(1, "re-encoded the file, since %s", plain.Unopenable)
	}
	for _, line := range plain.SharedLines {
		p.report(line, "gave each record a line of its own")
	}
	rescued, err := p.sortJunk()
	if err == nil && len(rescued) == 0 {
		return nil
	}
	defer plain.Close()
	if err != nil {
		return err
	}
	p.Exam, err = check.Examine(load, tree.LoadOptions{Rescued: rescued}, nil)
	return err
}

// mostSetAside is how many pieces of junk get a step each. The rest share one.
const mostSetAside = 100

// sortJunk returns the records to read in the place of junk, by its offset, and sets the other junk aside.
func (p *planner) sortJunk() (map[int64]jsonl.Value, error) {
	rescued := map[int64]jsonl.Value{}
	var setAside, restBytes int
	var restLine int32
	err := p.EachJunk(func(junk tree.Junk, text string) {
		text = strings.Clone(text)
		if !p.JunkApart {
			p.Lost = append(p.Lost, text)
		}
		if record := p.rescue(junk, text); record.Exists() {
			rescued[junk.Off] = record
			return
		}
		setAside++
		if setAside <= mostSetAside {
			p.report(junk.Line, "set aside %s (%s)", words.Count(len(text), "byte"), junk.Cause)
			return
		}
		restLine = cmp.Or(restLine, junk.Line)
		restBytes += len(text)
	})
	if rest := setAside - mostSetAside; rest > 0 {
		p.report(restLine, "set aside %s in %s from here on", words.Count(restBytes, "byte"), words.Count(rest, "more place"))
	}
	return rescued, err
}

// rescue returns a record to read in the place of a broken one, or nothing.
func (p *planner) rescue(junk tree.Junk, text string) jsonl.Value {
	if record := jsonl.Unbreak(text); p.Format.IsRecord(record) {
		p.report(junk.Line, "escaped what made the line invalid (%s)", junk.Cause)
		return record
	}
	legible := jsonl.Legible(text)
	if mender, ok := p.Format.(tree.Mender); ok {
		if id, _ := p.Format.Identify(legible); id != "" && p.Wants(id) {
			if placeholder := mender.Placeholder(legible); placeholder.Exists() {
				p.report(junk.Line, "put a placeholder in the place of the broken entry %s", id)
				return placeholder
			}
		}
	}
	return jsonl.Value{}
}

func (p *planner) header() error {
	for _, fault := range p.Faults {
		if fault.Rule == tree.WrongName {
			p.report(fault.Line, "gave the file a name that matches its id")
		} else {
			p.mayGuess(fault.Line, "make the history stand alone as it reads now, although %s", fault.Message)
		}
	}
	if p.Headless && p.Header.Exists() {
		p.report(p.HeaderLine, "put the header first, with an id")
		return nil
	}
	if !p.Headless || !p.mayGuess(1, "rebuild the header") {
		return nil
	}
	p.Draft.Cwd = p.Options.Cwd
	if p.Options.Cwd == "" {
		return tree.Errorf(tree.Misuse, p.Path, "rebuilding the header needs the session's working directory").
			Try("sess-repair --guess --cwd DIR %s", words.Quote(p.Path))
	}
	return nil
}

// quirks reports what any new form of the file is free of.
func (p *planner) quirks() error {
	for _, q := range quirk.Of(p.Session) {
		if q.Repair != "" {
			p.report(max(q.Line, 1), "%s", q.Repair)
		}
	}
	last, err := tail.OpenRecord(p.Session)
	if last != nil {
		p.report(last.Line, "ended the last line")
	}
	return err
}

// records mends text and fields, one record at a time.
func (p *planner) records() error {
	bad := map[int32]bool{}
	for _, line := range p.BadText {
		bad[line] = true
	}
	if p.Session.Flaws&jsonl.LoneSurrogate != 0 || len(bad) > 0 {
		mend := func(_ *tree.Session, _ *tree.Entry, record jsonl.Value) jsonl.Value { return jsonl.Mend(record) }
		p.Draft.Transform(tree.Transform{Apply: mend})
	}
	if !p.Header.IsUTF8() {
		p.report(p.HeaderLine, "replaced what is not valid Unicode")
		p.Lost = append(p.Lost, p.Header.Raw())
	}
	for a := range p.Asides {
		e := &p.Asides[a]
		repeated := e.Kind == tree.Header && !p.Format.Traits().RepeatsHeader
		if repeated {
			p.report(e.Line, "dropped the second header")
		}
		if _, err := p.saveIfChanged(e, bad[e.Line], repeated); err != nil {
			return err
		}
	}
	mender, mends := p.Format.(tree.Mender)
	for i := range p.Entries {
		e := &p.Entries[i]
		malformed := mends && e.Is(tree.Malformed)
		record, err := p.saveIfChanged(e, bad[e.Line], malformed)
		if err != nil {
			return err
		}
		if !malformed {
			continue
		}
		if mended, fault := mender.Mend(e, record); mended.Exists() {
			p.Draft.Items[i].Changed().Record = mended
			p.report(e.Line, "normalised the entry: %s", fault)
		} else {
			p.removed[i] = true
			p.report(e.Line, "set the entry aside: %s", fault)
		}
	}
	return nil
}

// saveIfChanged adds a record to Lost and returns it, if it has bad Unicode or the caller changes it. It reports the bad Unicode.
func (p *planner) saveIfChanged(e *tree.Entry, invalid, changes bool) (jsonl.Value, error) {
	if (invalid || e.Flaws&jsonl.LoneSurrogate != 0) && e.File == 0 {
		p.report(e.Line, "replaced what is not valid Unicode")
	} else if !changes {
		return jsonl.Value{}, nil
	}
	record, err := p.Record(e)
	p.Lost = append(p.Lost, record.Raw())
	return record, err
}
