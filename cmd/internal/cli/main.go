// Package cli is what the commands share: start-up, flags, messages and exit codes.
package cli

import (
	"os"
	"sync/atomic"

	"github.com/alecthomas/kong"

	"sess/cmd/internal/term"
	"sess/tree/store"
)

// Common holds the flags of every command. Embed it last in the command's struct.
type Common struct {
	Dir     string           `short:"d" env:"SESS_DIR" placeholder:"DIR" group:"Common flags" help:"Look for sessions here, not in the agents' own directories."`
	NoIndex bool             `group:"Common flags" help:"Neither read nor write the index."`
	Color   string           `enum:"auto,always,never" default:"auto" placeholder:"WHEN" group:"Common flags" help:"Use colour: auto, always or never."`
	NoPager bool             `group:"Common flags" help:"Do not page on a terminal."`
	Version kong.VersionFlag `group:"Common flags" help:"Print the version."`
}

func (c *Common) common() *Common { return c } //nolint:unused // it satisfies Command for every struct that embeds Common

// A Command is a kong struct that embeds [Common].
type Command interface {
	Run(app *App) error
	common() *Common
}

// An App is what a running command works with: its output, its messages and the store.
type App struct {
	Out        *term.Printer
	Store      *store.Store
	Remembered Remembered

	messenger
	noPager  bool
	onSignal atomic.Pointer[func(os.Signal)]
}

// Main runs a command and exits. Examples are lines of "command  # what it does".
func Main(name string, cmd Command, examples string) {
	collectLater()
	app := &App{messenger: messenger{name: "sess-" + name}}
	err := parse(name, cmd, examples)
	flags := cmd.common()
	app.Out = term.NewPrinter(os.Stdout, flags.Color)
	app.err = term.NewPrinter(os.Stderr, flags.Color)
	app.noPager, app.Out.BeforeLongTable = flags.NoPager, app.Page
	if err == nil {
		remembered, unread := readRemembered()
		app.Remembered = remembered
		app.Warn(unread)
		options := store.Options{
			Dir: flags.Dir, NoIndex: flags.NoIndex, Stdin: os.Stdin, Stdout: app.Out.Data(), Stderr: os.Stderr,
			Warn: app.Warn, Progress: app.Progress, Vault: remembered.Vault,
		}
		if hooked, ok := cmd.(interface{ skipHooks() bool }); ok {
			options.NoHooks = hooked.skipHooks()
		}
		app.Store = store.New(options)
		app.catchSignals()
		err = cmd.Run(app)
		app.endProgress()
		_ = app.Out.Flush()       // first, so that the answer does not wait for the index; Close reports a failure
		_ = app.Store.SaveIndex() // it is only a cache
	}
	if closeErr := app.Out.Close(); closeErr != nil {
		err = closeErr
	}
	os.Exit(app.finish(err))
}
