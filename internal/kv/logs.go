package kv

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/wal"
)

// checkLogs finds corruption that Pebble would take for a write torn by a crash, dropping all that
// follows: anywhere in the manifest, and in the last block of the last write-ahead log.
func checkLogs(disk vfs.FS, dir string) error {
	store, err := pebble.Peek(dir, disk)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !store.Exists {
		return nil
	} else if err != nil {
		return err
	}
	wals, err := wal.Scan(wal.Dir{FS: disk, Dirname: dir})
	if err == nil && len(wals) > 0 {
		last := wals[len(wals)-1]
		_, path := last.SegmentLocation(0)
		err = checkLog(disk, path, uint32(last.Num))
	}
	return errors.Join(err, checkLog(disk, store.ManifestFilename, manifest))
}

func checkLog(disk vfs.FS, path string, number uint32) error {
	file, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	l := log{data, number}
	if bad := l.firstBadChunk(); err == nil && l.wasSynced(bad) {
		err = fmt.Errorf("%w: %s fails its checksum at byte %d", pebble.ErrCorruption, path, bad)
	}
	return err
}

// log is a file in the format of Pebble's package record: blocks of chunks. A chunk's header is a
// checksum, a size and a type; in a write-ahead log, also the log's number and how far it had been synced.
type log struct {
	data   []byte
	number uint32
}

const (
	// manifest stands in for a number.
	manifest  = 0
	blockSize = 32 << 10

	sizeAt, typeAt, numberAt, syncedAt = 4, 6, 7, 11
)

func (l log) headerSize() int {
	if l.number == manifest {
		return numberAt
	}
	return syncedAt + 8
}

// end returns where the chunk at an offset says that it ends, or 0 if none of this log's can be there.
func (l log) end(at int) int {
	if at+l.headerSize() > len(l.data) || l.number != manifest && binary.LittleEndian.Uint32(l.data[at+numberAt:]) != l.number {
		return 0
	}
	return at + l.headerSize() + int(binary.LittleEndian.Uint16(l.data[at+sizeAt:]))
}

func (l log) isWhole(at int) bool {
	end := l.end(at)
	if end == 0 || end > len(l.data) {
		return false
	}
	sum := crc32.Checksum(l.data[at+typeAt:end], crc32.MakeTable(crc32.Castagnoli))
	return binary.LittleEndian.Uint32(l.data[at:]) == (sum>>15|sum<<17)+0xa282ead8
}

func (l log) firstBadChunk() (at int) {
	for l.isWhole(at) {
		at = l.end(at)
		if padding := blockSize - at%blockSize; padding < l.headerSize() {
			at += padding
		}
	}
	return at
}

// wasSynced reports whether a bad chunk was once good, by the chunks after it. A manifest is synced
// after each record, and a torn one is short.
func (l log) wasSynced(bad int) bool {
	var marks []uint64
	for at := bad + 1; at < min(len(l.data), bad+2*blockSize); at++ {
		if !l.isWhole(at) {
			continue
		} else if l.number == manifest {
			return true
		}
		// Pebble understates how far it has synced. But of two syncs that end after a chunk, the second began after it.
		synced := binary.LittleEndian.Uint64(l.data[at+syncedAt:])
		if marks = slices.Compact(append(marks, synced)); synced > uint64(bad) || len(marks) > 2 {
			return true
		}
	}
	return l.number == manifest && l.end(bad) == len(l.data)
}
