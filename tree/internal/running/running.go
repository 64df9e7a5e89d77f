// Package running reads the directories in which clients note the sessions that they have open.
package running

import (
	"path/filepath"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/host"
)

// Process is the id of a live process that has the session open, or its parent if it is a subagent. Otherwise it is "".
// The directory holds a small file for each client, with a pid and a sessionId.
func Process(dir string, info *tree.Info) string {
	for _, name := range host.Names(dir) {
		client := jsonl.ReadSmall(filepath.Join(dir, name))
		id, pid := client.Get("sessionId").View(), client.Get("pid")
		runsParent := info.Subagent && id == info.Link.ParentID
		if (id == info.ID || runsParent) && host.Alive(int(pid.Int())) {
			return pid.Raw()
		}
	}
	return ""
}
