package copilot

import (
	"cmp"

	"sess/jsonl"
	"sess/tree"
)

// A meter reads what was spent. Current releases store a record for each call. Earlier ones store only the output
// of each reply, and the totals when they exit: at first those of that run, and later those of all runs so far.
type meter struct {
	Itemised bool              // the file has a record for each call
	Awaited  bool              // the next reply's has been read
	RunStart int               // the index in the scan's usage of the first call since the last exit
	Replies  int64             // since then
	Totals   map[string]totals // at the last exit, by model
}

type totals struct {
	Calls, Input, Output, CacheRead, CacheWrite int64
}

// read reports what an event has spent to the scan. While a session is loaded, it also returns that.
func (m *meter) read(sc *tree.Scan, v *event, e *tree.Entry) *tree.Usage {
	if !sc.WantsUsage() && sc.Session() == nil {
		return nil
	}
	var u tree.Usage
	switch v.kind {
	case usageEvent:
		m.Itemised, m.Awaited = true, true
		u = readCall(v.data.Get("usage"), sc.Model)
	case compactedEvent:
		u = readCall(v.data.Get("compactionTokensUsed"), sc.Model)
	case replyEvent:
		u = m.readReply(v, e)
	case shutdownEvent:
		m.exit(sc, v, e)
	}
	if u.Tokens() == 0 {
		return nil
	}
	// A fork keeps the ids of events. Those of requests come from the provider, and need not be unique.
	u.Key = tree.UsageKey(e.ID, v.time.View())
	u.Time = e.Time
	u.Flags |= tree.Universal
	u.Adopt(v.record.Get(tree.UsageField))
	if v.kind == compactedEvent && !m.Itemised && sc.WantsUsage() { // it is in no totals, so it must lie before the run's calls
		sc.Spend(u)
		m.setApart(sc)
		return nil
	}
	sc.Spend(u)
	if sc.Session() == nil {
		return nil
	}
	return new(u)
}

// setApart moves the last usage to before the calls of the run.
func (m *meter) setApart(sc *tree.Scan) {
	if last := len(sc.Usage) - 1; m.RunStart <= last {
		sc.Usage[m.RunStart], sc.Usage[last] = sc.Usage[last], sc.Usage[m.RunStart]
		m.RunStart++
	}
}

func (m *meter) readReply(v *event, e *tree.Entry) tree.Usage {
	awaited := m.Awaited
	m.Awaited = false
	m.Replies++
	if awaited {
		return tree.Usage{}
	}
	if converted := v.data.Get(spentField); converted.IsObject() {
		u := readTotals(converted).usage()
		u.Model = e.Model
		u.SetCost(converted.Get("cost"))
		u.CacheWrite1h = converted.Get("cacheWrite1hTokens").Int()
		return u
	}
	return tree.Usage{Model: e.Model, Output: v.data.Get("outputTokens").Int()}
}

// readCall leaves out the cost, which is in GitHub's own units.
func readCall(counts jsonl.Value, current string) tree.Usage {
	u := readTotals(counts).usage()
	u.Model = current
	if _, name := tree.SplitModel(current); name != counts.Get("model").View() {
		u.Model = cmp.Or(tree.JoinModel(provider, counts.Get("model").View()), current)
	}
	return u
}

// readTotals also takes the short names that early releases gave the counts of a compaction.
func readTotals(counts jsonl.Value) (t totals) {
	for key, count := range counts.Members() {
		switch key {
		case "inputTokens", "input":
			t.Input = count.Int()
		case "outputTokens", "output":
			t.Output = count.Int()
		case "cacheReadTokens", "cachedInput":
			t.CacheRead = count.Int()
		case "cacheWriteTokens":
			t.CacheWrite = count.Int()
		}
	}
	return t
}

// usage takes the cached tokens out of the input, which includes them.
func (t totals) usage() tree.Usage {
	return tree.Usage{Input: max(t.Input-t.CacheRead-t.CacheWrite, 0), Output: t.Output, CacheRead: t.CacheRead, CacheWrite: t.CacheWrite}
}

