package oracle

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Columns is the table that Input is for. Its fields are named in_id, in_qty, in_placed and in_note.
const Columns = "id INTEGER NOT NULL, qty SMALLINT, placed DATE, note VARCHAR(250)"

// Index is a table's kind of primary index, in SQL.
type Index string

// The kinds of index.
const (
	UPI  Index = "UNIQUE PRIMARY INDEX (id)"
	NUPI Index = "PRIMARY INDEX (id)"
	NoPI Index = "NO PRIMARY INDEX"
)

// Input returns delimited records with every kind of dirt. The first is always bad, so error table 1 stays.
func Input(random *rand.Rand, records int) string {
	lines := make([]string, records)
	for i := range lines {
		fields := []string{
			strconv.Itoa(i), strconv.Itoa(random.IntN(2000) - 1000),
			time.Date(2026, 1, 1+random.IntN(365), 0, 0, 0, 0, time.UTC).Format(time.DateOnly), fmt.Sprintf("record %d %0200x", i+1, random.Uint64()),
		}
		switch dirt := random.IntN(60); {
		case i == 0 || dirt == 0:
			fields[2] = "2026-02-30"
		case dirt == 1:
			fields[0] = ""
		case dirt == 2:
			fields[0] += "x"
		case dirt == 3:
			fields[1] = "99999"
		case dirt == 4:
			fields[1] = ""
		case dirt == 5:
			fields = fields[:2]
		case dirt < 9:
			fields[0] = strconv.Itoa(random.IntN(records))
		case dirt < 12:
			fields = []string{lines[random.IntN(i)]}
		}
		lines[i] = strings.Join(fields, "|")
	}
	return strings.Join(lines, "\n") + "\n"
}

// Load is the end of a job. Errors has the field's name and the record, in hexadecimal.
type Load struct {
	Table, Errors, Violations   Rows
	read, duplicates, malformed int
}

// Expect takes the records in order, so the earliest keeps a unique key.
func Expect(input string, index Index) (l Load) {
	owners, stored := map[string]bool{}, map[string]bool{}
	for line := range strings.SplitSeq(strings.TrimSuffix(input, "\n"), "\n") {
		l.read++
		fields := strings.Split(line, "|")
		switch row := strings.Join(fields, ","); {
		case len(fields) < 4:
			l.malformed++
		case badField(fields) != "":
			l.Errors = append(l.Errors, fmt.Sprintf("%s,%X", badField(fields), parcel(fields)))
		case index != NoPI && stored[row]:
			l.duplicates++
		case index == UPI && owners[fields[0]]:
			l.Violations = append(l.Violations, row)
		default:
			l.Table, owners[fields[0]], stored[row] = append(l.Table, row), true, true
		}
	}
	return l
}

// parcel is a record as it is sent: a bit for each NULL, and then each field after its length.
func parcel(fields []string) []byte {
	sent := []byte{0}
	for i, field := range fields {
		if field == "" {
			sent[0] |= 0x80 >> i
		}
		sent = append(append(sent, byte(len(field)), 0), field...)
	}
	return sent
}

func badField(fields []string) string {
	if _, err := strconv.ParseInt(fields[0], 10, 32); err != nil {
		return "in_id"
	}
	if _, err := strconv.ParseInt(fields[1], 10, 16); err != nil && fields[1] != "" {
		return "in_qty"
	}
	if _, err := time.Parse(time.DateOnly, fields[2]); err != nil {
		return "in_placed"
	}
	return ""
}

// Reported is whether a FastLoad log got as far as the job's totals.
func Reported(log string) bool { return strings.Contains(log, "Total Duplicate Rows") }

var total = regexp.MustCompile(`Total ([A-Z][\w ]*?) *= +(\d+)`)

// CheckLog compares the totals in a FastLoad log. One that it leaves out is zero.
func (l Load) CheckLog(log string) error {
	got := map[string]int{}
	for _, match := range total.FindAllStringSubmatch(log, -1) {
		got[match[1]], _ = strconv.Atoi(match[2])
	}
	for label, want := range map[string]int{
		"Records Read": l.read, "Error Table 1": len(l.Errors), "Error Table 2": len(l.Violations),
		"Inserts Applied": len(l.Table), "Duplicate Rows": l.duplicates, "Malformed Records Skipped": l.malformed,
	} {
		if got[label] != want {
			return fmt.Errorf("the log's Total %s is %d, and the input makes it %d", label, got[label], want)
		}
	}
	return nil
}
