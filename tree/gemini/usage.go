package gemini

import (
	"strconv"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/restate"
)

// spend counts a reply once, however often it is stored and whatever becomes of it.
func (r *latestReply) spend(sc *tree.Scan, t tree.Millis, record jsonl.Value) {
	if sc.WantsUsage() && !r.Spent && record.Get("tokens").IsObject() {
		r.Spent = true
		sc.Spend(*usageOf(record, t))
	}
}

// leastUniqueID is the length from which an id was not made by counting.
const leastUniqueID = 32

// usageOf reads the API's figures, in which the cached tokens are within the input, and the thoughts are on top of the output.
func usageOf(record jsonl.Value, t tree.Millis) *tree.Usage {
	tokens, restated := restate.Spent(record.Get("tokens"))
	if !tokens.IsObject() {
		return nil
	}
	cached := tokens.Get("cached").Int()
	u := &tree.Usage{
		Time:      t,
		Model:     tree.JoinModel(provider, record.Get("model").View()),
		Input:     max(tokens.Get("input").Int()-cached, 0) + tokens.Get("tool").Int(),
		Output:    tokens.Get("output").Int() + tokens.Get("thoughts").Int(),
		CacheRead: cached,
		Restated:  restated,
	}
	// Every copy keeps the id. Some give the message a new time.
	id := record.Get("id").View()
	u.Key = tree.UsageKey(traits.Name, id, strconv.FormatInt(u.Tokens(), 10))
	if len(id) >= leastUniqueID {
		u.Flags |= tree.Universal
	}
	u.Adopt(record.Get(tree.UsageField))
	return u
}

// Restate implements [tree.Restater]. The client counts afresh when it resumes, so this is for sess's own measure of the context.
func (format) Restate(record jsonl.Value, r tree.Restatement) jsonl.Value {
	stored := record.Get("tokens")
	if !stored.IsObject() {
		return record
	}
	output, thoughts := stored.Get("output").Int(), stored.Get("thoughts").Int()
	return jsonl.Set(record, restate.Counts(stored, r, struct {
		Input    int64 `json:"input"`
		Output   int64 `json:"output"`
		Cached   int64 `json:"cached"`
		Thoughts int64 `json:"thoughts"`
		Tool     int64 `json:"tool"`
		Total    int64 `json:"total"`
	}{Input: r.Input, Output: output, Thoughts: thoughts, Total: r.Input + output + thoughts}), "tokens")
}
