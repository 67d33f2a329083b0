// Package input generates the benchmark's files and knows what a table must hold after loading one.
package input

import (
	"fmt"
	"time"
)

// Kind is a column's type.
type Kind int

// The kinds of column.
const (
	Integer Kind = iota
	Decimal      // two decimal places
	Date
	Text
)

// Column is a column of the table and the rule that fills it.
type Column struct {
	Name     string
	Kind     Kind
	Nullable bool
	// Min and Max bound the integer, the cents, the days since 1992 or the text's length.
	Min, Max int64
	// Words, if set, are all the values of a text column.
	Words []string
}

// Shape is a table and the way its file is made.
type Shape struct {
	Name    string
	Columns []Column
	// KeyColumns is how many leading columns form the key.
	KeyColumns int
	// Unique is false where the key is only an index.
	Unique bool
	// Dirty files hold bad dates in BadDateColumn, duplicate rows and key clashes.
	Dirty bool

	rows     int64
	fixed    bool // the same size at every scale
	shuffled bool
	key      func(row int64) [2]int64
}

// BadDateColumn is where a dirty file has dates with month and day swapped.
const BadDateColumn = "l_shipdate"

// Shapes lists every input.
var Shapes = []Shape{
	{Name: "lineitem-sorted", Columns: lineitem, KeyColumns: 2, Unique: true, rows: 6e6, key: orderLine},
	{Name: "lineitem-shuffled", Columns: lineitem, KeyColumns: 2, Unique: true, rows: 6e6, key: orderLine, shuffled: true},
	{Name: "narrow", Columns: narrow, KeyColumns: 1, Unique: true, rows: 30e6, key: serial, shuffled: true},
	{Name: "wide", Columns: wide(), KeyColumns: 1, Unique: true, rows: 300e3, key: serial, shuffled: true},
	{Name: "dirty", Columns: lineitem, KeyColumns: 2, Unique: true, rows: 6e6, key: orderLine, shuffled: true, Dirty: true},
	{Name: "skewed", Columns: lineitem, KeyColumns: 1, rows: 6e6, key: hotOrder, shuffled: true},
	Tiny,
}

// Tiny is the input that shows fixed costs.
var Tiny = Shape{Name: "tiny", Columns: lineitem, KeyColumns: 2, Unique: true, rows: 100, key: orderLine, fixed: true}

func serial(row int64) [2]int64 { return [2]int64{row + 1} }

func orderLine(row int64) [2]int64 { return [2]int64{row/4 + 1, row%4 + 1} }

// hotOrder gives order 0 three rows in ten. Its line numbers differ, so that none is a duplicate.
func hotOrder(row int64) [2]int64 {
	if row%10 < 3 {
		return [2]int64{0, row + 1}
	}
	return orderLine(row)
}

const lastDay = 7 * 365

var firstDate = time.Date(1992, time.January, 1, 0, 0, 0, 0, time.UTC)

// A column with no bounds takes its value from the shape's key function.
var lineitem = []Column{
	{Name: "l_orderkey"},
	{Name: "l_linenumber"},
	{Name: "l_partkey", Min: 1, Max: 200_000},
	{Name: "l_suppkey", Min: 1, Max: 10_000},
	{Name: "l_quantity", Kind: Decimal, Min: 100, Max: 5000},
	{Name: "l_extendedprice", Kind: Decimal, Min: 90_000, Max: 10_500_000},
	{Name: "l_discount", Kind: Decimal, Max: 10},
	{Name: "l_tax", Kind: Decimal, Max: 8},
	{Name: "l_returnflag", Kind: Text, Max: 1, Words: []string{"A", "N", "R"}},
	{Name: "l_linestatus", Kind: Text, Max: 1, Words: []string{"F", "O"}},
	{Name: BadDateColumn, Kind: Date, Max: lastDay},
	{Name: "l_commitdate", Kind: Date, Max: lastDay},
	{Name: "l_receiptdate", Kind: Date, Max: lastDay},
	{Name: "l_shipinstruct", Kind: Text, Max: 25, Words: []string{"DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"}},
	{Name: "l_shipmode", Kind: Text, Max: 10, Words: []string{"AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"}},
	{Name: "l_comment", Kind: Text, Min: 10, Max: 43},
}

var narrow = []Column{{Name: "id"}, {Name: "a", Max: 1e9}, {Name: "b", Max: 1000}}

func wide() []Column {
	kinds := []Column{{Max: 1e6}, {Kind: Decimal, Max: 1e7}, {Kind: Date, Max: lastDay}, {Kind: Text, Min: 3, Max: 20}}
	columns := []Column{{Name: "id"}}
	for i := 1; i < 200; i++ {
		column := kinds[i%len(kinds)]
		column.Name, column.Nullable = fmt.Sprintf("c%03d", i), true
		columns = append(columns, column)
	}
	return columns
}
