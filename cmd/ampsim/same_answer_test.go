package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// tableKind is a table's definition, and the rules that follow from it.
type tableKind struct {
	name, kind, index           string
	uniqueKeys, keepsDuplicates bool
}

var tableKinds = []tableKind{
	{name: "upi", kind: "SET", index: "UNIQUE PRIMARY INDEX (id)", uniqueKeys: true},
	{name: "nupi", kind: "SET", index: "PRIMARY INDEX (id)"},
	{name: "multi", kind: "MULTISET", index: "PRIMARY INDEX (tag, placed)"},
	{name: "nopi", kind: "MULTISET", index: "NO PRIMARY INDEX", keepsDuplicates: true},
}

// dirtyRecord is a line of input, and what it means.
type dirtyRecord struct {
	line string
	// key and row are as a query prints them. badField is set instead if the record cannot be converted.
	key, row, badField string
	malformed          bool
}

// dirtyInput draws from few values, so that keys clash and rows repeat, and spells equal values in several ways.
func dirtyInput(random *rand.Rand) []dirtyRecord {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	records := make([]dirtyRecord, []int{3, 300, 12_000}[random.IntN(3)]+random.IntN(100))
	keys := 1 + random.IntN(len(records))
	for i := range records {
		id, tag, date, units := random.IntN(keys), pick("", "a", "b", "é"), pick("", "2024-02-29"), random.IntN(2)
		fields := []string{fmt.Sprintf(pick("%d", "%06d", " %d", "+%d"), id), tag, date, fmt.Sprintf(pick("%d.5", "%d.50", "0%d.500"), units)}
		r := dirtyRecord{key: strconv.Itoa(id), row: fmt.Sprintf("%d,%s,%s,%d.50", id, tag, date, units)}
		switch random.IntN(40) {
		case 0:
			fields[0], r.badField = pick("", "x1", "99999999999"), "id"
		case 1:
			fields[2], r.badField = pick("2023-02-29", "soon"), "placed"
		case 2:
			fields[3], r.badField = pick("1000", "1.2.3"), "amount"
		case 3:
			fields, r.malformed = fields[:2], true
		}
		r.line = strings.Join(fields, "|")
		records[i] = r
	}
	return records
}

// outcome is all that a load leaves, each part as sorted lines.
type outcome map[string][]string

// model applies FastLoad's rules to the records, one at a time.
func model(table tableKind, records []dirtyRecord) outcome {
	var rows, errors, violations, rejects []string
	duplicates, malformed := 0, 0
	stored, taken := map[string]bool{}, map[string]bool{}
	for i, r := range records {
		switch {
		case r.malformed:
			malformed++
		case r.badField != "":
			errors = append(errors, r.badField)
		case stored[r.row] && !table.keepsDuplicates:
			duplicates++
			continue
		case taken[r.key] && table.uniqueKeys:
			violations = append(violations, r.row)
		default:
			rows, stored[r.row], taken[r.key] = append(rows, r.row), true, true
			continue
		}
		rejects = append(rejects, strconv.Itoa(i+1))
	}
	totals := []string{
		fmt.Sprint("Records Read ", len(records)), fmt.Sprint("Inserts Applied ", len(rows)), fmt.Sprint("Duplicate Rows ", duplicates),
		fmt.Sprint("Error Table 1 ", len(errors)), fmt.Sprint("Error Table 2 ", len(violations)),
	}
	if malformed > 0 {
		totals = append(totals, fmt.Sprint("Malformed Records Skipped ", malformed))
	}
	return outcome{"totals": totals, "rows": rows, "errors": errors, "violations": violations, "rejects": rejects}
}

// testCluster runs commands against a cluster that lasts as long as its test.
type testCluster struct {
	work string
	amps int
}

