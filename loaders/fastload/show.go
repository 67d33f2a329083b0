package fastload

import (
	"context"

	"ampsim/bynet"
	"ampsim/internal/record"
	"ampsim/loaders/session"
	"ampsim/loaders/utility"
)

func (show) run(_ context.Context, in *interpreter) error {
	in.printLayout(in.layout())
	return nil
}

func (in *interpreter) printLayout(layout record.Layout) {
	if source := in.defined.source; source.inmod {
		in.log.detail("INMOD = %s", source.name)
	} else {
		in.log.detail("FILE = %s", source.name)
	}
	for _, field := range layout.Fields {
		nullIf := ""
		if field.NullIf != nil {
			nullIf = ", NULLIF = '" + *field.NullIf + "'"
		}
		in.log.detail("%-32s %s%s", field.Name, field.Type, nullIf)
	}
	in.log.detail("RECORD FORMAT = %s, CHARACTER SET = %s", layout.Format, layout.Charset)
}

func (showVersions) run(_ context.Context, in *interpreter) error {
	in.log.detail("%s", versionLine(in.env))
	return nil
}

func versionLine(env utility.Env) string { return "FastLoad Version ampsim " + env.Version }

func (c helpTable) run(ctx context.Context, in *interpreter) error {
	if err := in.needLogon(); err != nil {
		return err
	}
	table, err := session.Call(ctx, in.session, bynet.Describe, c.table)
	if err != nil {
		return err
	}
	in.described = &table
	for _, column := range table.Columns {
		in.log.detail("%-32s %s", column.Name, column.Type)
	}
	return nil
}

func (help) run(_ context.Context, in *interpreter) error {
	in.log.detail("%s", indent(helpText, 5))
	return nil
}

const helpText = `A command ends at a semicolon or, if it starts with a dot, at the end of its line.

AXSMOD np_axsmod.so ['options']
BEGIN LOADING table ERRORFILES table1, table2 [CHECKPOINT records] [INDICATORS] [NODROP]
CLEAR
DATEFORM INTEGERDATE | ANSIDATE
DEFINE [field (type [, NULLIF = value]), ...] [FILE = path | INMOD = program]
END LOADING
ERRLIMIT rows
HELP [TABLE table]
INSERT [INTO] table [(column, ...)] VALUES (:field, ...) | INSERT [INTO] table.*
LOGDATA text
LOGMECH name
LOGOFF | QUIT
LOGON [system/]user,[password][,'account']
NOTIFY OFF | LOW | MEDIUM | HIGH [MSG 'text']
OS command
RECORD [first] [THRU last]
RUN [FILE] path
SESSIONS most | * [least | *]
SET RECORD FORMATTED | UNFORMATTED | BINARY | TEXT
SET RECORD VARTEXT [[DELIMITER] 'text'] [DISPLAY_ERRORS] [NOSTOP]
    [TRIM NONE | LEADING | TRAILING | BOTH ['character']] [QUOTE NO | OPTIONAL | YES ['open' ['close']]]
SET SESSION CHARSET 'name'
SHOW [VERSIONS]
SLEEP minutes
TENACITY hours

SQL: CREATE TABLE, DROP TABLE, DELETE, INSERT, DATABASE, SET QUERY_BAND`
