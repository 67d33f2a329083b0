package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ampsim/loaders/query"
	"ampsim/loaders/session"
)

// asOwner runs work in a session of the cluster's owner.
func (s *settings) asOwner(ctx context.Context, work func(*session.Session) error) error {
	cluster, err := s.attach(ctx)
	if err != nil {
		return err
	}
	owner, err := session.Logon(ctx, cluster, session.Credentials{}, notify)
	if err != nil {
		return err
	}
	defer owner.Logoff(ctx)
	return work(owner)
}

func formatFlag(cmd *cobra.Command) *query.Format {
	format := query.Table
	cmd.Flags().Var(&format, "format", "how to print rows")
	return &format
}

func (s *settings) sqlCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "sql [STATEMENTS]", Short: "Run SQL, from standard input if none is given", Args: cobra.MaximumNArgs(1)}
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		text := strings.Join(args, "")
		if len(args) == 0 {
			if text, err = query.ReadText(os.Stdin); err != nil {
				return err
			}
		}
		return s.asOwner(cmd.Context(), func(owner *session.Session) error {
			return query.Run(cmd.Context(), owner, text, *format, os.Stdout)
		})
	}
	return s.command(cmd, clientFlags)
}

func (s *settings) rejectsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rejects DB.TABLE", Short: "List the records that a table's last job rejected, and why", Args: cobra.ExactArgs(1)}
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return s.asOwner(cmd.Context(), func(owner *session.Session) error {
			return query.Rejects(cmd.Context(), owner, args[0], *format, os.Stdout)
		})
	}
	return s.command(cmd, clientFlags)
}

func (s *settings) abortCommand() *cobra.Command {
	return s.command(&cobra.Command{
		Use: "abort DB.TABLE", Short: "Abandon the unfinished job that holds a table", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.asOwner(cmd.Context(), func(owner *session.Session) error {
				return query.Abort(cmd.Context(), owner, args[0], os.Stdout)
			})
		},
	}, clientFlags)
}

func (s *settings) verifyCommand() *cobra.Command {
	return s.command(&cobra.Command{
		Use: "verify [DB.TABLE]", Short: "Check that every row is where it belongs", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.asOwner(cmd.Context(), func(owner *session.Session) error {
				return query.Verify(cmd.Context(), owner, strings.Join(args, ""), os.Stdout)
			})
		},
	}, clientFlags)
}
