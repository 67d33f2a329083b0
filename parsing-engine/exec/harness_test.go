package exec

import (
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/vmihailenco/msgpack/v5"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/internal/spill"
	"ampsim/internal/types"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/syntax"
)

// cluster runs statements in memory, with the rows of its one table dealt to partitions by hash.
type cluster struct {
	session    plan.Session
	space      spill.Space
	table      *catalog.Table
	partitions []row.Batch
}

// clusters returns clusters of 1, 3 and 8 partitions that have run setup. The second spills often.
func clusters(t interface{ Fatal(...any) }, setup ...string) (all []*cluster) {
	for _, size := range []struct{ amps, budget int }{{1, 0}, {3, 1500}, {8, 0}} {
		c := &cluster{
			session: plan.Session{
				User: "me", Database: "db", HashMap: catalog.HashMap{AMPs: size.amps},
				Now: time.Date(2024, 2, 29, 13, 14, 15, 123456789, time.UTC),
			},
			space:      spill.Space{FS: vfs.NewMem(), Dir: "spill", Budget: size.budget},
			partitions: make([]row.Batch, size.amps),
		}
		for _, sql := range setup {
			if _, err := c.run(sql); err != nil {
				t.Fatal(sql, err)
			}
		}
		all = append(all, c)
	}
	return all
}

func (c *cluster) Table(name catalog.Name) (*catalog.Table, error) {
	if c.table == nil || c.table.Name.Key() != name.Key() {
		return nil, dberr.New(dberr.NoSuchObject, "No %s.", name)
	}
	return c.table, nil
}

// run returns a result as "a,b; c,d", with ? for NULL.
func (c *cluster) run(sql string) (string, error) {
	stmt, err := syntax.Parse(sql)
	if err != nil {
		return "", err
	}
	p, err := plan.Bind(stmt, c, c.session)
	switch p := p.(type) {
	case *plan.CreateTable:
		c.table = &p.Table
	case *plan.Insert:
		amp := c.ampOf(catalog.RowHash(rowhash.NewKeyer(c.table).Key(p.Row) >> 32))
		c.partitions[amp] = c.partitions[amp].Append(p.Row)
	case *plan.Query:
		return c.query(p)
	}
	return "", err
}

func (c *cluster) ampOf(h catalog.RowHash) int { return c.session.HashMap.Primary(h.Bucket()) }

func (c *cluster) query(q *plan.Query) (string, error) {
	var outputs []row.Reader
	for amp, partition := range c.partitions {
		if q.Table != nil && (q.Hash == nil || c.ampOf(*q.Hash) == amp) {
			rows, err := c.open(q.AMPStep, &partition)
			if err != nil {
				return "", err
			}
			defer rows.Close()
			outputs = append(outputs, rows)
		}
	}
	result, err := c.open(q.FinalStep, outputs...)
	if err != nil {
		return "", err
	}
	defer result.Close()
	var lines []string
	err = drain(result.Next, func(r row.Row) error {
		var cells []string
		for _, column := range q.Columns {
			var payload []byte
			text := "?"
			if payload, r = r.Cut(); payload != nil {
				text = string(types.AppendPlain(nil, column.Type, types.Decode(column.Type, payload)))
			}
			cells = append(cells, text)
		}
		lines = append(lines, strings.Join(cells, ",")+string(r))
		return nil
	})
	return strings.Join(lines, "; "), err
}

// open sends the step through msgpack first, as the BYNET would.
func (c *cluster) open(step plan.Step, inputs ...row.Reader) (*Rows, error) {
	var received plan.Step
	encoded, err := msgpack.Marshal(step)
	if err == nil {
		err = msgpack.Unmarshal(encoded, &received)
	}
	if err != nil {
		return nil, err
	}
	return Open(received, inputs, c.space)
}

func expectResults(t *testing.T, all []*cluster, cases map[string]string) {
	t.Helper()
	for sql, want := range cases {
		for _, c := range all {
			got, err := c.run(sql)
			if left, _ := c.space.FS.List(c.space.Dir); err != nil || got != want || len(left) > 0 {
				t.Errorf("%s on %d AMPs\n got %q, %v, leaving %v\nwant %q", sql, len(c.partitions), got, err, left, want)
				break
			}
		}
	}
}
