package lineage

import (
	"path/filepath"

	"sess/tree"
	"sess/tree/internal/host"
	"sess/tree/store/internal/index"
)

// A Catalog holds sessions, and finds a parent among them. The zero value is empty.
type Catalog struct {
	all    []*index.Summary
	byPath map[string]*index.Summary
	byID   map[string][]*index.Summary
	byName map[string][]*index.Summary
	mapped int // how many of all are in the maps
}

// Add adds sessions. Of two at one path, the first counts.
func (c *Catalog) Add(sessions ...*index.Summary) { c.all = append(c.all, sessions...) }

// update fills the maps only when they are needed, which in most listings is never.
func (c *Catalog) update() {
	if c.byPath == nil {
		c.byPath = make(map[string]*index.Summary, len(c.all))
		c.byID = make(map[string][]*index.Summary, len(c.all))
		c.byName = make(map[string][]*index.Summary, len(c.all))
	}
	for _, s := range c.all[c.mapped:] {
		if c.byPath[s.Path] != nil {
			continue
		}
		name := host.Stem(s.Path)
		c.byPath[s.Path] = s
		c.byID[s.ID] = append(c.byID[s.ID], s)
		c.byName[name] = append(c.byName[name], s)
	}
	c.mapped = len(c.all)
}

// At is the session at a path, or nil.
func (c *Catalog) At(path string) *index.Summary {
	c.update()
	return c.byPath[path]
}

// BestParent goes by id, then path, then file name. It returns nil if nothing fits.
func (c *Catalog) BestParent(info *tree.Info) *tree.Info {
	if parent := c.parentByID(info); parent != nil {
		return parent
	}
	return c.parentByPath(info)
}

// sureParent is [Catalog.BestParent] while more sessions may turn up, so a link that has an id must match by it.
func (c *Catalog) sureParent(info *tree.Info) *tree.Info {
	if info.Link.ParentID != "" {
		return c.parentByID(info)
	}
	return c.parentByPath(info)
}

func (c *Catalog) parentByID(info *tree.Info) *tree.Info {
	if info.Link.ParentID == "" {
		return nil
	}
	c.update()
	return nearest(info, c.byID[info.Link.ParentID])
}

func (c *Catalog) parentByPath(info *tree.Info) *tree.Info {
	path := info.Link.ParentPath
	if path == "" {
		return nil
	}
	if s := c.At(path); s != nil {
		return &s.Info
	}
	if filepath.Base(filepath.Dir(path)) == info.Link.ParentID { // in a folder that is named for its session, a file's name says nothing
		return nil
	}
	return nearest(info, c.byName[host.Stem(path)])
}

// nearest picks among files of one id or name, as there are when a family was copied.
func nearest(child *tree.Info, candidates []*index.Summary) *tree.Info {
	var best *tree.Info
	bestScore := -1
	for _, s := range candidates {
		if s.Path == child.Path {
			continue
		}
		score := closeness(child, s)
		if score > bestScore || (score == bestScore && s.Path < best.Path) {
			best, bestScore = &s.Info, score
		}
	}
	return best
}

// closeness ranks by the directories that both share, then by being the recorded path, then by being current.
func closeness(child *tree.Info, s *index.Summary) (score int) {
	for i := 0; i < min(len(s.Path), len(child.Path)) && s.Path[i] == child.Path[i]; i++ {
		if s.Path[i] == filepath.Separator {
			score += 4
		}
	}
	if s.Path == child.Link.ParentPath {
		score += 2
	}
	if !s.Superseded {
		score++
	}
	return score
}
