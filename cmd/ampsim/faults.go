package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"ampsim/bynet"
	"ampsim/internal/event"
	"ampsim/lab/local"
	"ampsim/loaders/session"
)

type nodeAction func(operator local.Operator, ctx context.Context, name string) error

func (s *settings) nodeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "node", Short: "Do a fault to a node, or cure it", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		s.faultCommand("kill", "Kill a node with SIGKILL, and keep it dead", "%s is dead until `ampsim node start %[1]s`.", local.Operator.KillNode),
		s.faultCommand("wipe", "Kill a node, and empty its disk", "%s has an empty disk, and is dead until `ampsim node start %[1]s`.", local.Operator.WipeNode),
		s.faultCommand("freeze", "Stop a node with SIGSTOP", "%s is frozen until `ampsim node thaw %[1]s`.", local.Operator.FreezeNode),
		s.faultCommand("offline", "Take an AMP out of the cluster", "%s is offline until `ampsim node online %[1]s`.", s.setOffline(true)),
		s.cureCommand("start", "Start a node that was killed or wiped", local.Operator.StartNode),
		s.cureCommand("thaw", "Let a frozen node go on", local.Operator.ThawNode),
		s.cureCommand("online", "Put an offline AMP back", s.setOffline(false)),
	)
	return cmd
}

// onNode makes a command that acts on one node, at once or at a moment of a job.
func (s *settings) onNode(verb, short string, act nodeAction) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1)}
	var at event.Kind
	cmd.Flags().Var(parsed(&at, "", moment), "at", "wait for this `moment` of a job: acquisition, checkpoint or application")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		ctx := untilSignalled()
		operator, err := s.operator()
		if err == nil && at != "" {
			err = awaitMoment(ctx, operator, args[0], at)
		}
		if err != nil {
			return err
		}
		return act(operator, ctx, args[0])
	}
	return s.command(cmd, clientFlags)
}

func moment(text string) (event.Kind, error) {
	if text != "" && !slices.Contains(local.Moments, event.Kind(text)) {
		return "", errors.New("use acquisition, checkpoint or application")
	}
	return event.Kind(text), nil
}

// awaitMoment refuses a wrong name before it waits.
func awaitMoment(ctx context.Context, operator local.Operator, name string, at event.Kind) error {
	status, err := operator.Status(ctx)
	if err == nil {
		_, err = status.Node(name)
	}
	if err != nil {
		return err
	}
	client, err := operator.Client()
	if err != nil {
		return err
	}
	return local.AwaitMoment(ctx, client, at, func() { notify(fmt.Sprintf("Waiting for a job's %s.", at)) })
}

func (s *settings) faultCommand(verb, short, done string, fault nodeAction) *cobra.Command {
	return s.onNode(verb, short, func(operator local.Operator, ctx context.Context, name string) error {
		err := fault(operator, ctx, name)
		if err == nil {
			fmt.Printf(done+"\n", name)
		}
		return err
	})
}

func (s *settings) cureCommand(verb, short string, cure nodeAction) *cobra.Command {
	return s.onNode(verb, short, func(operator local.Operator, ctx context.Context, name string) error {
		if err := cure(operator, ctx, name); err != nil {
			return err
		}
		status, _ := operator.Status(ctx)
		if node, err := status.Node(name); err == nil {
			fmt.Println(status.Describe(node))
		} else {
			fmt.Printf("%s is running, but no coordinator answers.\n", name)
		}
		return nil
	})
}

func (s *settings) setOffline(offline bool) nodeAction {
	return func(operator local.Operator, ctx context.Context, name string) error {
		err := s.asOwner(ctx, func(owner *session.Session) error {
			_, err := session.Call(ctx, owner, bynet.SetOffline, bynet.OfflineRequest{AMP: name, Offline: offline})
			return err
		})
		if err != nil || offline {
			return err
		}
		return operator.AwaitNode(ctx, name)
	}
}
