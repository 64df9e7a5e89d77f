package codex

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/acting"
	"sess/tree/internal/patchtext"
)

// A witness follows what calls and their results do not tell by themselves: the events of
// patches and commands, commands that outlast their call, and those that the user ran.
type witness struct {
	s       *tree.Session
	code    script              // the call of [codeTool] that is running
	started map[string]tree.Act // commands whose end is not known yet, by their call
	polls   map[string]string   // for each call of [stdinTool], the process that it asks about
	callOf  map[string]string   // for each process, the call that started it
	printed map[string][]string // for each started command, the pieces of its output so far
}

// A script is a call of [codeTool]. The events of its own calls have ids that no call has.
type script struct {
	id     string
	unseen string // its code, while it has commands of which no event has told
	piped  bool   // it asks for no terminal, which would change the ends of lines
}

// Witness implements [tree.Witness].
func (format) Witness(s *tree.Session) func(e *tree.Entry) ([]tree.Act, error) {
	w := &witness{
		s: s, started: map[string]tree.Act{}, polls: map[string]string{}, callOf: map[string]string{}, printed: map[string][]string{},
	}
	return w.see
}

func (w *witness) see(e *tree.Entry) ([]tree.Act, error) {
	var read func(payload jsonl.Value) []tree.Act
	switch {
	case e.Type == completedEvent:
		read = w.item
	case e.Type == "patch_apply_end":
		read = func(event jsonl.Value) []tree.Act { return changedFiles(event, w.owner(event.Get("call_id"))) }
	case e.Type == "exec_command_end":
		read = func(event jsonl.Value) []tree.Act { return w.ended(event, w.owner(event.Get("call_id"))) }
	case e.Is(tree.Calls):
		read = w.call
	case e.Kind == tree.Result && e.Tag == codeTool:
		return w.endScript(), nil
	case e.Kind == tree.Result && (e.Tag == commandTool || e.Tag == stdinTool):
		read = w.result
	case e.Kind == tree.Injected:
		read = userCommands
	default:
		return nil, nil
	}
	record, err := w.s.Record(e)
	if err != nil {
		return nil, err
	}
	return read(payloadOf(record)), nil
}

// owner is the call that an event belongs to.
func (w *witness) owner(id jsonl.Value) string {
	if _, isCall := w.s.Decoder.(*decoder).calls[id.View()]; !isCall && w.code.id != "" {
		return w.code.id
	}
	return id.Str()
}

// endScript lets the code stand for its commands in a file that keeps no events of them.
func (w *witness) endScript() []tree.Act {
	ended := w.code
	w.code = script{}
	if ended.unseen == "" {
		return nil
	}
	return []tree.Act{{Verb: tree.Runs, Call: ended.id, Command: ended.unseen, IsCode: true}}
}

func (w *witness) item(event jsonl.Value) []tree.Act {
	item := event.Get("item")
	switch item.Get("type").View() {
	case "FileChange":
		return changedFiles(item, w.owner(item.Get("id")))
	case "CommandExecution":
		return w.ended(item, w.owner(item.Get("id")))
	}
	return nil
}

// changedFiles reads the event of a patch. Unlike the patch, it has the lines as they really were.
func changedFiles(event jsonl.Value, call string) (acts []tree.Act) {
	failed := event.Get("success").Raw() == "false" || wentWrong(event)
	changes := event.Get("changes")
	byPath := map[string]jsonl.Value{}
	for _, change := range changes.Members() {
		byPath[changes.KeyOf(change).Str()] = change
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) { // they are stored in no order
		act := changedFile(byPath[path])
		act.Path = path
		act.Call = call
		act.Failed = failed
		acts = append(acts, act)
	}
	return acts
}

func wentWrong(event jsonl.Value) bool {
	status := event.Get("status").View()
	return status == "failed" || status == "declined"
}

func changedFile(change jsonl.Value) tree.Act {
	switch change.Get("type").View() {
	case "add":
		return tree.Act{Verb: tree.Writes, Text: change.Get("content"), Absent: true, Assumed: true}
	case "delete":
		return tree.Act{Verb: tree.Deletes, Before: change.Get("content")}
	}
	diff := change.Get("unified_diff")
	act := tree.Act{Verb: tree.Edits, To: change.Get("move_path").Str(), Changes: patchtext.Unified(diff.View())}
	if diff.Raw() == `""` {
		act.Changes = patchtext.Unchanged()
	}
	return act
}

