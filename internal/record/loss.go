package record

import "ampsim/internal/types"

// LossCount is how many loaded rows silently lost data in one column, in one way.
type LossCount struct {
	// Column is a position in the table's columns.
	Column int        `msgpack:"column"`
	Loss   types.Loss `msgpack:"loss"`
	Count  int64      `msgpack:"count"`
}
