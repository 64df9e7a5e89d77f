package tree

import "sess/tree/internal/host"

// A Spiller is a format whose agent keeps long output of tools in a directory apart from the side directory.
// That output is masked, moved and removed with its session. It is neither imported nor pushed.
type Spiller interface {
	// SpillDir is where a session stored at path has that output, or "". The directory is named for the id.
	SpillDir(path, id string) string
}

// SpillOf lists the output that a session owns in its [Spiller.SpillDir]. The result is empty if there is no such directory.
func SpillOf(format Format, info *Info) (Sides, error) {
	spiller, spills := format.(Spiller)
	if !spills {
		return Sides{}, nil
	}
	dir := spiller.SpillDir(info.Path, info.ID)
	if !host.Exists(dir) || hasRival(format, info) {
		return Sides{}, nil
	}
	return sidesIn(dir, format, info)
}
