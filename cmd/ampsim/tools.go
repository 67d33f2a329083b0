package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ampsim/lab/local"
	"ampsim/loaders/bteq"
	"ampsim/loaders/fastload"
	"ampsim/loaders/input"
	"ampsim/loaders/utility"
)

// fatalExit is the real tools' exit code for an error that is not the script's.
const fatalExit = 12

// tool stands in for a real utility. It reads its own flags and chooses its own exit code.
type tool struct {
	short string
	run   func(ctx context.Context, args []string, env utility.Env) (exitCode int)
}

var tools = map[string]tool{
	"fastload": {"Run a FastLoad script, from standard input if none is named", fastload.Run},
	"bteq":     {"Run a BTEQ script, or with none take commands from standard input", bteq.Run},
}

func (s *settings) toolEnv() utility.Env {
	return utility.Env{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Terminal: isTerminal(os.Stderr), Version: version(),
		Cluster: s.attach,
		Site:    input.Site{Charset: s.charset, PathMap: s.pathMap, LogCommandsOnly: s.logCommands},
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func (s *settings) toolCommand(name string, t tool) *cobra.Command {
	return &cobra.Command{
		Use: name + " [SCRIPT]", Short: t.short, DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error {
			if err := s.load(); err != nil {
				return exitError{fatalExit, err}
			}
			return exitError{code: t.run(untilSignalled(), args, s.toolEnv())}
		},
	}
}

func linksCommand() *cobra.Command {
	return &cobra.Command{
		Use: "links DIR", Short: "Put links to this binary in DIR, under the real tools' names", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			for _, name := range slices.Sorted(maps.Keys(tools)) {
				link, err := local.Link(args[0], name)
				if err != nil {
					return err
				}
				fmt.Println(link)
			}
			return nil
		},
	}
}
