package watch

import (
	"os"
	"slices"

	"sess/tree"
	"sess/tree/store"
)

// look compares what is now in the directories and at the paths with what is known.
func (w *watcher) look(dirs, paths []string) []Event {
	w.notifier.dropStale(dirs)
	files := w.store.Walk(dirs, func(dir string) {
		if err := w.notifier.add(dir); err != nil {
			w.fallBack(err)
		}
	})
	gone := map[string]bool{} // the known sessions that this look covers, until each is found again
	if len(dirs) > 0 {
		w.store.Forget(dirs, files)
		for path := range w.known {
			gone[path] = within(path, dirs)
		}
	}
	for _, path := range paths {
		if f, ok := store.Stat(path); !ok {
			w.store.ForgetFile(path)
		} else if !within(path, dirs) {
			_, err := os.Readlink(path)
			f.Link = err == nil
			files = append(files, f)
		}
		gone[path] = w.known[path] != nil
	}
	var events []Event
	for i, now := range w.store.Summarise(files, true) {
		if now.Err != nil {
			w.store.PassOver(files[i], now.Err, new(error))
			continue
		}
		if files[i].Link {
			w.links[now.Path] = true
		}
		if kind := change(w.known[now.Path], now); kind != "" {
			events = append(events, Event{kind, &now.Info})
		}
		w.known[now.Path] = now
		w.noteCompanion(now)
		gone[now.Path] = false
	}
	return append(w.forget(gone), events...)
}

// forget drops the sessions that are gone, and returns an event for each.
func (w *watcher) forget(gone map[string]bool) []Event {
	var removals []Event
	for path, isGone := range gone {
		if isGone {
			removals = append(removals, Event{Removed, &w.known[path].Info})
			w.forgetCompanion(w.known[path])
			delete(w.known, path)
			delete(w.links, path)
		}
	}
	return removals
}

func within(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		_, ok := tree.Within(path, dir)
		return ok
	})
}

// change is the kind of event that leads from one summary to the next, or "" if there is none.
func change(was, now *store.Summary) string {
	switch {
	case was == nil:
		return Created
	case now.Grew && (now.Records != was.Records || now.BadLines != was.BadLines):
		return Appended
	case now.Name != was.Name || now.Cwd != was.Cwd:
		return Changed
	case now.Grew:
		return "" // half a line
	case now.Stamp != was.Stamp || now.Records != was.Records:
		return Changed
	}
	return ""
}
