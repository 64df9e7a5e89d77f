package host

import (
	"path/filepath"
	"testing"
)

func TestATildeIsTheHomeOfWhoeverRanTheSession(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for cwd, want := range map[string]string{
		filepath.Join(home, "shop"): filepath.Join(home, "notes"),
		"/tmp/shop":                 filepath.Join(home, "notes"),
		"/home":                     filepath.Join(home, "notes"),
		"":                          filepath.Join(home, "notes"),
		"/Users/not-here/shop/src":  "/Users/not-here/notes",
		"/home/not-here":            "/home/not-here/notes",
		`c:\Users\not-here\shop`:    `C:\Users\not-here\notes`,
	} {
		if got := Resolve(cwd, "~/notes"); got != want {
			t.Errorf("in %q it is %q, want %q", cwd, got, want)
		}
	}
}
