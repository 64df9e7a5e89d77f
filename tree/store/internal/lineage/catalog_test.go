package lineage

import (
	"testing"

	"sess/tree"
	"sess/tree/internal/treetest"
	"sess/tree/store/internal/index"
)

func TestAParentThatHasMovedIsFoundByItsNameUnlessAllHaveThat(t *testing.T) {
	var catalog Catalog
	for id, path := range map[string]string{"a": "/here/a/first.jsonl", "b": "/here/b/events.jsonl"} {
		catalog.Add(&index.Summary{Info: tree.Info{ID: id, Path: path}})
	}
	isFound := func(link tree.Link) bool {
		return catalog.BestParent(&tree.Info{Path: "/here/child.jsonl", Link: link}) != nil
	}
	treetest.Equal(t, "a name of its own is found", isFound(tree.Link{ParentPath: "/gone/a/first.jsonl"}), true)
	treetest.Equal(t, "a namesake is found", isFound(tree.Link{ParentPath: "/gone/c/events.jsonl", ParentID: "c"}), false)
}
