package resumecmd

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"sess/cmd/internal/cli"
	"sess/cmd/internal/host"
	"sess/cmd/internal/render"
	"sess/cmd/internal/term"
	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/store"
)

// choose asks a person for a session, and returns its path. Those of this directory come first.
func choose(app *cli.App) (string, error) {
	if !app.CanAsk() {
		return "", cli.Misuse("expected a session").Try("sess-resume @ goes on with the latest one of this directory")
	}
	all, err := app.Store.Visible(nil, false)
	if err != nil {
		return "", err
	}
	sessions := slices.DeleteFunc(slices.Clone(all), func(s *store.Summary) bool { return s.Subagent || s.Superseded })
	if len(sessions) == 0 {
		return "", tree.Errorf(tree.NotFound, "", "there is no session to resume").Try("name one by its path")
	}
	slices.SortFunc(sessions, store.Newest)
	isHere := store.InDir(".")
	here := slices.DeleteFunc(slices.Clone(sessions), func(s *store.Summary) bool { return !isHere(s.Cwd) })
	sessions = append(here, slices.DeleteFunc(sessions, func(s *store.Summary) bool { return isHere(s.Cwd) })...)
	cells := render.SessionCells(app.Store, sessions, all)
	if fzf, err := exec.LookPath("fzf"); err == nil {
		return chooseWithFzf(app, fzf, sessions, cells)
	}
	return chooseByNumber(app, sessions, cells)
}

// listed is how many sessions fit on a small terminal, with the question.
const listed = 15

func chooseByNumber(app *cli.App, sessions []*store.Summary, cells [][]string) (string, error) {
	cells = cells[:min(len(cells), listed)]
	for i := range cells {
		cells[i] = append([]string{strconv.Itoa(i + 1)}, cells[i]...)
	}
	app.Offer(append([]term.Column{{Style: term.Bold, Right: true}}, render.SessionColumns()...), cells)
	answer := app.Ask("Resume which? [a number, an id or a name; nothing to cancel]")
	number, err := strconv.Atoi(answer)
	switch {
	case answer == "":
		return "", cli.No
	case err == nil && 1 <= number && number <= len(cells):
		return sessions[number-1].Path, nil
	case err == nil && len(answer) < 4: // a longer one may be an id
		return "", cli.Misuse("the list has no number %s", answer)
	}
	return answer, nil
}

func chooseWithFzf(app *cli.App, fzf string, sessions []*store.Summary, cells [][]string) (string, error) {
	const margin = 3 // for fzf's pointer
	var table, input bytes.Buffer
	out := app.Aside(&table)
	out.Width -= margin
	out.Table(render.SessionColumns(), cells)
	_ = out.Flush() // into memory
	for i, line := range strings.Split(strings.TrimSuffix(table.String(), "\n"), "\n") {
		path := sessions[max(i-1, 0)].Path // the first line is the heading
		input.WriteString(strconv.Itoa(i) + "\t" + term.Line(path) + "\t" + line + "\n")
	}
	show, _ := host.Program("sess-show")
	cmd := exec.Command(fzf, "--ansi", "--no-multi", "--layout=reverse", "--tiebreak=index", "--header-lines=1", "--prompt=resume> ",
		"--delimiter=\t", "--with-nth=3..", "--preview-window=down:60%",
		"--preview="+words.Quote(cmp.Or(show, "sess-show"))+" --short --last 1 --color=always {2}")
	cmd.Stdin, cmd.Stderr = &input, os.Stderr
	chosen, err := cmd.Output()
	if exit, isExit := errors.AsType[*exec.ExitError](err); isExit && exit.ExitCode() != 2 { // fzf has 2 for its own errors
		return "", cli.No
	}
	field, _, _ := strings.Cut(string(chosen), "\t")
	if number, _ := strconv.Atoi(field); 1 <= number && number <= len(sessions) {
		return sessions[number-1].Path, nil
	}
	return "", tree.Errorf(tree.Failed, "", "fzf gave no session: %v", err).Try("name one, as in sess-resume @")
}
