package query

import (
	"bufio"
	"cmp"
	"errors"
	"io"

	"ampsim/bynet"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

// Format is a way to print rows. It is a flag's value.
type Format string

// The formats.
const (
	Table Format = "table"
	CSV   Format = "csv"
	JSON  Format = "json"
)

var layouts = map[Format]func(*bufio.Writer, []bynet.Column) layout{Table: newTable, CSV: newCSV, JSON: newJSON}

// Set chooses a format by its name.
func (f *Format) Set(name string) error {
	if layouts[Format(name)] == nil {
		return errors.New("use table, csv or json")
	}
	*f = Format(name)
	return nil
}

func (f *Format) String() string { return string(*f) }

// Type names the choices in a command's help.
func (*Format) Type() string { return "table|csv|json" }

// layout writes one result. Its errors stay in the writer.
type layout interface {
	// row takes each value's plain text, or nil for NULL.
	row(cells [][]byte)
	end()
}

// printer is the session.Sink that prints a statement's results. Nothing is written for a request that fails before its first row.
type printer struct {
	format  Format
	out     *bufio.Writer
	columns []bynet.Column
	layout  layout
	cells   [][]byte
	text    []byte
}

func newPrinter(format Format, out io.Writer) *printer {
	return &printer{format: format, out: bufio.NewWriterSize(out, 64<<10), text: []byte{}}
}

func (p *printer) Columns(columns []bynet.Column) error {
	if p.columns != nil { // a macro may return several results
		p.begun().end()
	}
	p.layout, p.columns, p.cells = nil, columns, make([][]byte, len(columns))
	return nil
}

func (p *printer) begun() layout {
	if p.layout == nil {
		p.layout = layouts[p.format](p.out, p.columns)
	}
	return p.layout
}

func (p *printer) Row(r row.Row) error {
	p.text = p.text[:0]
	for i, column := range p.columns {
		var payload []byte
		if payload, r = r.Cut(); payload == nil {
			p.cells[i] = nil
			continue
		}
		start := len(p.text)
		p.text = types.AppendPlain(p.text, column.Type, types.Decode(column.Type, payload))
		p.cells[i] = p.text[start:]
	}
	p.begun().row(p.cells)
	_, err := p.out.Write(nil)
	return err
}

// finish ends the result of a request that ended with err. One that was cut short is left without its end.
func (p *printer) finish(err error) error {
	if err == nil && p.columns != nil {
		p.begun().end()
	}
	return cmp.Or(err, p.out.Flush())
}
