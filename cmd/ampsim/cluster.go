package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"ampsim/bynet"
	"ampsim/lab/local"
	"ampsim/loaders/session"
)

func (s *settings) folder() (local.Folder, error) {
	dir := s.dir
	if dir == "" {
		state := os.Getenv("XDG_STATE_HOME")
		if state == "" {
			home, err := os.UserHomeDir()
			if err != nil {
				return "", fmt.Errorf("%w; set AMPSIM_DIR to a folder for the cluster", err)
			}
			state = filepath.Join(home, ".local", "state")
		}
		dir = filepath.Join(state, "ampsim")
	}
	dir, err := filepath.Abs(dir)
	return local.Folder(dir), err
}

// givenSecret returns nil if the settings name none.
func (s *settings) givenSecret() ([]byte, error) {
	switch {
	case s.secret != "" && s.secretFile != "":
		return nil, errors.New("both secret and secret-file are set; keep one")
	case s.secret != "":
		return []byte(s.secret), nil
	case s.secretFile != "":
		return local.ReadSecret(s.secretFile)
	}
	return nil, nil
}

// unplaced returns how to run a cluster, but not where.
func (s *settings) unplaced() local.Cluster {
	c := local.Cluster{Port: s.port, IdleStop: s.idleStop, Patience: s.patience, FailureTimeout: s.failureTimeout, HTTP: s.http}
	c.Settings = s.variables(everyNodeFlags, ampFlags, coordinatorFlags, []string{"port", "publish", "idle-stop"})
	if s.given("amps") {
		c.AMPs = s.amps
	}
	if s.given("coordinators") {
		c.Coordinators = s.coordinators
	}
	return c
}

// local returns the cluster in the folder.
func (s *settings) local() (c local.Cluster, err error) {
	if len(s.addr) > 0 {
		return c, errors.New("this command works on the cluster in a folder, but addr names one elsewhere; unset AMPSIM_ADDR")
	}
	c = s.unplaced()
	if c.Folder, err = s.folder(); err == nil {
		c.Secret, err = s.givenSecret()
	}
	return c, err
}

// remote returns the cluster at addr.
func (s *settings) remote() (session.Cluster, error) {
	for _, address := range s.addr {
		if _, _, err := net.SplitHostPort(address); err != nil {
			return session.Cluster{}, fmt.Errorf("addr takes host:port: %w", err)
		}
	}
	secret, err := s.givenSecret()
	if err == nil && secret == nil {
		err = errors.New("addr is set, but no secret; set AMPSIM_SECRET_FILE to the file named secret in the cluster's folder, or AMPSIM_SECRET to its text")
	}
	return session.Cluster{Network: bynet.Network{Secret: secret, Silence: s.failureTimeout}, Addresses: func() []string { return s.addr }, Patience: s.patience}, err
}

// attach returns the cluster for a client, which it starts if it must.
func (s *settings) attach(ctx context.Context) (session.Cluster, error) {
	if len(s.addr) > 0 {
		return s.remote()
	}
	c, err := s.local()
	if err != nil {
		return session.Cluster{}, err
	}
	return c.Attach(ctx, notify)
}

// operator returns the cluster at addr, or else the one in the folder. It starts nothing.
func (s *settings) operator() (local.Operator, error) {
	if len(s.addr) == 0 {
		return s.local()
	}
	cluster, err := s.remote()
	return local.Remote{Cluster: cluster}, err
}

// onLocal makes the body of a command that works on the cluster in the folder.
func (s *settings) onLocal(run func(ctx context.Context, c local.Cluster, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		c, err := s.local()
		if err != nil {
			return err
		}
		return run(untilSignalled(), c, args)
	}
}

func (s *settings) upCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "up", Short: "Start or reopen the cluster, and keep its nodes running", Args: cobra.NoArgs}
	detach := cmd.Flags().BoolP("detach", "d", false, "return once every node is up, and leave the cluster running")
	cmd.RunE = s.onLocal(func(ctx context.Context, c local.Cluster, _ []string) error {
		ready := func(size local.Size, already bool) {
			if already {
				fmt.Printf("The cluster of %s in %s is already running. To change its settings, run `ampsim down` first.\n", size, c.Folder)
			} else {
				fmt.Printf("The cluster of %s in %s is up. `ampsim down` stops it.\n", size, c.Folder)
			}
		}
		if *detach {
			return c.Start(ctx, ready)
		}
		return c.Run(ctx, ready)
	})
	return s.command(cmd, []string{"dir", "secret-file", "amps", "coordinators", "port", "publish"}, everyNodeFlags, ampFlags, coordinatorFlags)
}

func (s *settings) superviseCommand() *cobra.Command {
	return s.command(&cobra.Command{
		Use: "supervise", Short: "Be the supervisor that `up --detach` leaves behind", Hidden: true, Args: cobra.NoArgs,
		RunE: s.onLocal(func(ctx context.Context, c local.Cluster, _ []string) error { return c.Supervise(ctx) }),
	}, []string{"dir"})
}

func (s *settings) downCommand() *cobra.Command {
	return s.command(&cobra.Command{
		Use: "down", Short: "Stop the cluster; its data stays", Args: cobra.NoArgs,
		RunE: s.onLocal(func(ctx context.Context, c local.Cluster, _ []string) error {
			wasRunning, err := c.Folder.Stop(ctx)
			switch {
			case err != nil:
			case wasRunning:
				fmt.Printf("The cluster in %s is stopped. Its data stays.\n", c.Folder)
			default:
				fmt.Printf("No cluster is running in %s.\n", c.Folder)
			}
			return err
		}),
	}, []string{"dir"})
}

func (s *settings) statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show the nodes and the unfinished jobs", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		operator, err := s.operator()
		if err != nil {
			return err
		}
		status, err := operator.Status(cmd.Context())
		switch {
		case err != nil:
			return err
		case *asJSON:
			return status.WriteJSON(os.Stdout)
		}
		return status.WriteText(os.Stdout)
	}
	return s.command(cmd, []string{"dir", "addr", "secret-file"})
}

func (s *settings) eventsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "events", Short: "Show the cluster's recent events, and follow new ones", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print a JSON object a line")
	cmd.RunE = func(*cobra.Command, []string) error {
		ctx := untilSignalled()
		cluster, err := s.attach(ctx)
		if err != nil {
			return err
		}
		return local.WriteEvents(ctx, cluster, *asJSON, os.Stdout)
	}
	return s.command(cmd, clientFlags)
}
