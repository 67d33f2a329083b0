package syntax

import (
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/scan"
)

// The phrases that open valid Teradata SQL which ampsim does not run. A longer phrase precedes its prefix.
var (
	unbuiltStatements = []string{
		"ALTER TABLE", "ALTER", "BEGIN", "CALL", "CHECKPOINT", "CM", "COLLECT STATISTICS", "COLLECT STATS",
		"COLLECT", "COMMENT", "CV", "DELETE DATABASE", "DELETE USER", "DEL DATABASE", "DEL USER", "DIAGNOSTIC",
		"ECHO", "EXEC", "EXECUTE", "EXPLAIN", "GIVE", "GRANT", "HELP", "MERGE", "MODIFY PROFILE",
		"RELEASE MLOAD", "RELEASE LOCK", "RENAME", "REPLACE VIEW", "REPLACE MACRO", "REPLACE", "REVOKE",
		"SET ROLE", "SET SESSION", "SET TIME ZONE", "SHOW", "SS", "USING", "WITH",
	}
	unbuiltObjects = []string{
		"AUTHORIZATION", "CAST", "ERROR TABLE", "FOREIGN TABLE", "FUNCTION", "HASH INDEX", "INDEX",
		"JOIN INDEX", "MACRO", "PROCEDURE", "PROFILE", "RECURSIVE VIEW", "ROLE", "STATISTICS", "STATS",
		"TEMPORARY TABLE", "TRIGGER", "TYPE", "UNIQUE INDEX", "VIEW",
	}
	unbuiltTypes = []string{
		"BLOB", "BINARY LARGE OBJECT", "CLOB", "CHARACTER LARGE OBJECT", "JSON", "XML", "INTERVAL", "PERIOD",
		"GRAPHIC", "VARGRAPHIC", "LONG VARGRAPHIC", "ST_GEOMETRY", "DATASET",
	}
	joinOpeners = []string{",", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS"}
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
