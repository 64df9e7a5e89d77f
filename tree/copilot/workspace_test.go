package copilot_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"sess/tree"
	"sess/tree/copilot"
	"sess/tree/internal/treetest"
)

var companions = copilot.Format.(tree.Accompanied)

const workspace = "id: " + sessionID + "\ncwd: /shop\nname: |-\n  one\n  two\nuser_named: false\nsummary_count: 2\n" +
	"created_at: 2026-03-01T10:00:00.000Z\nupdated_at: 2026-03-01T10:00:00.000Z\n"

func edited(t testing.TB, edit tree.CompanionEdit) string {
	edit.ID = sessionID
	content, err := companions.WriteCompanion(edit)
	treetest.Must(t, err)
	return content
}

func TestWhatAWorkspaceTells(t *testing.T) {
	id := "id: " + sessionID + "\n"
	for content, want := range map[string]tree.Facts{
		workspace: {Cwd: "/shop", Name: "one\ntwo"},
		strings.ReplaceAll(id+"cwd: C:\\shop\nsummary: early", "\n", "\r\n"):    {Cwd: `C:\shop`, Name: "early"},
		id + "name: 'a: b'\nuser_named: true\nupdated_at: 1970-01-01T00:00:01Z": {Name: "a: b", HasName: true, Renamed: 1000},

		"\ufeff" + id + "cwd: /shop": {Cwd: "/shop", Unopenable: "its workspace.yaml starts with a byte order mark"},
		id + "name: 12":              {Unopenable: "its workspace.yaml has a value of the wrong type under name"},
		"":                           {Unopenable: "its workspace.yaml has no id"},
		"id: [":                      {Unopenable: "its workspace.yaml is not valid YAML"},
	} {
		treetest.Equal(t, content, companions.ReadCompanion(content), want)
		again := edited(t, tree.CompanionEdit{Stored: content})
		treetest.Equal(t, "the fault once it is written again", companions.ReadCompanion(again).Unopenable, "")
	}
}

func TestAWorkspaceThatTellsTheFactsKeepsItsBytes(t *testing.T) {
	treetest.Equal(t, "the content", edited(t, tree.CompanionEdit{Stored: workspace, Facts: tree.Facts{Cwd: "/shop"}}), workspace)
}

type shouter struct{}

func (shouter) Mask(text string) string { return strings.ToUpper(text) }

func TestAnEditKeepsTheOtherMembersButNoPowers(t *testing.T) {
	stored := workspace + "remote_steerable: true\nmc_task_id: t\nsummary: early\n"
	edit := tree.CompanionEdit{Stored: stored, DropsPowers: true, Masker: shouter{}}
	content := edited(t, edit)
	for text, want := range map[string]bool{"summary_count: 2": true, `"ONE\nTWO"`: true, "EARLY": true, "steerable": false, "mc_": false} {
		treetest.Equal(t, text, strings.Contains(content, text), want)
	}
}

func TestMaskingReachesEveryTextThatTheClientDoesNotParse(t *testing.T) {
	stored := workspace + "branch: topic\nrepository: owner/shop\nhost_type: github\n"
	content := edited(t, tree.CompanionEdit{Stored: stored, Masker: shouter{}})
	for _, text := range []string{"TOPIC", "OWNER/SHOP", "host_type: github"} {
		treetest.Equal(t, text, strings.Contains(content, text), true)
	}
}

func readsBack(t *testing.T, text string) {
	facts := tree.Facts{Cwd: "/" + text, Name: text, HasName: true, Renamed: 1000}
	content := edited(t, tree.CompanionEdit{Stored: workspace, Facts: facts})
	treetest.Equal(t, content, companions.ReadCompanion(content), facts)
}

func TestAnyNameAndDirectoryReadBack(t *testing.T) {
	pieces := []string{
		"12", "true", "~", ": ", " #", "\n", "\r", "\t", " ", `"`, "'", `\`, "[", "- ", "é", "\u2028", "😀", "\x00", "\x1b", "---",
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		text := ""
		for range rng.IntN(5) {
			text += pieces[rng.IntN(len(pieces))]
		}
		readsBack(t, text)
	}
}

func FuzzWorkspace(f *testing.F) {
	f.Add(workspace)
	f.Fuzz(func(t *testing.T, stored string) {
		facts := tree.Facts{Cwd: "/market", Name: "new name", HasName: true}
		content, err := companions.WriteCompanion(tree.CompanionEdit{ID: sessionID, Stored: stored, Facts: facts})
		if got := companions.ReadCompanion(content); err == nil && (got.Cwd != facts.Cwd || got.Name != facts.Name || got.Unopenable != "") {
			t.Fatalf("%q became %q, which tells %+v", stored, content, got)
		}
	})
}

func TestAnEditOfAWorkspaceKeepsEveryOtherByte(t *testing.T) {
	const (
		before = "# mine\r\nid: a\r\ncount: 010 # octal?\r\nlist:\r\n- 1.50\r\n"
		after  = "\r\n# times\r\ncreated_at: '2026-01-01T00:00:00Z'\r\nupdated_at: 2026-01-01T00:00:00Z"
	)
	for stored, want := range map[string]string{
		before + "cwd: >-\r\n  /old\r\n" + after:   before + "cwd: \"/new\"\r\n" + after,
		before + "mc_task_id: 7\r\n" + after:       before + after + "\r\ncwd: \"/new\"\r\n",
		"{id: a, created_at: x,\nupdated_at: z}\n": "id: a\ncreated_at: x\nupdated_at: z\ncwd: \"/new\"\n",
	} {
		edit := tree.CompanionEdit{Facts: tree.Facts{Cwd: "/new"}, ID: "a", Stored: stored, DropsPowers: true}
		if got, err := companions.WriteCompanion(edit); got != want || err != nil {
			t.Errorf("%q became\n%q, not\n%q: %v", stored, got, want, err)
		}
	}
}

func TestMaskingDropsACommentThatItWouldChange(t *testing.T) {
	stored := "# secret\nid: " + sessionID + "\n# HARMLESS\ncount: 1 # secret\n"
	want := "id: " + sessionID + "\n# HARMLESS\ncount: 1\n"
	treetest.Equal(t, "the content", edited(t, tree.CompanionEdit{Stored: stored, Masker: shouter{}}), want)
}
