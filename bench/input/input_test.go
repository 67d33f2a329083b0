package input

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func generated(t *testing.T, shape Shape, seed int64) (*Input, []string) {
	t.Helper()
	in, err := Open(t.Context(), t.TempDir(), shape, seed, 2000/float64(shape.rows))
	if err != nil {
		t.Fatal(err)
	}
	return in, lines(t, in.Path)
}

func lines(t *testing.T, path string) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Collect(strings.Lines(string(text)))
}

// parse reads a line as a database would.
func parse(shape Shape, line string) (numbers []int64, valid bool) {
	for i, field := range strings.Split(strings.TrimSuffix(line, "\n"), "|") {
		var number int64
		switch kind := shape.Columns[i].Kind; {
		case field == "":
			number = nullNumber
		case kind == Text:
			number = int64(len(field))
		default:
			if _, err := time.Parse(time.DateOnly, field); kind == Date && err != nil {
				return nil, false
			}
			number, _ = strconv.ParseInt(strings.NewReplacer("-", "", ".", "").Replace(field), 10, 64)
		}
		numbers = append(numbers, number)
	}
	return numbers, true
}

func TestChecksumHoldsWhicheverRowKeepsAKey(t *testing.T) {
	for _, shape := range Shapes {
		in, records := generated(t, shape, 7)
		for range 2 {
			sum, seen := make(Checksum, len(in.want)), map[string]bool{}
			for _, line := range records {
				numbers, valid := parse(shape, line)
				if !valid {
					continue
				}
				if key := fmt.Sprint(numbers[:shape.KeyColumns]); !shape.Unique || !seen[key] {
					seen[key] = true
					sum[0]++
					for i, number := range numbers {
						sum.add(i, numbers[0], number)
					}
				}
			}
			if !slices.Equal(sum, in.want) {
				t.Errorf("%s: the file sums to %v, the generator to %v", shape.Name, sum, in.want)
			}
			slices.Reverse(records)
		}
	}
}

func TestDirtyShares(t *testing.T) {
	shape := Shapes[slices.IndexFunc(Shapes, func(s Shape) bool { return s.Dirty })]
	_, records := generated(t, shape, 1)
	counts, first := map[fate]float64{}, map[[2]int64]string{}
	for _, line := range records {
		numbers, valid := parse(shape, line)
		if !valid {
			counts[badDate]++
			continue
		}
		switch key := [2]int64(numbers); first[key] {
		case "":
			first[key] = line
		case line:
			counts[duplicate]++
		default:
			counts[clash]++
		}
	}
	for fate, share := range map[fate]float64{badDate: 0.05, duplicate: 0.05, clash: 0.01} {
		if want := share * float64(len(records)); math.Abs(counts[fate]-want) > 3*math.Sqrt(want) {
			t.Errorf("fate %d has %g records, want about %g", fate, counts[fate], want)
		}
	}
}

func TestShuffledHasTheSortedRows(t *testing.T) {
	_, sorted := generated(t, Shapes[0], 3)
	_, shuffled := generated(t, Shapes[1], 3)
	if slices.Equal(sorted, shuffled) {
		t.Error("the order is the same")
	}
	slices.Sort(sorted)
	slices.Sort(shuffled)
	if !slices.Equal(sorted, shuffled) {
		t.Error("the rows differ")
	}
}

func TestVerify(t *testing.T) {
	in := &Input{Columns: narrow, want: Checksum{1, 2, 3, 4}}
	for output, good := range map[string]bool{
		"1,2,3,4\n": true, "n,x,y,z\n1,2,3,4\n": true,
		"2,2,3,4\n": false, "1,2,3,5\n": false, "1,2,3\n": false, "": false,
	} {
		if err := in.Verify(output); (err == nil) != good {
			t.Errorf("Verify(%q) = %v", output, err)
		}
	}
}
