// Package spill sorts and holds more rows than fit in memory.
package spill

import (
	"cmp"
	"crypto/rand"
	"errors"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"

	"ampsim/internal/dberr"
)

// Space is where work may spill, and how much memory it may hold first.
type Space struct {
	FS vfs.FS
	// Dir is made when first needed. Its owner empties it after a crash.
	Dir string
	// Budget is in bytes. Zero means DefaultBudget.
	Budget int
}

// DefaultBudget is the budget of a Space that names none.
const DefaultBudget = 64 << 20

// Share returns the space for one of n users that run at the same time.
func (s Space) Share(n int) Space {
	s.Budget = max(1, cmp.Or(s.Budget, DefaultBudget)/n)
	return s
}

// create makes a file that is never synced, since it is of no use after a crash.
func (s Space) create() (path string, file vfs.File, err error) {
	path = s.FS.PathJoin(s.Dir, rand.Text()+".spill")
	if err = s.FS.MkdirAll(s.Dir, 0o700); err == nil {
		file, err = s.FS.Create(path, vfs.WriteCategoryUnspecified)
	}
	return path, file, explain(err)
}

func explain(err error) error {
	if !errors.Is(err, syscall.ENOSPC) {
		return err
	}
	return dberr.New(dberr.SpoolFull, "No more spool space: the disk is full.").WithWayOut("Free some space, and run this again.")
}
