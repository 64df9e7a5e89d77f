package filtercmd

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"sess/cmd/internal/cli"
	"sess/cmd/internal/host"
	"sess/cmd/internal/job/masking"
	"sess/cmd/internal/words"
	"sess/tree"
	"sess/tree/redact"
	"sess/tree/store"
)

func (c *command) mask(job *store.Job, redactor *redact.Redactor) (*masking.Masking, error) {
	if c.AnonymizePaths {
		redactor.AnonymizePaths(job.Source.Cwd, job.Source.Path, host.Home())
	}
	if c.AnonymizeEmails {
		redactor.AnonymizeEmails()
	}
	if c.InPlace {
		return masking.InPlace(job, redactor)
	}
	return masking.Copy(job, redactor)
}

func (c *command) tellMasked(app *cli.App, job *store.Job, masked *masking.Masking, backup string) {
	tellLeftOut(app, job, masked)
	if c.DryRun {
		for _, leak := range masked.Leaks {
			app.Note("%s: %s", where(leak.Places[0], masked.Sides), leak.Describe())
		}
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(masked.Counts)) {
		kinds = append(kinds, fmt.Sprint(kind, " ×", masked.Counts[kind]))
	}
	switch {
	case len(kinds) == 0:
		app.Note("found nothing to mask")
	case c.DryRun:
		app.Note("would mask %s", strings.Join(kinds, ", "))
	case backup != "":
		app.Note("masked %s; the backup %s still holds them", strings.Join(kinds, ", "), backup)
	default:
		app.Note("masked %s; the source %s still holds them", strings.Join(kinds, ", "), job.Source.Path)
	}
	tellBackups(app, job.Source, masked, backup)
	for _, path := range masked.Superseded(app.Store, job.Source) {
		app.Warn(tree.Errorf(tree.Refused, path, "this earlier file of the session still holds a secret").
			Try("sess-filter --redact --in-place %s", words.Quote(path)))
	}
}

func where(place redact.Place, sides tree.Sides) string {
	if place.Side == "" {
		return fmt.Sprint("line ", place.Line)
	}
	return strings.TrimPrefix(place.Side, sides.Dir+string(os.PathSeparator))
}

// tellLeftOut names the side files that masking does not reach.
func tellLeftOut(app *cli.App, job *store.Job, masked *masking.Masking) {
	for _, sides := range []tree.Sides{masked.Sides, masked.Spill} {
		for _, name := range sides.Others {
			app.Warn(tree.Errorf(tree.Refused, sides.Path(name), "neither masked nor copied, since it is a link or a special file"))
		}
	}
	for _, path := range masked.Linked() {
		app.Warn(tree.Errorf(tree.Refused, path, "this file, behind a link, still holds a secret").
			Try("put a copy in the place of the link, with cp -RL, and redact again"))
	}
	if files := len(masked.Sides.Files) + len(masked.Spill.Files); job.Path == store.Stream && files > 0 {
		app.Note("%s of the session are not part of this output", words.Count(files, "side file"))
	}
}

// tellBackups names the backups besides the one that was just made.
func tellBackups(app *cli.App, s *tree.Session, masked *masking.Masking, latest string) {
	backups, err := masked.Backups(app.Store, s)
	if err != nil {
		app.Warn(err)
	}
	for _, path := range backups {
		if path != latest {
			app.Note("the backup %s still holds a secret too", path)
		}
	}
	if len(backups) > 0 {
		app.Note("sess-rm --backups --purge %s deletes the backups", words.Quote(s.Path))
	}
}
