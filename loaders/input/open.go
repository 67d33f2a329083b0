package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ampsim/internal/dberr"
	"ampsim/parsing-engine/scan"
)

// Stream is an open input.
type Stream struct {
	// Path is absolute.
	Path string
	// Size is 0 when it is not known.
	Size   int64
	Reader io.ReadCloser
	// Reopen reads it again from its start. It is nil for a pipe or a program.
	Reopen func() (io.ReadCloser, error)
}

// Open opens the file or pipe that a script names. For a named pipe it waits for a writer.
func (s Site) Open(ctx context.Context, name string) (Stream, error) {
	path, err := s.locate(name)
	if err != nil {
		return Stream{}, err
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		err = errors.New("it is a folder")
	}
	if err != nil {
		return Stream{}, unreadable(path, err)
	}
	file, err := await(ctx, func() (*os.File, error) { return os.Open(path) })
	switch {
	case err != nil:
		return Stream{}, unreadable(path, err)
	case info.Mode().IsRegular():
		reopen := func() (io.ReadCloser, error) {
			again, err := s.Open(ctx, name)
			return again.Reader, err
		}
		return Stream{Path: path, Size: info.Size(), Reader: regularFile{file, ctx}, Reopen: reopen}, nil
	}
	return Stream{Path: path, Reader: pipe{file, ctx}}, nil
}

// ReadScript reads a whole script as UTF-8. A byte-order mark overrides the encoding.
func ReadScript(ctx context.Context, r io.Reader, in encoding.Encoding) (string, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(in.NewDecoder()))
	// One byte over the limit is enough for the scanner to refuse it.
	text, err := await(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(decoded, scan.MaxSize+1)) })
	if err != nil {
		return "", unreadable("the script", err)
	}
	if !bytes.Contains(text, []byte("\n")) { // its first comment or command would swallow the rest
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return string(text), nil
}

func unreadable(name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return dberr.New(dberr.Unreadable, "Cannot read %s: %v.", name, err).
		WithWayOut("Correct the name or the file's permissions.")
}

type regularFile struct {
	*os.File
	ctx context.Context
}

func (f regularFile) Read(p []byte) (int, error) {
	if err := context.Cause(f.ctx); err != nil {
		return 0, err
	}
	return f.File.Read(p)
}

// pipe is a file whose reads can wait for ever. Once one is cancelled, it may still fill its buffer.
type pipe struct {
	*os.File
	ctx context.Context
}

func (f pipe) Read(p []byte) (int, error) {
	return await(f.ctx, func() (int, error) { return f.File.Read(p) })
}

// await returns when call does or ctx ends. It leaves the call behind then, since no system can
// interrupt all of them: opening a named pipe, for one.
func await[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// Append opens a file that a script writes to, at its end. It makes the file if need be.
func (s Site) Append(name string) (*os.File, error) {
	path, err := s.locate(name)
	if err != nil {
		if path, err = s.mapPath(name); err != nil {
			return nil, err
		}
	}
	var file *os.File
	if strings.Contains(path, `\`) {
		err = errors.New("it is a Windows path")
	} else if file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666); err == nil {
		return file, nil
	}
	return nil, dberr.New(dberr.Unreadable, "Cannot write %s: %v.", path, cmp.Or(errors.Unwrap(err), err)).
		WithWayOut("Correct the path, or map its folder to one here: AMPSIM_PATH_MAP='FROM=FOLDER'")
}
