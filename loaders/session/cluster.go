// Package session is a client's conversation with the coordinator. It outlives broken connections
// and dead nodes by asking again, in a way that never does anything twice.
package session

import (
	"context"
	"errors"
	"time"

	"ampsim/bynet"
	"ampsim/internal/dberr"
)

// Cluster says how to reach a cluster.
type Cluster struct {
	Network bynet.Network
	// Addresses returns the coordinators' addresses. It is asked at each dial, since they may move.
	Addresses func() []string
	// Patience is how long work waits for a node to come back.
	Patience time.Duration
}

func (c Cluster) connect(ctx context.Context) (conn *bynet.Conn, err error) {
	err = &bynet.LinkError{Address: "the coordinator", Err: errors.New("it has no address yet")}
	for _, address := range c.Addresses() {
		if conn, err = c.Network.Connect(ctx, address); err == nil {
			return conn, nil
		}
		if errors.Is(err, bynet.ErrStranger) {
			err = dberr.New(dberr.BadLogon, "The node at %s was not let in: %v.", address, bynet.ErrStranger).
				WithWayOut("Set AMPSIM_SECRET_FILE to the file named secret in the cluster's folder.")
		}
	}
	return nil, err
}

// Status asks the coordinator once, without waiting for it to come back.
func (c Cluster) Status(ctx context.Context) (bynet.ClusterStatus, error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return bynet.ClusterStatus{}, err
	}
	defer conn.Close()
	return bynet.Status.Call(ctx, conn, bynet.None{})
}
