package fastload

import (
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ampsim/internal/catalog"
	"ampsim/internal/record"
	"ampsim/internal/types"
	"ampsim/parsing-engine/scan"
)

func parseAll(text string) (steps []step, err error) {
	for s := scan.New(text); ; {
		step, err := next(s, false)
		if errors.Is(err, io.EOF) {
			return steps, nil
		} else if err != nil {
			return steps, err
		}
		steps = append(steps, step)
	}
}

func varchar(name string, length int, nullIf *string) record.Field {
	return record.Field{Name: name, Type: types.Type{Kind: types.VarChar, Length: length}, NullIf: nullIf}
}

func varText(delimiter string) setRecord {
	return setRecord{layout: record.Layout{Format: record.VarText, Delimiter: delimiter}}
}

var spellings = map[string]command{
	"LOGON 10.1.2.3/etl,s3cret":            logon{"10.1.2.3", "etl", "s3cret"},
	"logon prod.example:1025 /etl, p#w.d/": logon{"prod.example:1025", "etl", "p#w.d/"},
	"LOGON etl, pw /* why */":              logon{"", "etl", "pw"},
	"LOGON h/etl,":                         logon{"h", "etl", ""},
	`LOGON h/"a b","p;,w",'$M$acct'`:       logon{"h", "a b", "p;,w"},
	"LOGON h/etl,,'acct'":                  logon{"h", "etl", ""},
	"LOGON h/":                             logon{"h", "", ""},
	"LOGMECH LDAP":                         logonOption{"LOGMECH"},
	"LOGDATA 'authcid=u password=p;w'":     logonOption{"LOGDATA"},
	"Quit":                                 logoff{},
	"SESSIONS 8":                           setSessions{8, 0},
	"SESSIONS * 2":                         setSessions{0, 2},
	"SESSIONS 4 *":                         setSessions{4, 0},
	"TENACITY 4":                           setTenacity{4},
	"SLEEP 10":                             setSleep{10},
	"ErrLimit /* few */ 25":                setErrorLimit{25},
	"DATEFORM ANSIDATE":                    setDateForm{true},
	`SET SESSION CHARSET "latin1_0a"`:      setCharset{record.Latin1},
	"RECORD 2":                             pickRecords{2, 0},
	"RECORD THRU 9":                        pickRecords{0, 9},
	"RECORD 3 THRU 3":                      pickRecords{3, 3},
	"SET RECORD FASTLOAD":                  setRecord{},
	"SET RECORD UNFORMATTED":               setRecord{layout: record.Layout{Format: record.Unformatted}},
	"SET RECORD VARTEXT":                   varText(""),
	"SET RECORD VARTEXT'|'":                varText("|"),
	"SET RECORD VARTEXT \"\t\"":            varText("\t"),
	"SET RECORD VARTEXT '09'XC":            varText("\t"),
	`SET RECORD VARTEXT DELIMITER ";"`:     varText(";"),
	`SET RECORD VARTEXT "," NOSTOP DISPLAY_ERRORS QUOTE YES '<' '>' TRIM LEADING '0'`: setRecord{record.Layout{
		Format: record.VarText, Delimiter: ",", Quoting: record.QuoteYes, OpenQuote: "<", CloseQuote: ">",
		TrimLeading: true, TrimChar: "0",
	}, true, true},
	`DEFINE a (VARCHAR (08)) date (VARCHAR(2), NULLIF='*'), file (varchar(3) nullif -1), FILE=C:\my data\a.txt`: define{
		[]record.Field{varchar("a", 8, nil), varchar("date", 2, new("*")), varchar("file", 3, new("-1"))},
		source{name: `C:\my data\a.txt`},
	},
	`DEF FILE = 'in\'`:                  define{source: source{name: `in\`}},
	`DEFINE FILE=\\host\share\a /* */`:  define{source: source{name: `\\host\share\a`}},
	"DEFINE INMOD=./rows.sh":            define{source: source{"./rows.sh", true}},
	"AXSMOD /lib/np_axsmod.so 'fd=/x'":  accessModule{},
	"OS sh -c 'a; b' > out":             osCommand{"sh -c 'a; b' > out"},
	"RUN FILE logon.txt":                runFile{"logon.txt"},
	"RUN FILE=../logon.txt":             runFile{"../logon.txt"},
	"RUN file.txt":                      runFile{"file.txt"},
	"SHOW":                              show{},
	"SHOW VERSIONS":                     showVersions{},
	"HELP":                              help{},
	"HELP TABLE d.t":                    helpTable{catalog.Name{Database: "d", Table: "t"}},
	"NOTIFY OFF":                        notify{},
	`NOTIFY MEDIUM MSG "nightly"`:       notify{notifyMedium, "nightly"},
	"CLEAR":                             clearDefinitions{},
	"END LOADING":                       endLoading{},
	"BEGIN LOADING t ERRORFILES a, d.b": beginLoading{table: catalog.Name{Table: "t"}, errors: catalog.Name{Table: "a"}, violations: catalog.Name{Database: "d", Table: "b"}},
	"begin loading t errorfiles a,b, indicators nodrop, checkpoint 50": beginLoading{
		catalog.Name{Table: "t"}, catalog.Name{Table: "a"}, catalog.Name{Table: "b"}, 50, true, true,
	},
}

func TestEverySpellingWithEveryEnding(t *testing.T) {
	for text, want := range spellings {
		for _, form := range []string{"%;\n", "%; -- note\r\n", ".%\n", ".%;  /* note */\n", "\uFEFF .%\r\n"} {
			for _, following := range []string{".CLEAR", "clear;"} {
				script := strings.Replace(form, "%", text, 1) + following
				steps, err := parseAll(script)
				if err != nil || len(steps) != 2 || !reflect.DeepEqual(steps[0].command, want) {
					t.Errorf("%q gives %+v, %v; want %+v and CLEAR", script, steps, err, want)
				}
			}
		}
	}
}

func TestDottedOSCommandTakesItsWholeLine(t *testing.T) {
	steps, err := parseAll(".OS cd x; ls -- *;\nOS date; LOGOFF;")
	if err != nil || len(steps) != 3 || steps[0].command != (osCommand{"cd x; ls -- *"}) || steps[1].command != (osCommand{"date"}) {
		t.Errorf("got %+v, %v", steps, err)
	}
}

func TestRefusalsNameTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"SESSIONS 4\nERRLIMIT 5;":                        `line 2, column 1: expected ";"`,
		"SESIONS 4;":                                     `line 1, column 1: expected a FastLoad command, found "SESIONS"`,
		"SESSIONS 2 4;":                                  "line 1, column 12: the minimum",
		"RECORD 0;":                                      "line 1, column 8: the first record must be",
		"RECORD 5 THRU 4;":                               "line 1, column 15: the last record must be a whole number from 5",
		"SET RECORD CSV;":                                "line 1, column 12: expected FORMATTED",
		`SET RECORD VARTEXT "";`:                         "line 1, column 20: expected a delimiter",
		"SET RECORD VARTEXT \"|;\nRUN \"x\";":            "line 1, column 20: this quote is not closed",
		"DEFINE a VARCHAR(3);":                           "line 1, column 8: expected a field",
		"DEFINE a (CHAR(1)) FILE=x\nSHOW;":               `line 2, column 1: expected ";"`,
		"BEGIN LOADING t;":                               `line 1, column 16: expected "ERRORFILES"`,
		"SELECT 1;":                                      "FastLoad's only SQL is",
		"CREATE DATABASE d AS PERM = 1;":                 "FastLoad's only SQL is",
		"DEFINE INMOD=./blkexit.so;":                     "./blkexit.so, a shared library, is not supported by ampsim (line 1, column 8)",
		"AXSMOD libmqs.so;":                              "libmqs.so is not supported by ampsim (line 1, column 8)",
		"NOTIFY HIGH EXIT x.so;":                         "NOTIFY EXIT is not supported by ampsim",
		"SET SESSION CHARSET 'KANJISJIS_0S';":            "KANJISJIS_0S is not supported by ampsim",
		".OS " + strings.Repeat("a;", maxRawText) + "\n": "longer than the limit",
	} {
		if _, err := parseAll(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q gives %v, want %q", text, err, want)
		}
	}
}

func TestAnyTextEndsInCommandsOrAnError(t *testing.T) {
	words := []string{".", ";", "\n", "'", `"`, "/*", "(", ")", ",", "\xff"}
	for text := range spellings {
		words = append(words, strings.Fields(text)...)
	}
	slices.Sort(words)
	rapid.Check(t, func(t *rapid.T) {
		steps, _ := parseAll(strings.Join(rapid.SliceOf(rapid.SampledFrom(words)).Draw(t, "words"), " "))
		for _, step := range steps {
			if step.command == nil {
				t.Fatalf("%q was accepted as no command", step.echo)
			}
		}
	})
}
