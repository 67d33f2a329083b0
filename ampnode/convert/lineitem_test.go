package convert

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"ampsim/internal/record"
	"ampsim/internal/row"
)

func lineitem() *job {
	money := decimal(15, 2)
	return delimited(integer, integer, integer, integer, money, money, money, money,
		char(1), char(1), date, date, date, char(25), char(10), varchar(44))
}

// lineitems returns records like those of TPC-H, of which badPercent have an impossible date.
func lineitems(count, badPercent int) (data []byte) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	day := func() string { return time.Date(1992, 1, r.IntN(2500), 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
	for i := range count {
		received := day()
		if r.IntN(100) < badPercent {
			received = "1995-02-30"
		}
		data = fmt.Appendf(data, "%d|%d|%d|%d|%d|%d.%02d|0.%02d|0.%02d|%s|%s|%s|%s|%s|%s|%s|%s|\n",
			3_000_000+i, 1+r.IntN(200_000), 1+r.IntN(10_000), 1+r.IntN(7), 1+r.IntN(50),
			900+r.IntN(100_000), r.IntN(100), r.IntN(11), r.IntN(9), pick("A", "N", "R"), pick("O", "F"), day(), day(), received,
			pick("DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"), pick("AIR", "REG AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"),
			"slow parcels wait beside the quiet harbour wall"[:10+r.IntN(34)])
	}
	return data
}

func TestNextDoesNotAllocate(t *testing.T) {
	c, data := lineitem().compile(t), lineitems(200, 5)
	out := make(row.Row, 0, 1024)
	allocations := testing.AllocsPerRun(3, func() {
		for block := data; len(block) > 0; {
			_, block, _ = c.Next(out, block)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations for 200 records", allocations)
	}
}

// benchmarkRecords is too many for the branch predictor to learn.
const benchmarkRecords = 50_000

func BenchmarkLineitem(b *testing.B) {
	for _, badPercent := range []int{0, 5} {
		b.Run(fmt.Sprintf("bad=%d%%", badPercent), func(b *testing.B) {
			c, data := lineitem().compile(b), lineitems(benchmarkRecords, badPercent)
			out := make(row.Row, 0, 1024)
			var block []byte
			b.SetBytes(int64(len(data) / benchmarkRecords))
			for b.Loop() {
				if len(block) == 0 {
					block = data
				}
				_, block, _ = c.Next(out, block)
			}
		})
	}
}

func BenchmarkLineitemSplitOnly(b *testing.B) {
	splitter, err := record.NewSplitter(lineitem().layout)
	if err != nil {
		b.Fatal(err)
	}
	data := lineitems(benchmarkRecords, 0)
	var block []byte
	for b.Loop() {
		if len(block) == 0 {
			block = data
		}
		block, _ = splitter.Split(block)
	}
}
