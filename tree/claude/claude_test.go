package claude_test

import (
	"fmt"
	"strings"
	"testing"

	"sess/tree"
	"sess/tree/claude"
	"sess/tree/internal/treetest"
)

func TestAFolderIsTheDirectoryInDashesAndALongOneEndsInAHash(t *testing.T) {
	long := "-home-dev-" + strings.Repeat("a", 190)
	for cwd, want := range map[string]string{
		"/home/dev/My_app.v2/.cfg x":            "-home-dev-My-app-v2--cfg-x",
		"/home/dev/a😀b":                         "-home-dev-a--b",
		"/home/dev/" + strings.Repeat("a", 190): long,
		"/home/dev/" + strings.Repeat("a", 191): long + "-barnga",
	} {
		if got := claude.Format.Folder(cwd, 0); got != want {
			t.Errorf("%s: got %s, want %s", cwd, got, want)
		}
	}
}

// A record is "id<parent", "~id<parent" for progress, ">id" for a pointer, or "!id" for an explicit one.
func TestPointersAndLaterRecordsDecideTheLeaf(t *testing.T) {
	for records, want := range map[string]string{
		"a< b<a c<a":            "a c",
		"a< b<a >b c<a":         "a b",
		"a< >a b<a":             "a b",
		"a< b<a >gone":          "a b",
		"a< b<a !a":             "a",
		"a< b<a !a >a":          "a",
		"a< !a b<a":             "a b",
		"a< b<a !":              "",
		"a< ~p<a ~q<p b<q ~r<a": "a b",
		"a< ~q<p ~p<a ~r<q b<r": "a b",
		"b<a a<":                "a b",
	} {
		var stored strings.Builder
		for record := range strings.FieldsSeq(records) {
			id, parent, _ := strings.Cut(record, "<")
			switch record[0] {
			case '>', '!':
				fmt.Fprintf(&stored, `{"type":"last-prompt","leafUuid":%q,"explicit":%v}`+"\n", id[1:], record[0] == '!')
			case '~':
				fmt.Fprintf(&stored, `{"type":"progress","uuid":%q,"parentUuid":%q}`+"\n", id[1:], parent)
			default:
				fmt.Fprintf(&stored, `{"type":"user","uuid":%q,"parentUuid":%q,"message":{"content":"x"}}`+"\n", id, parent)
			}
		}
		source := treetest.Load(t, stored.String())
		fork, _, _ := source.Fork(source.Head, false)
		for _, s := range []*tree.Session{source, treetest.Load(t, treetest.Render(t, fork))} {
			var ids []string
			for _, i := range s.Format.Window(s, s.Head) {
				ids = append(ids, s.IDOf(i))
			}
			if got := strings.Join(ids, " "); got != want {
				t.Errorf("%s: resumes %q, want %q", records, got, want)
			}
		}
	}
}
