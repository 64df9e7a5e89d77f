package tree

import (
	"iter"
	"path/filepath"

	"sess/jsonl"
	"sess/tree/internal/words"
)

// A Format is everything that is particular to one agent.
type Format interface {
	Traits() *Traits
	Reader
	Writer
	Layout
}

// Traits are the fixed facts about an agent that other packages act on.
type Traits struct {
	Name  string // as in output and flags
	Title string // as in sentences

	Export string // the command that writes a session out anew; ID stands for its id

	Branches    bool // a file can hold several branches
	Editable    bool // its entries can be rearranged into a new file
	Frozen      bool // an existing file must never be rewritten or moved
	Document    bool // one JSON document in any layout, rather than a log of lines
	Rewrites    bool // it may store an entry again, with other bookkeeping
	FolderByCwd bool // the folder follows from the working directory alone
	LinksByPath bool // its own link to a parent is the parent's path
	Registry    bool // names are kept in a file of their own, or in the companion
	Refers      bool // a file may take the start of its history from another, which is then among its Bases
	Converts    bool // sess can write it from the session of any other agent

	// OwnFolder says that each session has a folder to itself, which is named by its id and is its side directory.
	// [Layout.FileName] then starts with that folder, and the files of all sessions may have the same name.
	OwnFolder bool
	// Transient lists, with spaces between them, patterns for the side files that only a running agent has use for, such as locks.
	Transient string

	// OwnRoles lists, with spaces between them, the roles of messages that only this agent has.
	OwnRoles string
	// CommandMark is in the stored text of each prompt that [Unwrap] turns back into a slash command, such as /skill:NAME ARGS.
	CommandMark string
	// PolicyType is the stored type of sess's policy records, by which a broken one is still known.
	PolicyType string

	// Settings and Places list the fields that redaction must not break, with spaces between them: the fixed words that the
	// agent reads, and the paths that it goes to. Each is KEY, or HOLDER.KEY where HOLDER is the type of the object or the
	// key that it stands under, and KEY may be *. Ids, signatures, type, role, model, provider and cwd need no listing.
	Settings, Places string
	// Payloads lists, in the same way, the members in which tools and extensions choose the keys. Nothing there is structure,
	// unless Settings has it as PAYLOAD.KEY. If it is empty, a few usual names such as arguments and input count.
	Payloads string

	// The variable in which the agent names the running session to its shell, by path or by id.
	PathVariable, IDVariable string

	// What the agent copes with when it resumes.
	NeedsHeaderFirst bool
	ReadsBOM         int64 // the largest file in which a byte order mark is harmless
	ReadsCompressed  bool
	RepeatsHeader    bool // it writes further headers itself
	NeedsUTF8        bool
	SurvivesCycle    bool
	MendsPairing     bool // it never sends a tool result without its call
	RefusesMalformed bool // one malformed entry, and it refuses the whole session
	IgnoresIDs       bool // it goes by the order of the entries alone, and sends each whatever its id
	SkipsBadText     bool // it leaves out a record that is not UTF-8
	SkipsNulls       bool // it passes over a malformed entry
	SendsUnsigned    bool // it replays thinking whose signature is empty
	SendsAborted     bool // it replays replies that were aborted
	SplitsLines      bool // it reads whole records that share a line, unless a fragment comes before them
	JoinsRepeats     bool // it takes the records that share an id for one, with the content of all
	AppendsBlindly   bool // it writes on in an unfinished last line, so that its next record is lost too

	// CountsThinking says that the agent adds the thinking of earlier turns to the recorded usage when it decides whether to compact.
	CountsThinking bool
}

// A Reader turns stored records into the model.
type Reader interface {
	// Recognise reports whether a file that starts with these records has this format.
	// They are good only during the call.
	Recognise(head []jsonl.Value) bool
	// IsRecord tells a whole record from a piece of a broken one.
	IsRecord(v jsonl.Value) bool
	// Identify tells from the legible start of a broken record which entry it
	// was, where that shows, and whether it held a message.
	Identify(start jsonl.Value) (id string, message bool)
	NewDecoder() Decoder
	// Messages is the conversation that an entry holds, if any.
	Messages(s *Session, e *Entry, record jsonl.Value) []Message
	// Caption describes an entry that holds no message.
	Caption(e *Entry, record jsonl.Value) string
	// Window lists the entries from which the agent builds its request at leaf, in order.
	Window(s *Session, leaf int) []int
	// Replay yields the history that the agent resumes with at leaf.
	Replay(s *Session, leaf int) iter.Seq2[Message, error]
	// Settings are those in force at leaf.
	Settings(s *Session, leaf int) (Settings, error)
}

// A Decoder reads one file. Its exported fields are saved as JSON, so that
// reading can go on when the file has grown.
type Decoder interface {
	// Decode reports one record to the scan.
	Decode(sc *Scan, rec *jsonl.Record)
	// Finish sets the parents and the head of a session that is being loaded.
	Finish(s *Session)
}

// Settings are what an agent restores besides the messages.
type Settings struct {
	Model         string // provider/model
	ThinkingLevel string
}

// A Writer makes records.
type Writer interface {
	NewSessionID() string
	NewEntryID() string
	// Write writes the whole file that d plans.
	Write(w *jsonl.Writer, d *Draft) error
	// Amend returns the records that make a change, and the file to append them to.
	// For a name that is kept in the session's companion, it returns the path of that and no records.
	Amend(s *Session, change Note) (path string, records []jsonl.Value, err error)
}

// A Layout knows where an agent keeps sessions and how it runs them.
type Layout interface {
	// Stores lists the agent's directories. New sessions go into the first.
	Stores() []Store
	// Folder is the directory for a session, relative to a store that is not flat.
	Folder(cwd string, created Millis) string
	FileName(id string, created Millis) string
	// Root is the store in whose layout the session lies, or "".
	Root(info *Info) string
	// Arranged reports whether a directory has the agent's layout.
	Arranged(dir string) bool
	// SideDir is where a session stored at path keeps files of its own, or "".
	SideDir(path, id string) string
	// Holder names the process that has the session loaded, or is "".
	Holder(info *Info) string
	// Resume is the command that goes on with the session.
	Resume(s *Session, args []string) ([]string, error)
}

// A Store is one of an agent's session directories.
type Store struct {
	Dir  string
	Flat bool
}

// StoreIn is the store of that name in an agent's directory; there is none if that is "".
func StoreIn(dir, name string) []Store {
	if dir == "" {
		return nil
	}
	return []Store{{Dir: filepath.Join(dir, name)}}
}

// Formats are tried in order, so a dialect comes before the format it extends.
type Formats []Format

// Named finds a format by its agent's name, or returns nil.
func (formats Formats) Named(name string) Format {
	for _, f := range formats {
		if f.Traits().Name == name {
			return f
		}
	}
	return nil
}

// Unsupported is the error for an operation that a format cannot take.
func Unsupported(s *Session, what string) *Error {
	return Errorf(Unusable, s.Path, "%s is not possible in a session of %s", what, s.Format.Traits().Title).
		Try("convert it first: sess-import --to pi %s", words.Quote(s.Path))
}
