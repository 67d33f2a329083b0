// Package expr binds expressions to types and cells, and evaluates them over rows.
package expr

import (
	"errors"
	"reflect"

	"github.com/vmihailenco/msgpack/v5"

	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

// Op is what an expression does. Besides these, it is a syntax.Operator or the name of a function.
type Op string

// The operations that the syntax has no name for, and the aggregates.
const (
	opCell         Op = "cell"
	opConstant     Op = "constant"
	opCast         Op = "cast"
	opExplicitCast Op = "explicit cast"
	opCase         Op = "case" // condition, result, condition, result … and the ELSE result
	opCoalesce     Op = "COALESCE"
	opTryCast      Op = "TRYCAST"
	opExact        Op = "exact"
	opRandom       Op = "RANDOM"
	opWindow       Op = "window"
	// Subquery stands for what the planner works out with a join. Its Cell tells the planner which.
	Subquery Op = "subquery"

	Count Op = "COUNT"
	Sum   Op = "SUM"
	Min   Op = "MIN"
	Max   Op = "MAX"
)

// Expr is a typed expression over the cells of a row. It never changes once made, so trees share
// their parts. A condition is 1, 0 or NULL.
type Expr struct {
	Node
	Args []*Expr
	// below counts the nodes under this one, shared ones each time.
	below int
}

// Node is an expression without its arguments.
type Node struct {
	Op   Op         `msgpack:"op"`
	Type types.Type `msgpack:"type"`
	// Cell is the position of the cell to read.
	Cell     int     `msgpack:"cell,omitempty"`
	Constant row.Row `msgpack:"constant,omitempty"`
	// Modifier is DISTINCT in an aggregate, the field of EXTRACT, or the side of TRIM.
	Modifier string           `msgpack:"modifier,omitempty"`
	Rules    types.Rules      `msgpack:"rules,omitempty"`
	HashMap  *catalog.HashMap `msgpack:"hash_map,omitempty"`
	// Partitions is the highest value of RANGE_N or CASE_N.
	Partitions int               `msgpack:"-"`
	Window     *Window           `msgpack:"-"`
	Identity   *catalog.Identity `msgpack:"identity,omitempty"`
}

// With returns the expression that applies the node to args.
func (n Node) With(args ...*Expr) *Expr {
	e := &Expr{Node: n}
	for _, arg := range args {
		e.Args, e.below = append(e.Args, arg), e.below+arg.Size()
	}
	return e
}

// Cell returns the expression that reads a row's cell.
func Cell(position int, t types.Type) *Expr { return Node{Op: opCell, Type: t, Cell: position}.With() }

// Constant returns the expression for a value that fits t.
func Constant(t types.Type, v types.Value) *Expr {
	return Node{Op: opConstant, Type: t, Constant: types.Append(nil, t, v)}.With()
}

// Size returns the number of nodes in e, with shared ones counted each time.
func (e *Expr) Size() int { return 1 + e.below }

// IsCell reports whether e only reads a cell.
func (e *Expr) IsCell() bool { return e.Op == opCell }

// Value returns the value of e, if it is a constant.
func (e *Expr) Value() (v types.Value, constant bool) {
	payload, _ := e.Constant.Cut()
	return types.Decode(e.Type, payload), e.Op == opConstant
}

// IsAggregate reports whether e is Count, Sum, Min or Max.
func (e *Expr) IsAggregate() bool { return e.Op == Count || e.Op == Sum || e.Op == Min || e.Op == Max }

// HasAggregate reports whether e holds an aggregate anywhere. A nil e holds none.
func (e *Expr) HasAggregate() bool { return e.Has((*Expr).IsAggregate) }

// Equal reports whether two expressions are the same tree.
func (e *Expr) Equal(other *Expr) bool {
	return e == other || e.Op == other.Op && e.Cell == other.Cell && e.below == other.below && reflect.DeepEqual(e, other)
}

// flatNode is an Expr on the wire: a list in postfix order, since frames have a limit on nesting.
type flatNode struct {
	Node  Node `msgpack:"node"`
	Arity int  `msgpack:"arity,omitempty"`
}

func (e *Expr) flatten(nodes []flatNode) []flatNode {
	for _, arg := range e.Args {
		nodes = arg.flatten(nodes)
	}
	return append(nodes, flatNode{e.Node, len(e.Args)})
}

// EncodeMsgpack implements msgpack.CustomEncoder.
func (e *Expr) EncodeMsgpack(enc *msgpack.Encoder) error { return enc.Encode(e.flatten(nil)) }

var errMalformed = errors.New("malformed expression")

// DecodeMsgpack implements msgpack.CustomDecoder.
func (e *Expr) DecodeMsgpack(dec *msgpack.Decoder) error {
	var nodes []flatNode
	if err := dec.Decode(&nodes); err != nil {
		return err
	}
	var stack []*Expr
	for _, n := range nodes {
		first := len(stack) - n.Arity
		if first < 0 || n.Arity < 0 {
			return errMalformed
		}
		stack = append(stack[:first], n.Node.With(stack[first:]...))
	}
	if len(stack) != 1 {
		return errMalformed
	}
	*e = *stack[0]
	return nil
}
