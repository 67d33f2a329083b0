package exec

import (
	"cmp"

	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/internal/spill"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
)

// partitions is how many parts both inputs are cut into when the right one outgrows its memory.
// A part that still does is joined a tableful at a time.
const partitions = 64

var errManyRows = dberr.New(dberr.ManyRows, "More than one value was returned by a subquery.")

type join struct {
	*Run
	*step.Join
	leftWidth           int
	leftKeys, rightKeys *rowhash.Hasher
	program             *expr.Program
	guard, residual     func() bool
	out                 sink

	table hashTable
	// used has the places of the entries that have had a match, for a full join.
	used bits
	// both is a left row's cells, a right row's and the mark. kept is those that the join gives.
	both, right, kept row.Cells
}

func (x *Run) join(n *step.Node, left, right source) source {
	j := &join{
		Run: x, Join: n.Join, leftWidth: n.Inputs[0].Width, leftKeys: rowhash.NewHasher(n.Join.Left), rightKeys: rowhash.NewHasher(n.Join.Right),
		program: x.program(), both: make(row.Cells, n.Inputs[0].Width+n.Inputs[1].Width+1), kept: make(row.Cells, n.Width),
	}
	j.right, j.guard, j.residual = j.both[j.leftWidth:len(j.both)-1], j.program.Test(j.Guard), j.program.Test(j.Residual)
	x.fail(j.program.Err())
	return func(out sink) error {
		j.out = out
		defer func() { j.table = hashTable{} }()
		if j.Merge != nil {
			return j.merge(left, right)
		}
		return j.run(left, right)
	}
}

func (j *join) full() bool { return j.table.size() > min(j.Space.Budget, maxHashTable) }

func partitionOf(hash uint64) int { return int(hash >> 32 % partitions) }

func (j *join) run(left, right source) (err error) {
	var rights *spill.Buckets
	j.table.reset()
	err = j.lookingAhead(right, j.rightKeys, len(j.right))(func(cells row.Cells) error {
		key, hasNull := j.rightKeys.Key(cells)
		hash := key.Hash()
		switch {
		case hasNull && j.Kind != step.Full:
			return nil
		case rights != nil:
			return rights.AddCells(partitionOf(hash), cells)
		}
		if j.table.add(uint32(hash), key, cells); !j.full() {
			return nil
		}
		rights = spill.NewFileBuckets(j.Space, partitions)
		return j.evict(rights)
	})
	if rights != nil {
		defer func() { err = cmp.Or(err, rights.Close()) }()
	}
	switch {
	case err != nil, rights == nil && j.table.taken == 0 && j.Kind == step.Inner:
		return err
	case rights == nil:
		return j.pass(j.lookingAhead(left, j.leftKeys, j.leftWidth), nil, true)
	}
	lefts := spill.NewFileBuckets(j.Space, partitions)
	defer func() { err = cmp.Or(err, lefts.Close()) }()
	err = cmp.Or(rights.Seal(), left(func(cells row.Cells) error {
		key, _ := j.leftKeys.Key(cells)
		return lefts.AddCells(partitionOf(key.Hash()), cells)
	}), lefts.Seal())
	for part := 0; part < partitions && err == nil; part++ {
		err = j.joinPart(lefts, rights, part)
	}
	return err
}

func (j *join) evict(to *spill.Buckets) error {
	defer func() {
		j.table = hashTable{} // the partitions need its memory
		j.table.reset()
	}()
	key := make(row.Cells, len(j.Right))
	for _, cells := range j.table.all {
		key.Fill(cells)
		if err := to.Add(partitionOf(key.Hash()), cells[cells.Skip(0, len(key)):]); err != nil {
			return err
		}
	}
	return nil
}

func (j *join) joinPart(lefts, rights *spill.Buckets, part int) error {
	left := j.lookingAhead(func(out sink) error { return lefts.Batches(part, j.batches(j.leftWidth, out)) }, j.leftKeys, j.leftWidth)
	var matched bits
	err := rights.Each(part, func(r row.Row) (err error) {
		if j.full() {
			err = j.pass(left, &matched, false)
		}
		j.right.Fill(r)
		key, _ := j.rightKeys.Key(j.right)
		j.table.add(uint32(key.Hash()), key, j.right)
		return err
	})
	if err != nil {
		return err
	}
	return j.pass(left, &matched, true)
}

// pass joins the left rows with the table, and empties it. matched, unless nil, remembers from one pass to
// the next which of them have had a match.
func (j *join) pass(left source, matched *bits, last bool) error {
	defer func() { j.table.reset(); j.used = nil }()
	number := -1
	err := left(func(cells row.Cells) error {
		number++
		found, err := j.probe(cells, matched != nil && matched.has(number))
		switch {
		case err != nil, j.Kind == step.Inner:
		case found && !last:
			matched.add(number)
		case !found && last:
			clear(j.right)
			return j.emit(unmarked)
		}
		return err
	})
	if j.Kind != step.Full {
		return err
	}
	clear(j.both)
	for e, cells := range j.table.all {
		if err == nil && !j.used.has(int(e)/headerSize) {
			j.right.Fill(cells[cells.Skip(0, len(j.Right)):])
			err = j.emit(nil)
		}
	}
	return err
}

// A table larger than cacheSize is warmed for so many rows at a time.
const cacheSize, lookAhead = 1 << 20, 256

func (j *join) lookingAhead(in source, keys *rowhash.Hasher, width int) source {
	return func(out sink) error {
		var held row.Batch
		var hashes []uint32
		each := j.batches(width, out)
		release := func() error {
			defer func() { held, hashes = held[:0], hashes[:0] }()
			j.table.warm(hashes)
			return each(held)
		}
		if err := in(func(cells row.Cells) error {
			if len(hashes) == 0 && j.table.size() < cacheSize {
				return out(cells)
			}
			key, _ := keys.Key(cells)
			if held, hashes = held.AppendCells(cells), append(hashes, uint32(key.Hash())); len(hashes) < lookAhead && len(held) < row.BatchSize {
				return nil
			}
			return release()
		}); err != nil {
			return err
		}
		return release()
	}
}

var marked, unmarked = []byte{1}, []byte{0}

// probe gives a left row's matches, and reports whether it has had any.
func (j *join) probe(cells row.Cells, found bool) (bool, error) {
	copy(j.both, cells)
	j.program.Bind(j.both)
	key, hasNull := j.leftKeys.Key(cells)
	if hasNull || !j.guard() {
		return found, j.program.Err()
	}
	for next := j.table.first(uint32(key.Hash())); next != 0 && (!found || j.Kind != step.Mark); {
		e := next
		var stored row.Row
		stored, next = j.table.record(e)
		value, same := key.CutFrom(stored)
		if !same {
			continue
		}
		j.right.Fill(value)
		switch matches := j.residual(); {
		case j.program.Err() != nil:
			return found, j.program.Err()
		case matches && found && j.Kind == step.Single:
			return found, errManyRows
		case matches:
			if found = true; j.Kind == step.Full {
				j.used.add(int(e) / headerSize)
			}
			if err := j.emit(marked); err != nil {
				return found, err
			}
		}
		if err := j.tick(); err != nil {
			return found, err
		}
	}
	return found, j.program.Err()
}

func (j *join) emit(mark []byte) error {
	j.both[len(j.both)-1] = mark
	for i, from := range j.Keep {
		j.kept[i] = j.both[from]
	}
	return j.out(j.kept)
}
