package main

import (
	"context"
	"path/filepath"

	"ampsim/bench/input"
)

// embedded is a system with no server.
type embedded struct{}

func (embedded) start(context.Context) error { return nil }
func (embedded) stop(context.Context) error  { return nil }

// syncedCopy is the floor: the input's bytes, made durable, and nothing else.
type syncedCopy struct {
	embedded
	path string
}

func openCopy(_ *bench, dir string) system { return syncedCopy{path: filepath.Join(dir, "copy")} }

func (syncedCopy) createTable(context.Context, *input.Input) error { return nil }

// load uses dd because cp may share the blocks and write nothing.
func (c syncedCopy) load(ctx context.Context, in *input.Input) error {
	return run(command(ctx, "dd", "if="+in.Path, "of="+c.path, "bs=1M", "conv=fsync"))
}

func (c syncedCopy) verify(ctx context.Context, in *input.Input) error {
	return run(command(ctx, "cmp", in.Path, c.path))
}
