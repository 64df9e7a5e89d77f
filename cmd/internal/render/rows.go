// Package render turns sessions into rows, graphs and transcripts.
package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sess/cmd/internal/prices"
	"sess/cmd/internal/term"
	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/activity"
	"sess/tree/store"
)

// A SessionRow is the JSON form of a session. Fields may be added, never changed.
type SessionRow struct {
	Path        string  `json:"path"`
	ID          string  `json:"id"`
	Agent       string  `json:"agent"`
	Cwd         *string `json:"cwd"`
	Name        *string `json:"name"`
	Created     *string `json:"created"`
	Modified    *string `json:"modified"`
	Messages    int     `json:"messages"`
	Entries     int     `json:"entries"`
	Bytes       int64   `json:"bytes"`
	Model       *string `json:"model"`
	FirstPrompt *string `json:"firstPrompt"`
	Parent      *string `json:"parent"`
	ParentID    *string `json:"parentId"`
	Kind        string  `json:"kind"`
	Damaged     bool    `json:"damaged"`
	Vault       bool    `json:"vault"` // only the remembered vault holds it
	GitBranch   *string `json:"gitBranch"`
}

// optional is null for an empty string. Long listings use it because it
// encodes several times as fast as [tree.Optional].
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// Session makes the row of a session, finding its parent through the store.
func Session(st *store.Store, info *tree.Info) *SessionRow {
	row := &SessionRow{
		Path: info.Path, ID: info.ID, Agent: info.Agent, Cwd: optional(info.Cwd), Name: optional(info.Name),
		Created: optional(info.Created.String()), Modified: optional(info.Modified.String()),
		Messages: info.Messages, Entries: info.EntryCount, Bytes: info.Bytes, Model: optional(info.Model),
		FirstPrompt: optional(info.FirstPrompt), ParentID: optional(info.Link.ParentID), Kind: info.Link.Kind, Damaged: info.Damaged,
		Vault: st.InVault(info.Path), GitBranch: optional(info.GitBranch()),
	}
	if parent := st.Parent(info); parent != nil {
		row.Parent, row.ParentID = &parent.Path, &parent.ID
	}
	return row
}

// An EntryRow is the JSON form of an entry.
type EntryRow struct {
	Ref       string        `json:"ref"`
	Session   string        `json:"session"`
	ID        tree.Optional `json:"id"`
	ParentID  *string       `json:"parentId"`
	Line      int32         `json:"line"`
	Type      string        `json:"type"`
	Role      *string       `json:"role"`
	Timestamp *string       `json:"timestamp"`
	Label     *string       `json:"label"`
	Active    bool          `json:"active"`
	Text      *string       `json:"text"`
	Path      string        `json:"path"`
	Bytes     int32         `json:"bytes"`
	Model     *string       `json:"model"`
	Tool      *string       `json:"tool"`
	Remarks   []string      `json:"remarks"` // typed during the turn, at this entry
	Calls     []CallRow     `json:"calls"`
}

// A CallRow is a tool that an entry calls.
type CallRow struct {
	ID      string   `json:"id"`
	Tool    string   `json:"tool"`
	Paths   []string `json:"paths"`
	Command *string  `json:"command"`
}

func callsOf(s *tree.Session, i int) ([]CallRow, error) {
	calls := []CallRow{}
	if !s.Entries[i].Is(tree.Calls) {
		return calls, nil
	}
	messages, err := s.Read(i)
	for _, m := range messages {
		for _, b := range m.Content {
			if b.Type != tree.ToolCall {
				continue
			}
			call := CallRow{ID: b.ID, Tool: b.Name, Paths: []string{}}
			for _, e := range activity.Meant(s, &b) {
				if e.Verb == tree.Runs {
					call.Command = &e.Command
				} else if e.Path != "" {
					call.Paths = append(call.Paths, cmp.Or(e.To, e.Path))
				}
			}
			calls = append(calls, call)
		}
	}
	return calls, err
}

// Entry makes the row of entry i.
func Entry(s *tree.Session, i int, active bool, text string) (*EntryRow, error) {
	e := &s.Entries[i]
	row := &EntryRow{
		Ref: s.Ref(i), Session: s.ID, ID: tree.Optional(e.ID), ParentID: optional(cmp.Or(s.IDOf(s.Parent(i)), e.ParentID)), Line: e.Line,
		Type: e.Type, Role: optional(e.Role), Timestamp: optional(e.Time.String()), Label: optional(s.Label(i)),
		Active: active, Text: optional(text), Path: s.Path, Bytes: e.Len, Model: optional(e.Model),
	}
	if e.Kind == tree.Result {
		row.Tool = optional(e.Tag)
	}
	var err error
	if row.Calls, err = callsOf(s, i); err != nil {
		return nil, err
	}
	remarks, err := s.Remarks(i)
	for _, m := range remarks {
		row.Remarks = append(row.Remarks, m.Join("\n"))
	}
	return row, err
}

// ShortIDs returns a function that abbreviates session ids to a selector that
// is unique among the sessions. The end of an id is tried first, because ids
// made close together share their start.
func ShortIDs(sessions []*store.Summary) func(id string) string {
	owners := map[int]map[string]string{} // by length, the id that each end belongs to, or "" for several
	ends := func(id string, size int) [2]string { return [2]string{id[len(id)-size:], id[:size]} }
	return func(id string) string {
		for size := 8; size < len(id); size += 2 {
			if owners[size] == nil {
				owners[size] = map[string]string{}
				for _, s := range sessions {
					for _, end := range ends(s.ID, min(size, len(s.ID))) {
						if other, taken := owners[size][end]; taken && other != s.ID {
							owners[size][end] = ""
						} else {
							owners[size][end] = s.ID
						}
					}
				}
			}
			for _, end := range ends(id, size) {
				if owners[size][end] == id && !strings.HasPrefix(end, "-") {
					return end
				}
			}
		}
		return id
	}
}

// ShortEntryIDs abbreviates entry ids to the shortest length, from 8, that tells them apart.
func ShortEntryIDs(s *tree.Session) func(i int) string {
	ids := make([]string, 0, len(s.Entries))
	for i := range s.Entries {
		if len(s.Entries[i].ID) > 8 {
			ids = append(ids, s.Entries[i].ID)
		}
	}
	slices.Sort(ids)
	size := 8
	for i := 1; i < len(ids); i++ {
		for ids[i] != ids[i-1] && words.Cut(ids[i], size) == words.Cut(ids[i-1], size) {
			size++
		}
	}
	return func(i int) string { return term.Line(words.Cut(s.Entries[i].ID, size)) }
}

// ShortID abbreviates a session's id without a look at the others. Random ids
// differ at their end; where the end is a counter or a pattern, the id stays whole.
func ShortID(id string) string {
	end := id[max(0, len(id)-8):]
	if len(slices.Compact(slices.Sorted(slices.Values([]byte(end))))) < 4 || strings.HasPrefix(end, "-") {
		return id
	}
	return end
}

// Cost writes what a bill comes to. A tilde marks an estimate, and a plus one that leaves out models with no price.
func Cost(b *prices.Bill) string {
	switch {
	case b.EstimatedCost == nil && len(b.UnknownModels) == 0:
		return "-"
	case b.EstimatedCost == nil:
		return "unknown"
	}
	text := dollars(*b.EstimatedCost)
	if b.Estimated > 0 {
		text = "~" + text
	}
	if len(b.UnknownModels) > 0 {
		text += "+"
	}
	return text
}

// dollars writes an amount, with more digits if it is small.
func dollars(amount float64) string {
	if amount > 0 && amount < 0.1 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}
