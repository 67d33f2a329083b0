package dictionary

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"ampsim/internal/catalog"
	"ampsim/internal/record"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/scan"
	"ampsim/parsing-engine/syntax"
)

// Listing is rows that the dictionary makes up. Each value is text, and an empty one is NULL.
type Listing struct {
	// Heading has the name and the type of each column, with a colon between; the default type is a name's.
	Heading string
	Rows    [][]string
}

func (l *Listing) add(values ...string) { l.Rows = append(l.Rows, values) }

const (
	nameType = "VARCHAR(128)"
	// oldNameType is that of names in the views from before there were long ones.
	oldNameType = "CHAR(30)"
)

func columnsOf(heading, byDefault string) (columns []catalog.Column) {
	for entry := range strings.SplitSeq(heading, ",") {
		name, typeName, _ := strings.Cut(strings.TrimSpace(entry), ":")
		t, _ := syntax.ParseType(scan.New(cmp.Or(typeName, byDefault)))
		columns = append(columns, catalog.Column{Name: name, Type: t.Resolve(false)})
	}
	return columns
}

// Encode returns the listing's columns and rows.
func (l Listing) Encode() ([]catalog.Column, row.Batch, error) {
	columns := columnsOf(l.Heading, nameType)
	rows, err := encode(columns, l.Rows)
	return columns, rows, err
}

func encode(columns []catalog.Column, rows [][]string) (batch row.Batch, err error) {
	casts := make([]*types.Cast, len(columns))
	for i, c := range columns {
		if casts[i], err = types.NewCast(types.Type{Kind: types.VarChar}, c.Type, types.Rules{}); err != nil {
			return nil, err
		}
	}
	var r row.Row
	for _, values := range rows {
		r = r[:0]
		for i, text := range values {
			if text == "" {
				r = row.AppendNull(r)
			} else if r, _, err = casts[i].AppendText(r, []byte(text)); err != nil {
				return nil, err
			}
		}
		batch = batch.Append(r)
	}
	return batch, nil
}

func number[N ~int | ~int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func moment(unix int64) string { return time.Unix(unix, 0).UTC().Format(time.DateTime) }

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func yesNo(condition bool) string { return either(condition, "Y", "N") }

func protection(fallback bool) string { return either(fallback, "F", "N") }

func aboutOf(e plan.Entry) catalog.About {
	if e.Object != nil {
		return e.Object.About
	}
	return e.Table.About
}

func kindCode(e plan.Entry) string {
	if e.Table != nil && e.Table.NoPI() {
		return "O"
	}
	return map[catalog.Kind]string{catalog.TableKind: "T", catalog.ViewKind: "V", catalog.MacroKind: "M", catalog.TriggerKind: "G", catalog.JoinIndexKind: "I"}[KindOf(e)]
}

var typeCodes = map[types.Kind]string{
	types.ByteInt: "I1", types.SmallInt: "I2", types.Integer: "I", types.BigInt: "I8", types.Decimal: "D", types.Number: "N", types.Float: "F",
	types.Char: "CF", types.VarChar: "CV", types.Byte: "BF", types.VarByte: "BV", types.Date: "DA", types.Time: "AT", types.Timestamp: "TS",
}

var intervalCodes = map[[2]types.Unit]string{
	{types.Year, types.Year}: "YR", {types.Year, types.Month}: "YM", {types.Month, types.Month}: "MO", {types.Day, types.Day}: "DY",
	{types.Day, types.Hour}: "DH", {types.Day, types.Minute}: "DM", {types.Day, types.Second}: "DS", {types.Hour, types.Hour}: "HR",
	{types.Hour, types.Minute}: "HM", {types.Hour, types.Second}: "HS", {types.Minute, types.Minute}: "MI",
	{types.Minute, types.Second}: "MS", {types.Second, types.Second}: "SC",
}

func typeCode(t types.Type) string {
	switch {
	case t.Large:
		return either(t.IsText(), "CO", "BO")
	case t.WithZone:
		return either(t.Kind == types.Time, "TZ", "SZ")
	}
	return cmp.Or(intervalCodes[[2]types.Unit{t.From, t.To}], typeCodes[t.Kind])
}

// byteLength counts two bytes for each UNICODE character, as Teradata stores them.
func byteLength(t types.Type) int {
	if t.IsText() && !t.Latin {
		return min(2*t.Length, types.MaxLargeLength)
	}
	return record.Size(t, false)
}

// digits returns the total and the fraction digits of a type that states them.
func digits(t types.Type) (total, fraction string) {
	if t.Precision > 0 && !t.Floating {
		total = number(t.Precision)
	}
	if total != "" || t.Kind == types.Time || t.Kind == types.Timestamp {
		fraction = number(t.Scale)
	}
	return total, fraction
}
