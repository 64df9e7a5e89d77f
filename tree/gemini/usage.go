package gemini

import (
	"strconv"

	"sess/jsonl"
	"sess/tree"
)

// spend counts a reply once, however often it is stored and whatever becomes of it.
func spend(sc *tree.Scan, t tree.Millis, record jsonl.Value) {
	if sc.WantsUsage() && record.Get("tokens").IsObject() && isFirst(sc, record.Get("id").View()+" spends") {
		sc.Spend(*usageOf(record, t))
	}
}

// leastUniqueID is the length from which an id was not made by counting.
const leastUniqueID = 32

// usageOf reads the API's figures, in which the cached tokens are within the input, and the thoughts are on top of the output.
func usageOf(record jsonl.Value, t tree.Millis) *tree.Usage {
	tokens := record.Get("tokens")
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
	}
	// Every copy keeps the id. Some give the message a new time.
	id := record.Get("id").View()
	u.Key = tree.UsageKey(traits.Name, id, strconv.FormatInt(u.Tokens(), 10))
	if len(id) >= leastUniqueID {
		u.Flags |= tree.Universal
	}
	return u
}
