package state

import (
	"slices"

	"ampsim/internal/catalog"
)

// Placement says which copies of a table can be believed. A table has none until it is first written.
//
// Unless Lost is set, every slice has a copy that is not stale.
type Placement struct {
	Name     catalog.Name `msgpack:"name"`
	Fallback bool         `msgpack:"fallback,omitempty"`
	// Empty is set when the table is known to have no rows, so that an empty disk loses nothing.
	Empty bool `msgpack:"empty,omitempty"`
	// Stale lists the copies that missed a change. They serve nothing until they have caught up.
	Stale []catalog.Copy `msgpack:"stale,omitempty"`
	// Lost means that the table is damaged: the last current copy of a slice has gone.
	Lost bool `msgpack:"lost,omitempty"`
}

// Current returns the copies of a slice that are not stale, the primary first.
func (s *State) Current(table *catalog.Table, slice int) []catalog.Copy {
	copies := s.Cluster.HashMap.Copies(slice, table.Fallback)
	if p := s.Placements[table.ID]; p != nil {
		return slices.DeleteFunc(copies, func(c catalog.Copy) bool { return slices.Contains(p.Stale, c) })
	}
	return copies
}

// KnownEmpty reports whether a table has no rows, where that needs no AMP to tell.
func (s *State) KnownEmpty(table catalog.TableID) bool {
	return s.Placements[table] == nil || s.Placements[table].Empty
}

// Damaged reports whether a table has lost rows.
func (s *State) Damaged(table catalog.TableID) bool {
	return s.Placements[table] != nil && s.Placements[table].Lost
}

// Behind counts the tables of which an AMP has a stale copy.
func (s *State) Behind(amp int) (tables int) {
	for _, p := range s.Placements {
		if !p.Lost && slices.ContainsFunc(p.Stale, func(c catalog.Copy) bool { return c.AMP == amp }) {
			tables++
		}
	}
	return tables
}

// editPlacement writes a table's placement only if edit changes it.
func (d *Draft) editPlacement(table *catalog.Table, edit func(*Placement)) {
	old := d.Placements[table.ID]
	p := Placement{Name: table.Name, Fallback: table.Fallback}
	if old != nil {
		p = *old
		p.Stale = slices.Clone(old.Stale)
	}
	if edit(&p); old == nil || p.Empty != old.Empty || p.Lost != old.Lost || !slices.Equal(p.Stale, old.Stale) {
		d.write(State{Placements: map[catalog.TableID]*Placement{table.ID: &p}})
	}
}

// Wrote notes a change to one slice, made on the given copies. The others become stale.
func (d *Draft) Wrote(table *catalog.Table, written []catalog.Copy) {
	d.editPlacement(table, func(p *Placement) {
		p.Empty = false
		for _, c := range d.Current(table, written[0].Slice) {
			if !slices.Contains(written, c) {
				p.Stale = append(p.Stale, c)
			}
		}
	})
}

// Emptied notes that a table has no rows.
func (d *Draft) Emptied(table *catalog.Table) {
	if !d.KnownEmpty(table.ID) {
		d.editPlacement(table, func(p *Placement) { p.Empty = true })
	}
}

// CaughtUp notes that a copy is current again.
func (d *Draft) CaughtUp(table *catalog.Table, c catalog.Copy) {
	d.editPlacement(table, func(p *Placement) {
		p.Stale = slices.DeleteFunc(p.Stale, func(stale catalog.Copy) bool { return stale == c })
	})
}

// LoseCopy notes that a copy's rows are gone, and reports whether that damages the table.
func (d *Draft) LoseCopy(table *catalog.Table, c catalog.Copy) (damages bool) {
	current := d.Current(table, c.Slice)
	if !slices.Contains(current, c) || d.Damaged(table.ID) {
		return false
	}
	d.editPlacement(table, func(p *Placement) {
		if p.Lost = len(current) == 1; !p.Lost {
			p.Stale = append(p.Stale, c)
		}
	})
	return len(current) == 1
}

// Stored returns as much of a table's definition as finding its copies takes.
func (p *Placement) Stored(id catalog.TableID) *catalog.Table {
	return &catalog.Table{ID: id, Name: p.Name, Fallback: p.Fallback}
}
