package parsingengine_test

import (
	"ampsim/internal/dberr"
	"ampsim/loaders/query"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestDialect runs testdata/dialect/*.sql on every shape of cluster. testdata/README.md describes their layout.
func TestDialect(t *testing.T) {
	files, err := filepath.Glob("../testdata/dialect/*.sql")
	if err != nil || len(files) == 0 {
		t.Fatal("no files", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			for _, shape := range shapes {
				if start(t, shape.amps, shape.memory).play(string(text)); t.Failed() {
					t.Fatalf("on %d AMPs", shape.amps)
				}
			}
		})
	}
}

// paragraph is a request, and the lines that say what it must give.
var paragraph = regexp.MustCompile(`(?m)^([A-Za-z(@].*(?:\n[ \t].*)*)((?:\n[=!~#].*)*)`)

func (c *cluster) play(text string) {
	for _, match := range paragraph.FindAllStringSubmatch(text, -1) {
		if user, switches := strings.CutPrefix(match[1], "@ "); switches {
			c.logon(user)
		} else {
			c.expect(match[1], strings.Split(match[2], "\n")[1:]...)
		}
	}
	c.logon("dbc")
	var report strings.Builder
	if err := query.Verify(c.t.Context(), c.Session, "", &report); err != nil {
		c.t.Error(err, report.String())
	}
	for _, disk := range c.disks {
		if left, _ := disk.List("data/spill"); len(left) > 0 {
			c.t.Error("spill files are left:", left)
		}
	}
}

func (c *cluster) expect(sql string, expectations ...string) {
	var a answer
	count, err := c.Execute(c.t.Context(), sql, &a)
	got := strings.Join(a.rows, "; ")
	if err != nil {
		got = err.Error()
	}
	if err != nil && (len(expectations) == 0 || expectations[0][0] != '!') {
		c.t.Errorf("%s\n got %v", sql, err)
		return
	}
	for _, line := range expectations {
		var met bool
		switch want := line[min(2, len(line)):]; line[0] {
		case '=':
			met = got == want
		case '!':
			met = err != nil && fmt.Sprint(int(dberr.CodeOf(err))) == want
		case '#':
			met, got = fmt.Sprint(count) == want, fmt.Sprint(count)
		default:
			met = regexp.MustCompile(want).MatchString(strings.ReplaceAll(got, "; ", " "))
		}
		if !met {
			c.t.Errorf("%s\n got %s\nwant %s", sql, got, line)
		}
	}
}
