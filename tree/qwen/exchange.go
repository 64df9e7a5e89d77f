package qwen

import (
	"slices"
	"strings"

	"sess/tree"
)

// unrecorded is what the client tells the model of a call that has no result.
const unrecorded = "Tool execution result was not recorded — likely interrupted by network failure, abort, or process exit. " +
	"Treat as failure and retry if needed."

// An exchange is a reply and all that follows it up to the next. The client puts the results of each in order before it sends them.
type exchange struct {
	reply   *tree.Message // nil before the first
	follows []tree.Message
	used    map[string]bool // the ids of all calls so far
}

func (x *exchange) add(m tree.Message) {
	if m.Role != tree.RoleAssistant {
		x.follows = append(x.follows, m)
		return
	}
	m.Content = slices.DeleteFunc(m.Content, func(b tree.Block) bool {
		if b.Type != tree.ToolCall || b.ID == "" {
			return false
		}
		repeated := x.used[b.ID]
		x.used[strings.Clone(b.ID)] = true
		return repeated
	})
	x.reply = &m
}

// close gives the messages as they are sent, and leaves the exchange empty. A result without its call is not among them.
func (x *exchange) close() (sent []tree.Message) {
	if x.reply != nil && len(x.reply.Content) > 0 {
		sent = append([]tree.Message{*x.reply}, x.results()...)
	}
	for _, m := range x.follows {
		if m.Role != tree.RoleToolResult {
			sent = append(sent, m)
		}
	}
	x.reply = nil
	x.follows = nil
	return sent
}

// results has one for each call: first those of the record right after the reply, then the made-up ones, then the rest.
func (x *exchange) results() []tree.Message {
	waiting := map[string][]int{} // by the call's id, which old providers leave empty
	for at, m := range x.follows {
		if m.Role == tree.RoleToolResult {
			waiting[m.ToolCallID] = append(waiting[m.ToolCallID], at)
		}
	}
	var adjacent []int
	var madeUp, later []tree.Message
	for _, call := range x.reply.Content {
		switch found := waiting[call.ID]; {
		case call.Type != tree.ToolCall:
		case len(found) == 0:
			madeUp = append(madeUp, tree.MadeUpResult(&call, unrecorded, x.reply.Time))
		case x.follows[found[0]].Entry == x.follows[0].Entry:
			adjacent = append(adjacent, found[0])
			waiting[call.ID] = found[1:]
		default:
			later = append(later, x.follows[found[0]])
			waiting[call.ID] = found[1:]
		}
	}
	slices.Sort(adjacent)
	var first []tree.Message
	for _, at := range adjacent {
		first = append(first, x.follows[at])
	}
	return slices.Concat(first, madeUp, later)
}
