package finding

import (
	"cmp"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kljensen/snowball/english"

	"sess/tree"
)

// mostClauses is how many fit in a set.
const mostClauses = 64

// A set has a bit for each clause of a query.
type set uint64

func (s set) has(clause int) bool { return s&(1<<clause) != 0 }

// A Query is words, of which a session needs any, and phrases, of which it needs all.
type Query struct {
	clauses []clause
	phrases set
	fillers set // words such as "the", unless there are no others. They add to a score, and find nothing by themselves
}

// A clause is a word, an identifier, a path or a phrase.
type clause struct {
	typed    string
	whole    []term // of an identifier; it stands for all the parts
	parts    []term // each once
	needed   int    // how many of the parts a passage must have
	sequence []word // of a phrase
	words    []word // a passage that has one of them joined has its parts too
}

// Parse takes what stands between double quotes as a phrase.
func Parse(text string) (*Query, error) {
	q := new(Query)
	pieces := strings.Split(strings.NewReplacer("“", `"`, "”", `"`).Replace(text), `"`)
	for i, piece := range pieces {
		if isQuoted := i%2 == 1 && i < len(pieces)-1; isQuoted {
			q.add(piece, true)
			continue
		}
		for word := range strings.FieldsSeq(piece) {
			q.add(word, false)
		}
	}
	switch {
	case len(q.clauses) == 0:
		return nil, tree.Errorf(tree.Misuse, "", "there is no word in %q", text).Try("sess-grep -F finds any text")
	case len(q.clauses) > mostClauses:
		return nil, tree.Errorf(tree.Misuse, "", "expected at most %d words, not %d", mostClauses, len(q.clauses)).Try("keep the rarest")
	case bits.OnesCount64(uint64(q.fillers)) == len(q.clauses):
		q.fillers = 0
	}
	return q, nil
}

func (q *Query) add(typed string, isPhrase bool) {
	c := newClause(typed, isPhrase)
	isSame := func(other clause) bool {
		return slices.Equal(other.parts, c.parts) && slices.EqualFunc(other.sequence, c.sequence, word.hasTermOf)
	}
	if len(c.parts) == 0 || slices.ContainsFunc(q.clauses, isSame) {
		return
	}
	if isPhrase {
		q.phrases |= 1 << len(q.clauses)
	} else if english.IsStopWord(fold(typed)) {
		q.fillers |= 1 << len(q.clauses)
	}
	q.clauses = append(q.clauses, c)
}

// dottedNumber is a version, an address or a time, whose numbers mean nothing apart.
var dottedNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\W*[vV]?\d+([.:/]\d+)+\W*$`) })

func newClause(typed string, isPhrase bool) clause {
	tokens := tokensOf(typed)
	c := clause{typed: typed, words: wordsOf(tokens)}
	if isPhrase || dottedNumber().MatchString(typed) {
		c.sequence = c.words
	} else if len(c.words) > 0 && c.words[0].parts == len(c.words) {
		c.whole = []term{c.words[0].joined}
	}
	pairs := 0
	for _, w := range c.words {
		isInPair := func(other token) bool { return other.shape == pair && other.start <= w.start && w.end <= other.end }
		isParticle := !isPhrase && len(c.parts) > 0 && !startsWithHan(typed[w.start:]) // a text glues it to the next word
		if slices.Contains(c.parts, w.term) || (w.shape == character && (isParticle || slices.ContainsFunc(tokens, isInPair))) {
			continue
		}
		c.parts = append(c.parts, w.term)
		if w.shape == pair {
			pairs++
		}
	}
	// Without spaces, a clause is several words. The pairs across their borders are there only if the wording is the same.
	c.needed = len(c.parts)
	if !isPhrase {
		c.needed -= (pairs - 1) / 2
	}
	return c
}

func tokensOf(text string) (tokens []token) {
	eachToken(text, func(t token) { tokens = append(tokens, t) })
	return tokens
}

// A match is a passage that has a clause, and about how often.
type match struct {
	passage int
	count   float32
}

// scattered is what the parts of an identifier are worth where they may stand apart.
const scattered = 0.5

// matches lists the passages of an index that have the clause, in order. For a phrase, these only have all its words.
func (c *clause) matches(ix *index) (matches []match) {
	var postings []posting
	for _, t := range c.parts {
		postings = append(postings, c.postingsOf(t, ix)...)
	}
	slices.Sort(postings)
	for len(postings) > 0 {
		rarest, n := postings[0], 1
		for n < len(postings) && postings[n].passage() == rarest.passage() {
			n++
		}
		if n >= c.needed {
			share := float32(n) / float32(len(c.parts))
			matches = append(matches, match{rarest.passage(), share * share * float32(rarest.count())})
		}
		postings = postings[n:]
	}
	if c.whole == nil {
		return matches
	}
	var exact []match
	for _, p := range ix.lookUp(c.whole[0]) {
		exact = append(exact, match{p.passage(), float32(p.count())})
	}
	for _, m := range matches {
		exact = append(exact, match{m.passage, scattered * min(m.count, 1)})
	}
	slices.SortStableFunc(exact, func(a, b match) int { return cmp.Compare(a.passage, b.passage) })
	return slices.CompactFunc(exact, func(a, b match) bool { return a.passage == b.passage })
}

// postingsOf gives one posting for each passage that has a part, also within a word that it writes as one.
func (c *clause) postingsOf(part term, ix *index) []posting {
	postings := ix.lookUp(part)
	for _, t := range c.joinedForms(part) {
		postings = append(postings, ix.lookUp(t)...)
	}
	slices.Sort(postings)
	return slices.CompactFunc(postings, func(a, b posting) bool { return a.passage() == b.passage() })
}

// joinedForms gives github for the git of GitHub.com.
func (c *clause) joinedForms(part term) (forms []term) {
	for i, w := range c.words {
		if slices.ContainsFunc(c.words[i:i+w.parts], func(other word) bool { return other.term == part }) {
			forms = append(forms, w.joined)
		}
	}
	return forms
}

// A Mark is where a text has what was asked for.
type Mark struct{ Start, End int }

// marks finds the clause in a text that has been cut into tokens. It gives nothing if the text does not have it.
func (c *clause) marks(tokens []token) (marks []Mark) {
	if c.sequence != nil {
		return phraseMarks(c.sequence, wordsOf(tokens))
	}
	standsFor := map[term][]term{}
	for _, part := range c.parts {
		for _, t := range append(c.joinedForms(part), part) {
			standsFor[t] = append(standsFor[t], part)
		}
	}
	var partMarks []Mark
	seen := map[term]bool{}
	for _, t := range tokens {
		if slices.Contains(c.whole, t.term) {
			marks = append(marks, Mark{t.start, t.end})
		} else if parts := standsFor[t.term]; parts != nil {
			partMarks = append(partMarks, Mark{t.start, t.end})
			for _, part := range parts {
				seen[part] = true
			}
		}
	}
	if marks == nil && len(seen) >= c.needed {
		return partMarks
	}
	return marks
}
