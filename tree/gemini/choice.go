package gemini

import (
	"strings"

	"sess/tree"
	"sess/tree/internal/cmdline"
)

// grammar leaves out the flags that load extensions, policies or another session.
var grammar = cmdline.Grammar{
	Model:    "--model -m",
	Switches: "--debug -d --sandbox -s --yolo -y --skip-trust --screen-reader --raw-output --accept-raw-output-risk --help -h --version -v",
	Options:  "--prompt -p --prompt-interactive -i --approval-mode --allowed-tools --include-directories --output-format -o",
}

// Choose implements [tree.Chooser]. The client resolves names such as auto, pro and flash by itself.
func (format) Choose(_ *tree.Session, model string, args []string) tree.ModelChoice {
	choice := grammar.Read(args).Exact(provider, model)
	_, name := tree.SplitModel(choice.Model)
	if name != "" && (strings.HasPrefix(name, "auto") || !strings.ContainsAny(name, "0123456789")) {
		choice.Aliases = append(choice.Aliases, choice.Model)
	}
	return choice
}
