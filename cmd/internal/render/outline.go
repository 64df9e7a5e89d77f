package render

import (
	"slices"
	"strconv"

	"sess/cmd/internal/story"
	"sess/cmd/internal/term"
	"sess/cmd/internal/words"
	"sess/tree"
)

// kindStyle is the colour of an entry's role or type.
func kindStyle(kind tree.Kind) term.Style {
	switch kind {
	case tree.Prompt:
		return promptStyle
	case tree.Reply:
		return term.Blue
	case tree.Compaction, tree.BranchSummary:
		return term.Magenta
	}
	return term.Dim
}

// IsLandmark reports whether people find their way by entries of a kind: prompts and summaries.
func IsLandmark(kind tree.Kind) bool {
	return kind == tree.Prompt || kind == tree.Compaction || kind == tree.BranchSummary
}

// Marks lists what is special about entry i.
func Marks(s *tree.Session, i int) []string {
	var marks []string
	if i == s.Head {
		marks = append(marks, "HEAD")
	}
	if label := s.Label(i); label != "" {
		marks = append(marks, label)
	}
	switch e := &s.Entries[i]; {
	case e.Is(tree.Dangling):
		marks = append(marks, "parent missing")
	case e.Is(tree.Cyclic):
		marks = append(marks, "cycle")
	case e.Is(tree.Shadowed):
		marks = append(marks, "id reused later")
	}
	return marks
}

// A Detail is how much of a session an outline draws. Each has the branch points, the tips and what is marked.
type Detail uint8

// The details.
const (
	Turns   Detail = iota // prompts and summaries
	Replies               // all that was said, with the calls between as one line
	Entries               // every entry
)

// An outliner draws the entries of one session. Only an entry with one child can be left out, so those that are form
// straight runs, each of which ends above a node.
type outliner struct {
	*Captioner
	detail    Detail
	graph     Graph
	children  []int32 // how many each entry has
	lastChild []int
	nodeOf    map[int]int
	speaks    []bool // of each entry that has a node
	numbers   map[int]int
	active    []bool
	shortID   func(int) string
	name      string // the last that an entry gave the session
}

// Outline is the graph of a session's entries.
func Outline(s *tree.Session, detail Detail) (Graph, error) {
	o := &outliner{
		Captioner: NewCaptioner(s), detail: detail, nodeOf: map[int]int{tree.None: tree.None},
		children: make([]int32, len(s.Entries)), lastChild: make([]int, len(s.Entries)), speaks: make([]bool, len(s.Entries)),
		numbers: TurnNumbers(s), active: s.OnBranch(s.Head), shortID: ShortEntryIDs(s),
	}
	for i := range s.Entries {
		if parent := s.Parent(i); parent != tree.None {
			o.children[parent]++
			o.lastChild[parent] = i
		}
	}
	for _, i := range s.TopDown() {
		if _, followsNode := o.nodeOf[s.Parent(i)]; followsNode {
			if err := o.addFrom(i); err != nil {
				return nil, err
			}
		}
	}
	return o.graph, nil
}

// addFrom goes down to the next entry that the detail shows, and adds its node after whatever stands for the run between.
func (o *outliner) addFrom(i int) error {
	above := o.s.Parent(i)
	var run []int
	for ; ; i = o.lastChild[i] {
		node, isShown, err := o.describe(i)
		if err != nil {
			return err
		}
		if !isShown {
			run = append(run, i)
			continue
		}
		if node.Parent, err = o.sumUp(above, run, i); err != nil {
			return err
		}
		o.nodeOf[i] = len(o.graph)
		o.graph = append(o.graph, node)
		return nil
	}
}

// describe makes the node of an entry, unless the detail leaves it out.
func (o *outliner) describe(i int) (node Node, isShown bool, err error) {
	e, marks := &o.s.Entries[i], Marks(o.s, i)
	isFixed := o.children[i] != 1 || len(marks) > 0
	isNeeded := isFixed || o.detail == Entries || IsLandmark(e.Kind)
	isTraffic := e.Kind == tree.Result || e.Kind == tree.Other || e.Kind == tree.State || e.Kind == tree.Instruction
	if !isNeeded && (o.detail == Turns || isTraffic) {
		return node, false, nil
	}
	caption, err := o.Caption(i)
	if e.Kind == tree.Name { // some agents store it again every few turns
		caption.Speaks = caption.Speaks && caption.Text != o.name
		o.name = caption.Text
	}
	o.speaks[i] = caption.Speaks
	node = Node{Entry: i, Active: o.active[i], Marks: marks, ID: o.shortID(i), Style: kindStyle(e.Kind)}
	node.Word, node.Text = caption.Word, caption.Text
	if number := o.numbers[i]; number > 0 && o.detail == Turns {
		node.Word = "u" + strconv.Itoa(number)
	}
	return node, isNeeded || caption.Speaks, err
}

// sumUp tells of the calls between two entries that have nodes, and returns the node from which the lower one hangs.
func (o *outliner) sumUp(above int, run []int, below int) (parent int, err error) {
	parent = o.nodeOf[above]
	work := o.workBetween(above, run, below)
	if len(work) == 0 {
		return parent, nil
	}
	text, err := countCalls(o.s, work)
	switch {
	case err != nil:
		return parent, err
	case o.detail == Turns && above != tree.None && o.children[above] == 1:
		o.graph[parent].Note = text
		return parent, nil
	case o.detail == Replies:
		text, err = o.deedsOf(work, text)
	}
	if text == "" {
		return parent, err
	}
	first := below
	if len(run) > 0 {
		first = run[0]
	}
	o.graph = append(o.graph, Node{Parent: parent, Entry: first, Active: o.active[below], Folded: true, Text: text})
	return len(o.graph) - 1, nil
}

// workBetween adds to a run the call above it and the result below it, so that no call is parted from its outcome.
// It is empty if the two nodes say all that there is.
func (o *outliner) workBetween(above int, run []int, below int) (work []int) {
	startsWithCall := above != tree.None && o.s.Entries[above].Is(tree.Calls)
	wordsHideCall := startsWithCall && o.speaks[above]
	if o.detail == Entries || (len(run) == 0 && !wordsHideCall) {
		return nil
	}
	if startsWithCall {
		work = append(work, above)
	}
	work = append(work, run...)
	if o.s.Entries[below].Kind == tree.Result {
		work = append(work, below)
	}
	return work
}

// countCalls goes by the results, of which one entry may hold several.
func countCalls(s *tree.Session, entries []int) (string, error) {
	results := 0
	for _, i := range entries {
		if s.Entries[i].Kind != tree.Result {
			continue
		}
		messages, err := s.Read(i)
		if err != nil {
			return "", err
		}
		held := slices.DeleteFunc(messages, func(m tree.Message) bool { return m.Role != tree.RoleToolResult })
		results += max(len(held), 1)
	}
	if results == 0 {
		return "", nil
	}
	return words.Count(results, "call"), nil
}

// deedsOf tells only of as many calls as a line can show. If those are more than a few, it starts with their count.
func (o *outliner) deedsOf(entries []int, count string) (string, error) {
	const enough = 40
	var deeds []story.Deed
	for scene, err := range o.teller.Tell(entries) {
		if err != nil {
			return "", err
		}
		deeds = append(deeds, scene.Deeds()...)
		if len(deeds) > enough {
			break
		}
	}
	if len(deeds) > fewDeeds && count != "" {
		return count + ": " + inBrief(deeds), nil
	}
	return inBrief(deeds), nil
}
