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

var table = Copy{Table: 7, Primary: 2}

// machine holds a store to a map, through changes that are published, discarded or cut off by power loss.
type machine struct {
	fs    *vfs.MemFS
	store *Store
	rows  map[RowID]row.Row
	txns  int
}

var (
	// Few hashes, so that they repeat and straddle blocks; and some rows large enough to make a change large.
	hashes  = rapid.SampledFrom([]catalog.RowHash{0, 1, 2, 1 << 31, 1<<32 - 1})
	anyRows = rapid.Custom(func(t *rapid.T) row.Row {
		size := rapid.SampledFrom([]int{1, 1, 100, 1500, 1500, smallChange / 2}).Draw(t, "size")
		return bytes.Repeat([]byte{rapid.Byte().Draw(t, "fill")}, size)
	})
)

func (m *machine) change(t *rapid.T, write func(*Table, map[RowID]row.Row)) {
	m.txns++
	txn, after := fmt.Sprint(m.txns), maps.Clone(m.rows)
	change := m.store.Begin(context.Background(), txn)
	write(must(change.Table(table)), after)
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

func (m *machine) newID(hash catalog.RowHash) RowID {
	cursor := must(m.store.Scan(table, nil))
	defer cursor.Close()
	return must(cursor.NewID(hash))
}

func (m *machine) load(t *rapid.T) {
	m.change(t, func(to *Table, after map[RowID]row.Row) {
		check(t, to.Clear())
		clear(after)
		last := RowID{}
		for _, hash := range slices.Sorted(slices.Values(rapid.SliceOfN(hashes, 0, 12).Draw(t, "hashes"))) {
			if hash != last.Hash {
				last = RowID{Hash: hash}
			}
			last.Uniq++
			after[last] = anyRows.Draw(t, "row")
			check(t, to.Append(hash, after[last]))
		}
	})
}

func (m *machine) insert(t *rapid.T) {
	id := m.newID(hashes.Draw(t, "hash"))
	for other := range m.rows {
		if other.Hash == id.Hash && other.Uniq >= id.Uniq {
			t.Fatalf("NewID gave %v, and %v exists", id, other)
		}
	}
	m.change(t, func(to *Table, after map[RowID]row.Row) {
		after[id] = anyRows.Draw(t, "row")
		check(t, to.Put(id, nil, after[id]))
	})
}

func (m *machine) edit(t *rapid.T) {
	m.change(t, func(to *Table, after map[RowID]row.Row) {
		for _, id := range slices.SortedFunc(maps.Keys(m.rows), RowID.compare) {
			switch rapid.IntRange(0, 3).Draw(t, "edit") {
			case 0:
				delete(after, id)
				check(t, to.Put(id, m.rows[id], nil))
			case 1:
				after[id] = anyRows.Draw(t, "row")
				check(t, to.Put(id, m.rows[id], after[id]))
			}
		}
	})
}

func (m *machine) check(t *rapid.T) {
	var stats Stats
	for _, r := range m.rows {
		stats = Stats{stats.Rows + 1, stats.Bytes + int64(len(r))}
	}
	if got := must(m.store.Stats(table)); got != stats {
		t.Fatalf("stats are %v, want %v", got, stats)
	}
	for _, hash := range []*catalog.RowHash{nil, new(hashes.Draw(t, "sought"))} {
		want := slices.SortedFunc(maps.Keys(m.rows), RowID.compare)
		want = slices.DeleteFunc(want, func(id RowID) bool { return hash != nil && id.Hash != *hash })
		var got []RowID
		cursor := must(m.store.Scan(table, hash))
		check(t, row.Each(cursor, func(r row.Row) error {
			if got = append(got, cursor.ID()); !bytes.Equal(r, m.rows[cursor.ID()]) {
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
		m := &machine{fs: vfs.NewCrashableMem(), rows: map[RowID]row.Row{}}
		m.store = must(openOn(m.fs))
		defer func() { m.store.Close() }()
		for range 8 {
			rapid.SampledFrom([]func(*rapid.T){m.load, m.insert, m.edit}).Draw(t, "change")(t)
			if rapid.IntRange(0, 4).Draw(t, "power") == 0 {
				m.txns++
				m.losePower(t)
			}
			m.check(t)
		}
		check(t, m.store.Drop(context.Background(), table))
		clear(m.rows)
		if m.check(t); len(must(m.store.Copies())) > 0 {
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
