package main

import (
	"os"

	"github.com/spf13/cobra"

	"ampsim/bynet"
	"ampsim/docker"
)

func (s *settings) composeCommand() *cobra.Command {
	return s.command(&cobra.Command{
		Use: "compose", Short: "Print a Docker Compose file for a cluster, of 3 coordinators unless told otherwise", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if !s.given("coordinators") {
				s.coordinators = docker.DefaultCoordinators
			}
			return docker.WriteCompose(os.Stdout, s.coordinators, s.amps)
		},
	}, []string{"amps", "coordinators"})
}

func (s *settings) healthCommand() *cobra.Command {
	return s.command(&cobra.Command{
		Use: "health", Short: "Exit 0 if every node in the folder serves; a container's health check", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, secret, err := s.nodeHome()
			if err != nil {
				return err
			}
			return folder.Health(cmd.Context(), bynet.Network{Secret: secret, Silence: s.failureTimeout})
		},
	}, []string{"dir", "secret-file"})
}
