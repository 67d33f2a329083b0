package syntax

import "math"

// Window is what follows OVER.
type Window struct {
	Partition []Expr
	Order     []OrderItem
	Frame     *Frame
}

// Frame is ROWS BETWEEN, as offsets from the current row.
type Frame struct {
	Start int64 `msgpack:"start"`
	End   int64 `msgpack:"end"`
}

// Unbounded is an offset past any partition's end.
const Unbounded = math.MaxInt64 / 2

// maxFrameOffset is Teradata's limit.
const maxFrameOffset = 4096

func (p parser) window() *Window {
	w := &Window{}
	if p.Expect("("); p.Accept("PARTITION BY") {
		w.Partition = list(p, p.expr)
	}
	if p.Accept("ORDER BY") {
		w.Order = list(p, p.orderItem)
	}
	p.refuse("RESET WHEN")
	p.foreign("RANGE", "write ROWS")
	if pos := p.Pos(); p.Accept("ROWS") {
		between := p.Accept("BETWEEN")
		if w.Frame = (&Frame{Start: p.offset()}); between {
			p.Expect("AND")
			w.Frame.End = p.offset()
		}
		if w.Frame.Start > w.Frame.End || w.Frame.Start == Unbounded || w.Frame.End == -Unbounded {
			p.Errorf(pos, "the rows of the window end before they start")
		}
	}
	p.Expect(")")
	return w
}

func (p parser) offset() int64 {
	if p.Accept("CURRENT ROW") {
		return 0
	}
	rows := int64(Unbounded)
	if !p.Accept("UNBOUNDED") {
		rows = int64(p.ExpectInt("the number of rows", 0, maxFrameOffset))
	}
	if p.ExpectAny("PRECEDING", "FOLLOWING") == "PRECEDING" {
		return -rows
	}
	return rows
}
