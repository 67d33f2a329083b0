package demo

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"time"
)

// script takes the records between checkpoints and the input's path.
const script = `LOGON ampsim/demo,demo;
CREATE TABLE demo.orders (order_id INTEGER NOT NULL, customer VARCHAR(20),
  placed DATE FORMAT 'YYYY-MM-DD', amount DECIMAL(9,2))
  UNIQUE PRIMARY INDEX (order_id);
SET RECORD VARTEXT "|";
DEFINE order_id (VARCHAR(10)), customer (VARCHAR(20)),
  placed (VARCHAR(10)), amount (VARCHAR(10)) FILE='%[2]s';
BEGIN LOADING demo.orders ERRORFILES demo.orders_et, demo.orders_uv
  CHECKPOINT %[1]d;
INSERT INTO demo.orders VALUES (:order_id, :customer, :placed, :amount);
END LOADING;
LOGOFF;
`

// fate is where FastLoad's rules send a record. Each record is built to meet its fate.
type fate int

const (
	loaded    fate = iota
	badDate        // to error table 1
	duplicate      // of the record before it, and so only counted
	keyClash       // with the record before it, and so to error table 2
	fates
)

// fateOf spoils a few records near the start, for the smallest runs, and then at a steady rate.
// No two of them are neighbours.
func fateOf(record int64) fate {
	switch {
	case record%25_000 == 7:
		return badDate
	case record%20_000 == 13:
		return duplicate
	case record%50_000 == 19:
		return keyClash
	}
	return loaded
}

var (
	customers = []string{"Okafor", "Lindqvist", "Müller", "Tanaka", "O'Brien", "Haddad", "Nguyễn", "Silva"}
	dates     = func() (days [1024]string) {
		for i := range days {
			days[i] = time.Date(2023, time.January, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		}
		return days
	}()
)

// appendRecord appends a record without its line end. Each field is spelled as a query returns it.
func appendRecord(line []byte, record int64) []byte {
	key, content := record, record
	switch fateOf(record) {
	case duplicate:
		key, content = record-1, record-1
	case keyClash:
		key = record - 1
	}
	mixed := uint64(content) * 0x9E3779B97F4A7C15 >> 24
	date := dates[mixed>>3%uint64(len(dates))]
	if fateOf(record) == badDate {
		date = "2025-02-30"
	}
	cents := content * 7919 % 1_000_000 // differs between neighbours
	line = strconv.AppendInt(line, key, 10)
	line = append(append(append(line, '|'), customers[mixed%uint64(len(customers))]...), '|')
	line = strconv.AppendInt(append(append(line, date...), '|'), 1+cents/100, 10)
	return append(line, '.', byte('0'+cents/10%10), byte('0'+cents%10))
}

// writeRecords writes the records from first to last.
func writeRecords(w io.Writer, first, last int64) error {
	out := bufio.NewWriterSize(w, 64<<10)
	for record := first; record <= last; record++ {
		if _, err := out.Write(append(appendRecord(out.AvailableBuffer(), record), '\n')); err != nil {
			return fmt.Errorf("feeding record %d: %w", record, err)
		}
	}
	return out.Flush()
}
