package tree

import "sess/jsonl"

// An Item is an entry of a draft: one of an existing session, or a new one.
type Item struct {
	From   *Session
	Index  int32
	Parent int32 // among the items
	*Change
}

// A Change is what distinguishes an item from the entry that it copies.
type Change struct {
	ID     string
	Ref    string
	Relink bool        // write the parent even if it seems unchanged
	Record jsonl.Value // stands in for the stored record
	Note   *Note       // the content of a new entry
	Label  *Bookmark   // of a new entry
	Keeps  int32       // the first item that a new compaction keeps, plus one
}

// A Note is the content of an entry that sess makes, in no particular format.
type Note struct {
	Kind    Kind
	Message Message // for the kinds that are messages
	Text    string  // a name, a label or provider/model
	Target  string  // the id of the entry to label or to point at
	Rules   []Rule
	Link    *Link // with Rules, a new parent for a file that cannot be rewritten
	Time    Millis

	recalled bool // it only outlines its message; see [Draft.AddRecalled]
}

// Entry is the entry that the item copies, or nil for a new one.
func (it *Item) Entry() *Entry {
	if it.From == nil {
		return nil
	}
	return &it.From.Entries[it.Index]
}

// Kind is the kind of the item's entry or note.
func (it *Item) Kind() Kind {
	if it.From == nil {
		return it.Note.Kind
	}
	return it.Entry().Kind
}

// Changed returns the item's changes, ready to be set.
func (it *Item) Changed() *Change {
	if it.Change == nil {
		it.Change = new(Change)
	}
	return it.Change
}
