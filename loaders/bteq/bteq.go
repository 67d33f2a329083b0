// Package bteq is the BTEQ utility: it runs dot commands and SQL requests, from a script or from a
// terminal, and prints the real tool's messages and reports. docs/bteq.md is its manual.
package bteq

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding"

	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/loaders/input"
	"ampsim/loaders/session"
	"ampsim/loaders/utility"
)

// Run runs the utility with the real tool's flags. The other arguments are a script's path, or else
// dot commands to run before standard input.
func Run(ctx context.Context, args []string, env utility.Env) (exitCode int) {
	in := &interpreter{env: env, out: bufio.NewWriter(env.Stdout), settings: defaults(), severities: map[dberr.Code]int{}, charset: env.Site.Charset}
	defer func() { _ = in.out.Flush() }()
	flags := pflag.NewFlagSet("bteq", pflag.ContinueOnError)
	flags.SetOutput(env.Stdout)
	flags.SetInterspersed(false)
	charset := flags.StringP("charset", "c", "", "the session's character `set`, which is that of imported and exported files")
	encodingName := flags.StringP("encoding", "e", "UTF8", "the `encoding` of the script")
	flags.BoolP("multibyte", "m", false, "accepted, and has no effect")
	version := flags.BoolP("version", "V", false, "print the version")
	err := flags.Parse(args)
	if err == nil && *charset != "" {
		err = in.setCharset(*charset)
	}
	if err == nil {
		in.encoding, err = utility.Encoding(*encodingName)
	}
	switch {
	case errors.Is(err, pflag.ErrHelp):
		return 0
	case err != nil:
		fmt.Fprintf(env.Stderr, "bteq: %v\nSee: ampsim bteq --help\n", err)
		return userError
	}
	if in.say("ampsim BTEQ %s", env.Version); *version {
		return 0
	}
	if err := in.openInput(ctx, flags.Args()); err != nil {
		in.fail(err, fatal)
	} else {
		in.interpret(ctx)
	}
	return in.exit(ctx)
}

func (in *interpreter) openInput(ctx context.Context, args []string) (err error) {
	switch {
	case len(args) > 1 && !strings.HasPrefix(args[0], "."):
		return misuse("BTEQ takes one script, or dot commands.")
	case len(args) == 1 && !strings.HasPrefix(args[0], "."):
		text, err := in.readScript(ctx, args[0])
		in.push(args[0], text)
		return err
	}
	if in.terminal = newTerminal(in.env); in.terminal == nil {
		text, err := input.ReadScript(ctx, in.env.Stdin, in.encoding)
		if err != nil {
			return err
		}
		in.push("", text)
	}
	in.push("the command line", strings.ReplaceAll(strings.Join(args, " "), "; .", ";\n."))
	return nil
}

// The severities of errors. The highest one met is the exit code, unless .QUIT names another.
const (
	notLoggedOn = 2
	warning     = 4
	userError   = 8
	fatal       = 12
)

// interpreter is the state of a run.
type interpreter struct {
	env      utility.Env
	out      *bufio.Writer
	encoding encoding.Encoding
	// scripts is a stack. When it is empty, lines come from the terminal, if there is one.
	scripts  []*script
	terminal *terminal
	flow

	settings
	charset record.Charset
	// wideCharacters is set once UTF8 has been asked for by name.
	wideCharacters bool
	severities     map[dberr.Code]int

	session *session.Session
	imports *imports
	export  *export
	repeat  repetition
	// lastRequest is what = repeats.
	lastRequest item

	errorCode     dberr.Code
	activityCount int64
	errorLevel    int
	// returnCode is set once the run is to end.
	returnCode *int
}

func (in *interpreter) interpret(ctx context.Context) {
	for in.returnCode == nil {
		next, err := in.next()
		switch {
		case ctx.Err() != nil:
			in.fail(dberr.New(dberr.GaveUp, "BTEQ was interrupted."), fatal)
			return
		case errors.Is(err, io.EOF):
			return
		case err == nil:
			err = in.perform(ctx, next)
		}
		if err != nil {
			in.fail(fmt.Errorf("%w (%s)", err, next.place()), userError)
		}
	}
}

// say prints a line of the log.
func (in *interpreter) say(format string, args ...any) { fmt.Fprintf(in.out, format+"\n", args...) }

func (in *interpreter) message(format string, args ...any) { in.say(" *** "+format, args...) }

// alert prints where errors go, in order with the log.
func (in *interpreter) alert(text string) {
	text = " *** " + utility.PrintableLines(text)
	if in.errorsToStdout {
		in.say("%s", text)
		return
	}
	_ = in.out.Flush()
	fmt.Fprintln(in.env.Stderr, text)
}

// misuse is an error in a command.
func misuse(format string, args ...any) error { return dberr.New(dberr.Syntax, format, args...) }

// fail reports an error of BTEQ's own, which leaves ERRORCODE as it was.
func (in *interpreter) fail(err error, severity int) {
	text := err.Error()
	if code := dberr.CodeOf(err); code != 0 {
		text = strings.TrimPrefix(text, fmt.Sprintf("%d ", code))
	}
	in.alert("Error: " + text)
	in.raise(severity)
}

func (in *interpreter) raise(severity int) {
	if in.errorLevel = max(in.errorLevel, severity); in.maxError != nil && severity > *in.maxError && in.returnCode == nil {
		in.message("Exiting because of MAXERROR %d.", *in.maxError)
		in.returnCode = &severity
	}
}

// unlisted stands, among the severities, for every code that has none of its own.
const unlisted dberr.Code = 0

var usualSeverities = map[dberr.Code]int{
	2580: warning, dberr.TableExists: warning, dberr.ViewExists: warning, dberr.MacroExists: warning,
	dberr.NoSuchObject: userError, dberr.Internal: fatal, dberr.GaveUp: fatal,
}

func (in *interpreter) severityOf(code dberr.Code) int {
	if severity, set := in.severities[code]; set {
		return severity
	} else if severity, set := in.severities[unlisted]; set && usualSeverities[code] == 0 {
		return severity
	}
	return cmp.Or(usualSeverities[code], userError)
}

func (in *interpreter) exit(ctx context.Context) int {
	if in.label != "" {
		in.alert("Warning: the script ended before the .LABEL " + in.label + " that .GOTO named.")
	}
	in.closeImport()
	if err := in.closeExport(); err != nil {
		in.fail(err, fatal)
		in.returnCode = new(fatal)
	}
	in.logOff(ctx)
	code := *cmp.Or(in.returnCode, &in.errorLevel)
	in.message("Exiting BTEQ...")
	in.message("RC (return code) = %d", code)
	return code
}
