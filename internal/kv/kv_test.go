package kv

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

const keys = 12

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// filled returns a store with keys in its log, and if the size of their values is even, in two sstables too.
func filled(t *testing.T, disk vfs.FS, valueSize int) *pebble.DB {
	db, err := Open("store", &pebble.Options{FS: disk, DisableAutomaticCompactions: true})
	must(t, err)
	for key := range keys {
		if must(t, db.Set([]byte{byte(key)}, make([]byte, valueSize), pebble.Sync)); valueSize%2 == 0 && (key == 2 || key == 5) {
			must(t, db.Flush())
		}
	}
	return db
}

// missing counts the keys that a store has lost without a word.
func missing(disk vfs.FS) (lost int, err error) {
	db, err := Open("store", &pebble.Options{FS: disk, DisableTableStats: true})
	if err != nil {
		return 0, err
	}
	for key := range keys {
		value, failure := Get(db, []byte{byte(key)})
		if err = errors.Join(err, failure); value == nil && failure == nil {
			lost++
		}
	}
	return lost, errors.Join(err, db.Close())
}

func TestNoFlippedBitLosesAKeySilently(t *testing.T) {
	flipBits(t, 3)
	flipBits(t, 4)
	flipBits(t, 9000)
}

func flipBits(t *testing.T, valueSize int) {
	disk := vfs.NewMem()
	must(t, Close(filled(t, disk, valueSize)))
	names, err := disk.List("store")
	must(t, err)
	refusals := 0
	for _, name := range names {
		if path := "store/" + name; strings.HasSuffix(name, ".log") || strings.HasPrefix(name, "MANIFEST") {
			file, err := disk.Open(path)
			must(t, err)
			data, err := io.ReadAll(file)
			must(t, err, file.Close())
			for at := 0; at < len(data); at += 1 + len(data)/100 {
				flipped := vfs.NewMem()
				_, cloneErr := vfs.Clone(disk, flipped, "store", "store")
				file, err := flipped.OpenReadWrite(path, vfs.WriteCategoryUnspecified)
				must(t, cloneErr, err)
				_, err = file.WriteAt([]byte{data[at] ^ 1<<(at%8)}, int64(at))
				must(t, err, file.Close())
				if lost, err := missing(flipped); err != nil {
					refusals++
				} else if lost > 0 {
					t.Errorf("byte %d of %d in %s loses %d keys", at, len(data), name, lost)
				}
			}
		}
	}
	if refusals == 0 {
		t.Error("no flip was refused")
	}
}

func TestATornWriteIsNoCorruption(t *testing.T) {
	for seed := range uint64(40) {
		random, disk := rand.New(rand.NewPCG(seed, 0)), vfs.NewCrashableMem()
		db := filled(t, disk, random.IntN(9000))
		for key := range 30 {
			must(t, db.Set(fmt.Append(nil, "unsynced", key), make([]byte, random.IntN(9000)), pebble.NoSync))
		}
		crashed := disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 70, RNG: random})
		if lost, err := missing(crashed); lost > 0 || err != nil {
			t.Errorf("seed %d loses %d keys: %v", seed, lost, err)
		}
		must(t, Close(db))
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	disk := vfs.NewMem()
	db := filled(t, disk, 3)
	must(t, db.Set(formatKey, []byte("999"), pebble.Sync), Close(db))
	if _, err := missing(disk); !strings.Contains(fmt.Sprint(err), "use a newer ampsim") {
		t.Errorf("got %v", err)
	}
}
