package fastload

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/record"
	"ampsim/loaders/input"
	"ampsim/loaders/load"
	"ampsim/loaders/session"
	"ampsim/parsing-engine/syntax"
)

func (c setErrorLimit) run(_ context.Context, in *interpreter) error {
	in.errorLimit = c
	in.log.message("Error limit set to: %d", c.rows)
	return nil
}

func (c beginLoading) run(ctx context.Context, in *interpreter) (err error) {
	if err := in.needLogon(); err != nil {
		return err
	}
	if in.begun != nil {
		return misused("A script loads one table, and this is its second BEGIN LOADING.", "Give each load a script of its own.")
	}
	in.begun = &c
	if layout := in.layout(); layout.Fields != nil {
		if err := layout.Validate(); err != nil {
			return misuse{refusal(err)}
		}
	}
	in.job, err = load.Begin(ctx, in.session, load.Spec{
		Table: c.table, Errors: c.errors, Violations: c.violations, KeepEmpty: c.noDrop,
		Tenacity: time.Duration(*cmp.Or(in.options.tenacity, &in.tenacity.hours)) * time.Hour,
		Sleep:    time.Duration(cmp.Or(in.options.sleep, in.sleep.minutes)) * time.Minute,
	})
	if err != nil {
		return err
	}
	switch in.job.Start {
	case load.Restarted:
		in.log.message("FastLoad RESTARTED")
	case load.Continued:
		in.log.message("FastLoad is continuing a multifile job")
	}
	if least := cmp.Or(in.options.sessions.least, in.sessions.least); least > in.sessionCount() {
		in.exitCode = max(in.exitCode, exitWarning)
		in.log.message("Warning: %d sessions were asked for at least, and the job has %d", least, in.sessionCount())
	}
	in.log.message("Number of AMPs available: %d", in.session.AMPs())
	in.log.message("BEGIN LOADING COMPLETE")
	in.event(notifyMedium, "phase 1 begins")
	return nil
}

func (c insert) run(ctx context.Context, in *interpreter) error {
	if in.job == nil && !c.tree.AllFields && c.fields() == nil {
		return sqlStatement{c.text, c.tree}.run(ctx, in)
	}
	layout, err := c.check(in)
	if err != nil {
		return err
	}
	stream, err := in.open(ctx)
	if err != nil {
		return err
	}
	defer stream.Reader.Close()
	in.event(notifyHigh, "input opened")
	if in.options.verbose {
		in.printLayout(layout)
	}
	progress := newProgress(in, stream.Size)
	err = in.job.Load(ctx, load.Input{
		Name: stream.Path, Reader: stream.Reader, Reopen: stream.Reopen, Layout: layout, Insert: c.text,
		First: in.records.first, Last: in.records.last, Sessions: in.sessionCount(),
		Checkpoint: in.begun.checkpoint, ErrorLimit: in.errorLimit.rows,
		SkipMalformed: in.recordFormat().noStop, Watch: progress.watch(),
	})
	progress.close()
	if err != nil {
		return in.explainStop(err, stream.Path)
	}
	in.log.message("Finished sending rows to the RDBMS")
	return nil
}

