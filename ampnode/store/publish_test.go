package store

import (
	"context"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"ampsim/internal/row"
)

// A verdict is repeated to an AMP whenever another AMP missed it.
func TestRepeatedPublishOfFilesDoesNothing(t *testing.T) {
	s := must(openOn(vfs.NewMem()))
	defer s.Close()
	change := s.Begin(context.Background(), "1")
	check(t, change.Part(table).Append(0, 1, make(row.Row, 2*smallChange)))
	check(t, change.Stage())
	check(t, s.db.Flush()) // so that the files go straight into the levels, where no compaction is due
	check(t, s.Publish("1"))
	check(t, s.Publish("1"))
}