func (t totals) minus(other totals) totals {
	return totals{
		t.Calls - other.Calls, t.Input - other.Input, t.Output - other.Output, t.CacheRead - other.CacheRead, t.CacheWrite - other.CacheWrite,
	}
}

// exit adds to the calls of a run what only its totals tell.
func (m *meter) exit(sc *tree.Scan, v *event, e *tree.Entry) {
	if m.Itemised || !sc.WantsUsage() {
		return
	}
	now := map[string]totals{}
	var models []string
	for model, metrics := range v.data.Get("modelMetrics").Members() {
		t := readTotals(metrics.Get("usage"))
		t.Calls = metrics.At("requests", "count").Int()
		name := tree.JoinModel(provider, model)
		now[name] = t
		models = append(models, name)
	}
	var before map[string]totals
	if m.accumulates(now) {
		before = m.Totals
	}
	var unclaimed int64 // the output that no reply has told of
	for _, model := range models {
		unclaimed += now[model].Output - before[model].Output
	}
	for _, call := range sc.Usage[m.RunStart:] {
		unclaimed -= call.Output
	}
	for _, model := range models {
		run := now[model].minus(before[model]).usage()
		run.Model = model
		run.Output = max(min(run.Output-m.outputOf(sc, model), unclaimed), 0)
		unclaimed -= run.Output
		if !m.spread(sc, &run) {
			run.Key = tree.UsageKey(e.ID, model)
			run.Time = e.Time
			run.Flags |= tree.Universal
			sc.Spend(run)
		}
	}
	m.RunStart = len(sc.Usage)
	m.Replies = 0
	m.Totals = now
}

// accumulates reports whether totals include those before. Nothing says so, but only one reading fits the number of replies.
func (m *meter) accumulates(now map[string]totals) bool {
	var calls, earlier int64
	for model, was := range m.Totals {
		added := now[model].minus(was)
		if min(added.Calls, added.Input, added.Output, added.CacheRead, added.CacheWrite) < 0 {
			return false
		}
		earlier += was.Calls
	}
	for _, t := range now {
		calls += t.Calls
	}
	distance := func(calls int64) int64 { return max(calls-m.Replies, m.Replies-calls) }
	return distance(calls-earlier) < distance(calls)
}

func (m *meter) outputOf(sc *tree.Scan, model string) (output int64) {
	for _, call := range sc.Usage[m.RunStart:] {
		if call.Model == model {
			output += call.Output
		}
	}
	return output
}

// spread shares usage evenly among the run's calls of its model, since prices depend on the size of a call.
// It reports false if there are none.
func (m *meter) spread(sc *tree.Scan, rest *tree.Usage) bool {
	var calls []*tree.Usage
	for i := m.RunStart; i < len(sc.Usage); i++ {
		if call := &sc.Usage[i]; call.Model == rest.Model && call.Input+call.CacheRead+call.CacheWrite == 0 {
			calls = append(calls, call)
		}
	}
	for i, call := range calls {
		left := int64(len(calls) - i)
		share := tree.Usage{
			Input: rest.Input / left, Output: rest.Output / left, CacheRead: rest.CacheRead / left, CacheWrite: rest.CacheWrite / left,
		}
		call.Add(&share, 1)
		rest.Add(&share, -1)
	}
	return len(calls) > 0
}

// restatedField is the member of a reply that says how large its request would be after a cut.
const restatedField = "sessRestated"

type restatedJSON struct {
	Input int64       `json:"input"`
	At    tree.Millis `json:"at"`
}

// Restate implements [tree.Restater] for sess alone. The client measures its context afresh.
func (format) Restate(record jsonl.Value, r tree.Restatement) jsonl.Value {
	if record.Get("type").View() != replyEvent {
		return record
	}
	return jsonl.Set(record, restatedJSON(r), restatedField)
}

// usageOf is what a reply spent, or nil.
func usageOf(f *facts, record jsonl.Value) *tree.Usage {
	if f.spent == nil {
		return nil
	}
	u := *f.spent
	if restated := record.Get(restatedField); restated.IsObject() {
		u.Restated = &tree.Restatement{Input: restated.Get("input").Int(), At: tree.ParseTime(restated.Get("at"))}
	}
	return &u
}
