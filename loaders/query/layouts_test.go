package query

import (
	"encoding/csv"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"ampsim/bynet"
	"ampsim/internal/row"
	"ampsim/loaders/utility"
)

var awkwardText = rapid.StringOf(rapid.SampledFrom([]rune("a ,\"\\\n\t\x00\x1b\u009b\u202eé<")))

// printed returns one row of texts in a format, under the headings a, b and c.
func printed(t *rapid.T, format Format) (texts []string, output string) {
	var out strings.Builder
	var r row.Row
	p := newPrinter(format, &out)
	_ = p.Columns([]bynet.Column{{Name: "a", Type: textType}, {Name: "b", Type: textType}, {Name: "c", Type: textType}})
	texts = rapid.SliceOfN(awkwardText, 3, 3).Draw(t, "texts")
	for _, text := range texts {
		r = appendText(r, text)
	}
	if err := p.finish(p.Row(r)); err != nil {
		t.Fatal(err)
	}
	return texts, out.String()
}

func TestCSVReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts, output := printed(t, CSV)
		if rows, err := csv.NewReader(strings.NewReader(output)).ReadAll(); err != nil || len(rows) != 2 || !slices.Equal(rows[1], texts) {
			t.Fatalf("%q reads back as %q, %v", output, rows, err)
		}
	})
}

func TestJSONReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts, output := printed(t, JSON)
		var rows []struct{ A, B, C string }
		if err := json.Unmarshal([]byte(output), &rows); err != nil || len(rows) != 1 || !slices.Equal([]string{rows[0].A, rows[0].B, rows[0].C}, texts) {
			t.Fatalf("%q reads back as %q, %v", output, rows, err)
		}
	})
}

func TestTableHasOneLineARowAndNoControlCharacters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, output := printed(t, Table)
		if strings.Count(output, "\n") != 5 || strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Fatalf("%q", output)
		}
	})
}

func TestInvalidBytesAreSpelledOut(t *testing.T) {
	if got, want := utility.Printable("caf\xe9 \ufffd"), "caf\\xe9 \ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
