package codex

import (
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// The types of records and items that more than one file of this package asks for.
const (
	itemRecord      = "response_item"
	compactedRecord = "compacted"
	headerRecord    = "session_meta"
	eventRecord     = "event_msg"
	contextRecord   = "turn_context"
	settingsEvent   = "thread_settings_applied"
	configuredEvent = "session_configured"
	rollbackEvent   = "thread_rolled_back"
	usageRecord     = "token_usage_record"
	mailRecord      = "inter_agent_communication" // what older clients wrote in the place of an agent_message item
	mailMetadata    = "inter_agent_communication_metadata"
	completedEvent  = "item_completed"
	messageItem     = "message"
	reasoningItem   = "reasoning"
	generatedImage  = "image_generation_call"
	agentItem       = "agent_message"
	toolSearchCall  = "tool_search_call"
	toolSearchItem  = "tool_search_output"
)

// The types of text blocks.
const (
	inputText  = "input_text"
	outputText = "output_text"
)

// passthrough is the member of an item in which the client notes its turn, and where its blocks came from.
const passthrough = "internal_chat_message_metadata_passthrough"

// A toolKind is a kind of call. The client pairs an output only with a call of its own kind.
type toolKind uint8

const (
	noTool toolKind = iota
	functionTool
	customTool
	searchTool
)

// An itemSpec says what a type of response item is.
type itemSpec struct {
	kind   tree.Kind
	tool   toolKind
	opaque bool // only the provider can read it
	unsent bool
}

func specOf(itemType string) itemSpec {
	switch itemType {
	case messageItem, reasoningItem:
		return itemSpec{kind: tree.Reply}
	case "function_call", "local_shell_call":
		return itemSpec{kind: tree.Reply, tool: functionTool}
	case "function_call_output":
		return itemSpec{kind: tree.Result, tool: functionTool}
	case "custom_tool_call":
		return itemSpec{kind: tree.Reply, tool: customTool}
	case "custom_tool_call_output":
		return itemSpec{kind: tree.Result, tool: customTool}
	case toolSearchCall:
		return itemSpec{kind: tree.Reply, tool: searchTool}
	case toolSearchItem:
		return itemSpec{kind: tree.Result, tool: searchTool}
	case "web_search_call", generatedImage:
		return itemSpec{kind: tree.Reply, opaque: true}
	case agentItem, mailRecord:
		return itemSpec{kind: tree.Injected}
	case "compaction", "compaction_summary", "context_compaction":
		return itemSpec{kind: tree.Injected, opaque: true}
	case "additional_tools":
		return itemSpec{kind: tree.Instruction, opaque: true}
	}
	// The client passes over the rest: configuration_update, compaction_trigger, ghost_snapshot, and what it does not know.
	switch {
	case strings.HasSuffix(itemType, "_call"):
		return itemSpec{kind: tree.Reply, unsent: true}
	case strings.HasSuffix(itemType, "_call_output"):
		return itemSpec{kind: tree.Result, unsent: true}
	}
	return itemSpec{kind: tree.Other, unsent: true}
}

// classify says what a response item is. It serves records and a compaction's replacement history alike.
func classify(item jsonl.Value, itemType string) (tree.Kind, string) {
	if itemType == messageItem {
		return classifyMessage(item)
	}
	switch specOf(itemType).kind {
	case tree.Reply:
		return tree.Reply, tree.RoleAssistant
	case tree.Result:
		return classifyOutput(item, itemType)
	case tree.Injected:
		return tree.Injected, tree.RoleCustom
	case tree.Instruction:
		return tree.Instruction, tree.RoleSystem
	}
	return tree.Other, ""
}

func classifyMessage(item jsonl.Value) (tree.Kind, string) {
	switch item.Get("role").View() {
	case tree.RoleAssistant:
		return tree.Reply, tree.RoleAssistant
	case tree.RoleUser:
		kind := classifyUser(item)
		if kind == tree.Prompt {
			return kind, tree.RoleUser
		}
		return kind, tree.RoleCustom
	}
	return tree.Instruction, tree.RoleSystem
}

// classifyOutput tells the answer to a call from an output that is sent by itself.
func classifyOutput(item jsonl.Value, itemType string) (tree.Kind, string) {
	switch {
	case item.Get("call_id").IsString():
		return tree.Result, tree.RoleToolResult
	case itemType == toolSearchItem: // the provider searched, as part of its reply
		return tree.Reply, tree.RoleAssistant
	}
	return tree.Injected, tree.RoleCustom
}

// ignored reports whether the client leaves a well-formed item out of its history.
func ignored(item jsonl.Value, itemType string) bool {
	if itemType != messageItem {
		return specOf(itemType).unsent
	}
	for block := range item.Get("content").Items() {
		switch block.Get("type").View() {
		case inputText, outputText, "input_image", "input_audio":
		default:
			return true
		}
	}
	return item.Get("role").View() == tree.RoleSystem
}

// mistyped names the field for which the client cannot read an item, or is "".
func mistyped(item jsonl.Value, itemType string) string {
	switch itemType {
	case messageItem:
		if content := item.Get("content"); !content.IsArray() || hasHollowBlock(content) {
			return "content"
		}
	case reasoningItem:
		if !item.Get("summary").IsArray() {
			return "summary"
		}
	case "function_call":
		if !item.Get("arguments").IsString() {
			return "arguments"
		}
		if !item.Get("name").IsString() {
			return "name"
		}
	case "function_call_output", "custom_tool_call_output":
		if output := item.Get("output"); !output.IsString() && !output.IsArray() {
			return "output"
		}
	}
	return ""
}

func hasHollowBlock(content jsonl.Value) bool {
	for block := range content.Items() {
		if isHollow(block) {
			return true
		}
	}
	return false
}

// isHollow reports whether a block lacks the member that its type calls for.
func isHollow(block jsonl.Value) bool {
	switch block.Get("type").View() {
	case inputText, outputText:
		return !block.Get("text").IsString()
	case "input_image":
		return !block.Get("image_url").IsString() && !block.Get("file_id").IsString()
	}
	return false
}

func readBlock(stored jsonl.Value) tree.Block {
	if text := stored.Get("text"); text.IsString() {
		return tree.Block{Type: tree.Text, Text: text}
	}
	if url := stored.Get("image_url"); url.IsString() {
		return tree.ImageBlock(url.View())
	}
	blockType := stored.Get("type").View()
	return tree.Block{Type: blockType, File: fileBlocks[blockType]}
}

// fileBlocks says what the blocks hold that are neither text nor an image with a URL.
var fileBlocks = map[string]string{"input_image": tree.Image, "input_audio": "audio", "input_file": tree.Document}

// readItem makes a message of a response item; one of an unknown type has no role.
func (d *decoder) readItem(item jsonl.Value, itemType string, t tree.Millis) tree.Message {
	kind, role := classify(item, itemType)
	m := tree.Message{Role: role, Time: t, Standing: kind == tree.Instruction, Content: itemContent(item, itemType, kind)}
	if role == tree.RoleCustom {
		m.Role = tree.RoleUser
	}
	if kind == tree.Result {
		m.ToolCallID = item.Get("call_id").View()
		m.ToolName = d.calls[m.ToolCallID].name
		m.IsError = item.Get("sessError").IsTrue()
	}
	return m
}

func itemContent(item jsonl.Value, itemType string, kind tree.Kind) []tree.Block {
	spec := specOf(itemType)
	callID := item.Get("call_id")
	switch {
	case itemType == messageItem, itemType == agentItem:
		return tree.Blocks(item.Get("content"), readBlock)
	case itemType == mailRecord:
		return mailContent(item)
	case itemType == reasoningItem:
		return []tree.Block{thinking(item)}
	case itemType == generatedImage:
		return []tree.Block{{Type: itemType, File: tree.Image, Stored: item}}
	case itemType == toolSearchItem && kind == tree.Result:
		return []tree.Block{tree.TextBlock(item.Get("tools").Raw())}
	case spec.kind == tree.Result && kind != tree.Reply:
		return tree.Blocks(item.Get("output"), readBlock)
	case kind == tree.Reply && callID.IsString() && !spec.opaque:
		arguments := item.Get("arguments").Or(item.Get("input")).Or(item.Get("action"))
		return []tree.Block{{Type: tree.ToolCall, ID: callID.View(), Name: item.Get("name").Or(item.Get("type")).View(), Text: arguments}}
	}
	return []tree.Block{{Type: itemType}}
}

// thinking holds a summary, or from an open model the reasoning itself.
func thinking(item jsonl.Value) tree.Block {
	thought := tree.Message{Content: append(tree.Blocks(item.Get("summary"), readBlock), tree.Blocks(item.Get("content"), readBlock)...)}
	text := jsonl.Encode(thought.Join("\n\n"))
	if len(thought.Content) == 1 && thought.Content[0].Type == tree.Text {
		text = thought.Content[0].Text
	}
	return tree.Block{Type: tree.Thinking, Text: text, Signature: item.Get("encrypted_content"), Stored: item}
}

// mailContent is the agent_message that the client makes of a [mailRecord].
func mailContent(mail jsonl.Value) []tree.Block {
	if !mail.Get("encrypted_content").IsString() {
		return tree.Blocks(mail.Get("content"), readBlock)
	}
	purpose := "MESSAGE"
	if mail.Get("trigger_turn").IsTrue() {
		purpose = "NEW_TASK"
	}
	heading := "Message Type: " + purpose + "\nTask name: " + mail.Get("recipient").View() +
		"\nSender: " + mail.Get("author").View() + "\nPayload:\n"
	return []tree.Block{tree.TextBlock(heading), {Type: "encrypted_content"}}
}
