package qwen

import (
	"cmp"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/restate"
)

// Every response is told of by telemetry. Those that became a reply count there, since a reply outlives a filter and a conversion.

// countsJSON is a reply's usageMetadata. What was cached is within the prompt.
type countsJSON struct {
	Prompt     int64 `json:"promptTokenCount"`
	Candidates int64 `json:"candidatesTokenCount"`
	Total      int64 `json:"totalTokenCount"`
	Cached     int64 `json:"cachedContentTokenCount"`

	// Only a converted reply has these.
	CacheWrite   int64    `json:"sessCacheWrite,omitempty"`
	CacheWrite1h int64    `json:"sessCacheWrite1h,omitempty"`
	Cost         *float64 `json:"sessCost,omitempty"`
}

func countsOf(u *tree.Usage) *countsJSON {
	return &countsJSON{
		Prompt: u.Tokens() - u.Output, Candidates: u.Output, Total: u.Tokens(), Cached: u.CacheRead,
		CacheWrite: u.CacheWrite, CacheWrite1h: u.CacheWrite1h, Cost: u.RecordedCost(),
	}
}

// usage goes by the total for the output, since some providers count thoughts among the candidates and others on top of them.
func (c countsJSON) usage(e *tree.Entry) tree.Usage {
	output := c.Candidates
	if c.Prompt > 0 {
		output = max(output, c.Total-c.Prompt)
	}
	return tree.Usage{
		Key: tree.UsageKey(e.ID), Flags: tree.Universal, Time: e.Time, Model: e.Model,
		Input: max(c.Prompt-c.Cached-c.CacheWrite, 0), Output: output,
		CacheRead: c.Cached, CacheWrite: c.CacheWrite, CacheWrite1h: c.CacheWrite1h,
	}
}

// readUsage reads what a reply spent.
func readUsage(e *tree.Entry, record jsonl.Value) tree.Usage {
	spent, restated := restate.Spent(record.Get("usageMetadata"))
	u := countsJSON{
		Prompt: spent.Get("promptTokenCount").Int(), Candidates: spent.Get("candidatesTokenCount").Int(),
		Total: spent.Get("totalTokenCount").Int(), Cached: spent.Get("cachedContentTokenCount").Int(),
		CacheWrite: spent.Get("sessCacheWrite").Int(), CacheWrite1h: spent.Get("sessCacheWrite1h").Int(),
	}.usage(e)
	u.Restated = restated
	u.SetCost(spent.Get("sessCost"))
	u.Adopt(record.Get(tree.UsageField))
	return u
}

// spendReply notes the model of a reply, and what it spent.
func (d *decoder) spendReply(sc *tree.Scan, e *tree.Entry, f *fields, record jsonl.Value) {
	e.Model = sc.UseModel(cmp.Or(f.provider.View(), provider), f.model.View())
	if e.Model == "" && sc.Subagent {
		e.Model = cmp.Or(sc.Model, sc.UseModel(provider, subagentModel(sc)))
	}
	d.Unanswered = tree.Usage{}
	if sc.WantsUsage() {
		sc.Spend(readUsage(e, record))
	}
}

// spendResponse counts a response that no reply will hold: a summary, a title, a subagent's, or one that was thrown away.
func (d *decoder) spendResponse(sc *tree.Scan, e *tree.Entry, f *fields, event jsonl.Value) {
	u := countsJSON{
		Prompt: event.Get("input_token_count").Int(), Candidates: event.Get("output_token_count").Int(),
		Total: event.Get("total_token_count").Int(), Cached: event.Get("cached_content_token_count").Int(),
	}.usage(e)
	u.Model = tree.JoinModel(provider, event.Get("model").View())
	switch {
	case event.Get("subagent_id").Exists():
		u.Flags |= tree.Delegated
		sc.Spend(u)
	case !isOfTurn(event):
		sc.Spend(u)
	default:
		sc.Spend(d.Unanswered)
		d.Unanswered = u
		if f.forkedFrom.Exists() { // the fork may have been cut just before the reply
			d.Unanswered = tree.Usage{}
		}
	}
}

// Restate implements [tree.Restater].
func (format) Restate(record jsonl.Value, r tree.Restatement) jsonl.Value {
	stored := record.Get("usageMetadata")
	if !stored.IsObject() {
		return record
	}
	spent := readUsage(new(tree.Entry), record)
	shown := countsOf(&tree.Usage{Input: r.Input, Output: spent.Output})
	return jsonl.Set(record, restate.Counts(stored, r, shown), "usageMetadata")
}
