package claude

import (
	"cmp"
	"strconv"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/restate"
)

// A replyState follows the reply that is being read, which is stored as a line for each block.
type replyState struct {
	ID      string
	Request string
	Input   int64       // all tokens that its request held
	Call    string      // tells it from other calls with the same message id, which gateways repeat
	Asked   tree.Millis // the time of the last user record
	Waited  bool        // that record came after the reply's last line
}

// begins takes the next assistant record, and reports whether it starts another reply.
func (r *replyState) begins(f *fields) bool {
	id, request := f.message.Get("id").View(), f.request.View()
	same := id != "" && id == r.ID && request == r.Request
	if request == "" {
		// Results may stand between the lines of one reply, but then its input stays the same.
		counts := readCounts(f.message.Get("usage"))
		input := counts.Tokens() - counts.Output
		same = same && (!r.Waited || input == r.Input)
		r.Input = input
	}
	r.Waited = false
	if same {
		return false
	}
	both := id + " " + request // one copy that outlives the record
	r.ID, r.Request = both[:len(id)], both[len(id)+1:]
	// Every kind of fork keeps both the request's id and the times.
	r.Call = r.Request
	if request == "" {
		r.Call = strconv.FormatInt(int64(r.Asked), 10)
	}
	return true
}

func readCounts(counts jsonl.Value) tree.Usage {
	var u tree.Usage
	for key, v := range counts.Members() {
		switch key {
		case "input_tokens":
			u.Input = v.Int()
		case "output_tokens":
			u.Output = v.Int()
		case "cache_read_input_tokens":
			u.CacheRead = v.Int()
		case "cache_creation_input_tokens":
			u.CacheWrite = v.Int()
		case "cache_creation":
			u.CacheWrite1h = v.Get("ephemeral_1h_input_tokens").Int()
		case "speed":
			if v.View() == "fast" {
				u.Flags |= tree.FastMode
			}
		}
	}
	return u
}

// readUsage reads what a reply spent. Call is that of its [replyState].
func readUsage(e *tree.Entry, record, message jsonl.Value, call string) tree.Usage {
	spent, restated := restate.Spent(message.Get("usage"))
	u := readCounts(spent)
	u.Restated = restated
	u.Time, u.Model = e.Time, e.Model
	u.Flags |= tree.Universal
	u.Key = tree.UsageKey(cmp.Or(message.Get("id").View(), e.ID))
	u.Refine(call)
	u.SetCost(record.Get("costUSD"))
	u.Adopt(record.Get(tree.UsageField))
	return u
}

// spend records a reply's usage, and that of each advisor that it consulted, which the reply's own counts leave out.
func (d *decoder) spend(sc *tree.Scan, e *tree.Entry, record, message jsonl.Value) {
	own := readUsage(e, record, message, d.Reply.Call)
	sc.Spend(own)
	advisors := 0
	counts := message.Get("usage")
	if own.Restated != nil {
		counts, _ = restate.Spent(counts)
	}
	for iteration := range counts.Get("iterations").Items() {
		if iteration.Get("type").View() != "advisor_message" {
			continue
		}
		advisors++
		advice := readCounts(iteration)
		advice.Time = e.Time
		advice.Flags |= tree.Universal
		advice.Model = cmp.Or(tree.JoinModel(provider, iteration.Get("model").View()), e.Model)
		advice.Key = tree.UsageKey(own.Origin(), strconv.Itoa(advisors))
		sc.Spend(advice)
	}
}

// spendTotals records the client's running total of cost for each model.
func (d *decoder) spendTotals(sc *tree.Scan, record jsonl.Value) {
	for model, total := range record.Get("modelUsage").Members() {
		sc.Spend(tree.Usage{
			Key: tree.UsageKey(record.Get("startTime").Raw(), model), Time: d.Clock, Model: tree.JoinModel(provider, model),
			Cost: total.Get("costUSD").Float(), Flags: tree.Running | tree.Priced,
		})
	}
}

// Restate implements [tree.Restater].
func (format) Restate(record jsonl.Value, r tree.Restatement) jsonl.Value {
	stored := record.At("message", "usage")
	if spent := readCounts(stored); spent.Tokens() == 0 { // the client's own messages, such as errors, have zeros
		return record
	}
	counts := usageJSON{Input: r.Input, Output: stored.Get("output_tokens").Int()}
	return jsonl.Set(record, restate.Counts(stored, r, counts), "message", "usage")
}
