package syntax

import (
	"math"
	"slices"
	"strconv"

	"ampsim/internal/catalog"
	"ampsim/parsing-engine/scan"
)

func (p parser) createDatabase(kind catalog.Kind) Statement {
	start := p.Pos()
	db := &CreateDatabase{Name: p.name("a database name"), Kind: kind}
	p.Conceal(true)
	if p.Accept("FROM") {
		db.Owner = p.name("the owner's name")
	}
	if db.DatabaseOptions = p.databaseOptions(kind); db.Perm == nil {
		p.Errorf(start, "a new database or user needs PERM = bytes")
	}
	if kind == catalog.UserKind && db.Password == nil {
		p.Errorf(start, "a new user needs a PASSWORD")
	}
	return db
}

func (p parser) modifyDatabase() Statement {
	db := &ModifyDatabase{Kind: catalog.Kind(p.ExpectAny("DATABASE", "USER")), Name: p.name("a database name")}
	p.Conceal(true)
	db.DatabaseOptions = p.databaseOptions(db.Kind)
	return db
}

// databaseOptions reads `AS option, …`.
func (p parser) databaseOptions(kind catalog.Kind) (db DatabaseOptions) {
	p.Expect("AS")
	var given []string
	for more := true; more; more = p.Accept(",") || !p.At(";") && !p.AtEOF() {
		pos := p.Pos()
		option := p.databaseOption(&db, kind == catalog.UserKind)
		if option != "JOURNAL" && slices.Contains(given, option) {
			p.Errorf(pos, "%s is given twice", option)
		}
		given = append(given, option)
	}
	return db
}

func (p parser) databaseOption(db *DatabaseOptions, user bool) string {
	if p.AcceptAny("PERMANENT", "PERM") != "" {
		db.Perm = new(p.space())
		return "PERM"
	}
	if limit := p.AcceptAny("SPOOL", "TEMPORARY"); limit != "" {
		p.space()
		return limit
	}
	if fallback := p.fallback(); fallback != nil {
		db.Fallback = fallback
		return "FALLBACK"
	}
	switch {
	case p.journal():
		return "JOURNAL"
	case p.Accept("DEFAULT JOURNAL TABLE"):
		p.Expect("=")
		p.tableName()
		return "JOURNAL"
	case p.Accept("ACCOUNT"):
		p.Expect("=")
		account := func() string { return p.ExpectKind(scan.String, "an account in single quotes") }
		if p.At("(") {
			parenthesized(p, account)
		} else {
			account()
		}
		return "ACCOUNT"
	case user && p.Accept("PASSWORD"):
		p.Expect("=")
		if kind := p.Peek().Kind; kind != scan.Word && kind != scan.Quoted || p.Peek().Text == "" {
			p.Expected("a password, bare or in double quotes")
		}
		db.Password = new(p.Next().Text)
		return "PASSWORD"
	case user && p.Accept("DEFAULT DATABASE"):
		p.Expect("=")
		db.DefaultDatabase = new(p.name("a database name"))
		return "DEFAULT DATABASE"
	}
	p.refuse("STARTUP", "COLLATION", "TIME ZONE", "DATEFORM", "DEFAULT CHARACTER SET", "DEFAULT ROLE",
		"DEFAULT MAP", "PROFILE", "RELEASE PASSWORD LOCK", "DROP DEFAULT JOURNAL TABLE")
	p.Expected("an option such as PERM")
	return ""
}

// space reads `= n [BYTES]`, where n may be a product such as 10 * 1e6.
func (p parser) space() int64 {
	p.Expect("=")
	pos, bytes := p.Pos(), 1.0
	for more := true; more; more = p.Accept("*") {
		factor, _ := strconv.ParseFloat(p.ExpectKind(scan.Number, "a number of bytes"), 64) // out of range is +Inf
		bytes *= factor
	}
	p.refuseAs("Space given by an expression other than a product", "(", "+", "-", "/", "**")
	p.Accept("BYTES")
	p.refuse("SKEW")
	if !(bytes < math.MaxInt64) {
		p.Errorf(pos, "the number of bytes is too large")
		return 0
	}
	return int64(bytes)
}

// fallback reads an optional `[NO] FALLBACK [PROTECTION]`.
func (p parser) fallback() *bool {
	phrase := p.AcceptAny("FALLBACK", "NO FALLBACK")
	if phrase == "" {
		return nil
	}
	p.Accept("PROTECTION")
	return new(phrase == "FALLBACK")
}

// journal reads an optional journal option. Permanent journals change no result, so none is kept.
func (p parser) journal() bool {
	start := p.Mark()
	p.AcceptAny("NO", "DUAL", "LOCAL", "NOT LOCAL")
	p.AcceptAny("BEFORE", "AFTER")
	if p.Accept("JOURNAL") {
		return true
	}
	p.Reset(start)
	return false
}

func (p parser) queryBand() Statement {
	band := &SetQueryBand{}
	p.Expect("=")
	if !p.Accept("NONE") {
		band.Band = p.ExpectKind(scan.String, "a query band in single quotes")
	}
	band.Update = p.Accept("UPDATE")
	p.Expect("FOR")
	band.ForTransaction = p.ExpectAny("SESSION", "TRANSACTION") == "TRANSACTION"
	p.Accept("VOLATILE")
	return band
}

func (p parser) setSession() Statement {
	pos := p.Pos()
	if p.Accept("DATABASE") {
		return &UseDatabase{Name: p.name("a database name")}
	} else if !p.Accept("DATEFORM") {
		p.unsupported(pos, "SET SESSION "+p.Peek().Keyword())
	}
	p.Expect("=")
	return &SetDateForm{ANSI: p.ExpectAny("ANSIDATE", "INTEGERDATE") == "ANSIDATE"}
}