// check returns the layout of the records that the INSERT loads, once the script has all that it needs.
func (c insert) check(in *interpreter) (record.Layout, error) {
	layout := in.layout()
	switch {
	case in.job == nil:
		return layout, misused("An INSERT of fields belongs between BEGIN LOADING and END LOADING.",
			fmt.Sprintf("Put this before it: BEGIN LOADING %[1]s ERRORFILES %[1]s_e1, %[1]s_e2;", c.tree.Table))
	case c.tree.Table.In(in.session.Database()).Key() != in.job.Table.Name.Key():
		return layout, misused(fmt.Sprintf("The INSERT is into %s, but the job loads %s.", c.tree.Table, in.job.Table.Name),
			"Name the same table in both.")
	case in.defined.source.name == "":
		return layout, misused("No input has been named.", "Put DEFINE FILE=path; before the INSERT.")
	case in.records.last > 0 && in.records.first > in.records.last:
		return layout, misused(fmt.Sprintf("RECORD %d THRU %d picks no records.", in.records.first, in.records.last),
			"Give RECORD both numbers, the lower first.")
	}
	if c.tree.AllFields && in.defined.fields == nil {
		layout.Fields = record.FieldsOf(in.job.Table, layout)
	}
	if err := layout.Validate(); err != nil {
		return layout, misuse{refusal(err)}
	}
	for _, name := range c.fields() {
		if !slices.ContainsFunc(layout.Fields, func(f record.Field) bool { return catalog.Fold(f.Name) == catalog.Fold(name) }) {
			return layout, misused(fmt.Sprintf("The INSERT uses :%s, which is not defined.", name), "Add the field to DEFINE, or correct its name.")
		}
	}
	return layout, nil
}

// fields returns the names of the fields among the values.
func (c insert) fields() (names []string) {
	for _, value := range c.tree.Values {
		for cast, ok := value.(*syntax.Cast); ok; cast, ok = value.(*syntax.Cast) {
			value = cast.Value
		}
		if field, ok := value.(*syntax.Field); ok {
			names = append(names, field.Name)
		}
	}
	return names
}

// open opens the input. A new job whose first input is missing is given up, so that it leaves no
// lock or error table in the way of the corrected script.
func (in *interpreter) open(ctx context.Context) (stream input.Stream, err error) {
	source := in.defined.source
	in.log.message("Opening %s", source.name)
	if source.inmod {
		stream, err = in.env.Site.StartInmod(ctx, source.name, in.env.Stderr)
	} else {
		stream, err = in.env.Site.Open(ctx, source.name)
	}
	if err == nil {
		in.opened = true
		in.log.message("Reading %s", stream.Path)
	} else if in.job.Start == load.Fresh && !in.opened && ctx.Err() == nil {
		if _, kept := session.Call(ctx, in.session, bynet.Abort, in.job.Table.Name); kept == nil {
			in.job = nil
		}
	}
	return stream, err
}

func (endLoading) run(ctx context.Context, in *interpreter) error {
	job := in.job
	if job == nil {
		return misused("END LOADING has no load to end.", "Put BEGIN LOADING, with the job's table and error tables, before it.")
	}
	if source, unfinished := job.Unfinished(); unfinished {
		in.log.warn("%s was not read to its end. END LOADING applies the %d records that are durable, and none of that input from record %d on.",
			source.Name, job.Progress.Sent(), source.Next())
	}
	in.event(notifyMedium, "phase 1 ends, phase 2 begins")
	totals, err := job.End(ctx)
	if err != nil {
		return err
	}
	in.log.message("END LOADING COMPLETE")
	in.printTotals(totals)
	in.event(notifyMedium, "phase 2 ends")
	in.job = nil
	if err := job.Forget(ctx); err != nil {
		in.exitCode = max(in.exitCode, exitWarning)
		in.log.warn("The rows are loaded, but the job is not closed: %s Close it with a script of BEGIN LOADING and END LOADING alone.", refusal(err).Message)
	}
	return nil
}

// pause ends a script that stopped, with no failure, before END LOADING.
func (in *interpreter) pause(ctx context.Context) error {
	if in.job == nil {
		return nil
	}
	if err := in.job.Pause(ctx); err != nil {
		return err
	}
	in.exitCode = max(in.exitCode, exitWarning)
	in.printAcquired()
	next := "add another file with a script that has no DROP, CREATE or DELETE"
	if _, unfinished := in.job.Unfinished(); unfinished {
		next = "resume its input"
	}
	begun, database := in.begun, in.session.Database()
	in.log.warn("The script ended before END LOADING, so %s is paused. You can %s, or finish with:\nBEGIN LOADING %[1]s ERRORFILES %[3]s, %s; END LOADING;",
		in.job.Table.Name, next, begun.errors.In(database), begun.violations.In(database))
	return nil
}
