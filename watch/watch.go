// Package watch keeps a store's index current and reports changes to sessions.
//
// A notification only ever means "look at this path again". What is reported
// comes from comparing that look with the last one, so events that are lost,
// merged or out of order cannot make it wrong, and polling is the same code
// with a timer in place of the notifications.
package watch

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/store"
)

// The kinds of events.
const (
	Ready    = "ready" // the first scan is done
	Created  = "created"
	Appended = "appended"
	Changed  = "changed" // in any other way than by appending
	Removed  = "removed"
)

// An Event is one change. A removed session is given as it was last seen.
type Event struct {
	Kind    string
	Session *tree.Info // nil for Ready
}

// Options adjust [Run]. The zero value watches the whole store by notification.
type Options struct {
	Dirs     []string // absolute; they need not exist yet
	Once     bool     // stop after the first scan
	Poll     bool
	Interval time.Duration // between polls; by default it suits the size of the archive
}

const (
	gather    = 25 * time.Millisecond // lets a burst of writes become one event
	heartbeat = time.Second
	safetyNet = 5 * time.Minute // between full scans even when notifications work
)

type watcher struct {
	Options
	store    *store.Store
	emit     func(Event) error
	notifier *notifier // nil while polling
	known    map[string]*store.Summary
	roots    map[string]jsonl.Stamp
	links    map[string]bool // files whose changes send no event
	dirty    map[string]bool
	nextScan time.Time
	nextSave time.Time
}

// Run watches until the context ends or emit fails, and then saves the index.
// Emit may use the store.
func Run(ctx context.Context, st *store.Store, options Options, emit func(Event) error) error {
	w := &watcher{Options: options, store: st, known: map[string]*store.Summary{}, roots: map[string]jsonl.Stamp{}, dirty: map[string]bool{}, links: map[string]bool{}}
	if len(w.Dirs) == 0 {
		w.Dirs = st.Roots()
	}
	defer w.save()
	defer func() { w.notifier.close() }()
	if !w.Poll && !w.Once {
		var err error
		if w.notifier, err = newNotifier(); err != nil {
			w.fallBack(err)
		}
	}
	w.emit = func(Event) error { return nil }
	w.checkRoots()
	if err := w.scanAll(); err != nil {
		return err
	}
	w.save()
	w.emit = emit
	if err := emit(Event{Kind: Ready}); err != nil || w.Once {
		return err
	}
	return w.loop(ctx)
}

func (w *watcher) loop(ctx context.Context) (err error) {
	beat := heartbeat
	if w.Interval > 0 {
		beat = min(beat, w.Interval)
	}
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	var due <-chan time.Time
	for err == nil {
		events, failures := w.notifier.channels()
		select {
		case <-ctx.Done():
			return w.scanDirty()
		case event := <-events:
			if w.notifier.matters(event.Name) {
				w.dirty[event.Name] = true
			}
		case failure := <-failures:
			if !errors.Is(failure, fsnotify.ErrEventOverflow) {
				w.store.Warn(failure)
			}
			w.dirty[w.Dirs[0]], w.nextScan = true, time.Time{} // anything may have been missed
		case <-due:
			due, err = nil, w.scanDirty()
		case <-ticker.C:
			if w.checkRoots(); time.Now().After(w.nextScan) {
				err = w.scanAll()
			}
			if time.Now().After(w.nextSave) {
				w.save()
			}
		}
		if len(w.dirty) > 0 && due == nil {
			due = time.After(gather)
		}
	}
	return err
}

// save spends at most a hundredth of the time on writing the index.
func (w *watcher) save() {
	start := time.Now()
	if err := w.store.SaveIndex(); err != nil {
		w.store.Warn(err)
	}
	w.nextSave = start.Add(100 * time.Since(start))
}

// checkRoots notices a top directory that appears or is replaced, or a change behind a link, for which no event comes.
func (w *watcher) checkRoots() {
	for path := range w.links {
		if now, _ := store.Stat(path); now.Stamp != w.known[path].Stamp {
			w.dirty[path] = true
		}
	}
	for _, dir := range w.Dirs {
		var now jsonl.Stamp
		if info, err := os.Stat(dir); err == nil {
			now = jsonl.StampOf(info)
		}
		if was := w.roots[dir]; !now.SameFile(was) || (now.Modified == 0) != (was.Modified == 0) {
			w.roots[dir], w.dirty[dir] = now, true
		}
	}
}

func (w *watcher) fallBack(err error) {
	w.store.Warn(explain(err))
	w.notifier.close()
	w.notifier, w.nextScan = nil, time.Time{}
}

func (w *watcher) scanAll() error {
	start := time.Now()
	clear(w.dirty)
	events := w.look(w.Dirs, nil)
	switch {
	case w.notifier != nil:
		w.nextScan = start.Add(safetyNet)
	case w.Interval > 0:
		w.nextScan = start.Add(w.Interval * 9 / 10)
	default:
		w.nextScan = start.Add(min(20*time.Since(start), 10*time.Second))
	}
	return w.report(events)
}

func (w *watcher) scanDirty() error {
	if w.nextScan.IsZero() {
		return w.scanAll()
	}
	var dirs, files []string
	for path := range w.dirty {
		if info, err := os.Stat(path); err == nil && info.IsDir() || w.notifier.watches(path) || slices.Contains(w.Dirs, path) {
			dirs = append(dirs, path)
		} else if store.Candidate(path) {
			files = append(files, path)
		}
	}
	clear(w.dirty)
	return w.report(w.look(dirs, files))
}

// look compares what is now in the directories and at the paths with what is known.
func (w *watcher) look(dirs, paths []string) []Event {
	w.notifier.dropStale(dirs)
	files := w.store.Walk(dirs, func(dir string) {
		if err := w.notifier.add(dir); err != nil {
			w.fallBack(err)
		}
	})
	gone := map[string]bool{}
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
		w.known[now.Path], gone[now.Path] = now, false
	}
	var removals []Event
	for path, isGone := range gone {
		if isGone {
			removals = append(removals, Event{Removed, &w.known[path].Info})
			delete(w.known, path)
			delete(w.links, path)
		}
	}
	return append(removals, events...)
}

func within(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { _, ok := tree.Within(path, dir); return ok })
}

func change(was, now *store.Summary) string {
	switch {
	case was == nil:
		return Created
	case now.Grew && now.Records == was.Records && now.BadLines == was.BadLines:
		return "" // half a line
	case now.Grew:
		return Appended
	case now.Stamp != was.Stamp || now.Name != was.Name || now.Records != was.Records:
		return Changed
	}
	return ""
}

func (w *watcher) report(events []Event) error {
	if len(events) > 0 {
		w.store.Refresh(slices.AppendSeq([]*store.Summary{}, maps.Values(w.known)))
	}
	for _, event := range events {
		if err := w.emit(event); err != nil {
			return err
		}
	}
	return nil
}
