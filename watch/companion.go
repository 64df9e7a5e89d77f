package watch

import (
	"sess/tree"
	"sess/tree/store"
)

// An event for a companion file means "look at the sessions that it serves".

func (w *watcher) companionOf(s *store.Summary) string {
	return tree.CompanionOf(w.store.Formats.Named(s.Agent), &s.Info)
}

func (w *watcher) noteCompanion(s *store.Summary) {
	companion := w.companionOf(s)
	if companion == "" {
		return
	}
	if w.served[companion] == nil {
		w.served[companion] = map[string]bool{}
	}
	w.served[companion][s.Path] = true
}

func (w *watcher) forgetCompanion(s *store.Summary) {
	companion := w.companionOf(s)
	delete(w.served[companion], s.Path)
	if len(w.served[companion]) == 0 {
		delete(w.served, companion)
	}
}
