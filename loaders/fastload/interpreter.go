package fastload

import (
	"context"
	"errors"
	"io"
	"time"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/loaders/input"
	"ampsim/loaders/load"
	"ampsim/loaders/session"
	"ampsim/loaders/utility"
	"ampsim/parsing-engine/scan"
)

// maxScripts is how many scripts may be open at once through RUN, the first included.
const maxScripts = 16

// interpreter is the state of a run: what the commands so far have set, and what they have opened.
type interpreter struct {
	env      utility.Env
	options  options
	log      *logger
	started  time.Time
	exitCode int

	scripts int
	// afterSecret is set when the last command held a password, part of which may have spilled over.
	afterSecret bool
	loggedOff   bool

	sessions   setSessions
	tenacity   setTenacity
	sleep      setSleep
	errorLimit setErrorLimit
	dateForm   setDateForm
	charset    setCharset
	notify     notify

	format  *setRecord
	defined define
	records pickRecords
	// described is the table of HELP TABLE, whose columns are the fields unless DEFINE names some.
	described *catalog.Table

	session *session.Session
	// begun stays set after END LOADING. job is nil unless this run holds an unfinished one.
	begun *beginLoading
	job   *load.Job
	// opened is set once an INSERT has opened its input.
	opened bool
	// rejections is the closing remark on rejected records, if there were any.
	rejections string
}

func newInterpreter(env utility.Env, options options, log *logger) *interpreter {
	return &interpreter{
		env: env, options: options, log: log, started: time.Now(),
		sleep: setSleep{minutes: 6}, errorLimit: setErrorLimit{rows: 1_000_000}, charset: setCharset{env.Site.Charset},
	}
}

func (in *interpreter) runFile(ctx context.Context, name string) error {
	if in.scripts == maxScripts {
		return misuse{dberr.New(dberr.LimitExceeded, "RUN is nested deeper than the limit of %d scripts.", maxScripts).
			WithWayOut("Check that no script runs itself.")}
	}
	file, err := in.env.Site.Open(ctx, name)
	if err != nil {
		return err
	}
	defer file.Reader.Close()
	text, err := input.ReadScript(ctx, file.Reader, in.options.scriptEncoding)
	if err != nil {
		return err
	}
	return in.runText(ctx, name, text)
}

// runText runs each command as soon as it is read, up to LOGOFF or the first failure.
func (in *interpreter) runText(ctx context.Context, file, text string) error {
	in.scripts++
	defer func() { in.scripts-- }()
	for s := scan.New(text); !in.loggedOff; {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		step, err := next(s, in.session == nil || in.afterSecret)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return &scriptError{file, refusal(err)}
		}
		in.afterSecret = false
		in.log.command(step.echo)
		err = step.command.run(ctx, in)
		if wrong, ok := errors.AsType[misuse](err); ok {
			s.Fail(step.pos, wrong.cause)
			return &scriptError{file, refusal(s.Err())}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c runFile) run(ctx context.Context, in *interpreter) error { return in.runFile(ctx, c.name) }

func (c osCommand) run(ctx context.Context, in *interpreter) error {
	if in.env.Site.LogCommandsOnly {
		in.log.message("The command was not run, since the setting os-commands is log")
	} else if err := input.Shell(ctx, c.text, in.env.Stdout, in.env.Stderr); err != nil {
		in.log.message("The command failed (%v); the script goes on", err)
	}
	return nil
}

func (c notify) run(_ context.Context, in *interpreter) error {
	in.notify = c
	in.event(notifyLow, "initialized")
	return nil
}

// event writes the message of NOTIFY MSG, if the script asked for events of this level.
func (in *interpreter) event(level notifyLevel, what string) {
	if in.notify.level >= level && in.notify.message != "" {
		in.log.alert("NOTIFY %s: %s", in.notify.message, what)
	}
}
