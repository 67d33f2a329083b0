package coordinator

import (
	"context"
	"slices"

	"ampsim/bynet"
	"ampsim/coordinator/dictionary"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/ledger"
	"ampsim/parsing-engine/plan"
)

func (c *client) dictionary(live dictionary.Live) dictionary.Dictionary {
	return dictionary.Dictionary{State: c.replica.State(), Session: c.Session, Strict: c.config.Site.Strict, Live: live}
}

// binding is the plan.Catalog of one attempt to plan a statement.
type binding struct {
	dictionary.Dictionary
	ctx     context.Context
	request *request
}

func (r *request) newBinding(ctx context.Context) *binding {
	b := &binding{ctx: ctx, request: r}
	b.Dictionary = r.dictionary(b)
	return b
}

// Find gives the session its instance of a global temporary table when it first names one.
func (b *binding) Find(name catalog.Name, database string) (plan.Entry, error) {
	entry, err := b.Dictionary.Find(name, database)
	if err != nil || entry.Table == nil || entry.Table.Lifetime != catalog.GlobalTemporary || entry.Table.Name.Session != "" {
		return entry, err
	}
	instance := *entry.Table
	instance.ID, instance.Name = 0, b.Own(instance.Name)
	err = b.request.update(func(d *state.Draft) (err error) {
		if made := d.Table(instance.Name); made != nil {
			entry.Table = made.Definition
		} else if d.Find(state.RefTo(entry.Table)) == nil {
			err = errChanged
		} else {
			entry.Table, err = b.request.site().AddTable(d, state.Table{Definition: &instance})
		}
		return err
	})
	return entry, err
}

// Size passes over an AMP that does not answer: the steps will find that out for themselves.
func (b *binding) Size(table *catalog.Table) float64 {
	r := b.request
	rows, known := r.sizes[table.ID]
	if !known && !b.KnownEmpty(table.ID) {
		sizes, _ := r.open.measure(b.ctx, table.ID)
		bySlice := map[int]int64{}
		for _, size := range sizes {
			bySlice[size.Copy.Slice] = max(bySlice[size.Copy.Slice], size.Rows)
		}
		for _, n := range bySlice {
			rows += n
		}
		r.sizes[table.ID] = rows
	}
	return float64(rows + r.open.added[table.ID])
}

func (b *binding) Numbered(table *catalog.Table) (int64, error) {
	t := b.request.open
	if used, ok := t.numbered[table.ID]; ok {
		return used, nil
	}
	// The counter has a lock of its own, under an id that no table has.
	if err := b.request.lock(b.ctx, writeLock, &catalog.Table{ID: ^table.ID, Name: table.Name}, nil); err != nil {
		return 0, err
	}
	found := b.request.replica.State().Find(state.RefTo(table))
	if found == nil {
		return 0, errChanged
	}
	return found.Numbered, nil
}

func (b *binding) Sessions() []dictionary.Session { return b.request.sessions.list() }

func (b *binding) Phase(job *state.Job) ledger.Phase { return b.request.phaseOf(job) }

func (b *binding) Sizes(tables []catalog.TableID) ([]bynet.Size, error) {
	t := b.request.open
	for amp := range t.epoch.links {
		if _, err := t.epoch.serving([]catalog.Copy{{Slice: amp, AMP: amp}}); err != nil {
			return nil, err
		}
	}
	return t.measure(b.ctx, tables...)
}

// measure asks the AMPs that are up for the sizes of their copies.
func (t *transaction) measure(ctx context.Context, tables ...catalog.TableID) ([]bynet.Size, error) {
	sizes, err := ask(ctx, t.epoch, t.epoch.everyAMP(), bynet.Measure, toAll(bynet.MeasureStep{Epoch: t.Epoch, Tables: tables}))
	return slices.Concat(sizes...), err
}
