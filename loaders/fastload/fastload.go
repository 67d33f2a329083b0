// Package fastload is the FastLoad utility. It reads a script a command at a time, drives a
// load.Job, and prints the real tool's log. docs/fastload.md is its manual.
package fastload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"
	"golang.org/x/text/transform"

	"ampsim/internal/dberr"
	"ampsim/loaders/input"
	"ampsim/loaders/utility"
)

// The exit codes. The highest one met is returned.
const (
	exitWarning   = 4
	exitUserError = 8
	exitFatal     = 12
)

// Run runs the utility with the real tool's flags and, optionally, the path of a script.
// Cancelling ctx leaves a load paused at its last checkpoint.
func Run(ctx context.Context, args []string, env utility.Env) (exitCode int) {
	options, err := parseOptions(args, env.Stdout)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		return 0
	case err != nil:
		fmt.Fprintf(env.Stderr, "fastload: %v\nSee: ampsim fastload --help\n", err)
		return exitUserError
	case options.version:
		fmt.Fprintln(env.Stdout, versionLine(env))
		return 0
	}
	log := &logger{out: transform.NewWriter(env.Stdout, options.logEncoding.NewEncoder()), stderr: env.Stderr, errorFile: io.Discard}
	if options.errorFile != "" {
		file, err := os.Create(options.errorFile)
		if err != nil {
			fmt.Fprintf(env.Stderr, "fastload: %v\nGive -e a file that can be written.\n", err)
			return exitFatal
		}
		defer file.Close()
		log.errorFile = file
	}
	in := newInterpreter(env, options, log)
	in.printBanner()
	err = in.runMain(ctx)
	if err == nil && log.commands == 0 {
		err = &scriptError{options.script, dberr.New(dberr.Syntax, "The script has no commands.").
			WithWayOut("Name a script, or give it on standard input: ampsim fastload < SCRIPT")}
	}
	if err == nil {
		err = in.pause(ctx)
	}
	if err != nil && ctx.Err() != nil {
		err = errInterrupted
	}
	in.finish(ctx, err)
	return in.exitCode
}

func (in *interpreter) runMain(ctx context.Context) error {
	if in.options.script != "" {
		return in.runFile(ctx, in.options.script)
	}
	if isTerminal(in.env.Stdin) {
		in.log.alert("Reading the script from the terminal. It runs once you end it with Ctrl-D.")
	}
	text, err := input.ReadScript(ctx, in.env.Stdin, in.options.scriptEncoding)
	if err != nil {
		return err
	}
	return in.runText(ctx, "", text)
}

var errInterrupted = dberr.New(dberr.GaveUp, "FastLoad was interrupted.")
