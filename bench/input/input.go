package input

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Input is a shape's files on disk.
type Input struct {
	Shape
	// Path is the pipe-delimited file, with NULL as an empty field.
	Path string
	// Parts hold the same records, cut up for parallel clients, tab-separated with NULL as \N.
	Parts []string

	want Checksum
}

// Open returns the input from the cache in dir, and generates it if it is not there.
func Open(ctx context.Context, dir string, shape Shape, seed int64, scale float64) (*Input, error) {
	stem := filepath.Join(dir, fmt.Sprintf("%s-seed%d-scale%g", shape.Name, seed, scale))
	in := &Input{Shape: shape, Path: stem + ".txt", Parts: []string{stem + ".1.tsv"}}
	if !shape.fixed {
		in.rows = max(Tiny.rows, int64(float64(shape.rows)*scale))
		in.Parts = append(in.Parts, stem+".2.tsv")
	}
	// The checksum is written last, and so marks the files as whole.
	sumPath := stem + ".checksum"
	saved, err := os.ReadFile(sumPath)
	if err == nil {
		return in, json.Unmarshal(saved, &in.want)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := in.generate(ctx, seed); err != nil {
		return nil, err
	}
	if saved, err = json.Marshal(in.want); err != nil {
		return nil, err
	}
	return in, os.WriteFile(sumPath, saved, 0o644)
}

// Warm reads the files into the page cache.
func (in *Input) Warm() error {
	for _, path := range append([]string{in.Path}, in.Parts...) {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (in *Input) generate(ctx context.Context, seed int64) error {
	g := newGenerator(in.Shape, seed)
	in.want = make(Checksum, 1+len(in.Columns))
	return writeFile(in.Path, func(whole *bufio.Writer) error {
		var line, tabbed []byte
		var position int64
		for i, path := range in.Parts {
			end := in.rows * int64(i+1) / int64(len(in.Parts))
			err := writeFile(path, func(part *bufio.Writer) error {
				for ; position < end && ctx.Err() == nil; position++ {
					line = g.appendRecord(line[:0], position, in.want)
					tabbed = appendTabbed(tabbed[:0], line)
					_, _ = whole.Write(line) // Flush reports the error
					_, _ = part.Write(tabbed)
				}
				return ctx.Err()
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// appendTabbed relies on the first field never being NULL.
func appendTabbed(out, line []byte) []byte {
	for i, b := range line {
		if b != '|' {
			out = append(out, b)
			continue
		}
		out = append(out, '\t')
		if next := line[i+1]; next == '|' || next == '\n' {
			out = append(out, `\N`...)
		}
	}
	return out
}

// writeFile syncs, so that write-back does not fall into a timed run.
func writeFile(path string, fill func(*bufio.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, 1<<20)
	return errors.Join(fill(w), w.Flush(), file.Sync(), file.Close())
}
