package copilot

import (
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// Events for new content, and for the messages of other agents.

// The members of a converted reply that only sess reads. The client would take a record of usage for its own.
const (
	modelField = "sessModel"
	spentField = "sessSpent"
)

// blob is the type of an attachment that holds its file.
const blob = "blob"

type fileJSON struct {
	Type      string      `json:"type"`
	MediaType string      `json:"mimeType"`
	Data      jsonl.Value `json:"data"`
}

type userJSON struct {
	Content     string     `json:"content"`
	Attachments []fileJSON `json:"attachments,omitempty"`
	Source      string     `json:"source,omitempty"`
	Delivery    string     `json:"delivery,omitempty"`
	IsSummary   bool       `json:"sessSummary,omitempty"`
}

type requestJSON struct {
	ID        string      `json:"toolCallId"`
	Name      string      `json:"name"`
	Arguments jsonl.Value `json:"arguments"`
	Type      string      `json:"type"`
}

type spentJSON struct {
	Input        int64    `json:"inputTokens"`
	Output       int64    `json:"outputTokens"`
	CacheRead    int64    `json:"cacheReadTokens"`
	CacheWrite   int64    `json:"cacheWriteTokens"`
	CacheWrite1h int64    `json:"cacheWrite1hTokens,omitempty"`
	Cost         *float64 `json:"cost,omitempty"`
}

type replyJSON struct {
	ID       string        `json:"messageId"`
	Content  string        `json:"content"`
	Requests []requestJSON `json:"toolRequests"`
	Thought  string        `json:"reasoningText,omitempty"`
	Model    string        `json:"sessModel,omitempty"`
	Spent    *spentJSON    `json:"sessSpent,omitempty"`
}

type outputJSON struct {
	Content string     `json:"content"`
	Files   []fileJSON `json:"binaryResultsForLlm,omitempty"`
}

type failureJSON struct {
	Message string `json:"message"`
}

type resultJSON struct {
	ID      string       `json:"toolCallId"`
	Success bool         `json:"success"`
	Result  *outputJSON  `json:"result,omitempty"`
	Error   *failureJSON `json:"error,omitempty"`
}

// summaryField marks the two events that stand for another agent's compaction: a clearing, and a message with the summary.
// One of the client's own would bring every earlier prompt back, and a clearing's own message is not sent until the next prompt.
const summaryField = "sessSummary"

type clearingJSON struct {
	Cleared    int  `json:"messagesCleared"`
	ForSummary bool `json:"sessSummary"`
}

func (w *writer) compose(i int) {
	note, err := w.Note(i)
	w.out.Fail(err)
	m, id := &note.Message, w.IDOf(i)
	switch note.Kind {
	case tree.Prompt, tree.Injected, tree.BranchSummary:
		w.line(w.event(userEvent, id, note.Time, userData(note)))
	case tree.Reply:
		reply := w.event(replyEvent, id, note.Time, replyData(m, id))
		if m.Usage != nil && m.Usage.Key != 0 {
			reply = jsonl.Set(reply, m.Usage.Origin(), tree.UsageField)
		}
		w.line(reply)
	case tree.Result:
		w.line(w.event(resultEvent, id, note.Time, resultData(m)))
	case tree.Compaction:
		w.line(w.event(clearedEvent, w.NewID(), note.Time, clearingJSON{ForSummary: true}))
		w.line(w.event(userEvent, id, note.Time, userData(note)))
	default:
		w.line(jsonl.Set(ownEvent(w.ID, note), id, "id"))
	}
}

func filesOf(m *tree.Message, fileType string) (files []fileJSON) {
	for _, b := range m.Content {
		if b.Type == tree.Image {
			files = append(files, fileJSON{fileType, b.Name, b.Text})
		}
	}
	return files
}

func userData(note *tree.Note) userJSON {
	data := userJSON{Content: note.Message.Join("\n"), Attachments: filesOf(&note.Message, blob)}
	data.IsSummary = note.Kind == tree.Compaction
	switch {
	case note.Message.Interjected:
		data.Delivery = "steering"
	case note.Kind != tree.Prompt:
		data.Source = "system"
	}
	return data
}

func replyData(m *tree.Message, id string) replyJSON {
	data := replyJSON{ID: id, Content: m.Join("\n"), Requests: []requestJSON{}, Model: m.Model}
	var thoughts []string
	for _, b := range m.Content {
		if b.Type == tree.ToolCall {
			data.Requests = append(data.Requests, requestJSON{b.ID, b.Name, b.Arguments(), "function"})
		} else if b.Type == tree.Thinking && !b.Redacted {
			thoughts = append(thoughts, b.Text.View())
		}
	}
	data.Thought = strings.Join(thoughts, "\n")
	if u := m.Usage; u != nil {
		data.Spent = &spentJSON{u.Tokens() - u.Output, u.Output, u.CacheRead, u.CacheWrite, u.CacheWrite1h, u.RecordedCost()}
	}
	return data
}

func resultData(m *tree.Message) resultJSON {
	if m.IsError {
		return resultJSON{ID: m.ToolCallID, Error: &failureJSON{m.Join("\n")}}
	}
	return resultJSON{ID: m.ToolCallID, Success: true, Result: &outputJSON{m.Join("\n"), filesOf(m, tree.Image)}}
}
