package input

import (
	"fmt"
	"strconv"
	"strings"
)

// Checksum is the row count and then a sum for each column. Every value stands as a number (cents, yyyymmdd,
// a text's length), weighted by its row's key so that a value in the wrong row shows.
type Checksum []int64

const (
	weights    = 97
	modulus    = 1_000_003 // keeps the sums within 64 bits at any scale
	nullNumber = modulus - 1
)

func (c Checksum) add(column int, key, number int64) {
	c[1+column] += number * (key%weights + 1) % modulus
}

// Dialect is how a system spells the parts of the checksum.
type Dialect struct {
	// Number turns the column %[1]s into the 64-bit integer that stands for it.
	Number map[Kind]string
	// Mod is the remainder operator.
	Mod string
}

// ChecksumQuery computes the checksum of a table in SQL.
func (s Shape) ChecksumQuery(table string, d Dialect) string {
	sums := []string{"COUNT(*)"}
	weight := fmt.Sprintf("((%s %s %d) + 1)", s.Columns[0].Name, d.Mod, weights)
	for _, column := range s.Columns {
		number := fmt.Sprintf(d.Number[column.Kind], column.Name)
		sums = append(sums, fmt.Sprintf("SUM((COALESCE(%s, %d) * %s) %s %d)", number, nullNumber, weight, d.Mod, modulus))
	}
	return "SELECT " + strings.Join(sums, ", ") + " FROM " + table
}

// Verify compares the output of ChecksumQuery, whose last line is the comma-separated row, with the generator's.
func (in *Input) Verify(output string) error {
	output = strings.TrimSpace(output)
	fields := strings.Split(output[strings.LastIndexByte(output, '\n')+1:], ",")
	if len(fields) != len(in.want) {
		return fmt.Errorf("the checksum has %d fields, want %d: %q", len(fields), len(in.want), output)
	}
	for i, want := range in.want {
		if fields[i] == strconv.FormatInt(want, 10) {
			continue
		}
		if i == 0 {
			return fmt.Errorf("the table has %s rows, want %d", fields[i], want)
		}
		return fmt.Errorf("the checksum of %s is %s, want %d", in.Columns[i-1].Name, fields[i], want)
	}
	return nil
}
