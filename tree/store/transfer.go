package store

import (
	"os"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/store/internal/vault"
)

// What a push or a pull did with a session, besides [Stored], [Unchanged], [Advanced] and [Forked].
const (
	Rewritten = "rewritten" // the vault's copy was replaced
	Removed   = "removed"   // this machine once had it, so it stays in the vault
)

// A Transfer is what a push or a pull did with one session.
type Transfer struct {
	Path   string // on this machine
	Copy   string // in the vault
	ID     string
	Agent  string
	Cwd    string
	Action string
	Bytes  int64 // that were new to the vault

	Earlier  []string // where the vault now keeps what was replaced
	Unmasked []string // files of the vault that still hold what this session has masked
	Behind   bool     // the vault's copy holds more than the session does
	Dropped  int      // how many settings a pull left out
	Err      error    // why it could not be transferred
}

// IsVault reports whether something was ever pushed to a directory.
func IsVault(dir string) bool { return vault.Is(dir) }

// openVault refuses a vault that would be searched as a part of the store, or the reverse.
func (st *Store) openVault(dir string, dryRun bool) (*vault.Ledger, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, tree.Errorf(tree.Misuse, dir, "a vault is a directory, and this is not one")
	}
	for _, root := range st.Roots() {
		inStore := host.Holds(host.RealDir(root), host.RealDir(dir))
		holdsStore := host.Holds(host.RealDir(dir), host.RealDir(root))
		if inStore || holdsStore {
			return nil, tree.Errorf(tree.Misuse, dir, "the vault and the sessions in %s must not lie in one another", root).
				Try("choose another directory")
		}
	}
	if err := vault.Check(dir); err != nil {
		return nil, err
	}
	ledger, err := vault.OpenLedger(dir, !dryRun)
	st.warnOfLedger(err)
	return ledger, nil
}

func (st *Store) closeLedger(ledger *vault.Ledger) { st.warnOfLedger(ledger.Close()) }

func (st *Store) warnOfLedger(err error) {
	if err != nil {
		st.Warn(tree.Errorf(tree.Failed, "", "cannot note what was done, so the next run will compare everything: %v", err))
	}
}
