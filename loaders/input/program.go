package input

import (
	"context"
	"debug/elf"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"ampsim/internal/dberr"
)

// outputGrace is how long a finished program's background children may hold on to its output.
const outputGrace = 200 * time.Millisecond

// Shell runs a script's OS command. A command that fails gives an *exec.ExitError.
func Shell(ctx context.Context, command string, stdout, stderr io.Writer) error {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, outputGrace
	if err := cmd.Start(); err != nil {
		return err
	}
	return wait(cmd)
}

func wait(cmd *exec.Cmd) error {
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

// StartInmod runs a program, found as a file or else on the PATH, and reads its standard output.
// If the program fails, the stream ends in an error and never in io.EOF.
func (s Site) StartInmod(ctx context.Context, name string, stderr io.Writer) (Stream, error) {
	path, err := s.locate(name)
	if err != nil {
		var notOnPath error
		if path, notOnPath = exec.LookPath(name); notOnPath != nil {
			return Stream{}, err
		}
	}
	if isInmodLibrary(path) {
		return Stream{}, sharedLibrary(name)
	}
	output, writer, err := os.Pipe()
	if err != nil {
		return Stream{}, unreadable(path, err)
	}
	defer writer.Close()
	ctx, kill := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, path)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = writer, stderr, outputGrace
	if err := cmd.Start(); err != nil {
		kill()
		output.Close()
		return Stream{}, dberr.New(dberr.Unreadable, "Cannot run the INMOD: %v.", err).
			WithWayOut("A script needs a first line such as #!/bin/sh, and: chmod +x %s", path)
	}
	exit := sync.OnceValue(func() error { return wait(cmd) })
	return Stream{Path: path, Reader: inmod{pipe{output, ctx}, path, kill, exit}}, nil
}

// isInmodLibrary looks for the entry points that the real utilities call.
func isInmodLibrary(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	symbols, _ := file.DynamicSymbols()
	return slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == "BLKEXIT" || s.Name == "_dynamn" })
}

type inmod struct {
	pipe
	path string
	kill func()
	exit func() error
}

func (m inmod) Read(p []byte) (int, error) {
	n, err := m.pipe.Read(p)
	if errors.Is(err, io.EOF) && m.exit() != nil {
		return n, dberr.New(dberr.Unreadable, "The INMOD %s failed: %v.", m.path, m.exit()).
			WithWayOut("Correct the program. On a rerun it must write the same records again, from the first.")
	}
	return n, err
}

func (m inmod) Close() error {
	m.kill()
	_ = m.exit()
	return m.pipe.Close()
}
