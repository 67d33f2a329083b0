package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/spf13/cobra"

	"ampsim/ampnode"
	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/coordinator"
	"ampsim/lab/local"
)

func (s *settings) coordinatorCommand() *cobra.Command {
	return s.command(&cobra.Command{
		Use: "coordinator", Short: "Run the coordinator in the foreground", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if name := cmp.Or(s.name, local.Coordinator); name != local.Coordinator {
				return fmt.Errorf("a coordinator other than %s is not supported by ampsim", local.Coordinator)
			}
			ctx := untilSignalled()
			return s.runNode(local.Coordinator, func(dir string, endpoint gossip.Endpoint) error {
				return coordinator.Run(ctx, coordinator.Config{
					Name: local.Coordinator, FS: vfs.Default, Dir: dir, Endpoint: endpoint, Coordinators: 1, AMPs: s.amps,
					Site: coordinator.Site{
						Strict: s.strict, CenturyBreak: s.centuryBreak, Latin: s.latin, Fallback: s.defaultFallback, LoadSlots: s.loadSlots,
					},
				})
			})
		},
	}, nodeFlags, coordinatorFlags, []string{"amps"})
}

func (s *settings) ampCommand() *cobra.Command {
	return s.command(&cobra.Command{
		Use: "amp --name ampN --join HOST:PORT", Short: "Run one AMP in the foreground", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			number, _ := strconv.Atoi(strings.TrimPrefix(s.name, "amp"))
			if number < 0 || s.name != bynet.AMPName(number) {
				return fmt.Errorf("an AMP needs a --name such as amp0 or amp1, not %q", s.name)
			}
			ctx := untilSignalled()
			return s.runNode(s.name, func(dir string, endpoint gossip.Endpoint) error {
				return ampnode.Run(ctx, ampnode.Config{
					Number: number, FS: vfs.Default, Dir: dir, Endpoint: endpoint, Speed: s.ampSpeed, Reserve: s.diskReserve,
				})
			})
		},
	}, nodeFlags, ampFlags)
}

func (s *settings) runNode(name string, serve func(dir string, endpoint gossip.Endpoint) error) (err error) {
	node := local.Node{Name: name, Listen: s.listen, Advertise: s.advertise, Join: s.join}
	if node.Folder, err = s.folder(); err != nil {
		return err
	}
	if node.Secret, err = s.givenSecret(); err != nil {
		return err
	}
	if node.Secret == nil {
		if node.Secret, err = node.Folder.Secret(); err != nil {
			return fmt.Errorf("%w; give every node the same AMPSIM_SECRET or --secret-file", err)
		}
	}
	return node.Run(serve)
}
