package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	loopback     = "127.0.0.1"
	pollInterval = 5 * time.Millisecond
	// shownOutput is how much of a failed command's output its error quotes.
	shownOutput = 2000
)

// command drops the user's settings from the environment: they could point a client at a real database.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "AMPSIM_") || strings.HasPrefix(variable, "PG")
	})
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd.Args[0], err, tail(&stdout), tail(&stderr))
	}
	return stdout.String(), nil
}

func run(cmd *exec.Cmd) error {
	_, err := output(cmd)
	return err
}

func tail(text *bytes.Buffer) []byte { return text.Bytes()[max(0, text.Len()-shownOutput):] }

// inParallel calls f on every item at once. The first failure cancels the others.
func inParallel[T any](ctx context.Context, items []T, f func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, item := range items {
		group.Go(func() error { return f(ctx, item) })
	}
	return group.Wait()
}

// waitUntil polls until try succeeds.
func waitUntil(ctx context.Context, try func() error) error {
	for {
		err := try()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return errors.Join(err, context.Cause(ctx))
		case <-time.After(pollInterval):
		}
	}
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// A server is a peer's process, run as a child.
type server struct {
	process *os.Process
	ended   chan struct{}
}

// launch returns once ready succeeds, or the server has ended.
func (s *server) launch(ctx context.Context, cmd *exec.Cmd, ready func() error) error {
	var said bytes.Buffer
	cmd.Stdout, cmd.Stderr = &said, &said
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	cmd.Cancel = nil // halt ends it
	cmd.WaitDelay = 0
	if err := cmd.Start(); err != nil {
		return err
	}
	s.process, s.ended = cmd.Process, make(chan struct{})
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		err := cmd.Wait()
		cancel(errors.Join(fmt.Errorf("%s ended\n%s", cmd.Args[0], tail(&said)), err))
		close(s.ended)
	}()
	return waitUntil(ctx, ready)
}

func (s *server) halt(ctx context.Context, signal os.Signal) error {
	if s.process == nil {
		return nil
	}
	_ = s.process.Signal(signal) // it may have ended already
	select {
	case <-s.ended:
		return nil
	case <-ctx.Done():
		return errors.Join(ctx.Err(), s.process.Kill())
	}
}

// aptInstall installs packages unless the program is there, and turns off the service that they bring.
func aptInstall(ctx context.Context, program, service string, packages ...string) error {
	if _, err := exec.LookPath(program); err == nil {
		return nil
	}
	if os.Geteuid() != 0 {
		return fmt.Errorf("%s is missing: run as root once, or apt-get install %s", program, strings.Join(packages, " "))
	}
	log.Print("installing ", strings.Join(packages, ", "))
	for _, args := range [][]string{
		{"apt-get", "update"},
		append([]string{"apt-get", "install", "--yes", "--no-install-recommends"}, packages...),
		{"service", service, "stop"},
		{"update-rc.d", service, "disable"},
	} {
		cmd := command(ctx, "nice", args...)
		cmd.Env = append(cmd.Env, "DEBIAN_FRONTEND=noninteractive")
		if err := run(cmd); err != nil {
			return err
		}
	}
	return nil
}

// goBuild builds a package of the module in dir.
func goBuild(ctx context.Context, dir, pkg, binary string) error {
	log.Print("building ", pkg)
	return run(command(ctx, "nice", "go", "build", "-C", dir, "-o", binary, pkg))
}
