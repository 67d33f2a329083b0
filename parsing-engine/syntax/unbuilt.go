package syntax

import (
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/scan"
)

// The phrases that open valid Teradata SQL which ampsim does not run. A longer phrase precedes its prefix.
var (
	unbuiltStatements = []string{
		"ALTER FUNCTION", "ALTER PROCEDURE", "ALTER TYPE", "BEGIN ISOLATED LOADING", "BEGIN LOGGING", "BEGIN QUERY LOGGING", "CALL",
		"CHECKPOINT", "COLLECT DEMOGRAPHICS", "CURRENT VALIDTIME", "DIAGNOSTIC", "ECHO", "END LOGGING", "END QUERY LOGGING",
		"GRANT LOGON", "MODIFY PROFILE", "NONSEQUENCED", "NONTEMPORAL", "RELEASE MLOAD", "RELEASE LOCK", "REVOKE LOGON", "SEQUENCED",
		"SET ROLE", "SET TIME ZONE", "VALIDTIME",
	}
	unbuiltObjects = []string{
		"AUTHORIZATION", "CAST", "ERROR TABLE", "FOREIGN TABLE", "FUNCTION", "HASH INDEX", "PROCEDURE", "PROFILE",
		"RECURSIVE VIEW", "ROLE", "TYPE",
	}
	unbuiltTypes = []string{"JSON", "XML", "PERIOD", "GRAPHIC", "VARGRAPHIC", "LONG VARGRAPHIC", "ST_GEOMETRY", "DATASET"}
)

func (p parser) unsupported(pos scan.Pos, feature string) {
	p.Fail(pos, dberr.Unsupported("%s", feature))
}

// refuse fails if one of the phrases comes next, and names it.
func (p parser) refuse(phrases ...string) { p.refuseAfter("", phrases...) }

// refuseAfter is refuse for phrases whose name starts with words already read.
func (p parser) refuseAfter(prefix string, phrases ...string) {
	pos := p.Pos()
	if phrase := p.AcceptAny(phrases...); phrase != "" {
		p.unsupported(pos, prefix+phrase)
	}
}

// refuseAs fails if one of the phrases comes next, and names the feature that it opens.
func (p parser) refuseAs(feature string, phrases ...string) {
	if pos := p.Pos(); p.AcceptAny(phrases...) != "" {
		p.unsupported(pos, feature)
	}
}

// foreign fails if a phrase of other SQL dialects comes next.
func (p parser) foreign(phrase, advice string) {
	if p.At(phrase) {
		p.Errorf(p.Pos(), "Teradata has no %s; %s", phrase, advice)
	}
}
