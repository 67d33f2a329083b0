package store

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"pgregory.net/rapid"

	"ampsim/ampnode/disk"
	"ampsim/internal/catalog"
	"ampsim/internal/row"
)

type failer interface{ Fatalf(string, ...any) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t failer, err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func openOn(fs *vfs.MemFS) (*Store, error) {
	fs.TestingSetDiskUsage(vfs.DiskUsage{AvailBytes: 1 << 40})
	return Open(&disk.Disk{FS: fs, Dir: "/"})
}

var table = Slice{Table: 7, Primary: 2}

// machine holds a store to a map, through changes that are published, discarded or cut off by power loss.
type machine struct {
	fs    *vfs.MemFS
	store *Store
	rows  map[catalog.RowID]row.Row
	txns  int
}

var (
	// Few hashes, so that they repeat and straddle blocks; and some rows large enough to make a change large.
	hashes     = rapid.SampledFrom([]catalog.RowHash{0, 1, 2, 1 << 31, 1<<32 - 1})
	partitions = rapid.Uint64Range(0, 2)
	places     = rapid.Custom(func(t *rapid.T) catalog.RowID {
		return catalog.RowID{Partition: partitions.Draw(t, "partition"), Hash: hashes.Draw(t, "hash")}
	})
	anyRows = rapid.Custom(func(t *rapid.T) row.Row {
		size := rapid.SampledFrom([]int{1, 1, 100, 1500, 1500, smallChange / 2}).Draw(t, "size")
		return bytes.Repeat([]byte{rapid.Byte().Draw(t, "fill")}, size)
	})
)

func (m *machine) change(t *rapid.T, write func(*Change, map[catalog.RowID]row.Row)) {
	m.txns++
	txn, after := fmt.Sprint(m.txns), maps.Clone(m.rows)
	change := m.store.Begin(context.Background(), txn)
	write(change, after)
	switch fate := rapid.SampledFrom([]string{"publish", "publish", "settle", "discard", "abandon", "lose"}).Draw(t, "fate"); fate {
	case "abandon":
		check(t, change.Abandon())
	default:
		check(t, change.Stage())
		m.check(t)
		switch fate {
		case "publish":
			check(t, m.store.Publish(txn))
			m.rows = after
		case "settle":
			m.losePower(t, txn)
			m.rows = after
		case "discard":
			check(t, m.store.Discard(txn))
		case "lose":
			m.losePower(t)
		}
	}
	if left := must(m.fs.List("/" + stagedDir)); len(left) > 0 {
		t.Fatalf("files are left: %v", left)
	}
}

// losePower also repeats the verdicts of all earlier changes, which must not be published again.
func (m *machine) losePower(t *rapid.T, committed ...string) {
	m.fs = m.fs.CrashClone(vfs.CrashCloneCfg{})
	check(t, m.store.Close())
	m.store = must(openOn(m.fs))
	for txn := range m.txns {
		committed = append(committed, fmt.Sprint(txn))
	}
	check(t, m.store.Settle(committed))
}

func (m *machine) load(t *rapid.T) {
	m.change(t, func(change *Change, after map[catalog.RowID]row.Row) {
		to := change.Part(table)
		check(t, to.Clear())
		clear(after)
		last := catalog.RowID{}
		for _, place := range slices.SortedFunc(slices.Values(rapid.SliceOfN(places, 0, 12).Draw(t, "places")), catalog.RowID.Compare) {
			if place.Hash != last.Hash || place.Partition != last.Partition {
				last = place
			}
			last.Uniq++
			after[last] = anyRows.Draw(t, "row")
			check(t, to.Append(last.Partition, last.Hash, after[last]))
		}
	})
}

// transact edits in a workspace, which must show its own writes after each of them.
func (m *machine) transact(t *rapid.T) {
	m.change(t, func(change *Change, after map[catalog.RowID]row.Row) {
		w := m.store.NewWorkspace(table)
		put := func(id catalog.RowID, r row.Row) {
			check(t, w.Put(id, len(after[id]), r))
			if after[id] = r; r == nil {
				delete(after, id)
			}
		}
		for range rapid.IntRange(1, 12).Draw(t, "writes") {
			ids := slices.SortedFunc(maps.Keys(after), catalog.RowID.Compare)
			switch edit := rapid.IntRange(0, 12).Draw(t, "edit"); {
			case edit == 12:
				if count := must(w.Clear()).Rows; count != int64(len(after)) {
					t.Fatalf("cleared %d rows of %d", count, len(after))
				}
				clear(after)
			case edit < 6 || len(ids) == 0:
				cursor := must(w.Open())
				id := must(cursor.NewID(places.Draw(t, "place")))
				if check(t, cursor.Close()); slices.ContainsFunc(ids, func(old catalog.RowID) bool {
					return old.Partition == id.Partition && old.Hash == id.Hash && old.Uniq >= id.Uniq
				}) {
					t.Fatalf("NewID gave %v, after %v", id, ids)
				}
				put(id, anyRows.Draw(t, "row"))
			case edit < 9:
				put(rapid.SampledFrom(ids).Draw(t, "deleted"), nil)
			default:
				put(rapid.SampledFrom(ids).Draw(t, "updated"), bytes.Repeat(anyRows.Draw(t, "row"), 4))
			}
			checkRows(t, w.Open, must(w.Stats()), after)
		}
		check(t, w.AddTo(change))
		check(t, w.Close())
	})
}

func (m *machine) check(t *rapid.T) {
	checkRows(t, func() (*Cursor, error) { return m.store.Open(table) }, must(m.store.Stats(table)), m.rows)
}

func checkRows(t *rapid.T, open func() (*Cursor, error), got Stats, rows map[catalog.RowID]row.Row) {
	var stats Stats
	for _, r := range rows {
		stats = Stats{Rows: stats.Rows + 1, Bytes: stats.Bytes + int64(len(r))}
	}
	if got != stats {
		t.Fatalf("stats are %v, want %v", got, stats)
	}
	first := partitions.Draw(t, "first")
	last := max(first, partitions.Draw(t, "last"))
	for _, span := range []catalog.Span{catalog.AllRows, {First: first, Last: last}, {First: first, Last: last, Hash: new(hashes.Draw(t, "sought"))}} {
		want := slices.SortedFunc(maps.Keys(rows), catalog.RowID.Compare)
		want = slices.DeleteFunc(want, func(id catalog.RowID) bool {
			return id.Partition < span.First || id.Partition > span.Last || span.Hash != nil && id.Hash != *span.Hash
		})
		var got []catalog.RowID
		cursor := must(open())
		cursor.Seek(span)
		check(t, row.Each(cursor, func(r row.Row) error {
			if got = append(got, cursor.ID()); !bytes.Equal(r, rows[cursor.ID()]) {
				return fmt.Errorf("row %v is wrong", cursor.ID())
			}
			return nil
		}))
		if check(t, cursor.Close()); !slices.Equal(got, want) {
			t.Fatalf("read %v, want %v", got, want)
		}
	}
}

func TestStoreAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &machine{fs: vfs.NewCrashableMem(), rows: map[catalog.RowID]row.Row{}}
		m.store = must(openOn(m.fs))
		defer func() { m.store.Close() }()
		for range 8 {
			rapid.SampledFrom([]func(*rapid.T){m.load, m.transact, m.transact}).Draw(t, "change")(t)
			if rapid.IntRange(0, 4).Draw(t, "power") == 0 {
				m.txns++
				m.losePower(t)
			}
			m.check(t)
		}
		check(t, m.store.Drop(context.Background(), table))
		clear(m.rows)
		if m.check(t); len(must(m.store.Slices())) > 0 {
			t.Fatalf("the dropped table is still listed")
		}
	})
}

func TestANewerFormatIsRefused(t *testing.T) {
	fs := vfs.NewMem()
	s := must(openOn(fs))
	check(t, s.db.Set([]byte("format"), []byte("2"), pebble.Sync))
	check(t, s.Close())
	if _, err := openOn(fs); err == nil || !strings.Contains(err.Error(), "is in format 2") {
		t.Fatalf("got %v", err)
	}
}
