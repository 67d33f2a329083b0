package ampnode

import (
	"ampsim/ampnode/store"
	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
)

// synonyms is some rows of one hash, to be compared with those that a table has. It is bounded by the
// step that brought them, however many the table has.
type synonyms struct {
	keyer *rowhash.Keyer
	table *catalog.Table
	hash  catalog.RowHash
	byKey map[uint64][]*synonym
	all   []*synonym
	bytes int
}

type synonym struct {
	row row.Row
	// equal counts the other rows that are the same, and clashes is set if a different one has its unique key.
	equal   int
	clashes bool
}

func (s *synonyms) reset(hash catalog.RowHash) {
	s.hash, s.byKey, s.all, s.bytes = hash, map[uint64][]*synonym{}, nil, 0
}

func (s *synonyms) add(r row.Row) {
	key, added := s.keyer.Key(r), &synonym{row: r}
	s.byKey[key], s.all, s.bytes = append(s.byKey[key], added), append(s.all, added), s.bytes+len(r)
}

// meet compares one row with those that it may be the same as.
func (s *synonyms) meet(other row.Row, each func(candidate *synonym, same bool)) {
	for _, candidate := range s.byKey[s.keyer.Key(other)] {
		if same := s.keyer.SameRow(candidate.row, other); same || s.table.Unique && s.keyer.SameKey(candidate.row, other) {
			each(candidate, same)
		}
	}
}

func (s *synonym) note(same bool) {
	if s.clashes = s.clashes || !same; same {
		s.equal++
	}
}

// meetTable compares them with the table's rows of their hash.
func (s *synonyms) meetTable(cursor *store.Cursor) error {
	cursor.Seek(s.hash)
	return row.Each(cursor, func(stored row.Row) error {
		s.meet(stored, (*synonym).note)
		return nil
	})
}
