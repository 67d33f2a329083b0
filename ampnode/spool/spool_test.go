package spool

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"pgregory.net/rapid"

	"ampsim/ampnode/disk"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/internal/spill"
)

const job = 9

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newDisk(fs *vfs.MemFS) *disk.Disk {
	fs.TestingSetDiskUsage(vfs.DiskUsage{AvailBytes: 1 << 30})
	d := &disk.Disk{FS: fs, Dir: "/"}
	must(0, d.MakeDir(Dir))
	return d
}

func readSorted(d *disk.Disk, segments []ledger.Segment, budget int) (all []Entry, err error) {
	r, err := Open(d, job, ledger.Spool{Segments: segments})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	r.budget = budget
	err = r.Sorted(spill.Space{FS: d.FS, Dir: "/spill"}, func(e Entry) error {
		e.Row = slices.Clone(e.Row)
		all = append(all, e)
		return nil
	})
	return all, err
}

// Attempts send records out of order and past their last checkpoint, and end in power loss.
// What is read back is exactly the records that the checkpoints cover, sorted.
func TestSealedRecordsComeBackOnceAndSorted(t *testing.T) {
	keys := rapid.OneOf(rapid.Uint64(), rapid.Uint64Range(0, 3), rapid.Uint64Range(1<<63, 1<<63+1<<20))
	rapid.Check(t, func(t *rapid.T) {
		fs := vfs.NewCrashableMem()
		var segments []ledger.Segment
		var want []Entry
		var errorRows int64
		durable := ledger.Position(0)
		for attempt := range ledger.Attempt(rapid.IntRange(1, 3).Draw(t, "attempts")) {
			must(0, Prune(newDisk(fs), job, []ledger.Spool{{Segments: segments}}))
			w := NewWriter(newDisk(fs), job, attempt, 0)
			var trains [][]Entry
			next := durable + 1
			for range rapid.IntRange(1, 5).Draw(t, "trains") {
				var train []Entry
				for _, key := range rapid.SliceOfN(keys, 1, 80).Draw(t, "keys") {
					e := Entry{key, TableRow, next, bytes.Repeat([]byte{byte(next)}, 1+int(key%200))}
					if key%11 == 0 {
						e.Kind = ErrorRow
					}
					train, next = append(train, e), next+1
				}
				trains = append(trains, train)
			}
			for _, train := range rapid.Permutation(trains).Draw(t, "arrival") {
				var entries []byte
				for _, e := range train {
					entries = Append(entries, e)
				}
				must(w.Add(train[0].Position, entries))
			}
			covered := slices.Concat(trains[:rapid.IntRange(1, len(trains)).Draw(t, "covered")]...)
			durable = covered[len(covered)-1].Position
			segment := must(w.Seal(durable))
			if segments = append(segments, segment); segment.Tally.Records() != int64(len(covered)) {
				t.Fatalf("sealed %+v, want %d records", segment.Tally, len(covered))
			}
			want = append(want, slices.DeleteFunc(covered, func(e Entry) bool { return e.Kind != TableRow })...)
			errorRows += segment.Tally.Errors
			fs = fs.CrashClone(vfs.CrashCloneCfg{})
			w.Close()
		}
		slices.SortFunc(want, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Position, b.Position)) })
		d := newDisk(fs)
		got := must(readSorted(d, segments, rapid.SampledFrom([]int{disk.Page, 4 * disk.Page, sortBudget}).Draw(t, "budget")))
		if len(got) != len(want) || len(got) > 0 && !reflect.DeepEqual(got, want) {
			t.Fatalf("read %d rows, want %d, or they differ", len(got), len(want))
		}
		r := must(Open(d, job, ledger.Spool{Segments: segments}))
		defer r.Close()
		for rows := r.Errors(); ; errorRows-- {
			if _, err := rows.Next(); err != nil {
				break
			}
		}
		if errorRows != 0 {
			t.Fatalf("%d error rows are missing", errorRows)
		}
	})
}

func TestADeliveryLargerThanAStripe(t *testing.T) {
	d := newDisk(vfs.NewMem())
	w := NewWriter(d, job, 1, 0)
	defer w.Close()
	var entries []byte
	const rows = 15
	for i := range uint64(rows) {
		entries = Append(entries, Entry{(rows - i) << 56, TableRow, ledger.Position(i + 1), make([]byte, 1<<20)})
	}
	must(w.Add(1, entries))
	got := must(readSorted(d, []ledger.Segment{must(w.Seal(rows))}, sortBudget))
	if len(got) != rows || got[0].Position != rows {
		t.Fatalf("read %d rows, from record %d", len(got), got[0].Position)
	}
}

func TestCorruptionIsFound(t *testing.T) {
	for _, offset := range []int64{10, headerSize + 5} {
		d := newDisk(vfs.NewMem())
		w := NewWriter(d, job, 1, 0)
		must(w.Add(1, Append(nil, Entry{1, TableRow, 1, []byte("row")})))
		segment := must(w.Seal(1))
		w.Close()
		file := must(d.FS.OpenReadWrite(d.Path(Dir, fileName(job, 1, 0)), vfs.WriteCategoryUnspecified))
		must(file.WriteAt([]byte{0xAA}, offset))
		if _, err := readSorted(d, []ledger.Segment{segment}, sortBudget); err == nil || !strings.Contains(err.Error(), "corrupt") {
			t.Errorf("byte %d: got %v", offset, err)
		}
	}
}

func TestTheReserveIsKept(t *testing.T) {
	d := newDisk(vfs.NewMem())
	d.Reserve = 1 << 30
	w := NewWriter(d, job, 1, 0)
	defer w.Close()
	must(w.Add(1, Append(nil, Entry{1, TableRow, 1, []byte("row")})))
	if _, err := w.Seal(1); dberr.CodeOf(err) != dberr.DatabaseFull {
		t.Fatalf("got %v", err)
	}
}
