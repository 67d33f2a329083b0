package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/spf13/cobra"

	"ampsim/ampnode"
	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/coordinator"
	"ampsim/lab/local"
	"ampsim/lab/monitor"
)

func (s *settings) coordinatorCommand() *cobra.Command {
	return s.command(&cobra.Command{
		Use: "coordinator", Short: "Run one coordinator in the foreground", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			name := cmp.Or(s.name, bynet.CoordinatorName(0))
			if number, ok := numberIn(name, bynet.CoordinatorName); !ok || number >= s.coordinators {
				return fmt.Errorf("with --coordinators %d, the last coordinator's --name is %s, so none is %q",
					s.coordinators, bynet.CoordinatorName(s.coordinators-1), name)
			}
			return s.runOnDisk(name)
		},
	}, nodeFlags, coordinatorFlags, []string{"amps", "coordinators"})
}

func (s *settings) ampCommand() *cobra.Command {
	return s.command(&cobra.Command{
		Use: "amp --name ampN --join HOST:PORT", Short: "Run one AMP in the foreground", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if _, ok := numberIn(s.name, bynet.AMPName); !ok {
				return fmt.Errorf("an AMP needs a --name such as amp0 or amp1, not %q", s.name)
			}
			return s.runOnDisk(s.name)
		},
	}, nodeFlags, ampFlags)
}

// numberIn returns the number that nameOf turns into name, if there is one.
func numberIn(name string, nameOf func(int) string) (number int, ok bool) {
	number, _ = strconv.Atoi(strings.TrimPrefix(name, strings.TrimSuffix(nameOf(0), "0")))
	return number, number >= 0 && name == nameOf(number)
}

func (s *settings) runOnDisk(name string) error {
	return s.runNode(name, func(ctx context.Context, dir string, endpoint gossip.Endpoint) error {
		return s.serve(ctx, name, vfs.Default, dir, endpoint)
	})
}

// runNode makes this process the named node. It gives serve a folder and a place on the network.
func (s *settings) runNode(name string, serve func(ctx context.Context, dir string, endpoint gossip.Endpoint) error) (err error) {
	slog.SetDefault(monitor.NewLog(os.Stderr, name, s.logJSON))
	node := local.Node{Name: name, Listen: s.listen, Advertise: s.advertise, Join: s.join, Publish: s.publish}
	if node.Folder, node.Secret, err = s.nodeHome(); err != nil {
		return err
	}
	if err = node.Run(untilSignalled(), serve); err != nil && s.logJSON {
		slog.Error("stopped", "error", err)
		return exitError{code: 1}
	}
	return err
}

// nodeHome returns the folder that nodes run in, and their secret.
func (s *settings) nodeHome() (folder local.Folder, secret []byte, err error) {
	if folder, err = s.folder(); err == nil {
		secret, err = s.givenSecret()
	}
	if err == nil && secret == nil {
		if secret, err = folder.Secret(); err != nil {
			err = fmt.Errorf("%w; give every node the same AMPSIM_SECRET or --secret-file", err)
		}
	}
	return folder, secret, err
}

// serve is the named coordinator or AMP, until ctx ends.
func (s *settings) serve(ctx context.Context, name string, fs vfs.FS, dir string, endpoint gossip.Endpoint) error {
	endpoint.Network.Silence = s.failureTimeout
	if err := monitor.Watch(ctx, name, &endpoint, s.http); err != nil {
		return err
	}
	slog.Info("started", "address", endpoint.Advertise, "version", version())
	if number, ok := numberIn(name, bynet.AMPName); ok {
		return ampnode.Run(ctx, ampnode.Config{
			Number: number, FS: fs, Dir: dir, Endpoint: endpoint, Speed: s.ampSpeed, Reserve: s.diskReserve, Memory: int(s.queryMemory),
		})
	}
	return coordinator.Run(ctx, coordinator.Config{
		Name: name, FS: fs, Dir: dir, Endpoint: endpoint, Coordinators: s.coordinators, AMPs: s.amps, Clock: time.Now,
		Site: coordinator.Site{
			Strict: s.strict, CenturyBreak: s.centuryBreak, Latin: s.latin, Fallback: s.defaultFallback, LoadSlots: s.loadSlots,
		},
	})
}
