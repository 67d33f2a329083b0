package ampnode

import (
	"context"
	"slices"

	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/plan"
)

func duplicateRow(table *catalog.Table) error {
	return dberr.New(dberr.DuplicateRow, "Duplicate row error in %s.", table.Name)
}

func (n *node) insert(ctx context.Context, step bynet.InsertStep) (count int64, err error) {
	err = n.write(ctx, step.Target, func(w *writer) error {
		table := step.Target.Table
		cursor, err := w.workspace.Scan(new(catalog.RowHash))
		if err != nil {
			return err
		}
		defer cursor.Close()
		group := &synonyms{keyer: rowhash.NewKeyer(table), table: table}
		flush := func() error {
			added, err := w.insertGroup(cursor, group, step.SkipDuplicates)
			count += added
			return err
		}
		err = row.Each(new(row.Batch(step.Rows)), func(r row.Row) (err error) {
			var hash catalog.RowHash
			if !table.NoPI() {
				hash = hashOf(group.keyer.Key(r))
			}
			if group.all == nil || hash != group.hash {
				err = flush()
				group.reset(hash)
			}
			if table.Multiset && !table.Unique {
				group.all = append(group.all, &synonym{row: r})
				return err
			}
			earlier := synonym{row: r}
			if group.meet(r, func(_ *synonym, same bool) { earlier.note(same) }); earlier.equal > 0 || earlier.clashes {
				group.all = append(group.all, &earlier)
			} else {
				group.add(r)
			}
			return err
		})
		if err != nil {
			return err
		}
		return flush()
	})
	return count, err
}

func (w *writer) insertGroup(cursor *store.Cursor, group *synonyms, skipDuplicates bool) (count int64, err error) {
	if group.all == nil {
		return 0, nil
	}
	if len(group.byKey) > 0 {
		if err := group.meetTable(cursor); err != nil {
			return 0, err
		}
	}
	id, err := cursor.NewID(group.hash)
	for _, s := range group.all {
		switch table := group.table; {
		case err != nil:
			return count, err
		case s.equal > 0 && !table.Multiset && skipDuplicates:
		case s.clashes || s.equal > 0 && table.Unique:
			err = dberr.New(dberr.DuplicateKey, "Duplicate unique prime key error in %s.", table.Name)
		case s.equal > 0:
			err = duplicateRow(table)
		default:
			err = w.put(id, 0, s.row)
			id.Uniq++
			count++
		}
	}
	return count, err
}

// eachMatch passes the rows that a condition holds for, as they were before the step.
func (w *writer) eachMatch(where *expr.Expr, hash *catalog.RowHash, each func(store.RowID, row.Row) error) (count int64, err error) {
	matches, err := expr.Predicate(where)
	if err != nil {
		return 0, err
	}
	cursor, err := w.workspace.Scan(hash)
	if err != nil {
		return 0, err
	}
	defer cursor.Close()
	err = row.Each(&interruptible{cursor, w, 0}, func(r row.Row) error {
		if match, err := matches(r); !match || err != nil {
			return err
		}
		count++
		return each(cursor.ID(), r)
	})
	return count, err
}

func (n *node) delete(ctx context.Context, step bynet.WriteStep) (count int64, err error) {
	del, err := bynet.Unpack[plan.Delete](step.Plan)
	if err != nil {
		return 0, err
	}
	err = n.write(ctx, step.Target, func(w *writer) (err error) {
		if del.Where == nil {
			count, err = w.clear()
			return err
		}
		count, err = w.eachMatch(del.Where, del.Hash, func(id store.RowID, r row.Row) error { return w.put(id, len(r), nil) })
		return err
	})
	return count, err
}

// update changes rows in place. Their primary index stays, so a unique one stays unique.
func (n *node) update(ctx context.Context, step bynet.WriteStep) (count int64, err error) {
	update, err := bynet.Unpack[plan.Update](step.Plan)
	if err != nil {
		return 0, err
	}
	rewrite, err := update.Set.Compile()
	if err != nil {
		return 0, err
	}
	err = n.write(ctx, step.Target, func(w *writer) (err error) {
		count, err = w.eachMatch(update.Where, update.Hash, func(id store.RowID, old row.Row) error {
			r, err := rewrite(old)
			if err != nil {
				return err
			}
			return w.put(id, len(old), r)
		})
		if table := step.Target.Table; err == nil && count > 0 && !table.Multiset && !table.Unique {
			err = w.checkDistinct(update.Hash)
		}
		return err
	})
	return count, err
}

// maxSynonymBytes is how many bytes of one hash's rows checkDistinct compares at a time.
const maxSynonymBytes = 8 << 20

// checkDistinct refuses a SET table in which two rows have become the same.
func (w *writer) checkDistinct(only *catalog.RowHash) error {
	probe, err := w.workspace.Scan(only)
	if err != nil {
		return err
	}
	defer probe.Close()
	group := &synonyms{keyer: rowhash.NewKeyer(w.target.Table), table: w.target.Table}
	_, err = w.eachMatch(nil, only, func(id store.RowID, r row.Row) (err error) {
		repeats := false
		if group.bytes > maxSynonymBytes {
			// These must make way, so they meet the rest of their hash now. Each is equal to itself.
			err = group.meetTable(probe)
			repeats = slices.ContainsFunc(group.all, func(s *synonym) bool { return s.equal > 1 })
			group.all = nil
		}
		if group.all == nil || id.Hash != group.hash {
			group.reset(id.Hash)
		}
		if group.meet(r, func(*synonym, bool) { repeats = true }); repeats {
			return duplicateRow(group.table)
		}
		group.add(slices.Clone(r))
		return err
	})
	return err
}
