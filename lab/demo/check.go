package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/ledger"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/loaders/session"
)

// census counts the records that meet each fate.
type census [fates]int64

func takeCensus(records int64) (c census) {
	for record := range records {
		c[fateOf(record+1)]++
	}
	return c
}

// checkLog compares the totals in FastLoad's log with the generator's.
func checkLog(log []byte, records int64, want census) error {
	var wrong []error
	for label, count := range map[string]int64{
		"Total Records Read": records, "Total Inserts Applied": want[loaded], "Total Duplicate Rows": want[duplicate],
		"Total Error Table 1": want[badDate], "Total Error Table 2": want[keyClash],
	} {
		if !regexp.MustCompile(fmt.Sprintf(`%s += +%d\s`, label, count)).Match(log) {
			wrong = append(wrong, fmt.Errorf("the log should give %s as %d", label, count))
		}
	}
	return errors.Join(wrong...)
}

// checkTables reads back all that the load stored, and compares it with what the generator made.
func checkTables(ctx context.Context, s *session.Session, records int64, want census) error {
	return errors.Join(
		checkRows(ctx, s, "SELECT * FROM demo.orders", newRoll(records, loaded, want), func(r *roll, line []byte) error {
			return r.callLine(leadingNumber(line), line)
		}),
		checkRows(ctx, s, "SELECT * FROM demo.orders_uv", newRoll(records, keyClash, want), func(r *roll, line []byte) error {
			return r.callLine(leadingNumber(line)+1, line)
		}),
		checkRows(ctx, s, "SELECT DataParcel FROM demo.orders_et", newRoll(records, badDate, want), func(r *roll, parcel []byte) error {
			line := lineOf(parcel)
			return r.callLine(leadingNumber(line), line)
		}),
		checkRejects(ctx, s, records),
	)
}

// lineOf turns an error table's parcel back into a record. It is a byte of NULL indicators, then
// each field after its length in two bytes, of which the second is 0 here.
func lineOf(parcel []byte) []byte {
	var fields [][]byte
	for rest := parcel[min(1, len(parcel)):]; len(rest) >= 2; {
		end := min(2+int(rest[0]), len(rest))
		fields, rest = append(fields, rest[2:end]), rest[end:]
	}
	return bytes.Join(fields, []byte("|"))
}

func leadingNumber(line []byte) int64 {
	digits, _, _ := bytes.Cut(line, []byte("|"))
	n, _ := strconv.ParseInt(string(digits), 10, 64) // 0 is no record's number
	return n
}

// roll calls the records of one fate: each must answer once, and no other may.
type roll struct {
	fate             fate
	records, missing int64
	answered         []uint64
	expected         []byte
}

func newRoll(records int64, f fate, want census) *roll {
	return &roll{fate: f, records: records, missing: want[f], answered: make([]uint64, records/64+1)}
}

func (r *roll) callLine(record int64, line []byte) error {
	if record < 1 || record > r.records || fateOf(record) != r.fate {
		return fmt.Errorf("%q does not belong there", line)
	}
	if r.expected = appendRecord(r.expected[:0], record); !bytes.Equal(line, r.expected) {
		return fmt.Errorf("%q should be %q", line, r.expected)
	}
	word, bit := &r.answered[record/64], uint64(1)<<(record%64)
	if *word&bit != 0 {
		return fmt.Errorf("%q is there twice", line)
	}
	*word |= bit
	r.missing--
	return nil
}

func (r *roll) finish() error {
	if r.missing > 0 {
		return fmt.Errorf("%d rows are missing", r.missing)
	}
	return nil
}

func checkRows(ctx context.Context, s *session.Session, sql string, r *roll, call func(*roll, []byte) error) error {
	if r.missing == 0 {
		return nil // FastLoad drops an empty error table
	}
	_, err := s.Execute(ctx, sql, &lineSink{each: func(line []byte) error { return call(r, line) }})
	if err == nil {
		err = r.finish()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", sql, err)
	}
	return nil
}

// lineSink spells each row as the input did.
type lineSink struct {
	each    func(line []byte) error
	columns []bynet.Column
	line    []byte
}

func (l *lineSink) Columns(columns []bynet.Column) error {
	l.columns = columns
	return nil
}

func (l *lineSink) Row(r row.Row) error {
	l.line = l.line[:0]
	for _, column := range l.columns {
		var payload []byte
		if payload, r = r.Cut(); column.Type.IsBytes() {
			l.line = append(l.line, payload...)
		} else {
			l.line = types.AppendPlain(l.line, column.Type, types.Decode(column.Type, payload))
		}
		l.line = append(l.line, '|')
	}
	return l.each(l.line[:len(l.line)-1])
}

// checkRejects requires the list of rejects to name the bad dates and the key clashes, in order.
func checkRejects(ctx context.Context, s *session.Session, records int64) error {
	var due int64
	advance := func() {
		for due++; fateOf(due) != badDate && fateOf(due) != keyClash; {
			due++
		}
	}
	advance()
	err := s.Rejects(ctx, catalog.Name{Database: "demo", Table: "orders"}, func(_ string, r ledger.Reject) error {
		if r.Position.Record() != due {
			return fmt.Errorf("the rejects name record %d where %d is due", r.Position.Record(), due)
		}
		advance()
		return nil
	})
	if err == nil && due <= records {
		return fmt.Errorf("the rejects leave out record %d", due)
	}
	return err
}
