package store

import (
	"cmp"
	"slices"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/cleanup"
	"sess/tree/internal/words"
	"sess/tree/policy"
	"sess/tree/store/internal/index"
	"sess/tree/store/internal/merge"
)

// How an import adds to a session that is stored already.

// An addition is what a stored session lacks.
type addition struct {
	records []jsonl.Value // to append as they are
	// asBytes says that the stored file is a start of the incoming one, and gets the rest of that, from an offset on, instead.
	asBytes bool
	from    int64
	values  *merge.Values // to see to after that
	rules   policy.Policy // that it must carry
}

// planAdvance finds out whether an import has anything to add, and whether it may.
func (im *importer) planAdvance(in *Import, p *pair) error {
	add, err := im.additionOf(in, p)
	if err != nil {
		return err
	}
	changes, err := add.changes(p.stored)
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(change tree.Note) bool {
		refusal := NeedAmendable(p.stored, change)
		if refusal != nil && len(add.records) == 0 {
			im.Warn(refusal)
		}
		return refusal != nil
	})
	in.hasMore = p.Behind() || len(add.values.Lacking(p.incoming)) > 0
	im.warnOfOtherName(in, p.stored, changes)
	in.settled = len(add.records)+len(changes) == 0 && !add.asBytes
	if in.settled {
		return nil
	}
	in.Action = Advanced
	return im.permitAdvance(in, p, add)
}

// warnOfOtherName is for an agent that keeps names in a registry, where sess cannot tell which copy was renamed.
func (im *importer) warnOfOtherName(in *Import, stored *tree.Session, changes []tree.Note) {
	theirs := in.Source.Name
	renames := slices.ContainsFunc(changes, func(change tree.Note) bool { return change.Kind == tree.Name })
	if in.Format.Traits().Registry && theirs != "" && theirs != stored.Name && !renames && im.options.puller == nil {
		im.Warn(tree.Errorf(tree.Refused, stored.Path, "the stored session keeps the name %q, not %q", stored.Name, theirs).
			Try("sess-name %s %s", words.Quote(stored.Path), words.Quote(theirs)))
	}
}

func (im *importer) additionOf(in *Import, p *pair) (add addition, err error) {
	// A copy under another id is written with records of its own at the end. Two such copies would trade those for ever.
	addsOnlyValues := im.options.puller != nil && !in.Mode().KeepsIdentity() && !p.Ahead()
	if !in.Format.Traits().Document && !addsOnlyValues {
		if add.records, err = p.Missing(); err != nil {
			return add, err
		}
	}
	if numberer, numbers := in.Format.(tree.Numberer); numbers {
		add.records = numberer.Renumber(p.stored, add.records)
	}
	if len(add.records) > 0 {
		remedy, err := judgeLoaded(cleanup.Grows, p.stored.Path, p.incoming)
		if err != nil {
			return add, err
		}
		add.records = append(add.records, remedy.Records...)
	}
	if p.stored.Cwd == in.Source.Cwd || p.stored.Cwd == "" {
		add.from, add.asBytes = im.lacksOnlyBytes(in, p.stored)
	}
	if add.rules, err = policy.Stored(&in.Source.Info); err != nil {
		return add, err
	}
	add.values, err = p.Values()
	return add, err
}

// changes lists what is left to do once a session has the records.
func (add *addition) changes(s *tree.Session) ([]tree.Note, error) {
	changes := add.values.Lacking(s)
	held, err := policy.Stored(&s.Info)
	if !held.Covers(add.rules) {
		changes = append(changes, tree.Note{Kind: tree.Policy, Rules: add.rules.Rules()})
	}
	return changes, err
}

func (im *importer) permitAdvance(in *Import, p *pair, add addition) error {
	if err := im.refuseLoosening(in, p.stored); err != nil {
		return err
	}
	if len(add.records) == 0 && !add.asBytes {
		return nil
	}
	if err := cmp.Or(appendable(p.stored), p.stored.NeedIdle()); err != nil {
		return err
	}
	model, err := in.Model()
	if err != nil {
		return err
	}
	in.event.Model = cmp.Or(tree.Optional(model), in.event.Model)
	if !p.Ahead() && model == p.stored.ModelAt(p.stored.Head) {
		return nil
	}
	return cmp.Or(im.Permit(&p.stored.Info, model), im.Permit(&in.Source.Info, model))
}

func (im *importer) refuseLoosening(in *Import, stored *tree.Session) error {
	if im.options.puller != nil && im.options.puller.KeepSettings {
		return nil
	}
	held, err := im.Policy(&stored.Info)
	if err != nil {
		return err
	}
	if brought, err := policy.Stored(&in.Source.Info); err != nil || !held.Loosens(brought) {
		return err
	}
	refusal := tree.Errorf(tree.Refused, in.Source.Path, "it would loosen the policy of %s", stored.Path)
	if im.options.puller != nil {
		return refusal.Try("accept that with sess-pull --keep-settings %s", words.Quote(stored.Path))
	}
	return refusal.Try("change that with sess-policy, or remove the stored session first")
}

// advance adds what the stored session lacks. It compares and checks again under the lock, since the file may have grown.
func (im *importer) advance(tx *jsonl.Transaction, in *Import) error {
	if in.stored == nil || in.settled {
		return nil
	}
	defer in.Source.Park()
	return im.withCurrent(tx, in.stored, func(*tree.Session) error {
		p, err := im.pairOf(in.Path, in.Draft)
		if err != nil {
			return err
		}
		defer p.Close()
		if p.Diverged() {
			return diverged(in.Source, in.Path, p.LastShared()+1)
		}
		add, err := im.additionOf(in, p)
		if err != nil {
			return err
		}
		if err := im.permitAdvance(in, p, add); err != nil {
			return err
		}
		if add.asBytes {
			err = appendContent(tx, in, add.from)
		} else if len(add.records) > 0 {
			_, err = tx.Append(in.Path, add.records...)
		}
		if err != nil {
			return err
		}
		return im.withCurrent(tx, in.stored, func(merged *tree.Session) error { return im.amendTo(tx, merged, add) })
	})
}

func (im *importer) amendTo(tx *jsonl.Transaction, merged *tree.Session, add addition) error {
	index.Complete(im.Formats, []*tree.Info{&merged.Info})
	changes, err := add.changes(merged)
	if err != nil {
		return err
	}
	for _, change := range changes {
		if refusal := NeedAmendable(merged, change); refusal != nil {
			im.Warn(refusal)
		} else if err := im.amend(tx, merged, change); err != nil {
			return err
		}
	}
	return nil
}
