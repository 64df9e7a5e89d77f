// Package qwen reads and writes the sessions of Qwen Code.
//
// A file is a tree of records with Claude Code's keys, and holds Gemini parts as content. Most records are bookkeeping
// of the type "system", but they are links of the chain all the same, and the last one is where the client resumes.
package qwen

import (
	"math"
	"slices"

	"github.com/google/uuid"

	"sess/jsonl"
	"sess/tree"
)

type format struct{}

// Format is Qwen Code's.
var Format tree.Format = format{}

var traits = tree.Traits{
	Name: "qwen", Title: "Qwen Code", IDVariable: "QWEN_CODE_SESSION_ID", PolicyType: policySubtype,
	Converts: true, Branches: true, Editable: true, FolderByCwd: true,
	ReadsBOM: math.MaxInt64, SurvivesCycle: true, MendsPairing: true, SkipsNulls: true,
	SplitsLines: true, JoinsRepeats: true, AppendsBlindly: true,
	Settings: "functionCall.name functionResponse.name function_name provenance version status executionStatus execution_status " +
		"errorType error_type event.name event.timestamp decision tool_type auth_type authType titleSource phase triggerReason " +
		"surface agentName subagent_name subagent_type sessProvider backupFileName backupTime " +
		"resultDisplay.type resultDisplay.status resultDisplay.outcome",
	Payloads: "args function_args response resultDisplay",
	Places:   "gitBranch",
}

// provider stands for whichever the user has configured. A reply names only its model.
const provider = "qwen"

// The types of records. The client skips any other, and with it all that came before.
const (
	userType   = "user"
	replyType  = "assistant"
	resultType = "tool_result"
	systemType = "system"
)

// The subtypes of the client's records that sess also writes or changes.
const (
	compactionSubtype = "chat_compression"
	nameSubtype       = "custom_title"
	pointerSubtype    = "rewind"
	noticeSubtype     = "notification"
	telemetrySubtype  = "ui_telemetry"
	mentionSubtype    = "at_command"
)

// The subtypes of our own system records.
const (
	labelSubtype  = "sess_label"
	policySubtype = "sess_policy"
	modelSubtype  = "sess_model"
	emptySubtype  = "sess_empty" // it only holds a place in the chain
)

// The roles of stored messages. Results have the user's.
const (
	userRole  = "user"
	modelRole = "model"
)

func (format) Traits() *tree.Traits { return &traits }

func isKnownType(recordType string) bool {
	return recordType == systemType || recordType == userType || recordType == replyType || recordType == resultType
}

func (format) Recognise(head []jsonl.Value) bool { return slices.ContainsFunc(head, isTelling) }

// isTelling goes by what Claude Code's records, which have the same links, never have.
func isTelling(v jsonl.Value) bool {
	switch recordType := v.Get("type").View(); {
	case v.At("sess", "agent").View() == traits.Name:
		return true
	case !v.Get("uuid").IsString():
		return false
	case recordType == systemType:
		return v.Get("systemPayload").Exists() || v.Get("provenance").View() == systemType
	default:
		return isKnownType(recordType) && v.At("message", "parts").IsArray()
	}
}

func (format) IsRecord(v jsonl.Value) bool {
	return v.Get("uuid").IsString() && v.Get("type").IsString()
}

func (format) Identify(start jsonl.Value) (string, bool) {
	recordType := start.Get("type").View()
	return start.Get("uuid").Str(), isKnownType(recordType) && recordType != systemType
}

func (format) NewSessionID() string { return uuid.NewString() }

func (format) NewEntryID() string { return uuid.NewString() }

// ValidID implements [tree.Strict]: the client takes anything but a UUID of the versions 1 to 5 for a title.
func (format) ValidID(id string) bool {
	parsed, err := uuid.Parse(id)
	return err == nil && len(id) == 36 && parsed.Variant() == uuid.RFC4122 && 1 <= parsed.Version() && parsed.Version() <= 5
}
