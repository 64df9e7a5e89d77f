package tree

import "sess/jsonl"

// What an agent did in the world, as far as its session tells. Each format reads its own tools into these terms.

// A Verb says what an [Act] is.
type Verb uint8

// The verbs.
const (
	Reads   Verb = iota + 1 // the model was shown a file, or a part of one
	Sees                    // the agent noted a file's content for itself, as in a backup
	Notices                 // the agent noticed that something else had changed a file
	Writes                  // a file got a whole new content
	Edits                   // parts of a file were replaced
	Deletes                 // a file was removed
	Runs                    // a shell command, or code that can do what one can
)

// An Act is one thing that a call did. It holds only what the session proves: text that may have been cut or reworded is left absent.
type Act struct {
	Verb   Verb
	Failed bool   // it failed or was refused. A command may have changed files even so; any other act has not
	Call   string // the id of the call, where the act is told apart from that
	Time   Millis // where it is not that of the record that tells of it

	Subagent string // the id of the subagent that did it, if one did

	Path string // as the session names it; it may be relative to Dir
	Dir  string // where the tool ran, if that is not the session's directory
	To   string // the path that an edit also moves the file to

	// Text is a string: all that was written, or the lines that were read or seen, each with its end of line.
	Text  jsonl.Value
	First int  // the number of the first line that was read or seen
	ToEnd bool // those lines go to the very end of the file

	Before  jsonl.Value   // a string: the whole file before a change, if the agent has stored it
	Absent  bool          // there was no such file before the act
	Changes []Replacement // of an edit, in the order in which to apply them; none if they are not known

	// Assumed says that Absent, or how the lines end that were read or that an edit found, is only what is usual.
	// What else is known of the file comes first.
	Assumed bool

	Command  string
	IsCode   bool        // the command is in another language than the shell's
	Refused  bool        // it never ran
	Exit     *int        // nil if it is not known
	Output   jsonl.Value // a string
	Verbatim bool        // the output is all that the command printed, and nothing else
}

// A Replacement is one change within a file.
type Replacement struct {
	Old, New string
	All      bool // every occurrence of Old; otherwise there is one, or Line or the order says which
	Line     int  // at which Old starts once the earlier replacements are made, or 0 if that is not known

	// TakesEnd says that if Old stands at the end of a line, that end is replaced with it.
	TakesEnd bool

	// Hunk says that Old and New are whole lines, each with its end, as in a patch. Old is the first match after the
	// previous hunk and after Anchor, and may differ from the file in white space. With no Old, New goes at Line or at the end.
	Hunk   bool
	Anchor string // a line that stands somewhere before it
	AtEnd  bool   // it ends the file. If it is no hunk, New is appended as it is

	// Count, if not 0, says that so many lines from Line on are replaced, whose text is not known. Old is then empty.
	Count int
}

// A Step is a call of a tool, with its result if that is at hand.
type Step struct {
	Call   *Block
	Result *Message    // nil asks what the call is meant to do
	Record jsonl.Value // that holds the result; absent in a session of another agent
}

// Failed reports whether the result is an error.
func (s Step) Failed() bool { return s.Result != nil && s.Result.IsError }

// Output is the text of the result.
func (s Step) Output() string {
	if s.Result == nil {
		return ""
	}
	return s.Result.Join("\n")
}

// An Actor is a format that knows what its agent's tools do.
type Actor interface {
	// Acts reads a step. It gives nothing for a tool that it does not know, by its name and its arguments.
	// The caller marks the acts as failed if the result is an error, unless they name a Call of their own.
	Acts(step Step) []Act
}

// A Witness is a format that also tells of acts outside calls and their results: in events, attachments or backups.
type Witness interface {
	// Witness returns a function that is given the entries and asides on one way, in order. It reads only those that matter.
	// Acts that name the Call of a step whose result is still to come take the place of that step's own.
	// A command that is told of again under its Call, because it has only now ended, takes the place of the first report.
	Witness(s *Session) func(e *Entry) ([]Act, error)
}
