package demo

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The generator's fates must be what FastLoad's rules make of its records.
func TestFatesFollowFromTheRecords(t *testing.T) {
	const records = 110_000
	var input bytes.Buffer
	if err := writeRecords(&input, 1, records); err != nil {
		t.Fatal(err)
	}
	firstWithKey := map[string]string{}
	for i, line := range slices.Collect(strings.Lines(input.String())) {
		key, _, _ := strings.Cut(line, "|")
		want := loaded
		switch first, taken := firstWithKey[key]; {
		case strings.Contains(line, "-02-30"):
			want = badDate
		case first == line:
			want = duplicate
		case taken:
			want = keyClash
		default:
			firstWithKey[key] = line
		}
		if got := fateOf(int64(i + 1)); got != want {
			t.Fatalf("record %d, %q, has fate %d, and the rules give it %d", i+1, line, got, want)
		}
	}
}

func TestRollCatchesEveryKindOfWrongTable(t *testing.T) {
	const records = 30
	line := func(record int64) string { return string(appendRecord(nil, record)) }
	var right []string
	for record := int64(1); record <= records; record++ {
		if fateOf(record) == loaded {
			right = append(right, line(record))
		}
	}
	for _, test := range []struct {
		name, complaint string
		rows            []string
	}{
		{"right", "<nil>", right},
		{"lost", "missing", right[1:]},
		{"repeated", "twice", slices.Concat(right[1:], right[1:2])},
		{"changed", "should be", slices.Concat(right[1:], []string{right[0] + "0"})},
		{"bad date kept", "does not belong", slices.Concat(right, []string{line(7)})},
		{"clash won", "should be", []string{line(19)}},
		{"invented", "does not belong", slices.Concat(right, []string{line(records + 1)})},
	} {
		r := newRoll(records, loaded, takeCensus(records))
		err := func() error {
			for _, row := range test.rows {
				if err := r.callLine(leadingNumber([]byte(row)), []byte(row)); err != nil {
					return err
				}
			}
			return r.finish()
		}()
		if !strings.Contains(fmt.Sprint(err), test.complaint) {
			t.Errorf("%s: got %v, want %q", test.name, err, test.complaint)
		}
	}
}
