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
		if p.terminator(); !p.AtEOF() {
			p.Expected("the end of the text")
		}
		return stmt
	})
}

// ParseRequest reads all that is left: an optional USING, and one or more statements.
func ParseRequest(s *scan.Scanner) (Request, error) {
	return run(s, func(p parser) (r Request) {
		if p.Accept("USING") {
			if p.At("(") {
				r.Using = parenthesized(p, p.parameter)
			} else {
				r.Using = list(p, p.parameter)
			}
		}
		for defined := false; r.Statements == nil || !p.AtEOF(); {
			pos, stmt := p.Pos(), p.statement()
			if _, ends := stmt.(*End); defined && !ends {
				p.Fail(pos, dberr.New(dberr.DDLNotLast, "A DDL statement must be the last in its request."))
			}
			_, defined = stmt.(Definition)
			r.Statements = append(r.Statements, stmt)
			for p.terminator(); p.Accept(";"); {
				continue
			}
		}
		return r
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
	if s.AcceptAny("CREATE USER", "CREATE DATABASE", "CD", "MODIFY", "CREATE MACRO", "REPLACE MACRO", "CM", "EXPLAIN") == "" {
		if _, err := Parse(text); err == nil {
			return text
		}
	}
	return passwordClause.ReplaceAllString(text, "${1}********")
}

func (p parser) terminator() {
	if !p.Accept(";") && !p.AtEOF() {
		p.Expected(`";"`)
	}
}

func (p parser) statement() Statement {
	start := p.Pos()
	defer p.Conceal(false)
	p.refuse(unbuiltStatements...)
	stmt := p.definition()
	if stmt == nil {
		stmt = p.manipulation()
	}
	switch {
	case stmt != nil:
	case p.AcceptAny("BEGIN TRANSACTION", "BT") != "":
		stmt = &Begin{}
	case p.AcceptAny("END TRANSACTION", "ET") != "":
		stmt = &End{}
	case p.At("COMMIT"):
		p.Errorf(start, "COMMIT is not allowed in Teradata session mode; end a transaction with ET")
	case p.Accept("EXPLAIN"):
		p.Enter()
		defer p.Leave()
		stmt = &Explain{Statement: p.statement()}
	case p.Accept("SHOW"):
		stmt = p.show()
	case p.Accept("HELP"):
		stmt = p.help()
	case p.Accept("SET QUERY_BAND"):
		stmt = p.queryBand()
	case p.At("USING"):
		p.Fail(start, dberr.New(dberr.NoData, "USING opens a request that has data, as BTEQ's .IMPORT gives it."))
	default:
		p.foreign("TRUNCATE", "write DELETE FROM")
		p.Expected("an SQL statement")
	}
	if len(p.Source(start, p.End())) > MaxStatementSize {
		p.Fail(start, dberr.New(dberr.LimitExceeded, "The statement is longer than the limit of %d bytes.", MaxStatementSize))
	}
	return stmt
}

// definition reads a DDL statement, if one comes next.
func (p parser) definition() Statement {
	if stmt := p.stored(); stmt != nil {
		return stmt
	}
	switch {
	case p.AcceptAny("CREATE DATABASE", "CD") != "":
		return p.createDatabase(catalog.DatabaseKind)
	case p.Accept("CREATE USER"):
		return p.createDatabase(catalog.UserKind)
	case p.At("CREATE INDEX") || p.At("CREATE UNIQUE INDEX"):
		p.Next()
		return p.createIndex()
	case p.At("CREATE") || p.At("CT"):
		return p.createTable()
	case p.Accept("REPLACE"):
		p.refuseAfter("REPLACE ", unbuiltObjects...)
		p.Expected("VIEW, MACRO or TRIGGER")
	case p.Accept("ALTER TABLE"):
		return p.alterTable()
	case p.Accept("ALTER TRIGGER"):
		return &AlterTrigger{Name: p.tableName(), Disabled: p.ExpectAny("ENABLED", "DISABLED") == "DISABLED"}
	case p.Accept("MODIFY"):
		return p.modifyDatabase()
	case p.Accept("DROP"):
		return p.drop()
	case p.Accept("RENAME"):
		return p.rename()
	case p.AcceptAny("DELETE DATABASE", "DELETE USER", "DEL DATABASE", "DEL USER") != "":
		defer p.Accept("ALL")
		return &DeleteDatabase{Name: p.name("a database name")}
	case p.Accept("GIVE"):
		name := p.name("a database name")
		p.Expect("TO")
		return &Give{Name: name, To: p.name("the new owner's name")}
	case p.At("GRANT") || p.At("REVOKE"):
		return p.grant(p.Next().Is("REVOKE"))
	case p.Accept("COMMENT"):
		return p.comment()
	case p.Accept("COLLECT"):
		summary := p.Accept("SUMMARY")
		p.ExpectAny(statisticsWords...)
		stmt := p.statistics(false)
		stmt.Summary = summary
		return stmt
	case p.Accept("DATABASE"):
		return &UseDatabase{Name: p.name("a database name")}
	case p.AcceptAny("SET SESSION", "SS") != "":
		return p.setSession()
	}
	return nil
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
