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
	// Save, if set, is given the sessions that have changed, about once a second. It is given all of them at the start, and now
	// and then, since side files and names send no event. It returns the paths of those that it wants again a little later.
	Save func(sessions []*store.Summary) (again []string)
}

// When to look. No result depends on these, only how soon it comes and what it costs.
const (
	gather      = 25 * time.Millisecond // lets a burst of writes become one event
	heartbeat   = time.Second           // between checks of what sends no event, and of whether a scan or a save is due
	filePoll    = heartbeat / 2         // between looks at a single file, in case no event comes
	safetyNet   = 5 * time.Minute       // between full scans even when notifications work
	longestPoll = 10 * time.Second      // between polls, however large the archive

	// Work is repeated only after so many times as long as it took.
	pollSpacing = 20
	saveSpacing = 100
)

type watcher struct {
	Options
	store    *store.Store
	emit     func(Event) error
	notifier *notifier                  // nil while polling
	known    map[string]*store.Summary  // each session as it was last seen
	roots    map[string]jsonl.Stamp     // each of Dirs as it was last seen; zero if it was missing
	links    map[string]bool            // files whose changes send no event
	dirty    map[string]bool            // paths to look at again
	served   map[string]map[string]bool // the paths of sessions, by that of their companion
	nextScan time.Time                  // of everything; zero if events may have been missed
	nextSave time.Time
	saver
}

// Run watches until the context ends or emit fails, and then saves the index.
// Emit may use the store.
func Run(ctx context.Context, st *store.Store, options Options, emit func(Event) error) error {
	w := &watcher{
		Options: options,
		store:   st,
		known:   map[string]*store.Summary{},
		roots:   map[string]jsonl.Stamp{},
		links:   map[string]bool{},
		dirty:   map[string]bool{},
		served:  map[string]map[string]bool{},
	}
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
	w.emit = func(Event) error { return nil } // what the first scan finds is no change
	w.checkRoots()
	if err := w.scanAll(); err != nil {
		return err
	}
	w.save()
	w.offer()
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
			err = w.scanDirty()
			w.offer()
			return err
		case event := <-events:
			if w.notifier.matters(event.Name) {
				w.dirty[event.Name] = true
			}
			maps.Copy(w.dirty, w.served[event.Name])
		case failure := <-failures:
			if !errors.Is(failure, fsnotify.ErrEventOverflow) {
				w.store.Warn(failure)
			}
			// Anything may have been missed. A dirty path starts the timer, and the scan is then a full one.
			w.dirty[w.Dirs[0]] = true
			w.nextScan = time.Time{}
		case <-due:
			due = nil
			err = w.scanDirty()
		case <-ticker.C:
			w.checkRoots()
			if time.Now().After(w.nextScan) {
				err = w.scanAll()
			}
			w.offer()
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

// save writes the index, and puts off the next save for longer the slower that was.
func (w *watcher) save() {
	start := time.Now()
	if err := w.store.SaveIndex(); err != nil {
		w.store.Warn(err)
	}
	w.nextSave = start.Add(saveSpacing * time.Since(start))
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
		was := w.roots[dir]
		cameOrWent := (now.Modified == 0) != (was.Modified == 0) // where stamps have no inode, only this shows
		if cameOrWent || !now.SameFile(was) {
			w.roots[dir] = now
			w.dirty[dir] = true
		}
	}
}

// fallBack changes to polling for good.
func (w *watcher) fallBack(err error) {
	w.store.Warn(pollingWarning(err))
	w.notifier.close()
	w.notifier = nil
	w.nextScan = time.Time{}
}

func (w *watcher) scanAll() error {
	start := time.Now()
	clear(w.dirty)
	events := w.look(w.Dirs, nil)
	switch {
	case w.notifier != nil:
		w.nextScan = start.Add(safetyNet)
	case w.Interval > 0:
		w.nextScan = start.Add(w.Interval * 9 / 10) // a little early, or the tick that is meant for it could just miss it
	default:
		w.nextScan = start.Add(min(pollSpacing*time.Since(start), longestPoll))
	}
	return w.report(events)
}

func (w *watcher) scanDirty() error {
	if w.nextScan.IsZero() {
		return w.scanAll()
	}
	var dirs, files []string
	for path := range w.dirty {
		info, err := os.Stat(path)
		isDir := err == nil && info.IsDir()
		if isDir || w.notifier.watches(path) || slices.Contains(w.Dirs, path) {
			dirs = append(dirs, path)
		} else if store.Candidate(path) {
			files = append(files, path)
		}
	}
	clear(w.dirty)
	return w.report(w.look(dirs, files))
}

func (w *watcher) report(events []Event) error {
	if len(events) > 0 {
		w.store.Refresh(slices.AppendSeq([]*store.Summary{}, maps.Values(w.known)))
	}
	for _, event := range events {
		if event.Kind != Removed && w.Save != nil {
			w.unsaved = append(w.unsaved, event.Session.Path)
		}
		if err := w.emit(event); err != nil {
			return err
		}
	}
	return nil
}
