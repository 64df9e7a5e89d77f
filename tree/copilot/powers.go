package copilot

import (
	"strings"

	"sess/jsonl"
	"sess/tree"
)

// What the client obeys when it resumes: grants, remote control, and work that starts by itself.

const permissionsEvent = "session.permissions_changed"

// isPower reports whether an event is nothing else.
func (v *event) isPower() bool {
	switch v.kind {
	case permissionsEvent, "session.permission_recovery", "session.remote_steerable_changed", "session.session_limits_changed",
		"session.autopilot_objective_changed":
		return true
	case "session.mode_changed":
		return v.data.Get("newMode").View() == autopilot
	case "permission.requested", answerEvent: // they are history; see disarm
		return false
	}
	return strings.HasPrefix(v.kind, "permission.") || strings.HasPrefix(v.kind, "session.schedule_")
}

// autopilot is the mode in which the agent goes on without asking.
const autopilot = "autopilot"

// disarm takes the powers out of an event that also serves other ends.
func disarm(v *event) jsonl.Value {
	record := v.record
	switch v.kind {
	case startEvent, resumeEvent:
		for _, key := range []string{"remoteSteerable", "continuePendingWork", "githubMcpToolConfig", "sessionLimits"} {
			if stored := v.data.Get(key); stored.IsTrue() || stored.IsObject() {
				record = jsonl.Delete(record, "data", key)
			}
		}
	case skillEvent, skillRefEvent:
		if v.data.Get("allowedTools").Count() > 0 {
			record = jsonl.Delete(record, "data", "allowedTools")
		}
	case userEvent:
		if v.data.Get("agentMode").View() == autopilot {
			record = jsonl.Delete(record, "data", "agentMode")
		}
	case answerEvent: // an approval for the rest of the session, or for a place, becomes one for that call
		if strings.HasPrefix(v.data.At("result", "kind").View(), "approved-") {
			record = jsonl.Set(record, jsonl.Set(jsonl.Value{}, "approved", "kind"), "data", "result")
		}
	}
	return record
}

// countPowers counts those that their kind does not tell of. A malformed one is an entry, and a repair would bring it to life.
func countPowers(sc *tree.Scan, v *event) {
	if sc.Session() == nil {
		return
	}
	if (v.isPower() && v.fault() != "") || len(disarm(v).Raw()) != len(v.record.Raw()) {
		sc.Embeds(tree.Permission)
	}
}

// Runs implements [tree.Runner]. A rewind writes the stored files to whatever paths that list names.
func (format) Runs(side string) string {
	side = strings.ToLower(side) // as some file systems do
	switch {
	case strings.HasPrefix(side, "extensions/"):
		return "extension"
	case side == "rewind-file-snapshots/index.json" || side == "rewind-snapshots/index.json":
		return "plan for restoring files"
	}
	return ""
}
