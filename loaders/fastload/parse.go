package fastload

import (
	"io"
	"math"
	"slices"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/loaders/input"
	"ampsim/parsing-engine/scan"
	"ampsim/parsing-engine/syntax"
)

// maxWait bounds TENACITY in hours and SLEEP in minutes.
const maxWait = 99999

// parser reads one command.
type parser struct {
	*scan.Scanner
	// dotted is set for a command that starts with a dot, whose line end stands for its semicolon.
	dotted bool
}

// next reads a command, or returns io.EOF. It looks at nothing after it. With nearPassword, an
// error does not quote the script.
func next(s *scan.Scanner, nearPassword bool) (step, error) {
	for s.Accept(";") {
		continue
	}
	if s.AtEOF() && s.Err() == nil {
		return step{}, io.EOF
	}
	s.Conceal(nearPassword)
	pos := s.Pos()
	p := parser{Scanner: s, dotted: s.Accept(".")}
	c := p.command()
	if !p.Accept(";") && !p.AtEOF() && (!p.dotted || !p.AtLineEnd()) {
		p.Expected(`";"`)
	}
	if err := s.Err(); err != nil {
		return step{}, err
	}
	echo := s.Source(pos, s.End())
	switch c := c.(type) {
	case logon:
		echo = "LOGON " + strings.TrimPrefix(c.system+"/", "/") + c.user + ","
	case logonOption:
		if c.name == "LOGDATA" {
			echo = c.name
		}
	}
	return step{c, pos, echo}, nil
}

func (p parser) command() command {
	switch {
	case p.Accept("LOGON"):
		return p.logon()
	case p.AcceptAny("LOGOFF", "QUIT") != "":
		return logoff{}
	case p.Accept("LOGMECH"):
		p.bareWord("a logon mechanism", "")
		return logonOption{"LOGMECH"}
	case p.Accept("LOGDATA"):
		p.Conceal(true)
		p.rawText()
		return logonOption{"LOGDATA"}
	case p.Accept("SESSIONS"):
		return p.sessions()
	case p.Accept("TENACITY"):
		return setTenacity{p.ExpectInt("the number of hours", 0, maxWait)}
	case p.Accept("SLEEP"):
		return setSleep{p.ExpectInt("the number of minutes", 1, maxWait)}
	case p.Accept("ERRLIMIT"):
		return setErrorLimit{p.count("the number of rows", 0)}
	case p.Accept("DATEFORM"):
		return setDateForm{p.ExpectAny("INTEGERDATE", "ANSIDATE") == "ANSIDATE"}
	case p.Accept("SET SESSION"):
		return p.charset()
	case p.Accept("SET RECORD"):
		return p.setRecord()
	case p.Accept("RECORD"):
		return p.pickRecords()
	case p.AcceptAny("DEFINE", "DEF") != "":
		return p.define()
	case p.Accept("CLEAR"):
		return clearDefinitions{}
	case p.Accept("AXSMOD"):
		return p.accessModule()
	case p.Accept("BEGIN"):
		return p.beginLoading()
	case p.Accept("END"):
		p.Expect("LOADING")
		return endLoading{}
	case p.Accept("OS"):
		return osCommand{p.rawText()}
	case p.Accept("RUN"):
		return p.runFile()
	case p.AcceptAny("SHOW VERSIONS", "SHOW VERSION") != "":
		return showVersions{}
	case p.Accept("SHOW"):
		return show{}
	case p.Accept("HELP TABLE"):
		return helpTable{p.tableName()}
	case p.Accept("HELP"):
		return help{}
	case p.Accept("NOTIFY"):
		return p.notify()
	}
	return p.sql()
}

var (
	ownSQL   = []string{"CREATE", "CT", "DROP", "DELETE", "DEL", "DATABASE", "INSERT", "INS", "SET QUERY_BAND"}
	otherSQL = []string{
		"ALTER", "BT", "CALL", "CD", "COLLECT", "COMMENT", "COMMIT", "ET", "EXEC", "EXECUTE", "GRANT", "LOCK",
		"LOCKING", "MERGE", "MODIFY", "RELEASE", "RENAME", "REPLACE", "REVOKE", "SEL", "SELECT", "UPD", "UPDATE",
	}
)

