package repair

import (
	"maps"
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/wire"
)

// request mends what the agent would send.
func (p *planner) request() error {
	if err := p.dropUnsigned(); err != nil {
		return err
	}
	gapStays := len(p.Declined) > 0 && p.cutShort()
	if !p.Format.Traits().MendsPairing && !gapStays {
		p.pairResults()
	}
	return nil
}

// dropUnsigned removes thinking without a signature, and any reply that holds nothing else.
func (p *planner) dropUnsigned() error {
	for _, i := range p.Unsigned() {
		if p.removed[i] {
			continue
		}
		left := 0
		err := p.change(i, func(patch *jsonl.Patch, record jsonl.Value) {
			for _, m := range p.Format.Messages(p.Session, &p.Entries[i], record) {
				for _, b := range m.Content {
					if !wire.LacksSignature(p.Format, &b) || !patch.Remove(b.Stored) {
						left++
					}
				}
			}
		})
		if err != nil {
			return err
		}
		p.removed[i] = left == 0
		p.freed = true
		p.report(p.Entries[i].Line, "set aside a thinking block without a signature")
	}
	return nil
}

// pairResults relinks the active branch so that every result follows its call.
func (p *planner) pairResults() {
	misfits := p.Misfits()
	if len(misfits) == 0 {
		return
	}
	p.freed = true
	compaction := p.Format.Window(p.Session, p.Head)[0] // if any misfit is cut
	callOf := map[int]int{}                             // of each result that moves
	for _, misfit := range misfits {
		callOf[misfit.Result] = misfit.Call
		line := p.Entries[misfit.Result].Line
		switch {
		case misfit.Cut:
			p.Draft.Items[compaction].Changed().Ref = p.Draft.IDOf(misfit.Call)
			p.report(line, "let the compaction keep this result's call too")
		case misfit.Call == tree.None:
			p.report(line, "moved the result without a call to a branch of its own")
		default:
			p.report(line, "moved the result up to its call")
		}
	}
	path := p.Branch(p.Head)
	if chain := p.paired(path, callOf); !slices.Equal(chain, path) {
		p.rechain(chain)
	}
}

// cutShort reports whether the active branch starts at a gap, behind which a call may lie.
func (p *planner) cutShort() bool {
	path := p.Branch(p.Head)
	return len(path) > 0 && p.Entries[path[0]].Is(tree.Dangling|tree.Cyclic)
}

// paired returns the path with each result that moves among those that follow its call, in the order of the file.
// One without a call is left out.
func (p *planner) paired(path []int, callOf map[int]int) (chain []int) {
	resultsOf := map[int][]int{}
	for _, result := range slices.Sorted(maps.Keys(callOf)) {
		resultsOf[callOf[result]] = append(resultsOf[callOf[result]], result)
	}
	var waiting []int
	for _, i := range path {
		if _, moves := callOf[i]; moves {
			continue
		}
		isResult := p.Entries[i].Kind == tree.Result
		for len(waiting) > 0 && (!isResult || waiting[0] < i) {
			chain = append(chain, waiting[0])
			waiting = waiting[1:]
		}
		chain = append(chain, i)
		waiting = append(waiting, resultsOf[i]...)
	}
	return append(chain, waiting...)
}
