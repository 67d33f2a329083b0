package bteq

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"ampsim/internal/types"

	"ampsim/bynet"
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/row"
	"ampsim/loaders/utility"
	"ampsim/parsing-engine/scan"
	"ampsim/parsing-engine/syntax"
)

// export is the file that results go to.
type export struct {
	name string
	file *os.File
	out  *bufio.Writer
	// before is the settings that .EXPORT RESET brings back.
	before settings
}

func (in *interpreter) parseExport(s *scan.Scanner) func() error {
	pos, mode := s.Pos(), s.AcceptAny("RESET", "REPORT", "REPORTWIDE", "DATA", "INDICDATA", "DIF")
	switch mode {
	case "RESET":
		return in.closeExport
	case "DIF":
		s.Fail(pos, dberr.Unsupported(".EXPORT DIF"))
	}
	name, options := fileAndOptions(s, "LIMIT", "OPEN", "CLOSE")
	return func() error {
		if err := in.closeExport(); err != nil {
			return err
		}
		file, err := in.env.Site.Append(name)
		if err != nil { // what follows would print to the log what belongs in the file
			in.returnCode = new(fatal)
			return err
		}
		in.export = &export{name, file, bufio.NewWriterSize(file, 64<<10), in.settings}
		in.records, in.indicators, in.rowLimit = strings.HasSuffix(mode, "DATA"), mode == "INDICDATA", cmp.Or(options["LIMIT"], in.rowLimit)
		in.message("To reset export, type .EXPORT RESET")
		return nil
	}
}

func (in *interpreter) flushExport() error {
	if in.export == nil {
		return nil
	}
	return in.export.explain(in.export.out.Flush())
}

func (e *export) explain(err error) error {
	if err == nil || dberr.CodeOf(err) != 0 {
		return err
	}
	return dberr.New(dberr.Unreadable, "Cannot write %s, which is therefore incomplete: %v.", e.name, err)
}

func (in *interpreter) closeExport() error {
	e := in.export
	if e == nil {
		return nil
	}
	in.export, in.width, in.records, in.indicators, in.rowLimit = nil, e.before.width, e.before.records, e.before.indicators, e.before.rowLimit
	in.message("Output returned to console.")
	return e.explain(cmp.Or(e.out.Flush(), e.file.Close()))
}

var errEnough = errors.New("enough rows")

// show writes a result to the export file, or else to the log.
func (in *interpreter) show(r result, kind, request string) error {
	switch {
	case in.export != nil:
	case in.quiet:
		return nil
	case in.records:
		return dberr.Unsupported("Record mode with no .EXPORT, which dumps records in hexadecimal,")
	case r.rows.Rows(0) > 0:
		in.say("")
	}
	write, finish, err := in.writerFor(r.columns, kind, request)
	left := cmp.Or(in.rowLimit, math.MaxInt)
	if err = cmp.Or(err, r.rows.Seal()); err == nil {
		err = r.rows.Each(0, func(next row.Row) error {
			if left--; left < 0 {
				return errEnough
			}
			return write(next)
		})
	}
	if errors.Is(err, errEnough) {
		in.message("Warning: RetLimit exceeded. Ignoring the rest of the output.")
		err = nil
	}
	if err == nil {
		err = cmp.Or(finish(), in.flushExport()) // a script may go on to read the file
	}
	if err != nil && in.export != nil {
		in.errorCode = dberr.Unreadable
		return in.export.explain(err)
	}
	return err
}

func (in *interpreter) writerFor(columns []bynet.Column, kind, request string) (write func(row.Row) error, finish func() error, _ error) {
	finish = func() error { return nil }
	if in.records {
		write, err := in.recordWriter(columns)
		return write, finish, err
	}
	emit := func(line []byte) error {
		_, err := fmt.Fprintln(in.out, utility.Printable(string(line)))
		return err
	}
	if in.export != nil {
		emit = func(line []byte) (err error) {
			if line, err = in.charset.Encode(line); err == nil {
				_, _ = in.export.out.Write(line)
				err = in.export.out.WriteByte('\n')
			}
			return err
		}
	}
	if kind == "SHOW" { // its one value has lines of its own, which are never cut
		return func(r row.Row) (err error) {
			text, _ := r.Cut()
			for line := range bytes.Lines(text) {
				err = cmp.Or(err, emit(bytes.TrimSuffix(line, []byte("\n"))))
			}
			return err
		}, finish, nil
	}
	r, err := newReport(in.settings, columns, in.session.Rules(), syntax.Redact(request), emit)
	return r.row, r.endPage, err
}

func (in *interpreter) recordWriter(columns []bynet.Column) (func(row.Row) error, error) {
	var columnTypes []types.Type
	for _, c := range columns {
		columnTypes = append(columnTypes, c.Type)
	}
	bytesPerCharacter := 1
	if in.wideCharacters {
		bytesPerCharacter = record.UTF8Width
	}
	encoder, err := record.NewEncoder(record.Layout{Indicators: in.indicators, Charset: in.charset, ANSIDate: in.session.Rules().ANSIDate}, columnTypes, bytesPerCharacter)
	var encoded []byte
	return func(r row.Row) (err error) {
		if encoded, err = encoder.Append(encoded[:0], r); err == nil {
			_, err = in.export.out.Write(encoded)
		}
		return err
	}, err
}
