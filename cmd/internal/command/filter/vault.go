package filtercmd

import (
	"sess/cmd/internal/cli"
	"sess/cmd/internal/job/masking"
	"sess/cmd/internal/words"
	"sess/tree"
)

// tellVault names what the remembered vault has of a session that was redacted in place, if that holds a secret.
func tellVault(app *cli.App, s *tree.Session, masked *masking.Masking) {
	if len(masked.Leaks) == 0 {
		return
	}
	for _, path := range app.Store.VaultCopies(&s.Info) {
		if masked.MayBeIn(path) {
			app.Warn(tree.Errorf(tree.Refused, path, "the vault still holds the secret").
				Try("sess-push --force %s replaces this machine's copy, and names any other", words.Quote(s.Path)))
		}
	}
}
