package gossip

import (
	"context"
	"os"

	"ampsim/bynet"
	"ampsim/internal/dberr"
)

func (g *Group) probes(describe func() bynet.Identity) bynet.Handlers {
	h := bynet.Handlers{}
	bynet.Identify.Handle(h, func(context.Context, bynet.None) (bynet.Identity, error) {
		id := describe()
		id.Name, id.Address, id.Boot, id.PID = g.Self.Name, g.Self.Address, g.Self.Boot, os.Getpid()
		return id, nil
	})
	bynet.Control.Handle(h, func(ctx context.Context, action bynet.Action) (bynet.None, error) {
		if g.endpoint.Control == nil {
			return bynet.None{}, dberr.New(dberr.NotSupported, "%s has a supervisor, so it takes no orders.", g.Self.Name).
				WithWayOut("Unset AMPSIM_ADDR, and name the cluster's folder with --dir.")
		}
		return bynet.None{}, g.endpoint.Control(ctx, action)
	})
	return h
}

// Identify asks a node who it is. ok is false unless it is running.
func (g *Group) Identify(ctx context.Context, name string) (id bynet.Identity, ok bool) {
	address := g.Find(name).Address
	if address == "" {
		return id, false
	}
	id, err := bynet.Identify.CallOnce(ctx, g.endpoint.Network, bynet.Place{Address: address}, bynet.Probe, bynet.None{})
	return id, err == nil && id.Name == name && id.Disk != ""
}
