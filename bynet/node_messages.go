package bynet

import "fmt"

// What any node answers for itself, on the Probe channel.
const (
	Identify Method[None, Identity] = 64
	// Control has a node that no supervisor can reach do a fault to itself, or undo one.
	Control Method[Action, None] = 65
)

// AMPName returns the name of the AMP with the given number.
func AMPName(amp int) string { return fmt.Sprintf("amp%d", amp) }

// CoordinatorName returns the name of the coordinator with the given number.
func CoordinatorName(coordinator int) string { return fmt.Sprintf("pe%d", coordinator) }

// Identity is what a node says of itself now. Gossip may be out of date; this is not.
type Identity struct {
	Name    string `msgpack:"name"`
	Address string `msgpack:"address"`
	PID     int    `msgpack:"pid"`
	// Boot is when the process started, so a fast restart is seen.
	Boot int64 `msgpack:"boot"`
	// Disk names the node's folder, so a node that comes back empty is seen. It is empty in a node
	// that has been killed by Control, and only waits to be started.
	Disk string `msgpack:"disk"`
	// Joined is set once the folder belongs to a cluster.
	Joined bool `msgpack:"joined"`
	// Serving is set in an AMP that has settled, and in a coordinator that knows its leader.
	Serving bool `msgpack:"serving"`
	// Leads is set in the coordinator that is the leader.
	Leads bool `msgpack:"leads"`
}

// Action is a fault, or its cure.
type Action string

// The actions of Control.
const (
	Kill  Action = "kill"
	Start Action = "start"
	Wipe  Action = "wipe"
)
