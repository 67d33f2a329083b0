package query

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"ampsim/bynet"
	"ampsim/loaders/utility"
)

// csvLayout is RFC 4180. encoding/csv cannot write NULL and the empty string differently.
type csvLayout struct {
	out  *bufio.Writer
	line []byte
}

func newCSV(out *bufio.Writer, columns []bynet.Column) layout {
	names := make([][]byte, len(columns))
	for i, column := range columns {
		names[i] = []byte(column.Name)
	}
	l := &csvLayout{out: out}
	l.row(names)
	return l
}

func (l *csvLayout) row(cells [][]byte) {
	l.line = l.line[:0]
	for i, cell := range cells {
		if i > 0 {
			l.line = append(l.line, ',')
		}
		if cell != nil && (len(cell) == 0 || bytes.ContainsAny(cell, ",\"\r\n")) {
			l.line = fmt.Appendf(l.line, `"%s"`, bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`)))
		} else {
			l.line = append(l.line, cell...)
		}
	}
	l.line = append(l.line, '\n')
	_, _ = l.out.Write(l.line)
}

func (*csvLayout) end() {}

// jsonLayout is an array with an object on each line. Numbers keep all their digits.
type jsonLayout struct {
	out     *bufio.Writer
	columns []bynet.Column
	keys    [][]byte
	line    []byte
}

func newJSON(out *bufio.Writer, columns []bynet.Column) layout {
	l := &jsonLayout{out: out, columns: columns}
	taken := map[string]bool{}
	for _, column := range columns {
		key := column.Name
		for n := 2; taken[key]; n++ {
			key = fmt.Sprintf("%s_%d", column.Name, n)
		}
		taken[key] = true
		l.keys = append(l.keys, append(appendJSONString(nil, []byte(key)), ':'))
	}
	fmt.Fprint(out, "[")
	return l
}

func (l *jsonLayout) row(cells [][]byte) {
	opening := ",\n{"
	if l.line == nil {
		opening = "\n{"
	}
	l.line = append(l.line[:0], opening...)
	for i, cell := range cells {
		if i > 0 {
			l.line = append(l.line, ',')
		}
		switch l.line = append(l.line, l.keys[i]...); {
		case cell == nil:
			l.line = append(l.line, "null"...)
		case l.columns[i].Type.IsNumeric():
			l.line = append(l.line, cell...)
		default:
			l.line = appendJSONString(l.line, cell)
		}
	}
	l.line = append(l.line, '}')
	_, _ = l.out.Write(l.line)
}

func (l *jsonLayout) end() {
	if l.line != nil {
		fmt.Fprintln(l.out)
	}
	fmt.Fprintln(l.out, "]")
}

func appendJSONString(dst, s []byte) []byte {
	if !bytes.ContainsFunc(s, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == utf8.RuneError }) {
		return append(append(append(dst, '"'), s...), '"')
	}
	quoted, _ := json.Marshal(string(s)) // every string has an encoding
	return append(dst, quoted...)
}

// pageRows is the most rows in one table. Widths depend on every row, so a page is held whole.
const pageRows = 1000

// tableLayout is for people. NULL is a question mark, as in Teradata's own tools.
type tableLayout struct {
	out  *bufio.Writer
	page table.Writer
}

func newTable(out *bufio.Writer, columns []bynet.Column) layout {
	page := table.NewWriter()
	page.SetStyle(table.StyleLight)
	page.Style().Format.Header = text.FormatDefault
	var names table.Row
	var numbers []table.ColumnConfig
	for i, column := range columns {
		names = append(names, utility.Printable(column.Name))
		if column.Type.IsNumeric() {
			numbers = append(numbers, table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	page.AppendHeader(names)
	page.SetColumnConfigs(numbers)
	return &tableLayout{out, page}
}

func (l *tableLayout) row(cells [][]byte) {
	if l.page.Length() == pageRows {
		l.end()
		l.page.ResetRows()
	}
	values := make(table.Row, len(cells))
	for i, cell := range cells {
		if values[i] = "?"; cell != nil {
			values[i] = utility.Printable(string(cell))
		}
	}
	l.page.AppendRow(values)
}

func (l *tableLayout) end() { fmt.Fprintln(l.out, l.page.Render()) }
