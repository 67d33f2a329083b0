package fastload

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding"

	"ampsim/internal/record"
	"ampsim/loaders/utility"
)

// options are the command line. A nil or zero value leaves the choice to the script.
type options struct {
	script, errorFile                string
	brief, verbose, encrypt, version bool
	charset                          *record.Charset
	scriptEncoding, logEncoding      encoding.Encoding
	sessions                         setSessions
	tenacity                         *int
	sleep                            int
}

const usage = `Usage: ampsim fastload [FLAGS] [SCRIPT]

Runs a FastLoad script, from standard input if none is named, and writes its log to standard output.
Flags override the script.

`

// parseOptions returns pflag.ErrHelp once it has written the usage to out.
func parseOptions(args []string, out io.Writer) (options, error) {
	o := options{scriptEncoding: encoding.Nop, logEncoding: encoding.Nop}
	flags := pflag.NewFlagSet("fastload", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Usage = func() {}
	flags.BoolVarP(&o.brief, "brief", "b", false, "leave progress lines out of the log")
	flags.FuncP("charset", "c", "the character `set` of the input: UTF8, ASCII, LATIN1_0A, LATIN9_0A or LATIN1252_0A", func(name string) error {
		charset, err := record.ParseCharset(name)
		o.charset = &charset
		return err
	})
	flags.StringVarP(&o.errorFile, "error-file", "e", "", "copy error messages to this `file`")
	flags.FuncP("script-encoding", "i", "the script's `encoding`: UTF8, UTF16-LE or UTF16-BE", setEncoding(&o.scriptEncoding))
	flags.FuncP("log-encoding", "u", "the log's `encoding`, as for -i", setEncoding(&o.logEncoding))
	most := flags.Uint16P("max-sessions", "M", 0, "use at most `n` sessions")
	least := flags.Uint16P("min-sessions", "N", 0, "warn if there are fewer than `n` sessions")
	sleep := flags.Uint16P("sleep", "s", 0, "`minutes` between reports of the wait for a load slot")
	tenacity := flags.Uint16P("tenacity", "t", 0, "`hours` to wait for a load slot")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "log the record layout and every checkpoint")
	flags.BoolVarP(&o.encrypt, "encrypt", "y", false, "accepted; encryption is the cluster's choice")
	flags.BoolVarP(&o.version, "version", "V", false, "print the version and stop")
	err := flags.Parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		fmt.Fprint(out, usage, flags.FlagUsages())
	}
	o.script, o.sleep, o.sessions = flags.Arg(0), int(*sleep), setSessions{int(*most), int(*least)}
	if flags.Changed("tenacity") {
		o.tenacity = new(int(*tenacity))
	}
	switch {
	case err != nil:
		return o, err
	case flags.NArg() > 1:
		return o, fmt.Errorf("it runs one script, and was given %d", flags.NArg())
	case *most > 0 && *least > *most:
		return o, errors.New("-N is above -M")
	}
	return o, nil
}

func setEncoding(to *encoding.Encoding) func(string) error {
	return func(name string) (err error) {
		*to, err = utility.Encoding(name)
		return err
	}
}