// ended reads the event of a command. It has more of the output than the model got.
func (w *witness) ended(event jsonl.Value, call string) []tree.Act {
	switch event.Get("source").View() {
	case "user_shell", "unified_exec_interaction": // a message and a result tell of these
		return nil
	}
	mayUseTerminal := !w.started[call].Verbatim
	w.forget(call)
	if call == w.code.id {
		w.code.unseen = ""
		mayUseTerminal = !w.code.piped
	}
	output := event.Get("aggregated_output")
	run := tree.Act{Verb: tree.Runs, Call: call, Command: scriptOf(event.Get("command")), Dir: dirOf(event.Get("cwd").Str())}
	run.Output = output
	run.Failed = wentWrong(event)
	run.Refused = event.Get("status").View() == "declined"
	if code := event.Get("exit_code"); code.IsNumber() {
		acting.Exited(&run, int(code.Int()))
		text := output.View()
		fromTerminal := mayUseTerminal && strings.Contains(text, "\r\n")
		run.Verbatim = output.IsString() && !fromTerminal && !isCut(text) && acting.Intact(text)
	}
	return []tree.Act{run}
}

// dirOf takes a path, or a file URL.
func dirOf(cwd string) string {
	parsed, err := url.Parse(cwd)
	if err != nil || parsed.Scheme != "file" {
		return cwd
	}
	if hasDrive := strings.Index(parsed.Path, ":") == len("/C"); hasDrive {
		return parsed.Path[1:]
	}
	return parsed.Path
}

func (w *witness) call(item jsonl.Value) []tree.Act {
	id := item.Get("call_id").Str()
	call := tree.Block{Text: item.Get("arguments")}
	switch item.Get("name").View() {
	case codeTool:
		code := item.Get("input").Str()
		w.code = script{id: id, piped: !strings.Contains(code, "tty")}
		if startsCommands(code) {
			w.code.unseen = code
		}
	case commandTool:
		arguments := call.Arguments()
		run := askedRun(arguments)
		run.Call = id
		run.Verbatim = !arguments.Get("tty").IsTrue()
		w.started[id] = run
		delete(w.printed, id) // some providers repeat ids
	case stdinTool:
		w.polls[id] = strings.Clone(call.Arguments().Get("session_id").Raw())
	}
	return nil
}

// result gathers the output of a command that outlasts its call, and tells of it again once it has ended.
func (w *witness) result(item jsonl.Value) []tree.Act {
	call := item.Get("call_id").Str()
	process, isPoll := w.polls[call]
	if isPoll {
		call = w.callOf[process]
	}
	run, waiting := w.started[call]
	if !waiting {
		return nil
	}
	result := tree.Message{Content: tree.Blocks(item.Get("output"), readBlock)}
	o := readOutcome(result.Join("\n"))
	switch {
	case isPoll && !o.wrapped: // only the poll has failed
		return nil
	case !isPoll && o.process == "":
		w.forget(call)
		return nil
	}
	w.printed[call] = append(w.printed[call], o.output)
	run.Verbatim = run.Verbatim && !o.cut && acting.Intact(o.output)
	if o.exit == nil {
		w.callOf[o.process] = call
		w.started[call] = run
		return nil
	}
	run.Output = jsonl.Encode(strings.Join(w.printed[call], ""))
	w.forget(call)
	acting.Exited(&run, *o.exit)
	return []tree.Act{run}
}

// forget stops following the command of a call.
func (w *witness) forget(call string) {
	delete(w.started, call)
	delete(w.printed, call)
}

// userCommands reads the message that tells the model of a command that the user ran.
func userCommands(item jsonl.Value) (acts []tree.Act) {
	for block := range item.Get("content").Items() {
		rest, ok := strings.CutPrefix(block.Get("text").View(), "<user_shell_command>\n<command>\n")
		if !ok {
			continue
		}
		command, result, _ := strings.Cut(rest, "\n</command>\n<result>\n")
		run := tree.Act{Verb: tree.Runs, Command: strings.Clone(command)}
		readOutcome(strings.TrimSuffix(result, "\n</result>\n</user_shell_command>")).fill(&run)
		acts = append(acts, run)
	}
	return acts
}
