package qwen

import (
	"sess/tree"
	"sess/tree/internal/cmdline"
)

// grammar leaves out the flags that choose a provider, load extensions or another session, or take prompts from a file. So it does
// --fallback-model, which takes any number of words. A prompt counts as a word of its own, since it may be /model.
var grammar = cmdline.Grammar{
	Model: "--model -m",
	Switches: `--debug -d --bare --safe-mode --sandbox -s --yolo -y --screen-reader --chat-recording --experimental-lsp --fork-session
		--include-partial-messages --openai-logging --telemetry --help -h --version -v --prompt -p --prompt-interactive -i`,
	Options: `--system-prompt --append-system-prompt --output-style --approval-mode --allowed-tools
		--allowed-mcp-server-names --mcp-config --include-directories --add-dir --output-format -o --json-fd --json-file --json-schema
		--max-session-turns --max-wall-time --max-tool-calls --max-subagent-depth --core-tools --exclude-tools --openai-logging-dir`,
}

// Choose implements [tree.Chooser].
func (format) Choose(_ *tree.Session, model string, args []string) tree.ModelChoice {
	return grammar.Read(args).Exact(provider, model)
}
