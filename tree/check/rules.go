// Package check finds what makes an agent lose history or fail.
package check

import (
	"slices"

	"sess/tree"
	"sess/tree/internal/quirk"
)

// Severity orders findings. An error means that the agent loses history or fails.
type Severity string

// The severities.
const (
	Note    Severity = "note"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// AtLeast reports whether s is as severe as other. Nothing reaches an unknown severity.
func (s Severity) AtLeast(other Severity) bool {
	order := []Severity{Note, Warning, Error}
	return slices.Contains(order, other) && slices.Index(order, s) >= slices.Index(order, other)
}

// A Rule is one kind of finding. Its ID never changes.
type Rule struct {
	ID       string   `json:"rule"`
	Severity Severity `json:"severity"` // at worst; less where the agent copes
	Summary  string   `json:"summary"`
	Why      string   `json:"explanation"`
	Fix      string   `json:"fix"` // FILE stands for the session
}

const (
	repair        = "sess-repair FILE"
	guess         = "sess-repair --guess FILE"
	rebuildHeader = "sess-repair --guess --cwd DIR FILE"
	stripImages   = "sess-filter --strip-images FILE"
)

// Rules is the table behind --rules, --explain and the manual.
var Rules = []Rule{
	// Bytes.
	{
		ID:       "encoding",
		Severity: Error,
		Summary:  "the agent cannot open the file",
		Why: "A byte order mark, UTF-16, indented records, one enclosing array, or a format that the agent has given up. " +
			"sess reads all of these, but agents need UTF-8 with one current record per line.",
		Fix: repair,
	},
	{
		ID:       "torn-tail",
		Severity: Note,
		Summary:  "the last line is unfinished",
		Why:      "A write was cut short, or is still going on. Agents skip the fragment.",
		Fix:      repair,
	},
	{
		ID:       openTailRule,
		Severity: Error,
		Summary:  "the agent will write on in a last line that has no end",
		Why:      "It resumes once. Its next record then shares that line, and is lost with all that it links to.",
		Fix:      repair,
	},
	{
		ID:       "torn-line",
		Severity: Error,
		Summary:  "a line is cut short",
		Why: "A write was cut short and the file went on. The agent skips the line; if later entries hang from it, " +
			"it loses all that came before.",
		Fix: repair,
	},
	{
		ID:       "glued-lines",
		Severity: Error,
		Summary:  "a record shares its line",
		Why:      "A newline is missing, so most agents drop the whole line, and with it the link to all earlier history.",
		Fix:      repair,
	},
	{
		ID:       "nul-padding",
		Severity: Error,
		Summary:  "NUL bytes stand outside a record",
		Why:      "After a crash a file system may fill lost writes with zeros. The agent drops any record on the same line.",
		Fix:      repair,
	},
	{
		ID:       "invalid-json",
		Severity: Error,
		Summary:  "a line is not a JSON object",
		Why:      "Often left by a search and replace, or a secret scanner, that broke an escape. The agent skips the line.",
		Fix:      repair,
	},
	{
		ID:       "invalid-utf8",
		Severity: Error,
		Summary:  "a record is not valid UTF-8",
		Why:      "Codex refuses the file. Other agents replace the bytes.",
		Fix:      repair,
	},
	{
		ID:       "lone-surrogate",
		Severity: Warning,
		Summary:  "a string holds half a surrogate pair",
		Why:      "Left by cutting text inside an emoji. Current agents drop or replace it, but providers reject it from older ones.",
		Fix:      repair,
	},
	{
		ID:       "past-limit",
		Severity: Error,
		Summary:  "a record is past a limit of sess",
		Why:      "A line is longer than 256 MiB or nested deeper than 10,000, so the file was not checked.",
	},
	{
		ID:       "unreadable",
		Severity: Error,
		Summary:  "the file cannot be read as a session",
		Why:      "It cannot be opened, or it is named like a session but holds no record of one.",
	},

	// Headers, ids and links.
	{
		ID:       "missing-header",
		Severity: Error,
		Summary:  "the header is missing",
		Why:      "The agent refuses the file and leaves it out of its list.",
		Fix:      rebuildHeader,
	},
	{
		ID:       "repeated-header",
		Severity: Warning,
		Summary:  "there is a second header",
		Why:      "Older versions of pi wrote one. The first counts.",
		Fix:      repair,
	},
	{
		ID:       "repeated-entry",
		Severity: Warning,
		Summary:  "entries are stored twice",
		Why:      "The copies agree. Most agents use the last, but some send them all.",
		Fix:      repair,
	},
	{
		ID:       "conflicting-id",
		Severity: Error,
		Summary:  "two different entries have one id",
		Why:      "The later hides the earlier, which can lose history or close a cycle.",
		Fix:      repair,
	},
	{
		ID:       "dangling-parent",
		Severity: Error,
		Summary:  "an entry's parent is missing",
		Why: "The agent silently starts the conversation at this entry. Bridging the gap is a guess: " +
			"it can revive turns that the user had discarded.",
		Fix: guess,
	},
	{
		ID:       "parent-cycle",
		Severity: Error,
		Summary:  "an entry is its own ancestor",
		Why:      "pi follows the cycle until it runs out of memory.",
		Fix:      guess,
	},
	{
		ID:       "compaction-target",
		Severity: Error,
		Summary:  "a compaction keeps an entry that is not there",
		Why:      "The agent resumes with the summary alone, without the recent messages that it was meant to keep.",
		Fix:      guess,
	},
	{
		ID:       "missing-target",
		Severity: Note,
		Summary:  "a label or edit names a missing entry",
		Why:      "It has no effect.",
	},
	{
		ID:       "malformed-entry",
		Severity: Error,
		Summary:  "a field is missing, null or of the wrong type",
		Why:      "The agent crashes, drops the entry or sends a request that providers reject.",
		Fix:      repair,
	},
	{
		ID:       "stale-leaf",
		Severity: Error,
		Summary:  "bookkeeping hides later work",
		Why: "A name, label or pointer was appended under an old entry, as a second window does. The agent resumes there, " +
			"before the latest messages.",
		Fix: guess,
	},
	{
		ID:       "skipped-work",
		Severity: Error,
		Summary:  "a late note of a failure hides work",
		Why: "After a retry, Claude Code may write its api_error record under an old entry and go on from there. What the model did " +
			"in between is never sent again.",
		Fix: guess,
	},
	{
		ID:       "erased-history",
		Severity: Error,
		Summary:  "an interrupted resume has emptied the history",
		Why: "Gemini CLI 0.55 stores an empty history when it resumes, and then the real one. If it stops in between, the session " +
			"goes on from nothing. The earlier lines are still there.",
		Fix: repair,
	},
	{
		ID:       quirk.DroppedPrompt,
		Severity: Warning,
		Summary:  "the agent takes a prompt for a command",
		Why: "When it resumes, Gemini CLI drops each prompt that starts with / or ?, such as one about a path. Say it again, or " +
			"ask it differently with sess-branch --before.",
	},
	{
		ID:       quirk.WillBeDeleted,
		Severity: Error,
		Summary:  "the agent's clean-up will delete the file",
		Why: "At each start Gemini CLI deletes the files that it cannot resume, and with any file all whose names end in the same " +
			"eight characters. sess-ls --expiring lists those that are too old.",
		Fix: repair,
	},
	{
		ID:       tree.ForeignRecords,
		Severity: Error,
		Summary:  "another session's records were appended",
		Why:      "The agent resumes that conversation in the place of the file's own, or refuses the file.",
		Fix:      guess,
	},

	// The request to the provider.
	{
		ID:       "orphan-result",
		Severity: Error,
		Summary:  "a tool result has no call",
		Why:      "The call is missing, hidden or in an aborted reply. Providers reject the request, on every turn.",
		Fix:      repair,
	},
	{
		ID:       "split-call",
		Severity: Error,
		Summary:  "a message stands between a call and its result",
		Why:      "pi makes up a result, then sends the real one without its call. Providers reject that, on every turn.",
		Fix:      repair,
	},
	{
		ID:       "split-by-compaction",
		Severity: Error,
		Summary:  "a compaction keeps a result but not its call",
		Why:      "Providers reject the request, on every turn.",
		Fix:      repair,
	},
	{
		ID:       "empty-signature",
		Severity: Error,
		Summary:  "a thinking block has no signature",
		Why:      "Anthropic's API rejects the block when an agent sends it back.",
		Fix:      repair,
	},
	{
		ID:       "bad-call-id",
		Severity: Error,
		Summary:  "a tool call's id is empty, too long or has wrong characters",
		Why:      "Often left by another provider or a gateway. The provider rejects the request, on every turn.",
		Fix:      repair,
	},
	{
		ID:       "repeated-call-id",
		Severity: Error,
		Summary:  "two tool calls have one id",
		Why:      "Some providers number their calls afresh in each turn. Anthropic rejects a request that has both.",
		Fix:      repair,
	},
	{
		ID:       "bad-tool-name",
		Severity: Error,
		Summary:  "a tool's name is empty, too long or has wrong characters",
		Why:      "The model garbled a call. The agent stored it, and the provider rejects it when it comes back.",
		Fix:      repair,
	},
	{
		ID:       "bad-argument-key",
		Severity: Error,
		Summary:  "a key in a call's arguments is empty or too long",
		Why:      "The model garbled a call. OpenAI rejects a long key, and Bedrock an empty one.",
		Fix:      repair,
	},
	{
		ID:       "empty-content",
		Severity: Error,
		Summary:  "a message or a result is empty",
		Why:      "Anthropic rejects an error result without text, an empty text block, and a message of white space.",
		Fix:      repair,
	},
	{
		ID:       "server-tool-pair",
		Severity: Error,
		Summary:  "a server tool's call and result are apart",
		Why: "A tool that the provider runs, such as web search, needs both halves in one reply. A slash command typed meanwhile " +
			"splits them.",
		Fix: repair,
	},
	{
		ID:       "stale-tool-reference",
		Severity: Error,
		Summary:  "a search result names a tool that is gone",
		Why: "Anthropic rejects a reference to a tool that the request does not define. Found only once a refusal says so, since a " +
			"file does not list today's tools.",
		Fix: guess,
	},
	{
		ID:       "bad-image",
		Severity: Error,
		Summary:  "an image is empty, of an unknown type or mislabelled",
		Why:      "Providers take GIF, JPEG, PNG and WebP. Anthropic also holds the label against the data.",
		Fix:      repair,
	},
	{
		ID:       "oversized-image",
		Severity: Error,
		Summary:  "an image has too many bytes",
		Why: "Anthropic takes 10 MiB of base64; Bedrock and Claude Code take 5 MiB. A repair with --guess scales the image down " +
			"instead.",
		Fix: stripImages,
	},
	{
		ID:       "image-dimensions",
		Severity: Error,
		Summary:  "an image has too many pixels",
		Why:      "Anthropic takes 8,000 on a side, and only 2,000 once a request has more than 20 images.",
		Fix:      guess,
	},
	{
		ID:       "too-many-images",
		Severity: Error,
		Summary:  "the request has too many images",
		Why:      "Anthropic takes 600, and OpenAI 1,500.",
		Fix:      guess,
	},
	{
		ID:       "oversized-request",
		Severity: Error,
		Summary:  "images and documents make the request too large",
		Why:      "Anthropic takes 32 MiB, however few tokens that is, so the agent sees no need to compact.",
		Fix:      guess,
	},
	{
		ID:       "refused-request",
		Severity: Error,
		Summary:  "the branch ends in a stored 400 or 413",
		Why: "The provider refused the last request, and the next holds the same. The fix branches before the likely cause. Where " +
			"another rule names that cause, a repair keeps more.",
		Fix: "sess-branch FILE:ENTRY",
	},

	// The file among others.
	{
		ID:       "duplicate-session",
		Severity: Warning,
		Summary:  "two files have one session id",
		Why:      "Resuming by id may open either. Compare them with sess-diff, and remove one with sess-rm.",
	},
	{
		ID:       "missing-parent",
		Severity: Note,
		Summary:  "the parent session is not found",
		Why:      "The session resumes, but its lineage is cut, and it is bound only by the policy that it carries.",
	},
	{
		ID:       "lineage-cycle",
		Severity: Warning,
		Summary:  "a session is its own ancestor",
		Why:      "The parent links of several files form a loop.",
	},
	{
		ID:       "wrong-folder",
		Severity: Warning,
		Summary:  "the file is in another project's folder",
		Why:      "The agent does not list it in its working directory.",
		Fix:      "sess-mv CWD CWD",
	},
	{
		ID:       tree.WrongName,
		Severity: Error,
		Summary:  "the file's name does not match its id",
		Why:      "Some agents find a session by the name of its file, and refuse one whose content disagrees.",
		Fix:      repair,
	},
	{
		ID:       tree.BaseMissing,
		Severity: Error,
		Summary:  "the file that a fork refers to is missing",
		Why: "A Codex fork holds only a reference to its parent's history. Without that file it does not resume. Restore the file, " +
			"or repair to keep the rest.",
		Fix: guess,
	},
	{
		ID:       tree.BaseChanged,
		Severity: Error,
		Summary:  "the file that a fork refers to has changed",
		Why: "The reference is a byte offset, so the fork silently gains or loses messages. Restore the file, " +
			"or repair to fix what is there now.",
		Fix: guess,
	},
	{
		ID:       "missing-cwd",
		Severity: Error,
		Summary:  "the working directory is missing",
		Why:      "Checked only with --check-cwd.",
		Fix:      "sess-branch --cwd DIR FILE",
	},

	// Policies and secrets.
	{
		ID:       "denied-model",
		Severity: Error,
		Summary:  "a model was used that a policy rules out",
		Why: "Only replies from after the rule was set count. sess gates its own commands; it cannot stop a running agent. " +
			"The reply stays on record; sess-switch --model chooses another model for the next.",
	},
	{
		ID:       "excess-depth",
		Severity: Error,
		Summary:  "the session is deeper than a policy allows",
		Why:      "The agent forked it, or the limit was set later. sess-policy shows the limit, and which session set it.",
	},
	{
		ID:       "unreadable-policy",
		Severity: Error,
		Summary:  "a policy cannot be read",
		Why:      "sess refuses to derive from or resume the session and its descendants until the line is corrected.",
	},
	{
		ID:       secretRule,
		Severity: Error,
		Summary:  "the session holds a credential",
		Why:      "Checked only with --secrets. A weak guess is a warning. Revoke a real one too: it has been sent to a provider.",
		Fix:      "sess-filter --redact FILE",
	},
}

// Lookup finds a rule by its id, or returns nil.
func Lookup(id string) *Rule {
	if i := slices.IndexFunc(Rules, func(r Rule) bool { return r.ID == id }); i >= 0 {
		return &Rules[i]
	}
	return nil
}
