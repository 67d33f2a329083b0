package exec

import (
	"io"
	"iter"
	"math"

	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
)

// stretchSize is about how much of its right input a merge join holds.
const stretchSize = 32 << 10

// merge joins inputs that are both in the order of their row hashes.
func (j *join) merge(left, right source) error {
	var rightErr error
	nextStretch, stop := iter.Pull(func(yield func(catalog.RowHash) bool) { rightErr = j.stretches(right, yield) })
	defer stop()
	hasher, held := rowhash.NewHasher(j.Merge.Left), int64(-1)
	return j.pass(func(out sink) error {
		return left(func(cells row.Cells) error {
			for hash := hasher.Hash(cells); int64(hash) > held; {
				last, more := nextStretch()
				if held = int64(last); !more {
					return rightErr
				}
			}
			return out(cells)
		})
	}, nil, true)
}

// stretches fills the table again and again, each time with all the rows up to a hash that it yields.
func (j *join) stretches(right source, yield func(catalog.RowHash) bool) error {
	hasher := rowhash.NewHasher(j.Merge.Right)
	var last catalog.RowHash
	j.table.reset()
	err := right(func(cells row.Cells) error {
		hash := hasher.Hash(cells)
		if hash != last && len(j.table.arena) > min(stretchSize, j.Space.Budget) {
			if !yield(last) {
				return io.EOF
			}
			j.table.empty()
		}
		key, _ := j.rightKeys.Key(cells)
		j.table.add(uint32(key.Hash()), key, cells)
		last = hash
		return nil
	})
	if err == nil {
		yield(math.MaxUint32)
	}
	return err
}
