// Package kv opens a node's Pebble store, and stamps it with the format of what ampsim keeps there.
package kv

import (
	"errors"
	"fmt"
	"log/slog"
	"strconv"

	"github.com/cockroachdb/pebble/v2"
)

// Format is the version of everything that a node stores: keys, rows, spools and Raft entries.
const Format = 1

var formatKey = []byte("format")

// Open opens or makes a store. One in a newer format is refused.
func Open(dir string, options *pebble.Options) (*pebble.DB, error) {
	// Named, because upgrades are one-way and FormatNewest moves with the library.
	options.FormatMajorVersion = pebble.FormatValueSeparation
	options.Logger = logger{}
	options.EventListener = &pebble.EventListener{
		// The reader gets the error, and another copy may be whole.
		DataCorruption: func(info pebble.DataCorruptionInfo) { slog.Error("stored bytes are corrupt", "file", info.Path) },
		// Pebble retries a failed flush without a pause, while writers hang.
		BackgroundError: func(err error) {
			if !pebble.IsCorruptionError(err) && !errors.Is(err, pebble.ErrCancelledCompaction) && !errors.Is(err, pebble.ErrClosed) {
				logger{}.Fatalf("the disk has failed: %v", err)
			}
		},
	}
	if err := checkLogs(options.FS, dir); err != nil {
		return nil, err
	}
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", dir, err)
	}
	stamp, err := Get(db, formatKey)
	switch want := strconv.Itoa(Format); {
	case err != nil:
	case stamp == nil:
		// A new store's first log is in an old format, which checkLogs cannot read. The flush ends it.
		err = errors.Join(db.Set(formatKey, []byte(want), pebble.NoSync), db.Flush())
	case string(stamp) != want:
		err = fmt.Errorf("%s is in format %s, and this ampsim reads format %s: use a newer ampsim", dir, stamp, want)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Close closes a store, after enough syncs for checkLogs to know that no earlier write is torn.
func Close(db *pebble.DB) (err error) {
	for range 5 {
		err = errors.Join(err, db.LogData(nil, pebble.Sync))
	}
	return errors.Join(err, db.Close())
}

// Get returns a copy of a key's value, or nil when there is none.
func Get(db *pebble.DB, key []byte) ([]byte, error) {
	value, closer, err := db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return append([]byte{}, value...), closer.Close()
}

// Prefix returns the bounds of the keys that start with prefix, which is not all 0xFF.
func Prefix(prefix []byte) *pebble.IterOptions {
	end := append([]byte{}, prefix...)
	for end[len(end)-1] == 0xFF {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return &pebble.IterOptions{LowerBound: prefix, UpperBound: end}
}

type logger struct{}

func (logger) Infof(format string, args ...any)  { slog.Debug(fmt.Sprintf(format, args...)) }
func (logger) Errorf(format string, args ...any) { slog.Error(fmt.Sprintf(format, args...)) }

// Fatalf must not return, or a failed commit would report success.
func (logger) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
