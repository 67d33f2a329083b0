// Command ampsim is a Teradata-style parallel database cluster, its utilities and its lab, in one binary.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"ampsim/internal/dberr"
	"ampsim/loaders/utility"
)

func main() { os.Exit(run()) }

func run() (exitCode int) {
	args := os.Args[1:]
	if name := filepath.Base(os.Args[0]); tools[name].run != nil {
		args = append([]string{name}, args...)
	}
	root := newRoot(newSettings())
	root.SetArgs(args)
	err := root.Execute()
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[exitError](err)
	if !ok {
		exit = exitError{1, err}
	}
	if exit.cause != nil {
		report(exit.cause)
	}
	return exit.code
}

func newRoot(s *settings) *cobra.Command {
	root := &cobra.Command{
		Use:   "ampsim",
		Short: "A Teradata-style parallel database cluster and its load utilities, on your own machine",
		Long: "A Teradata-style parallel database cluster and its load utilities, on your own machine.\n" +
			"Start with `ampsim demo`. Settings come from a flag, then an AMPSIM_* variable, then ./ampsim.yaml.",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		s.demoCommand(), s.upCommand(), s.downCommand(), s.statusCommand(), s.eventsCommand(), s.nodeCommand(), s.superviseCommand(),
		s.coordinatorCommand(), s.ampCommand(), s.healthCommand(), s.composeCommand(), chaosCommand(), s.riggedNodeCommand(),
		s.sqlCommand(), s.rejectsCommand(), s.abortCommand(), s.verifyCommand(), linksCommand(),
	)
	for name, tool := range tools {
		root.AddCommand(s.toolCommand(name, tool))
	}
	return root
}

// exitError ends the process with a code other than 1. Its cause is nil if the user has been told.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string { return fmt.Sprintf("exit code %d", e.code) }

func report(err error) {
	prefix := "ampsim: "
	if dberr.CodeOf(err) != 0 {
		prefix += "error "
	}
	for line := range strings.SplitSeq(prefix+strings.TrimSpace(err.Error()), "\n") {
		notify(strings.ReplaceAll(line, "\t", "  "))
	}
}

// notify tells the user one line that is no part of a command's result.
func notify(line string) { fmt.Fprintln(os.Stderr, utility.Printable(line)) }

// untilSignalled returns a context that ends when the process is asked to stop.
func untilSignalled() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, _ := signal.NotifyContext(context.Background(), signals...) //nolint:govet // it lasts as long as the process
	return ctx
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
