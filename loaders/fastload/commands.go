package fastload

import (
	"context"

	"ampsim/internal/catalog"
	"ampsim/internal/record"
	"ampsim/parsing-engine/scan"
	"ampsim/parsing-engine/syntax"
)

// A command is a parsed command or SQL statement.
type command interface {
	run(context.Context, *interpreter) error
}

// step is a command and its place in a script.
type step struct {
	command command
	pos     scan.Pos
	// echo is its text, without any password.
	echo string
}

// Commands that open, tune and close the session.
type (
	logon        struct{ system, user, password string }
	logoff       struct{}
	logonOption  struct{ name string } // LOGMECH or LOGDATA
	setSessions  struct{ most, least int }
	setTenacity  struct{ hours int }
	setSleep     struct{ minutes int }
	setDateForm  struct{ ansi bool }
	setCharset   struct{ charset record.Charset }
	sqlStatement struct {
		text string
		tree syntax.Statement
	}
)

// Commands that describe the input.
type (
	setRecord struct {
		// layout has the format and the VARTEXT options.
		layout                record.Layout
		displayErrors, noStop bool
	}
	define struct {
		fields []record.Field
		source source
	}
	clearDefinitions struct{}
	// pickRecords is RECORD. A bound that it does not give is 0.
	pickRecords  struct{ first, last int64 }
	accessModule struct{}
)

// source is the FILE or INMOD of a DEFINE.
type source struct {
	name  string
	inmod bool
}

// Commands that load.
type (
	beginLoading struct {
		table, errors, violations catalog.Name
		checkpoint                int64
		indicators, noDrop        bool
	}
	insert struct {
		text string
		tree *syntax.Insert
	}
	endLoading    struct{}
	setErrorLimit struct{ rows int64 }
)

// The rest.
type (
	osCommand    struct{ text string }
	runFile      struct{ name string }
	show         struct{}
	showVersions struct{}
	help         struct{}
	helpTable    struct{ table catalog.Name }
	notify       struct {
		level   notifyLevel
		message string
	}
)

type notifyLevel int

const (
	notifyOff notifyLevel = iota
	notifyLow
	notifyMedium
	notifyHigh
)
