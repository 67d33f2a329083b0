package bteq

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/scan"
	"ampsim/parsing-engine/syntax"
)

// imports is the file that USING takes records from.
type imports struct {
	name   string
	file   io.ReadCloser
	layout record.Layout
	// unread is the part of buffer that has been read from the file and not taken.
	buffer, unread []byte
	begun, atEOF   bool
	// read counts the records taken, of which the first skip are passed over.
	read, skip int
}

func (in *interpreter) parseImport(ctx context.Context, s *scan.Scanner) func() error {
	var layout record.Layout
	switch s.AcceptAny("DATA", "INDICDATA", "REPORT", "VARTEXT") {
	case "INDICDATA":
		layout.Indicators = true
	case "REPORT":
		layout.Format = record.Text
	case "VARTEXT":
		if layout.Format, layout.Delimiter = record.VarText, "|"; atString(s) {
			layout.Delimiter = text(s)
		}
	}
	name, options := fileAndOptions(s, "SKIP")
	return func() error {
		in.closeImport()
		file, err := in.env.Site.Open(ctx, name)
		if err == nil {
			in.imports = &imports{name: name, file: file.Reader, layout: layout, buffer: make([]byte, 2*record.MaxSize), skip: options["SKIP"]}
		}
		return err
	}
}

func (in *interpreter) closeImport() {
	if in.imports != nil {
		in.imports.file.Close()
	}
	in.imports = nil
}

// next returns the next record with its framing, or io.EOF.
func (f *imports) next(cutter *record.Cutter) ([]byte, error) {
	for {
		if !f.begun && (f.atEOF || len(f.unread) >= len("\xef\xbb\xbf")) {
			skip, err := cutter.Start(f.unread)
			if f.begun, f.unread = true, f.unread[skip:]; err != nil {
				return nil, err
			}
		}
		size, records, err := cutter.Cut(f.unread, 1, f.atEOF)
		switch {
		case err != nil:
			return nil, fmt.Errorf("record %d of %s: %w", f.read+1, f.name, err)
		case records > 0 && f.begun:
			taken := f.unread[:size]
			if f.unread, f.read = f.unread[size:], f.read+1; f.read > f.skip {
				return taken, nil
			}
			continue
		case f.atEOF:
			return nil, io.EOF
		}
		kept := copy(f.buffer, f.unread)
		n, err := f.file.Read(f.buffer[kept:min(kept+record.BlockSize, len(f.buffer))])
		if f.unread, f.atEOF = f.buffer[:kept+n], errors.Is(err, io.EOF); err != nil && !f.atEOF {
			return nil, err
		}
	}
}

// fields turns records into rows of the types that USING declares.
type fields struct {
	using    []syntax.Parameter
	layout   record.Layout
	cutter   *record.Cutter
	splitter *record.Splitter
	casts    []*types.Cast
	// lineSize is that of a REPORT record, to which shorter lines are padded.
	lineSize int
	decoded  []byte
}

// maxFileName is the room for the name that stands for a large object.
const maxFileName = 1024

func (in *interpreter) newFields(using []syntax.Parameter) (f *fields, err error) {
	f = &fields{using: using, layout: in.imports.layout}
	f.layout.Charset, f.layout.ANSIDate = in.charset, in.session.Rules().ANSIDate
	for _, p := range using {
		field := record.Field{Name: p.Name, Type: p.Type.Resolve(true)}
		to, from := p.Type.Resolve(false), types.Type{Kind: types.VarChar}
		if p.ByName {
			field.Type = types.Type{Kind: types.VarChar, Length: maxFileName}
		}
		if to.Kind == types.Date {
			to.Format = "YYYY-MM-DD"
		}
		if !f.layout.IsText(field.Type) || to.IsBytes() {
			from = to
		}
		cast, err := types.NewCast(from, to, in.session.Rules())
		if err != nil {
			return nil, err
		}
		f.layout.Fields, f.casts, f.lineSize = append(f.layout.Fields, field), append(f.casts, cast), f.lineSize+record.Size(field.Type, f.layout.ANSIDate)
	}
	if f.splitter, err = record.NewSplitter(f.layout); err == nil {
		f.cutter = record.NewCutter(f.layout)
	}
	return f, err
}

// maxPack keeps a request within a frame.
const maxPack = 1 << 20

// nextPack reads up to so many records. It reports each one that is bad, and leaves it out.
func (in *interpreter) nextPack(ctx context.Context, f *fields, most int) (data row.Batch, good, bad int, _ error) {
	for good+bad < most && len(data) < maxPack && in.returnCode == nil {
		raw, err := in.imports.next(f.cutter)
		if err != nil {
			return data, good, bad, err
		}
		if r, err := in.convert(ctx, f, raw); err != nil {
			in.fail(fmt.Errorf("%w (record %d of %s)", err, in.imports.read, in.imports.name), userError)
			bad++
		} else {
			data, good = data.Append(r), good+1
		}
	}
	return data, good, bad, nil
}

func (in *interpreter) convert(ctx context.Context, f *fields, raw []byte) (r row.Row, _ error) {
	if line := bytes.TrimRight(raw, "\r\n"); f.layout.Format == record.Text && len(line) < f.lineSize {
		raw = fmt.Appendf(nil, "%s%*s\n", line, f.lineSize-len(line), "")
	}
	if count := 1 + bytes.Count(raw, []byte(f.layout.Delimiter)); f.layout.Format == record.VarText && count != len(f.using) {
		return nil, dberr.New(dberr.MalformedRecord, "The record has %d fields, where USING has %d.", count, len(f.using)).
			WithWayOut("Check the delimiter, which is %q.", f.layout.Delimiter)
	} else if _, flaw := f.splitter.Split(raw); flaw != nil {
		return nil, flaw.Err
	}
	for i, p := range f.using {
		v, err := in.value(ctx, f, i)
		if err == nil {
			v, _, err = f.casts[i].Apply(v)
		}
		if err != nil {
			return nil, dberr.InColumn(p.Name, err)
		}
		r = types.Append(r, p.Type.Resolve(false), v)
	}
	return r, nil
}

func (in *interpreter) value(ctx context.Context, f *fields, i int) (_ types.Value, err error) {
	field, present := f.splitter.Field(i)
	t := &f.layout.Fields[i].Type
	switch {
	case !present:
		return types.Value{}, nil
	case !f.layout.IsText(*t):
		return record.Value(t, field)
	case f.using[i].ByName:
		if field, err = in.readLarge(ctx, string(field)); err != nil || f.using[i].Type.IsBytes() {
			return types.NewBytes(field), err
		}
	}
	text, bad := f.layout.Charset.Decode(field, &f.decoded)
	if bad >= 0 {
		err = dberr.New(dberr.Untranslatable, "Byte %d of the field is not valid in %s.", bad+1, f.layout.Charset).WithWayOut("Name the file's character set with the -c flag.")
	}
	return types.NewText(text), err
}

func (in *interpreter) readLarge(ctx context.Context, name string) ([]byte, error) {
	file, err := in.env.Site.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer file.Reader.Close()
	content, err := io.ReadAll(io.LimitReader(file.Reader, row.MaxLargeSize+1))
	if len(content) > row.MaxLargeSize {
		err = dberr.New(dberr.LimitExceeded, "%s is longer than the limit of %d bytes.", name, row.MaxLargeSize)
	}
	return content, err
}
