// Package gemini reads and writes the sessions of Gemini CLI.
//
// A file is a log of edits to one list of messages. Each record that adds to the conversation becomes an entry, under the
// entry at which the list ended then. So turns that were rewound form a dead branch, and a file that grows only gains entries.
// Records that repeat or edit messages are asides. The context comes from applying the edits, as the client does.
package gemini

import (
	"slices"

	"github.com/google/uuid"

	"sess/jsonl"
	"sess/tree"
)

type format struct{}

// Format is Gemini CLI's.
var Format tree.Format = format{}

const provider = "google"

var traits = tree.Traits{
	Name: "gemini", Title: "Gemini CLI", PolicyType: policyType,
	Editable: true, RepeatsHeader: true, AppendsBlindly: true, SkipsNulls: true, SendsAborted: true,
	Settings: "kind status projectHash startTime lastUpdated $rewindTo sessHead target " +
		"toolCalls.name functionCall.name functionResponse.name",
	Payloads: "args response resultDisplay",
	Places:   "directories",
}

func (format) Traits() *tree.Traits { return &traits }

func (format) Recognise(head []jsonl.Value) bool { return slices.ContainsFunc(head, isTelling) }

// isTelling reports whether no other agent writes such a record.
func isTelling(v jsonl.Value) bool {
	switch kindOf(v) {
	case messageRecord:
		return v.Get("type").View() == replyType && v.Get("content").Exists()
	case setRecord:
		return v.At(setKey, "lastUpdated").IsString() || v.At(setKey, "sessionId").IsString()
	case headerRecord:
		return true
	}
	return false
}

func (format) IsRecord(v jsonl.Value) bool {
	switch kindOf(v) {
	case messageRecord:
		return slices.Contains([]string{userType, replyType, "info", "warning", "error"}, v.Get("type").View())
	case otherRecord:
		return slices.Contains([]string{labelType, modelType, policyType}, v.Get("type").View())
	}
	return true
}

// IsDocument lets the whole messages of one that is cut short be read.
func (format) IsDocument(v jsonl.Value) bool {
	return kindOf(v) == headerRecord && v.Get("messages").IsArray()
}

func (format) Identify(start jsonl.Value) (id string, message bool) {
	messageType := start.Get("type").View()
	return start.Get("id").Str(), messageType == userType || messageType == replyType
}

// NewSessionID is random from its first character on, since the client treats files whose ids start alike as one session.
func (format) NewSessionID() string { return uuid.NewString() }

func (format) NewEntryID() string { return uuid.NewString() }
