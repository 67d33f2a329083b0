package scan

import (
	"fmt"
	"strings"
	"testing"

	"ampsim/internal/dberr"
)

func TestTokens(t *testing.T) {
	s := New("\uFEFFsel é_1/* a\r\nb */'it''s\r\n\\' -- c\r\n\"a \"\"b\" 1.5e-3 .5 t.c<>'0a'xb VARTEXT'|'")
	for _, want := range []struct {
		kind         Kind
		text         string
		line, column int
	}{
		{Word, "sel", 1, 1}, {Word, "é_1", 1, 5}, {String, "it's\n\\", 2, 5}, {Quoted, `a "b`, 4, 1},
		{Number, "1.5e-3", 4, 9}, {Number, ".5", 4, 16}, {Word, "t", 4, 19}, {Symbol, ".", 4, 20}, {Word, "c", 4, 21},
		{Symbol, "<>", 4, 22}, {Hex, "0a", 4, 24}, {Word, "VARTEXT", 4, 31}, {String, "|", 4, 38}, {EOF, "", 4, 41},
	} {
		if got := s.Next(); got.Kind != want.kind || got.Text != want.text || got.Pos.Line != want.line || got.Pos.Column != want.column {
			t.Errorf("got %d %q at %s, want %v", got.Kind, got.Text, got.Pos, want)
		}
	}
}

func TestFaultsAreReportedWhereTheyOpen(t *testing.T) {
	for text, want := range map[string]string{
		"a\n  /* b\nc": "line 2, column 3: this comment is never closed",
		"a 'b\n''c":    "line 1, column 3: this ' is never closed",
		`a "b`:         `line 1, column 3: this " is never closed`,
		"a '0G'XB":     "line 1, column 3: a hex literal",
		"a \xff":       "line 1, column 3: the text is not valid UTF-8",
		"a b":          `line 1, column 3: expected ";", found "b"`,
	} {
		s := New(text)
		if s.Expect("A"); s.AtEOF() || s.Err() != nil {
			t.Errorf("%q: looking ahead failed: %v", text, s.Err())
		}
		mark := s.Mark()
		if s.Expect(";"); !strings.Contains(fmt.Sprint(s.Err()), want) || !s.AtEOF() {
			t.Errorf("%q: got %v, want %s", text, s.Err(), want)
		}
		if s.Reset(mark); s.Err() != nil {
			t.Errorf("%q: Reset kept the failure", text)
		}
	}
}

func TestAcceptTakesAllOrNothing(t *testing.T) {
	s := New("End Loading\n; 'x'")
	start := s.Pos()
	if s.Accept("END", "MLOAD") || !s.At("END LOADING") || s.AcceptAny("BEGIN", "END LOADING") != "END LOADING" {
		t.Fatal("phrases do not match as wholes")
	}
	if got := s.Source(start, s.End()); got != "End Loading" || !s.AtLineEnd() {
		t.Errorf("read %q", got)
	}
	if s.Expect(";"); s.Accept("x") || s.AtLineEnd() {
		t.Error("a string passed for a keyword")
	}
}

func TestRawModes(t *testing.T) {
	for text, want := range map[string]string{
		` C:\my data\it's.txt ;`:  `C:\my data\it's.txt`,
		"\n \\\\host\\a--b\r\nX;": `\\host\a--b`,
		`'in\';`:                  `in\`,
		`"a;b";`:                  "a;b",
		"/tmp/x.csv /* c; */;":    "/tmp/x.csv",
	} {
		s := New(text)
		got := s.FileName()
		if s.Accept("X"); got != want || !s.Accept(";") {
			t.Errorf("%q: got %q, then %s", text, got, s.Peek())
		}
	}
	s := New("LOGON h/u , p'w ;\r\nnext")
	s.Expect("LOGON")
	if user, rest := s.Until(","), s.RestOfLine(); user.Text != "h/u" || user.Pos.Column != 7 || rest.Text != ", p'w ;" || !s.Accept("NEXT") {
		t.Errorf("got %q and %q", user.Text, rest.Text)
	}
}

func TestSizeLimit(t *testing.T) {
	if s := New(strings.Repeat(" ", MaxSize+1)); dberr.CodeOf(s.Err()) != dberr.LimitExceeded || !s.AtEOF() {
		t.Errorf("got %v", s.Err())
	}
}
