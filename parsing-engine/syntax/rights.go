package syntax

import (
	"slices"

	"ampsim/internal/catalog"
)

func (p parser) grant(revoke bool) Statement {
	g := &Grant{Revoke: revoke, Option: revoke && p.Accept("GRANT OPTION FOR")}
	allBut := p.Accept("ALL BUT")
	for _, rights := range list(p, p.rights) {
		g.Rights |= rights
	}
	if allBut {
		g.Rights ^= catalog.AllRights
	}
	p.Expect("ON")
	g.On = p.tableName()
	if !revoke || !p.Accept("FROM") {
		p.Expect("TO")
	}
	g.To = list(p, func() Grantee {
		if p.Accept(catalog.Public) {
			return Grantee{Name: catalog.Public}
		}
		return Grantee{All: p.Accept("ALL"), Name: p.name("a user's name")}
	})
	g.Option = g.Option || !revoke && p.Accept("WITH GRANT OPTION")
	return g
}

var rightSynonyms = map[string]string{"SEL": "SELECT", "INS": "INSERT", "UPD": "UPDATE", "DEL": "DELETE", "EXEC": "EXECUTE"}

// unusedRights are on what ampsim lacks, so holding one changes nothing.
var unusedRights = []string{
	"EXECUTE PROCEDURE", "EXECUTE FUNCTION", "CREATE PROCEDURE", "DROP PROCEDURE", "ALTER PROCEDURE", "CREATE FUNCTION",
	"DROP FUNCTION", "ALTER FUNCTION", "PROCEDURE", "FUNCTION", "DUMP", "RESTORE", "CHECKPOINT",
}

func (p parser) rights() catalog.Rights {
	pos := p.Pos()
	if p.AcceptAny("ALL PRIVILEGES", "ALL") != "" {
		return catalog.AllRights
	} else if p.AcceptAny(unusedRights...) != "" {
		return 0
	} else if kind := p.AcceptAny("TABLE", "VIEW", "MACRO", "TRIGGER", "DATABASE", "USER"); kind != "" {
		create, drop := catalog.Kind(kind).Rights()
		return create | drop
	}
	name := p.AcceptAny(catalog.RightNames...)
	if name == "" {
		name = rightSynonyms[p.Next().Keyword()]
	}
	if name == "" {
		p.unsupported(pos, "Granting "+p.Source(pos, p.End())+", a role or a right that is not listed in docs/sql.md,")
		return 0
	}
	p.refuseAs("A right on columns", "(")
	return 1 << slices.Index(catalog.RightNames, name)
}
