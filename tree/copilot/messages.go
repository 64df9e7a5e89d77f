package copilot

import (
	"cmp"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
)

func (format) Messages(s *tree.Session, e *tree.Entry, record jsonl.Value) []tree.Message {
	r := reader{s, decoderOf(s)}
	data := record.Get("data")
	m := tree.Message{Role: e.Role, Time: e.Time}
	switch {
	case e.Kind == tree.Instruction:
		m.Role = tree.RoleSystem
		m.Standing = true
		m.Content = textBlocks(data.Get("content"))
	case !e.Kind.IsMessage():
		return nil
	case e.Kind == tree.Reply:
		m.Model = e.Model
		m.ReplyID = data.Get("apiCallId").View()
		m.Content = replyBlocks(data)
		m.Usage = usageOf(r.factsOf(e), record)
	case e.Kind == tree.Result:
		m.ToolCallID = data.Get("toolCallId").View()
		m.ToolName = e.Tag
		m.IsError = !data.Get("success").IsTrue()
		m.Content = append(textBlocks(outputOf(data)), r.files(data.At("result", "binaryResultsForLlm"))...)
	case e.Kind == tree.Compaction:
		m.Content = textBlocks(data.Get("summaryContent").Or(data.Get("content")))
	default:
		m.Role = tree.RoleUser
		m.Interjected = e.Type == userEvent && isSteering(data)
		m.Content = append(textBlocks(userText(e, data)), r.files(data.Get("attachments"))...)
	}
	return []tree.Message{m}
}

// A reader makes messages of events, and fetches what they refer to. It leaves that out while the session is being loaded.
type reader struct {
	s *tree.Session
	*decoder
}

func (r reader) factsOf(e *tree.Entry) *facts {
	if at := r.indexOf(e); at != tree.None {
		return &r.facts[at]
	}
	return &facts{request: tree.None, reply: tree.None}
}

// indexOf goes by the place in the file, since an id may be repeated.
func (r reader) indexOf(e *tree.Entry) int {
	at, found := slices.BinarySearchFunc(r.s.Entries, e.Off, func(other tree.Entry, off int64) int { return cmp.Compare(other.Off, off) })
	if !found {
		return tree.None
	}
	return at
}

// dataOf fetches the data of an aside. They are absent if that cannot be read.
func (r reader) dataOf(aside int) jsonl.Value {
	if aside == tree.None || !r.s.Loaded() {
		return jsonl.Value{}
	}
	record, _ := r.s.Record(&r.s.Asides[aside])
	return record.Get("data")
}

// lookUp is the aside that an id refers to, or [tree.None].
func lookUp(asides map[string]int, id jsonl.Value) int {
	if at, known := asides[id.View()]; known {
		return at
	}
	return tree.None
}

func textBlocks(text jsonl.Value) []tree.Block {
	if !text.IsString() {
		return nil
	}
	return []tree.Block{{Type: tree.Text, Text: text}}
}

// userText is what an event stores of a message that has the user's role.
func userText(e *tree.Entry, data jsonl.Value) jsonl.Value {
	switch e.Type {
	case clearedEvent:
		return data.Get("initialMessage")
	case skillTextRefEvent:
		return data.Get("prefix").Or(jsonl.Encode(""))
	case resultEvent:
		return outputOf(data)
	case errorEvent:
		return data.Get("message")
	case userCallEvent:
		return data.At("arguments", "command")
	}
	return data.Get("content")
}

// skillText is the text that an event holds, or refers to.
func (r reader) skillText(data jsonl.Value) jsonl.Value {
	return data.Get("content").Or(r.dataOf(lookUp(r.skills, data.Get("contentId"))).Get("content"))
}

// commandOf is the user's command of which entry i is the output.
func (r reader) commandOf(i int) (string, error) {
	request, err := r.s.Record(&r.s.Entries[r.facts[i].request])
	return request.At("data", "arguments", "command").Str(), err
}

// outputOf is the text of a result.
func outputOf(data jsonl.Value) jsonl.Value {
	if data.Get("success").IsTrue() {
		return data.At("result", "content").Or(jsonl.Encode(""))
	}
	return data.At("error", "message").Or(jsonl.Encode("Tool execution failed"))
}

// files reads the attachments of a prompt or a result that hold a file. The others only name something.
func (r reader) files(attachments jsonl.Value) (blocks []tree.Block) {
	for stored := range attachments.Items() {
		content := stored.Get("data").Or(r.dataOf(lookUp(r.assets, stored.Get("assetId"))).Get("data"))
		if !content.IsString() {
			continue
		}
		mediaType := stored.Get("mimeType").View()
		if strings.HasPrefix(mediaType, "image/") {
			blocks = append(blocks, tree.Block{Type: tree.Image, Name: mediaType, Text: content, Stored: stored})
			continue
		}
		b := tree.TextBlock("[" + tree.Document + " " + cmp.Or(stored.Get("displayName").View(), mediaType) + "]")
		b.File = tree.Document
		b.Stored = stored
		blocks = append(blocks, b)
	}
	return blocks
}

// sealedMembers of a reply hold its thinking in a form that only the provider can read or vouch for.
var sealedMembers = [...]string{"reasoningOpaque", "encryptedContent", "reasoningBlocks"}

func replyBlocks(data jsonl.Value) (blocks []tree.Block) {
	if thought := data.Get("reasoningText"); hasText(thought) {
		blocks = append(blocks, tree.Block{Type: tree.Thinking, Text: thought, Stored: thought})
	} else if sealed := data.Get("reasoningOpaque"); hasText(sealed) {
		blocks = append(blocks, tree.Block{Type: tree.Thinking, Redacted: true, Stored: sealed})
	}
	if said := data.Get("content"); hasText(said) {
		blocks = append(blocks, tree.Block{Type: tree.Text, Text: said})
	}
	for request := range data.Get("toolRequests").Items() {
		blocks = append(blocks, tree.Block{
			Type: tree.ToolCall, ID: request.Get("toolCallId").View(), Name: request.Get("name").View(),
			Text: request.Get("arguments"), Stored: request,
		})
	}
	return blocks
}

// feedbackMark comes before what the user has typed in refusing a call.
const feedbackMark = "The user rejected this tool call. User feedback: "

// Quoted implements [tree.Quoter].
func (format) Quoted(record jsonl.Value) []string {
	if feedback, ok := strings.CutPrefix(record.At("data", "error", "message").View(), feedbackMark); ok {
		return []string{feedback}
	}
	return nil
}

func (format) Caption(e *tree.Entry, _ jsonl.Value) string {
	switch e.Type {
	case modelEvent:
		return e.Model
	case abortEvent:
		return "interrupted"
	case infoEvent:
		return "later turns were rewound"
	case clearedEvent:
		return "the conversation was cleared"
	}
	return ""
}

// DropDerived implements [tree.Deriver]. Sealed thinking may hold what was masked in the open, and is void once changed itself.
func (format) DropDerived(original, masked jsonl.Value) (jsonl.Value, string) {
	differs := func(key string) bool { return original.At("data", key).Raw() != masked.At("data", key).Raw() }
	if !differs("reasoningText") && !slices.ContainsFunc(sealedMembers[:], differs) {
		return masked, ""
	}
	if without := withoutSeals(masked); without.Raw() != masked.Raw() {
		return without, "signature"
	}
	return masked, ""
}

func withoutSeals(reply jsonl.Value) jsonl.Value {
	for _, key := range sealedMembers {
		reply = jsonl.Delete(reply, "data", key)
	}
	return reply
}
