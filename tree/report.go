package tree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"sess/jsonl"
)

// The methods by which a [Decoder] reports to a [Scan].

// Fail ends the scan with an error, unless that is nil.
func (sc *Scan) Fail(err error) {
	if sc.err == nil {
		sc.err = err
	}
}

// Fault reports damage that only the format can notice.
func (sc *Scan) Fault(rule string, line int32, message string) {
	sc.Broken = true
	if sc.loader != nil {
		sc.loader.Faults = append(sc.loader.Faults, Fault{rule, line, message})
	}
}

// Embeds reports a field that does what a record of that kind would.
func (sc *Scan) Embeds(kind Kind) {
	if sc.loader != nil {
		sc.loader.embedded[kind]++
	}
}

// Know reports an id that entries may have as their parent, although it is no entry.
func (sc *Scan) Know(id string) {
	hash := xxhash.Sum64String(id)
	sc.seen.Add(hash)
	sc.IDs = append(sc.IDs, hash)
}

// Has reports whether an entry of that id, or an id given to [Scan.Know], has been read.
func (sc *Scan) Has(id string) bool {
	return sc.seen != nil && sc.seen.Has(xxhash.Sum64String(id))
}

// Session is the session being loaded, or nil if the scan only summarises.
func (sc *Scan) Session() *Session {
	if sc.loader == nil {
		return nil
	}
	return sc.loader.Session
}

// AllowDisorder says that the agent itself repeats ids and writes children before parents.
func (sc *Scan) AllowDisorder() { sc.unordered = true }

// SetHeader reports the file's header.
func (sc *Scan) SetHeader(header jsonl.Value, rec *jsonl.Record) {
	if l := sc.loader; l != nil {
		l.Header = header.Compact().Clone()
		l.HeaderLine = rec.Line
	}
}

// Blank returns an empty entry to fill in, without allocating one per record.
func (sc *Scan) Blank() *Entry {
	sc.entry = Entry{}
	return &sc.entry
}

// Add reports an entry of the tree. Its strings may point into the record.
func (sc *Scan) Add(e *Entry, rec *jsonl.Record) {
	sc.EntryCount++
	sc.Broken = sc.Broken || e.Is(Malformed)
	if !e.Is(Positional) {
		sc.trackID(e)
	}
	if sc.loader != nil {
		sc.loader.add(e, rec, &sc.loader.Entries)
	}
}

// trackID notices repeated ids and missing parents, so that a listing can tell damage without building the tree.
func (sc *Scan) trackID(e *Entry) {
	mayLackParent := e.Kind == Compaction && sc.unordered
	if e.ParentID != "" && !mayLackParent {
		parent := xxhash.Sum64String(e.ParentID)
		// The parent is nearly always the entry before, which saves the look-up.
		if n := len(sc.IDs); n == 0 || sc.IDs[n-1] != parent {
			if !sc.seen.Has(parent) {
				sc.Wanted = append(sc.Wanted, parent)
				sc.noteDisorder()
			}
		}
	}
	id := xxhash.Sum64String(e.ID)
	sc.IDs = append(sc.IDs, id)
	if !sc.seen.Add(id) {
		sc.noteDisorder()
	}
}

func (sc *Scan) noteDisorder() {
	if !sc.unordered {
		sc.Broken = true
	}
}

// AddAside reports a record outside the tree. It belongs to the entry before it.
func (sc *Scan) AddAside(e *Entry, rec *jsonl.Record) {
	if l := sc.loader; l != nil {
		e.Parent = int32(len(l.Entries) - 1)
		l.add(e, rec, &l.Asides)
	}
}

// PositionalID is the id of the nth entry of a file that stores none, counting from 1.
func PositionalID(n int) string { return fmt.Sprintf("%08d", n) }

// SetPrompt is [Scan.OfferPrompt] for content that is a string, or an array of objects with a text.
func (sc *Scan) SetPrompt(content jsonl.Value) {
	if !sc.WantsPrompt() {
		return
	}
	sc.OfferPrompt(Blocks(content, func(block jsonl.Value) Block {
		if text := block.Get("text"); text.IsString() {
			return Block{Type: Text, Text: text}
		}
		return Block{}
	}))
}

// Touch notes activity at a time.
func (sc *Scan) Touch(t Millis) { sc.Modified = max(sc.Modified, t) }

// UseModel makes provider/model the session's current model, and returns that name.
func (sc *Scan) UseModel(provider, model string) string {
	if model == "" {
		return ""
	}
	if p, m := SplitModel(sc.Model); p != provider || m != model {
		sc.Model = JoinModel(provider, model)
	}
	return sc.Model
}

// UseGitBranch notes the branch that is checked out. No name, or the HEAD of a rebase under way, leaves the last one standing.
func (sc *Scan) UseGitBranch(name string) {
	if name == "" || name == "HEAD" || name == sc.GitBranch() {
		return
	}
	// The index may still hold the old list.
	others := slices.DeleteFunc(slices.Clone(sc.GitBranches), func(other string) bool { return other == name })
	sc.GitBranches = append(others, strings.Clone(name))
}

// SetLabel labels an entry; empty text clears the label.
func (sc *Scan) SetLabel(target, text string, t Millis) {
	if sc.loader != nil {
		sc.loader.setLabel(Bookmark{strings.Clone(target), strings.Clone(text), t})
	}
}

// ReadStamp takes the link and the rules from a sess object, if there is one.
// It reports false for a stamp that an agent copied from another session.
func (sc *Scan) ReadStamp(stamp jsonl.Value, line int32) bool {
	if !stamp.IsObject() {
		return false
	}
	if stamp.Get("rules").Exists() {
		sc.ReadRules(stamp, line)
	}
	if owner := stamp.Get("session").View(); owner != "" && owner != sc.ID {
		return false
	}
	if link := parseLink(stamp); link.Descends() {
		sc.Link = link
	} else {
		sc.Link.MovedFrom = link.MovedFrom
	}
	return true
}

// ReadRules takes a policy record's data.
func (sc *Scan) ReadRules(data jsonl.Value, line int32) {
	if link := data.Get("link"); link.IsObject() && data.Get("session").View() == sc.ID {
		sc.Link = parseLink(link)
	}
	sc.Policies = append(sc.Policies, Statement{data.Get("session").Str(), data.Get("rules").Clone().Raw(), line})
}

// WantsUsage reports whether [Scan.Spend] keeps anything.
func (sc *Scan) WantsUsage() bool { return !sc.noUsage }

// repeatReach is how many usage records back [Scan.Spend] looks for a repeat.
const repeatReach = 4

// Spend records usage. A record repeated over nearby lines counts once, with its largest figures.
func (sc *Scan) Spend(u Usage) {
	if sc.noUsage || (u.Tokens() == 0 && u.Cost == 0) {
		return
	}
	u.GitBranch = sc.GitBranch()
	for i := len(sc.Usage) - 1; i >= max(0, len(sc.Usage)-repeatReach) && u.Flags&Running == 0; i-- {
		if earlier := &sc.Usage[i]; earlier.Key == u.Key {
			if u.Tokens() > earlier.Tokens() {
				*earlier = u
			}
			return
		}
	}
	sc.Usage = append(sc.Usage, u)
}