func (c testCluster) run(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "ampsim", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = c.work, strings.NewReader(stdin), &stderr
	cmd.Env = append(sandbox(c.work), fmt.Sprint("AMPSIM_AMPS=", c.amps), "GOCOVERDIR="+os.Getenv("GOCOVERDIR"))
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("ampsim %q: %v\n%s%s", args, err, stdout, &stderr)
	}
	return string(stdout)
}

// csv returns the lines of a result, without its heading.
func (c testCluster) csv(t *testing.T, args ...string) []string {
	lines := strings.Split(c.run(t, "", append(args, "--format", "csv")...), "\n")
	return lines[1 : len(lines)-1]
}

const dirtyScript = `LOGON x/d,d;
CREATE %[2]s TABLE %[1]s (id INTEGER NOT NULL, tag VARCHAR(2), placed DATE FORMAT 'YYYY-MM-DD', amount DECIMAL(5,2)) %[3]s;
SET RECORD VARTEXT "|" NOSTOP;
DEFINE id (VARCHAR(12)), tag (VARCHAR(4)), placed (VARCHAR(10)), amount (VARCHAR(8)) FILE=input;
BEGIN LOADING %[1]s ERRORFILES %[1]s_et, %[1]s_uv CHECKPOINT %[4]d NODROP;
INSERT INTO %[1]s VALUES (:id, :tag, :placed, :amount);
END LOADING;`

var totalLine = regexp.MustCompile(`(?m)^ +Total (.*?) += +(\d+)`)

func (c testCluster) load(t *testing.T, name string, table tableKind, records []dirtyRecord, checkpoint int) outcome {
	var input bytes.Buffer
	for _, r := range records {
		fmt.Fprintln(&input, r.line)
	}
	if err := os.WriteFile(filepath.Join(c.work, "input"), input.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	log := c.run(t, fmt.Sprintf(dirtyScript, name, table.kind, table.index, checkpoint), "fastload")
	c.run(t, "", "verify", "d."+name)
	got := outcome{
		"rows":       c.csv(t, "sql", "SELECT * FROM d."+name),
		"errors":     c.csv(t, "sql", "SELECT ErrorFieldName FROM d."+name+"_et"),
		"violations": c.csv(t, "sql", "SELECT * FROM d."+name+"_uv"),
	}
	for _, total := range totalLine.FindAllStringSubmatch(log, -1) {
		got["totals"] = append(got["totals"], total[1]+" "+total[2])
	}
	for _, reject := range c.csv(t, "rejects", "d."+name) {
		got["rejects"] = append(got["rejects"], strings.Split(reject, ",")[1])
	}
	return got
}

// TestSameAnswerForAnyNumberOfAMPs holds clusters of three sizes to one model, on the same seeded inputs.
func TestSameAnswerForAnyNumberOfAMPs(t *testing.T) {
	t.Parallel()
	const seeds = 4
	for _, amps := range []int{1, 3, 8} {
		t.Run(fmt.Sprint(amps, "_AMPs"), func(t *testing.T) {
			t.Parallel()
			cluster := testCluster{t.TempDir(), amps}
			defer tearDown(t, cluster.work)
			for seed := range uint64(seeds) {
				for kind, table := range tableKinds {
					name := fmt.Sprint(table.name, "_seed", seed)
					t.Run(name, func(t *testing.T) {
						random := rand.New(rand.NewPCG(seed, uint64(kind)))
						records := dirtyInput(random)
						got := cluster.load(t, name, table, records, 1+random.IntN(len(records)))
						for part, want := range model(table, records) {
							compareLines(t, part, got[part], want)
						}
					})
				}
			}
		})
	}
}

func compareLines(t *testing.T, part string, got, want []string) {
	t.Helper()
	slices.Sort(got)
	slices.Sort(want)
	for len(got) > 0 && len(want) > 0 && got[0] == want[0] {
		got, want = got[1:], want[1:]
	}
	if len(got)+len(want) > 0 {
		t.Errorf("%s differ from the model's, starting at %q where it has %q", part, got[:min(3, len(got))], want[:min(3, len(want))])
	}
}
