//go:build !linux

package disk

import "github.com/cockroachdb/pebble/v2/vfs"

// Only Linux takes these hints.

func setDirect(vfs.File, bool) {}
func preferHugePages([]byte)   {}
