package main

import (
	"context"
	"fmt"
	"strings"

	"ampsim/bench/input"
)

// list joins what f makes of each column.
func list(columns []input.Column, separator string, f func(input.Column) string) string {
	return strings.Join(each(columns, f), separator)
}

func columnName(c input.Column) string { return c.Name }

func keyList(in *input.Input) string { return list(in.Columns[:in.KeyColumns], ", ", columnName) }

// standardType is spelt alike by ampsim, DuckDB and PostgreSQL.
func standardType(c input.Column) string {
	switch c.Kind {
	case input.Decimal:
		return "DECIMAL(15,2)"
	case input.Date:
		return "DATE"
	case input.Text:
		if c.Max == 1 {
			return "CHAR(1)"
		}
		return fmt.Sprintf("VARCHAR(%d)", c.Max)
	default:
		return "INTEGER"
	}
}

func standardColumn(c input.Column) string {
	if c.Nullable {
		return c.Name + " " + standardType(c)
	}
	return c.Name + " " + standardType(c) + " NOT NULL"
}

func standardDialect(mod string) input.Dialect {
	return input.Dialect{Mod: mod, Number: map[input.Kind]string{
		input.Integer: "CAST(%[1]s AS BIGINT)",
		input.Decimal: "CAST(%[1]s * 100 AS BIGINT)",
		input.Date:    "CAST(EXTRACT(YEAR FROM %[1]s) * 10000 + EXTRACT(MONTH FROM %[1]s) * 100 + EXTRACT(DAY FROM %[1]s) AS BIGINT)",
		input.Text:    "CAST(CHARACTER_LENGTH(%[1]s) AS BIGINT)",
	}}
}

// A querier returns the rows of a statement, comma-separated.
type querier interface {
	query(ctx context.Context, sql string) (string, error)
}

func execute(ctx context.Context, q querier, sql string) error {
	_, err := q.query(ctx, sql)
	return err
}

func verifyTable(ctx context.Context, q querier, in *input.Input, table string, dialect input.Dialect) error {
	rows, err := q.query(ctx, in.ChecksumQuery(table, dialect))
	if err != nil {
		return err
	}
	return in.Verify(rows)
}

// addKey builds the key of a table that is already filled.
func addKey(in *input.Input) string {
	if in.Unique {
		return fmt.Sprintf("ALTER TABLE target ADD PRIMARY KEY (%s)", keyList(in))
	}
	return fmt.Sprintf("CREATE INDEX target_key ON target (%s)", keyList(in))
}
