// Package tpch generates tables in the shape of TPC-H's, and holds its 22 queries in Teradata's dialect.
// The data is not dbgen's, so its answers compare only with a peer's on the same files.
package tpch

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

//go:embed queries.sql
var queries string

// Queries returns them in order.
func Queries() []string { return strings.Split(strings.TrimSpace(queries), "\n\n") }

// Table is one of the eight. Its file is pipe-delimited.
type Table struct {
	Name, Key string
	// Columns are each a name and a type.
	Columns []string
	Path    string
}

func newTable(name, key, columns string) *Table {
	columns = strings.NewReplacer("money", "DECIMAL(15,2)", "text", "VARCHAR(60)").Replace(columns)
	return &Table{Name: name, Key: key, Columns: strings.Split(columns, ", ")}
}

type generator struct {
	*rand.Rand
	files                               map[string]*bufio.Writer
	suppliers, parts, customers, orders int
}

// Generate writes the tables into dir. Scale 1 has about 6,000,000 rows of lineitem.
func Generate(dir string, scale float64, seed int64) (tables []*Table, err error) {
	tables = []*Table{
		newTable("region", "r_regionkey", "r_regionkey INTEGER, r_name text, r_comment text"),
		newTable("nation", "n_nationkey", "n_nationkey INTEGER, n_name text, n_regionkey INTEGER, n_comment text"),
		newTable("supplier", "s_suppkey", "s_suppkey INTEGER, s_name text, s_address text, s_nationkey INTEGER, s_phone CHAR(15), s_acctbal money, s_comment text"),
		newTable("customer", "c_custkey", "c_custkey INTEGER, c_name text, c_address text, c_nationkey INTEGER, c_phone CHAR(15), c_acctbal money, c_comment text, c_mktsegment CHAR(10)"),
		newTable("part", "p_partkey", "p_partkey INTEGER, p_name text, p_mfgr text, p_brand CHAR(10), p_type text, p_size INTEGER, p_container CHAR(10), p_retailprice money, p_comment text"),
		newTable("partsupp", "ps_partkey, ps_suppkey", "ps_partkey INTEGER, ps_suppkey INTEGER, ps_availqty INTEGER, ps_supplycost money, ps_comment text"),
		newTable("orders", "o_orderkey", "o_orderkey INTEGER, o_custkey INTEGER, o_orderstatus CHAR(1), o_totalprice money, o_orderdate DATE, "+
			"o_orderpriority text, o_clerk text, o_shippriority INTEGER, o_comment text"),
		newTable("lineitem", "l_orderkey, l_linenumber", "l_orderkey INTEGER, l_linenumber INTEGER, l_partkey INTEGER, l_suppkey INTEGER, l_quantity money, "+
			"l_extendedprice money, l_discount money, l_tax money, l_returnflag CHAR(1), l_linestatus CHAR(1), l_shipdate DATE, l_commitdate DATE, "+
			"l_receiptdate DATE, l_shipinstruct text, l_shipmode text, l_comment text"),
	}
	times := func(n float64) int { return max(8, int(n*scale)) }
	g := generator{rand.New(rand.NewPCG(uint64(seed), 0)), map[string]*bufio.Writer{}, times(10e3), times(200e3), times(150e3), times(1.5e6)}
	for _, t := range tables {
		t.Path = filepath.Join(dir, t.Name+".txt")
		file, createErr := os.Create(t.Path)
		if createErr != nil {
			return nil, createErr
		}
		g.files[t.Name] = bufio.NewWriter(file)
		defer func() { err = errors.Join(err, g.files[t.Name].Flush(), file.Close()) }()
	}
	g.places()
	g.stock()
	for key := range g.orders {
		g.order(key + 1)
	}
	return tables, nil
}

func (g generator) row(table, format string, values ...any) {
	fmt.Fprintf(g.files[table], format+"\n", values...) // Flush reports the error
}

func (g generator) between(low, high int) int { return low + g.IntN(high-low+1) }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) words(count int, from []string) string {
	picked := make([]string, count)
	for i := range picked {
		picked[i] = g.pick(from...)
	}
	return strings.Join(picked, " ")
}

