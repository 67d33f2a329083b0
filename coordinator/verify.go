package coordinator

import (
	"context"
	"maps"
	"slices"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
)

func (c *client) verify(ctx context.Context, name catalog.Name) (checks []bynet.TableCheck, _ error) {
	s := c.replica.State()
	keys := slices.Sorted(maps.Keys(s.Tables))
	if name != (catalog.Name{}) {
		table, err := c.stored(name)
		if err != nil {
			return nil, err
		}
		keys = []string{table.Name.Key()}
	}
	for _, key := range keys {
		check, err := c.verifyTable(ctx, c.replica.State().Tables[key])
		if err != nil {
			return nil, err
		}
		checks = append(checks, check)
	}
	return checks, nil
}

func (l *leader) verifyTable(ctx context.Context, t *state.Table) (check bynet.TableCheck, _ error) {
	if t == nil {
		return check, errChanged
	}
	table := t.Definition
	e, unlock, err := l.lockAndAwait(ctx, l.allAMPs(), readLock, table.ID)
	if err != nil {
		return check, err
	}
	defer unlock()
	parts, err := ask(ctx, e, e.amps(), bynet.CheckTable, toAll(bynet.TableStep{Epoch: e.number, Table: table}))
	check.Table = table.Name
	for _, part := range parts {
		check.Rows += part.Rows
		check.Problems = append(check.Problems, part.Problems...)
	}
	return check, err
}
