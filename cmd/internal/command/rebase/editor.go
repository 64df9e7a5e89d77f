package rebasecmd

import (
	"cmp"
	"errors"
	"os"
	"os/exec"

	"sess/cmd/internal/cli"
	"sess/cmd/internal/term"
	"sess/tree"
)

func editor() string { return cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")) }

// edit lets the user change a text, and returns the private file that holds it, or "" if none could be made.
func edit(app *cli.App, pattern, text string) (string, error) {
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(term.Clean(text))
	if err = errors.Join(err, file.Close()); err != nil {
		return file.Name(), err
	}
	cmd := exec.Command("/bin/sh", "-c", cmp.Or(editor(), "vi")+` "$1"`, "sh", file.Name())
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stderr // our standard output is for the path of the result
	cmd.Stderr = os.Stderr
	defer app.OnSignal(nil)
	app.OnSignal(func(os.Signal) {}) // Ctrl-C belongs to the editor
	if err := cmd.Run(); err != nil {
		return file.Name(), tree.Errorf(tree.Refused, "", "the editor failed: %v", err)
	}
	return file.Name(), nil
}