var (
	prose   = strings.Fields("special requests customer complaints crate depot late early sealed urgent weekly bulk waits ships near after")
	colours = strings.Fields("almond azure beige coral cream forest green ivory khaki lemon linen navy olive peach plum rose sienna tan violet")
	regions = []string{"AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST"}
	// nations has five for each region.
	nations = strings.Split("ALGERIA,ETHIOPIA,KENYA,MOROCCO,MOZAMBIQUE,ARGENTINA,BRAZIL,CANADA,PERU,UNITED STATES,INDIA,INDONESIA,JAPAN,CHINA,VIETNAM,"+
		"FRANCE,GERMANY,ROMANIA,RUSSIA,UNITED KINGDOM,EGYPT,IRAN,IRAQ,JORDAN,SAUDI ARABIA", ",")
)

func (g generator) comment() string { return g.words(g.between(2, 5), prose) }

func cents(n int) string { return fmt.Sprintf("%.2f", float64(n)/100) }

func (g generator) places() {
	for key, name := range regions {
		g.row("region", "%d|%s|%s", key, name, g.comment())
	}
	for key, name := range nations {
		g.row("nation", "%d|%s|%d|%s", key, name, key/5, g.comment())
	}
	party := func(title string, key int) string {
		nation := g.IntN(len(nations))
		return fmt.Sprintf("%d|%s#%09d|%d %s road|%d|%d-%d-%d-%d|%s|%s", key, title, key, g.IntN(999), g.pick(colours...), nation,
			nation+10, g.between(100, 999), g.between(100, 999), g.between(1000, 9999), cents(g.between(-99999, 999999)), g.comment())
	}
	for key := range g.suppliers {
		g.row("supplier", "%s", party("Supplier", key+1))
	}
	for key := range g.customers {
		g.row("customer", "%s|%s", party("Customer", key+1), g.pick("AUTOMOBILE", "BUILDING", "FURNITURE", "MACHINERY", "HOUSEHOLD"))
	}
}

func price(part int) int { return 90000 + part/10%20001 + 100*(part%1000) }

// supplier returns one of a part's four.
func (g generator) supplier(part, which int) int {
	return (part+part/g.suppliers+which*(g.suppliers/4))%g.suppliers + 1
}

func (g generator) stock() {
	for part := 1; part <= g.parts; part++ {
		maker := g.between(1, 5)
		g.row("part", "%d|%s|Manufacturer#%d|Brand#%[3]d%d|%s %s %s|%d|%s %s|%s|%s", part, g.words(3, colours), maker, g.between(1, 5),
			g.pick("STANDARD", "SMALL", "MEDIUM", "LARGE", "ECONOMY", "PROMO"), g.pick("ANODIZED", "BURNISHED", "PLATED", "POLISHED", "BRUSHED"),
			g.pick("TIN", "NICKEL", "BRASS", "STEEL", "COPPER"), g.between(1, 50), g.pick("SM", "LG", "MED", "JUMBO", "WRAP"),
			g.pick("CASE", "BOX", "BAG", "JAR", "PKG", "PACK", "CAN", "DRUM"), cents(price(part)), g.comment())
		for which := range 4 {
			g.row("partsupp", "%d|%d|%d|%s|%s", part, g.supplier(part, which), g.between(1, 9999), cents(g.between(100, 100000)), g.comment())
		}
	}
}

// today is 1995-06-17, as a day's number.
const today = 1263

func date(day int) string {
	return time.Date(1992, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

func (g generator) order(key int) {
	placed, total, status := g.IntN(2406), 0, ""
	for line := range g.between(1, 7) {
		part, quantity, shipped := g.between(1, g.parts), g.between(1, 50), placed+g.between(1, 121)
		received, returned, state := shipped+g.between(1, 30), "N", "F"
		if received <= today {
			returned = g.pick("R", "A")
		} else if shipped > today {
			state = "O"
		}
		if total += quantity * price(part); status == "" {
			status = state
		} else if status != state {
			status = "P"
		}
		g.row("lineitem", "%d|%d|%d|%d|%d|%s|0.%02d|0.%02d|%s|%s|%s|%s|%s|%s|%s|%s", key, line+1, part, g.supplier(part, g.IntN(4)), quantity,
			cents(quantity*price(part)), g.IntN(11), g.IntN(9), returned, state, date(shipped), date(placed+g.between(30, 90)), date(received),
			g.pick("DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"), g.pick("REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"), g.comment())
	}
	customer := 3*g.IntN(g.customers/3) + g.between(1, 2) // a third of them never order
	g.row("orders", "%d|%d|%s|%s|%s|%s|Clerk#%09d|0|%s", key, customer, status, cents(total), date(placed),
		g.pick("1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"), g.IntN(1000), g.comment())
}
