package check

import (
	"cmp"
	"errors"
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/redact"
)

// A checker applies the rules to one exam.
type checker struct {
	*Exam
	*Report
	s        *tree.Session
	traits   *tree.Traits
	load     Loader
	active   []bool // by entry: it is on the branch that resumes
	window   []int  // the entries from which the agent builds its request
	sent     []bool // by entry: it is in the window
	loss     *loss
	unpaired bool            // the agent sends a result apart from its call
	broken   map[string]bool // the missing parents whose ids are legible in broken lines
}

// Options say what to look for in a file, and which findings to keep. The zero value keeps them all.
type Options struct {
	// Redactor, if set, finds credentials. Secrets is the older way, which reports each record that holds any.
	Redactor *redact.Redactor
	Secrets  Secrets
	// Omit, if set, is asked once about each finding. Those that it leaves out do not count towards Most.
	Omit func(*Finding) bool
	// Most, if set, is how many findings of one rule and severity a report lists. The last of them counts the rest in More.
	Most int
}

// File checks one session by itself, and keeps every finding.
func File(load Loader, secrets Secrets) (*Report, error) { return Options{Secrets: secrets}.File(load) }

// File checks one session by itself. The options also hold for what an [Archive] adds to the report.
func (o Options) File(load Loader) (*Report, error) {
	x, err := Examine(load, tree.LoadOptions{}, o.Secrets)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	s := x.Session
	c := &checker{
		Exam: x, Report: &Report{Info: s.Info, format: s.Format, lastUse: map[string]*use{}, options: o},
		s: s, traits: s.Format.Traits(), load: load, broken: map[string]bool{}, active: s.OnBranch(s.Head), window: s.Format.Window(s, s.Head),
	}
	c.sent = x.mark(c.window)
	c.onlyFix = firstFix(s)
	if err := c.bytes(); err != nil {
		return nil, err
	}
	if err := c.structure(); err != nil {
		return nil, err
	}
	c.skipped()
	c.quirks()
	if err := c.openRecord(); err != nil {
		return nil, err
	}
	c.request()
	if err := c.provider(); err != nil {
		return nil, err
	}
	if o.Secrets != nil {
		if err := c.leaks(o.Secrets); err != nil {
			return nil, err
		}
	}
	if o.Redactor != nil {
		if err := c.survey(o.Redactor); err != nil {
			return nil, err
		}
	}
	c.noteModels()
	return c.Report, nil
}

// firstFix is the repair that a session needs before any copy of it can be written, or "".
func firstFix(s *tree.Session) string {
	switch {
	case s.Headless && !s.Header.Exists():
		return rebuildHeader
	case slices.ContainsFunc(s.Faults, func(f tree.Fault) bool { return f.Rule != tree.WrongName }):
		return guess
	}
	return ""
}

// noteModels records the last reply of each model, for [Archive] to hold against policies.
func (c *checker) noteModels() {
	for i := len(c.s.Entries) - 1; i >= 0; i-- {
		if e := &c.s.Entries[i]; e.Kind == tree.Reply && e.File == 0 && e.Model != "" && c.lastUse[e.Model] == nil {
			c.lastUse[e.Model] = &use{location: atEntry(e), time: e.Time}
		}
	}
}

// Failed is the report on a file that could not be checked.
func Failed(path string, err error) *Report { return Options{}.Failed(path, err) }

// Failed is the report on a file that could not be checked.
func (o Options) Failed(path string, err error) *Report {
	r := &Report{Info: tree.Info{Path: path}, options: o}
	unchecked := serious("the file was not checked")
	if limit, ok := errors.AsType[*jsonl.LimitError](err); ok {
		r.add("past-limit", onLine(int32(limit.Line)), limit.Cause, unchecked)
	} else if e, ok := errors.AsType[*tree.Error](err); ok {
		heldSomething := !errors.Is(err, tree.ErrEmpty) // an empty file has no history to lose
		r.add("unreadable", onLine(int32(e.Line)), e.Message, seriousIf(heldSomething, "no agent can resume it"))
	} else {
		r.add("unreadable", wholeFile, cmp.Or(errors.Unwrap(err), err).Error(), unchecked)
	}
	return r
}
