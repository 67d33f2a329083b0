// Package syntax parses Teradata SQL into trees.
//
// What Teradata refuses is a syntax error. What it accepts and ampsim lacks is refused by name, as
// dberr.NotSupported. The entry points that take a scanner share it with a script's parser, and a
// failure stays in the scanner too.
package syntax

import (
	"io"
	"regexp"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/scan"
)

// MaxStatementSize is the longest statement, in bytes.
const MaxStatementSize = 1 << 20

type parser struct{ *scan.Scanner }

// run applies a grammar rule, and hides the partial tree that a failure leaves.
func run[T any](s *scan.Scanner, rule func(parser) T) (T, error) {
	if tree := rule(parser{s}); s.Err() == nil {
		return tree, nil
	}
	var none T
	return none, s.Err()
}

// Parse parses a text that holds one statement, with or without its semicolon.
func Parse(text string) (Statement, error) {
	return run(scan.New(text), func(p parser) Statement {
		stmt := p.statement()
		p.terminator()
		if !p.AtEOF() {
			pos := p.Pos()
			if !isDML(stmt) {
				p.Fail(pos, dberr.New(dberr.DDLNotLast, "A DDL statement must be the last in its request."))
			}
			p.statement()
			p.unsupported(pos, "A request of several statements")
		}
		return stmt
	})
}

// ParseExpr parses a text that holds one value or condition, such as a stored DEFAULT or CHECK.
func ParseExpr(text string) (Expr, error) {
	return run(scan.New(text), func(p parser) Expr {
		e := p.expr()
		if !p.AtEOF() {
			p.Expected("the end of the expression")
		}
		return e
	})
}

// ParseStatement reads one statement, and leaves its semicolon.
func ParseStatement(s *scan.Scanner) (Statement, error) { return run(s, parser.statement) }

// ParseType reads a data type and the attributes that follow it without a comma.
func ParseType(s *scan.Scanner) (DataType, error) {
	return run(s, func(p parser) DataType {
		t := p.dataType()
		for p.typeAttribute(&t) {
			continue
		}
		return t
	})
}

// ParseName reads a table's name, with or without its database.
func ParseName(s *scan.Scanner) (catalog.Name, error) { return run(s, parser.tableName) }

// Source is a statement and where it came from.
type Source struct {
	Statement Statement
	Text      string // without the semicolon
	Pos       scan.Pos
}

// Next reads a statement and its semicolon, or returns io.EOF. When the statement is refused, the
// Source still has its text and the scanner stands after it, so that a script can go on.
func Next(s *scan.Scanner) (Source, error) {
	for s.Accept(";") {
		continue
	}
	if err := s.Err(); err != nil {
		return Source{}, err
	}
	if s.AtEOF() {
		return Source{}, io.EOF
	}
	start, pos := s.Mark(), s.Pos()
	stmt, err := run(s, func(p parser) Statement {
		defer p.terminator()
		return p.statement()
	})
	if err != nil {
		s.Reset(start)
		s.SkipPast(";")
	}
	text := strings.TrimSpace(strings.TrimSuffix(s.Source(pos, s.End()), ";"))
	return Source{Statement: stmt, Text: text, Pos: pos}, err
}

// passwordClause is a pattern, not a parse, so that it also covers statements that do not parse.
var passwordClause = regexp.MustCompile(`(?is)(\bPASSWORD\b(?:\s|=|/\*.*?\*/|--[^\n]*)+)(?:"[^"]*"?|'[^']*'?|[^,;\n])*`)

// Redact returns a statement's text with any password masked, fit for a log.
func Redact(text string) string {
	s := scan.New(text)
	if s.AcceptAny("CREATE USER", "CREATE DATABASE", "CD", "MODIFY") == "" {
		if _, err := Parse(text); err == nil {
			return text
		}
	}
	return passwordClause.ReplaceAllString(text, "${1}********")
}

func isDML(stmt Statement) bool {
	switch stmt.(type) {
	case *Select, *Insert, *InsertSelect, *Update, *Delete, *Begin, *End, *Rollback:
		return true
	}
	return false
}

func (p parser) terminator() {
	if !p.Accept(";") && !p.AtEOF() {
		p.Expected(`";"`)
	}
}

func (p parser) statement() Statement {
	start := p.Pos()
	defer p.Conceal(false)
	if !p.At("BEGIN TRANSACTION") {
		p.refuse(unbuiltStatements...)
	}
	stmt := p.change()
	switch verb := p.Peek().Keyword(); {
	case stmt != nil:
	case verb == "SELECT" || verb == "SEL":
		stmt = p.query()
	case verb == "LOCKING" || verb == "LOCK":
		stmt = p.locked()
	case p.AcceptAny("BEGIN TRANSACTION", "BT") != "":
		stmt = &Begin{}
	case p.AcceptAny("END TRANSACTION", "ET") != "":
		stmt = &End{}
	case p.AcceptAny("ROLLBACK", "ABORT") != "":
		stmt = p.rollback(verb)
	case verb == "COMMIT":
		p.Errorf(start, "COMMIT is not allowed in Teradata session mode; end a transaction with ET")
	case p.AcceptAny("CREATE DATABASE", "CD") != "":
		stmt = p.createDatabase(false)
	case p.Accept("CREATE USER"):
		stmt = p.createDatabase(true)
	case verb == "CREATE" || verb == "CT":
		stmt = p.createTable()
	case p.Accept("MODIFY"):
		stmt = p.modifyDatabase()
	case p.Accept("DROP"):
		stmt = p.drop()
	case p.Accept("DATABASE"):
		stmt = &UseDatabase{Name: p.name("a database name")}
	case p.Accept("SET QUERY_BAND"):
		stmt = p.queryBand()
	default:
		p.Expected("an SQL statement")
	}
	if len(p.Source(start, p.End())) > MaxStatementSize {
		p.Fail(start, dberr.New(dberr.LimitExceeded, "The statement is longer than the limit of %d bytes.", MaxStatementSize))
	}
	return stmt
}

// list reads one or more items with commas between them.
func list[T any](p parser, item func() T) []T {
	items := []T{item()}
	for p.Accept(",") {
		items = append(items, item())
	}
	return items
}

// parenthesized reads a list in parentheses.
func parenthesized[T any](p parser, item func() T) []T {
	p.Expect("(")
	defer p.Expect(")")
	return list(p, item)
}
