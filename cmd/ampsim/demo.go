package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"ampsim/lab/demo"
)

func (s *settings) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "demo", Short: "Load rows into a throwaway cluster, kill an AMP on the way, and check every row", Args: cobra.NoArgs,
		Long: "Load generated rows into a throwaway cluster with FastLoad, kill an AMP on the way, and check every row.\n" +
			"So that there is time to watch, --amp-speed is " + demo.DefaultSpeed + " unless you set it.",
	}
	var rows int
	cmd.Flags().Var(parsed(&rows, fmt.Sprint(demo.DefaultRows), between(1, demo.MaxRows)), "rows", "the `number` of records to generate")
	keep := cmd.Flags().Bool("keep", false, "leave the cluster running, to explore")
	cmd.RunE = func(*cobra.Command, []string) error {
		if !s.given("amp-speed") {
			if err := s.flags.Set("amp-speed", demo.DefaultSpeed); err != nil {
				return err
			}
		}
		// Of the site's settings only these reach the demo's cluster: others could stop its script.
		cluster := s.unplaced()
		cluster.Port, cluster.HTTP, cluster.Settings = 0, "", s.variables(ampFlags, []string{"idle-stop"})
		options := demo.Options{
			Cluster: cluster, Rows: int64(rows), Speed: s.ampSpeed, Keep: *keep, Version: version(),
			Stdout: os.Stdout, Colour: os.Getenv("NO_COLOR") == "",
		}
		if isTerminal(os.Stdout) && isTerminal(os.Stderr) {
			options.Terminal = os.Stderr
		}
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // piped into head, it still cleans up
		return demo.Run(untilSignalled(), options)
	}
	return s.command(cmd, []string{"amps", "coordinators", "amp-speed"})
}
