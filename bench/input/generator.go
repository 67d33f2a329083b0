package input

import (
	"math/bits"
	"strconv"
	"strings"
	"time"
)

// random is SplitMix64. Seeding it is free, so every row has a stream of its own and can be made again at will.
type random uint64

func (r *random) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	x := uint64(*r)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (r *random) below(n int64) int64 {
	high, _ := bits.Mul64(r.next(), uint64(n))
	return int64(high)
}

// stream returns the nth of the independent streams that r stands for.
func (r random) stream(n int64) random {
	r += random(n)
	return random(r.next())
}

// fate is what a correct load does with a record.
type fate int

const (
	kept fate = iota
	badDate
	duplicate
	clash
)

// A generator makes the record at any position of a file, from the seed alone.
type generator struct {
	Shape
	values, fates, order random
	prose                string
	dates                []date
}

type date struct {
	text   string
	number int64 // yyyymmdd
}

func newGenerator(shape Shape, seed int64) *generator {
	root := random(0).stream(seed)
	g := &generator{Shape: shape, values: root.stream(0), fates: root.stream(1), order: root.stream(2)}
	for day := range lastDay + 1 {
		t := firstDate.AddDate(0, 0, day)
		g.dates = append(g.dates, date{t.Format(time.DateOnly), int64(t.Year()*10000 + int(t.Month())*100 + t.Day())})
	}
	words := strings.Fields(`parcel crate pallet invoice carrier depot harbour ledger customs freight order refund
		late early fragile heavy sealed damaged urgent pending partial weekly signed missing spare bulk
		arrives waits ships returns clears moves holds follows before after with without near under the a`)
	var prose strings.Builder
	for r := root.stream(3); prose.Len() < 1<<20; {
		prose.WriteString(words[r.below(int64(len(words)))] + " ")
	}
	g.prose = prose.String()
	return g
}

// appendRecord appends the line at a position, and adds it to sum if a load must keep it.
func (g *generator) appendRecord(line []byte, position int64, sum Checksum) []byte {
	fate, source := g.fateOf(position)
	row := g.rowAt(source)
	key, r := g.key(row), g.values.stream(row)
	for i := range g.Columns {
		column, start := &g.Columns[i], len(line)
		var number int64
		if column.Max == 0 {
			number = key[i]
			line = strconv.AppendInt(line, number, 10)
		} else {
			line, number = g.appendField(line, column, &r)
		}
		switch {
		case fate == kept:
			sum.add(i, key[0], number)
		case fate == badDate && column.Name == BadDateColumn:
			copy(line[start+len("yyyy-"):], "25-03")
		case fate == clash && i == len(g.Columns)-1:
			line[start] = '#' // the length stays, so the checksum is the same whichever row keeps the key
		}
		line = append(line, '|')
	}
	if fate == kept {
		sum[0]++
	}
	line[len(line)-1] = '\n'
	return line
}

// appendField appends a random value and returns the number that stands for it in the checksum.
func (g *generator) appendField(line []byte, column *Column, r *random) ([]byte, int64) {
	if column.Nullable && r.below(5) == 0 {
		return line, nullNumber
	}
	if column.Words != nil {
		word := column.Words[r.below(int64(len(column.Words)))]
		return append(line, word...), int64(len(word))
	}
	n := column.Min + r.below(column.Max-column.Min+1)
	switch column.Kind {
	case Decimal:
		return append(strconv.AppendInt(line, n/100, 10), '.', byte('0'+n/10%10), byte('0'+n%10)), n
	case Date:
		return append(line, g.dates[n].text...), g.dates[n].number
	case Text:
		start := len(line)
		line = append(line, g.prose[r.below(int64(len(g.prose))-n):][:n]...)
		for _, end := range [...]int{start, len(line) - 1} {
			if line[end] == ' ' { // systems differ on trimming blanks
				line[end] = 's'
			}
		}
		return line, n
	default:
		return strconv.AppendInt(line, n, 10), n
	}
}

// fateOf also returns the position whose row the record holds: its own, or an earlier one that is kept.
func (g *generator) fateOf(position int64) (fate, int64) {
	if !g.Dirty || position == 0 {
		return kept, position
	}
	r := g.fates.stream(position)
	switch percent := r.below(100); {
	case percent < 5:
		return badDate, position
	case percent < 10:
		return duplicate, g.keptBefore(position, r)
	case percent < 11:
		return clash, g.keptBefore(position, r)
	default:
		return kept, position
	}
}

func (g *generator) keptBefore(position int64, r random) int64 {
	for {
		if fate, earlier := g.fateOf(r.below(position)); fate != badDate {
			return earlier
		}
	}
}

// rowAt shuffles with no table: it permutes the numbers below a power of two until one is in range.
func (g *generator) rowAt(position int64) int64 {
	if !g.shuffled {
		return position
	}
	width := bits.Len64(uint64(g.rows))
	for x := uint64(position); ; {
		r := g.order
		for range 3 {
			x = (x*(r.next()|1) + r.next()) & (1<<width - 1)
			x ^= x >> (width/2 + 1)
		}
		if int64(x) < g.rows {
			return int64(x)
		}
	}
}
