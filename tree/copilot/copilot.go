// Package copilot reads and writes the sessions of GitHub Copilot CLI.
//
// A session is a folder with a log of events, and a workspace.yaml that holds its name and working directory. Only the
// order of the events counts, whatever parents they name. Those that the model is sent become the entries of one line;
// the rest are asides. Each subagent's events, which lie among them, form a line of their own.
package copilot

import (
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"

	"sess/jsonl"
	"sess/tree"
)

type format struct{}

// Format is Copilot CLI's.
var Format tree.Format = format{}

var traits = tree.Traits{
	Name: "copilot", Title: "Copilot CLI", IDVariable: "COPILOT_AGENT_SESSION_ID", PolicyType: policyType,
	Editable: true, Registry: true, Converts: true, OwnFolder: true, Transient: "inuse.* .workspace-fork.lock",
	ReadsBOM: math.MaxInt64, MendsPairing: true, SendsAborted: true, RefusesMalformed: true, SkipsBadText: true, IgnoresIDs: true,
	Settings: "toolRequests.name toolName producer copilotVersion startTime resumeTime selectedModel newModel previousModel currentModel " +
		"modelDisplayName reasoningEffort previousReasoningEffort reasoningSummary verbosity contextTier hostType source delivery agentMode " +
		"mode previousMode newMode permissionMode allowAllPermissionMode previousAllowAllPermissionMode kind trigger outcome reason phase " +
		"status code infoType errorType warningType shutdownType hookType operation decisionSource aiCreditsStatus agentType executionMode",
	Payloads: "arguments toolArgs structuredContent",
	Places:   "gitRoot context.branch context.repository headCommit baseCommit checkpointPath",
}

// provider is the name that other agents and the list of prices have for GitHub's service.
const provider = "github-copilot"

// The types of the events that more than one file of this package asks for.
const (
	startEvent        = "session.start"
	resumeEvent       = "session.resume"
	shutdownEvent     = "session.shutdown"
	contextEvent      = "session.context_changed"
	clearedEvent      = "session.context_cleared"
	modelEvent        = "session.model_change"
	infoEvent         = "session.info"
	errorEvent        = "session.error"
	usageEvent        = "session.usage_record"
	assetEvent        = "session.binary_asset"
	compactingEvent   = "session.compaction_start"
	compactedEvent    = "session.compaction_complete"
	userEvent         = "user.message"
	replyEvent        = "assistant.message"
	systemEvent       = "system.message"
	noticeEvent       = "system.notification"
	modeNoticeEvent   = "session.mode_notice_delivered"
	abortEvent        = "abort"
	userCallEvent     = "tool.user_requested"
	callEvent         = "tool.execution_start"
	resultEvent       = "tool.execution_complete"
	skillEvent        = "skill.invoked"
	skillRefEvent     = "skill.invoked_ref"
	skillTextEvent    = "skill.context_delivered"
	skillTextRefEvent = "skill.context_delivered_ref"
	answerEvent       = "permission.completed"
)

// Our own events are notes for the screen, with these as their infoType. The client drops
// an event of an unknown type when it rewinds or forks a session.
const (
	nameType   = "sess.name"
	labelType  = "sess.label"
	policyType = "sess.policy"
)

func (format) Traits() *tree.Traits { return &traits }

func (f format) Recognise(head []jsonl.Value) bool {
	return slices.ContainsFunc(head, func(v jsonl.Value) bool {
		switch v.Get("type").View() {
		case startEvent, resumeEvent, userEvent, replyEvent:
			return f.IsRecord(v)
		}
		return false
	})
}

func (format) IsRecord(v jsonl.Value) bool {
	eventType := v.Get("type").View()
	return (strings.Contains(eventType, ".") || eventType == abortEvent) && v.Get("data").Or(v.Get("timestamp")).Exists()
}

// Identify gives no id, since nothing hangs from an event.
func (format) Identify(start jsonl.Value) (id string, message bool) {
	switch start.Get("type").View() {
	case userEvent, replyEvent, resultEvent, noticeEvent, compactedEvent:
		return "", true
	}
	return "", false
}

func (format) NewSessionID() string { return uuid.NewString() }

func (format) NewEntryID() string { return uuid.NewString() }

const uuidLength = 36

// ValidID implements [tree.Strict].
func (format) ValidID(id string) bool { return isUUID(id) }

func isUUID(id string) bool { return len(id) == uuidLength && uuid.Validate(id) == nil }
