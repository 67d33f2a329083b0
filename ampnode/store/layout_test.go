package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"ampsim/ampnode/disk"
	"ampsim/internal/catalog"
	"ampsim/internal/row"
)

// BenchmarkLayout weighs block sizes, of which 0 is one entry a row. Four stores share 6,000,000 rows
// of lineitem's size. It times a load, a scan, and random upserts in synced transactions of 20 rows.
//
//	go test ./ampnode/store -run - -bench Layout -benchtime 1x
func BenchmarkLayout(b *testing.B) {
	const stores, rows, upserts, pack = 4, 1_500_000, 250_000, 20
	hashOf := func(i int) catalog.RowHash { return catalog.RowHash(i * (1 << 32 / rows)) }
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	rowOf := func(i int) row.Row { return noise[i*97%(len(noise)-100):][:100] }
	for _, size := range []int{0, 2 << 10, 4 << 10, 8 << 10, 32 << 10} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var all []*Store
			for range stores {
				s := must(Open(&disk.Disk{FS: vfs.Default, Dir: b.TempDir()}))
				defer s.Close()
				s.blockSize, all = size, append(all, s)
			}
			var txns atomic.Int64
			change := func(s *Store, write func(*Change)) {
				txn := fmt.Sprint(txns.Add(1))
				c := s.Begin(b.Context(), txn)
				write(c)
				check(b, c.Stage())
				check(b, s.Publish(txn))
			}
			timed := func(work func(*Store)) float64 {
				var group sync.WaitGroup
				start := time.Now()
				for _, s := range all {
					group.Go(func() { work(s) })
				}
				group.Wait()
				return time.Since(start).Seconds()
			}
			b.ReportMetric(timed(func(s *Store) {
				change(s, func(c *Change) {
					t := c.Part(table)
					for i := range rows {
						check(b, t.Append(0, hashOf(i), rowOf(i)))
					}
				})
			}), "load-s")
			scan := func(s *Store) {
				cursor := must(s.Open(table))
				cursor.Seek(catalog.AllRows)
				defer cursor.Close()
				check(b, row.Each(cursor, func(row.Row) error { return nil }))
			}
			timed(scan)
			b.ReportMetric(timed(scan), "scan-s")
			b.ReportMetric(stores*upserts/timed(func(s *Store) {
				picks := make([]int, pack)
				for range upserts / pack {
					for i := range picks {
						picks[i] = rand.IntN(rows)
					}
					slices.Sort(picks)
					change(s, func(c *Change) {
						w := s.NewWorkspace(table)
						cursor := must(s.Open(table))
						defer cursor.Close()
						for _, i := range picks {
							cursor.Seek(catalog.Span{Hash: new(hashOf(i))})
							old := must(cursor.Next())
							check(b, w.Put(cursor.ID(), len(old), rowOf(i+1)))
						}
						check(b, w.AddTo(c))
					})
				}
			}), "upserts/s")
			b.ReportMetric(0, "ns/op")
		})
	}
}
