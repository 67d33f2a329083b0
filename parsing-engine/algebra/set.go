package algebra

import (
	"math/bits"
	"slices"

	"ampsim/parsing-engine/expr"
)

// ID names a column throughout a statement. An expression reads it as the cell of that number.
type ID = int

// Set is some columns. It never changes once made.
type Set []uint64

// SetOf returns the set of some columns.
func SetOf(ids ...ID) Set { return Set(nil).With(ids...) }

// Reads returns the columns that expressions read. They may be nil.
func Reads(exprs ...*expr.Expr) Set {
	var ids []ID
	for _, e := range exprs {
		e.Has(func(part *expr.Expr) bool {
			if part.IsCell() {
				ids = append(ids, part.Cell)
			}
			return false
		})
	}
	return SetOf(ids...)
}

// Has reports whether a column is in the set.
func (s Set) Has(id ID) bool { return s.word(id/64)&(1<<(id%64)) != 0 }

func (s Set) word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// With returns the set with more columns.
func (s Set) With(ids ...ID) Set {
	s = slices.Clone(s)
	for _, id := range ids {
		for id/64 >= len(s) {
			s = append(s, 0)
		}
		s[id/64] |= 1 << (id % 64)
	}
	return s
}

func (s Set) combine(other Set, f func(a, b uint64) uint64) Set {
	result := make(Set, max(len(s), len(other)))
	for i := range result {
		result[i] = f(s.word(i), other.word(i))
	}
	return result
}

func (s Set) plus(other Set) Set { return s.combine(other, func(a, b uint64) uint64 { return a | b }) }
func (s Set) minus(other Set) Set {
	return s.combine(other, func(a, b uint64) uint64 { return a &^ b })
}
func (s Set) shared(other Set) Set {
	return s.combine(other, func(a, b uint64) uint64 { return a & b })
}

// Empty reports whether the set has no column.
func (s Set) Empty() bool {
	return !slices.ContainsFunc(s, func(word uint64) bool { return word != 0 })
}

// Within reports whether the other set has all its columns.
func (s Set) Within(other Set) bool { return s.minus(other).Empty() }

// Meets reports whether two sets share a column.
func (s Set) Meets(other Set) bool { return !s.shared(other).Empty() }

// IDs lists the columns, rising.
func (s Set) IDs() (ids []ID) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			ids = append(ids, 64*i+bits.TrailingZeros64(word))
		}
	}
	return ids
}
