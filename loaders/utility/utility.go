// Package utility is what the command-line utilities have in common.
package utility

import (
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"ampsim/loaders/input"
	"ampsim/loaders/session"
)

// Env is what a utility takes from the process that runs it.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Terminal is set when Stderr is a terminal.
	Terminal bool
	Version  string
	// Cluster finds or starts the cluster. It is called at LOGON.
	Cluster func(context.Context) (session.Cluster, error)
	Site    input.Site
}

var encodings = map[string]encoding.Encoding{
	"UTF8": encoding.Nop, "ASCII": encoding.Nop,
	"UTF16":   unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"UTF16LE": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"UTF16BE": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// Encoding finds that of a script or a log by its name.
func Encoding(name string) (encoding.Encoding, error) {
	if found := encodings[strings.ToUpper(strings.ReplaceAll(name, "-", ""))]; found != nil {
		return found, nil
	}
	return nil, errors.New("use UTF8, UTF16, UTF16-LE or UTF16-BE")
}