func (p parser) sql() command {
	pos := p.Pos()
	at := func(phrase string) bool { return p.At(phrase) }
	if slices.ContainsFunc(ownSQL, at) {
		tree, _ := syntax.ParseStatement(p.Scanner)
		text := p.Source(pos, p.End())
		switch tree := tree.(type) {
		case *syntax.Insert:
			return insert{text, tree}
		case *syntax.Drop:
			if tree.Kind == catalog.TableKind {
				return sqlStatement{text, tree}
			}
		case *syntax.CreateTable, *syntax.Delete, *syntax.UseDatabase, *syntax.SetQueryBand:
			return sqlStatement{text, tree}
		}
	} else if !slices.ContainsFunc(otherSQL, at) {
		p.Expected("a FastLoad command")
	}
	p.Fail(pos, dberr.New(dberr.Syntax, "FastLoad's only SQL is CREATE TABLE, DROP TABLE, DELETE, INSERT, DATABASE and SET QUERY_BAND.").
		WithWayOut("Run this statement with `ampsim sql` instead."))
	return nil
}

func (p parser) logon() (l logon) {
	p.Conceal(true)
	l.user = p.bareWord("[system/]user,password", "/,")
	if p.Accept("/") {
		l.system, l.user = l.user, ""
		if p.atEnd() {
			return l
		}
		if !p.At(",") {
			l.user = p.bareWord("a user", "/,")
		}
	}
	// The comma is required, or the user/password of other databases would be logged as system/user.
	if !p.Accept(",") {
		p.Errorf(p.End(), "expected a comma after the user, even if there is no password")
	}
	if !p.atEnd() && !p.At(",") {
		l.password = p.bareWord("a password", ",")
	}
	if p.Accept(",") {
		p.bareWord("an account", "")
	}
	return l
}

func (p parser) sessions() (s setSessions) {
	limit := func() int {
		if p.Accept("*") {
			return 0
		}
		return p.ExpectInt("the number of sessions", 1, math.MaxInt32)
	}
	s.most = limit()
	if pos := p.Pos(); p.At("*") || p.Peek().Kind == scan.Number {
		if s.least = limit(); s.most > 0 && s.least > s.most {
			p.Errorf(pos, "the minimum of sessions is above the maximum, which comes first")
		}
	}
	return s
}

func (p parser) charset() command {
	p.Expect("CHARSET")
	pos := p.Pos()
	charset, err := record.ParseCharset(p.bareWord("a character set", ""))
	if err != nil {
		p.Fail(pos, refusal(err))
	}
	return setCharset{charset}
}

func (p parser) accessModule() command {
	pos := p.Pos()
	if err := input.CheckAccessModule(p.bareWord("an access module", `'"`)); err != nil {
		p.Fail(pos, err)
	}
	p.optionalString()
	return accessModule{}
}

func (p parser) runFile() command {
	mark := p.Mark()
	// FILE is a keyword only when it stands alone: file.txt is a name.
	if p.Accept("FILE") && !p.Accept("=") && p.Pos() == p.End() && !p.atString() {
		p.Reset(mark)
	}
	return runFile{p.FileName()}
}

func (p parser) notify() (n notify) {
	levels := []string{notifyOff: "OFF", notifyLow: "LOW", notifyMedium: "MEDIUM", notifyHigh: "HIGH"}
	n.level = notifyLevel(slices.Index(levels, p.ExpectAny(levels...)))
	pos := p.Pos()
	if action := p.AcceptAny("EXIT", "EXIT64", "EXITEON", "QUEUE"); action != "" && n.level != notifyOff {
		p.Fail(pos, dberr.Unsupported("NOTIFY %s", action).WithWayOut("Use NOTIFY with MSG, or test the exit code."))
	} else if action != "" {
		p.rawText()
	}
	if p.Accept("MSG") {
		n.message = p.optionalString()
	}
	return n
}
