package rowhash

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

// Keyer hashes and compares the encoded rows of one table. It is not safe for concurrent use.
type Keyer struct {
	types  []types.Type
	unique bool
	// index is the primary index, in the order of the row.
	index []indexColumn
	// loose lists the columns in which different cells can be equal, in the order of the row.
	loose []looseColumn

	words   []byte
	scratch row.Row
}

type indexColumn struct {
	column int
	// word is the offset of its word in Keyer.words.
	word int
	// canonical is set if the stored cell is the canonical one.
	canonical bool
}

type looseColumn struct {
	column    int
	text      bool
	caseBlind bool
}

// NewKeyer compiles the hashing of a table's rows.
func NewKeyer(table *catalog.Table) *Keyer {
	k := &Keyer{types: table.Types(), unique: table.Unique, words: make([]byte, wordSize*len(table.PrimaryIndex))}
	for column, t := range k.types {
		loose := t.IsText() && (t.Kind == types.VarChar || !t.CaseSpecific) || t.Kind == types.VarByte || t.WithZone
		if loose {
			k.loose = append(k.loose, looseColumn{column, t.IsText(), !t.CaseSpecific})
		}
		if position := slices.Index(table.PrimaryIndex, column); position >= 0 {
			k.index = append(k.index, indexColumn{column, position * wordSize, storesCanonically(t)})
		}
	}
	return k
}

// Key returns a number by which duplicates sort together. Its top half is the row hash. The rest
// is more of the primary index's hash if that is unique, and otherwise a hash of the whole row.
// All rows of a NoPI table have the same top half.
func (k *Keyer) Key(r row.Row) uint64 {
	at, next := 0, 0
	for _, c := range k.index {
		start := r.Skip(at, c.column-next)
		at, next = r.Skip(start, 1), c.column+1
		cell, size := r[start:], at-start
		if !c.canonical {
			payload, _ := cell.Cut()
			k.scratch = types.AppendCanonical(k.scratch[:0], types.Decode(k.types[c.column], payload), false)
			cell, size = k.scratch, len(k.scratch)
		}
		binary.LittleEndian.PutUint64(k.words[c.word:], cellWord(cell[:size]))
	}
	key := xxh3.Hash(k.words)
	if k.unique {
		return key
	}
	return key&^math.MaxUint32 | k.wholeRowHash(r)>>32
}

// wholeRowHash hashes the row with its loose cells made canonical.
func (k *Keyer) wholeRowHash(r row.Row) uint64 {
	if len(k.loose) > 0 {
		if !k.foldASCII(r) {
			k.canonicalize(r)
		}
		r = k.scratch
	}
	// NULL cells at the end are zeros, and may as well be missing.
	for len(r) > 0 && r[len(r)-1] == 0 {
		r = r[:len(r)-1]
	}
	return xxh3.Hash(r)
}

// canonicalize leaves the row in scratch, with its loose cells made canonical.
func (k *Keyer) canonicalize(r row.Row) {
	out, next := k.scratch[:0], 0
	for _, c := range k.loose {
		cell := r[r.Skip(0, c.column-next):]
		payload, rest := cell.Cut()
		out = append(out, r[:len(r)-len(cell)]...)
		out = types.AppendCanonical(out, types.Decode(k.types[c.column], payload), !c.caseBlind)
		r, next = rest, c.column+1
	}
	out = append(out, r...)
	k.scratch = out
}

// foldASCII does the same a word at a time, if no cell changes its length: that is, if the loose
// cells are short ASCII text with no trailing blank.
func (k *Keyer) foldASCII(r row.Row) bool {
	const highBits = 0x8080808080808080
	k.scratch = append(slices.Grow(k.scratch[:0], len(r)+wordSize), r...)
	out := k.scratch[:len(r)+wordSize]
	end, next, seen := 0, 0, uint64(0)
	for _, c := range k.loose {
		start := r.Skip(end, c.column-next)
		if end, next = r.Skip(start, 1), c.column+1; end-start <= 1 {
			continue
		}
		if !c.text || r[end-1] == ' ' || end-start >= math.MaxUint8 {
			return false
		}
		for at := start + 1; c.caseBlind && at < end; at += wordSize {
			word := row.Word(r[at:])
			own := word & lowBytes(end-at)
			binary.LittleEndian.PutUint64(out[at:], word^own^types.UpperWord(own))
			seen |= own
		}
	}
	return seen&highBits == 0
}

// SameKey reports whether two rows have equal primary index values. NULL equals NULL.
func (k *Keyer) SameKey(a, b row.Row) bool {
	next := 0
	for _, c := range k.index {
		var x, y []byte
		x, a = a[a.Skip(0, c.column-next):].Cut()
		y, b = b[b.Skip(0, c.column-next):].Cut()
		if next = c.column + 1; !k.sameCell(c.column, x, y) {
			return false
		}
	}
	return true
}

// SameRow reports whether two rows are duplicates. NULL equals NULL.
func (k *Keyer) SameRow(a, b row.Row) bool {
	if bytes.Equal(a, b) {
		return true
	}
	for column := range k.types {
		var x, y []byte
		x, a = a.Cut()
		y, b = b.Cut()
		if !k.sameCell(column, x, y) {
			return false
		}
	}
	return true
}

func (k *Keyer) sameCell(column int, x, y []byte) bool {
	if x == nil || y == nil {
		return x == nil && y == nil
	}
	t := &k.types[column]
	return bytes.Equal(x, y) || types.Compare(types.Decode(*t, x), types.Decode(*t, y), t.CaseSpecific) == 0
}
