// Package event is the one stream in which nodes say what they do. Logs, metrics, `ampsim events`
// and fault injection all listen to it.
package event

import "time"

// Kind says what happened. The names are shown to users.
type Kind string

// What the leader announces.
const (
	Elected    Kind = "elected"
	EpochBegan Kind = "epoch"
	AMPUp      Kind = "amp-up"
	AMPDown    Kind = "amp-down"
	AMPOffline Kind = "amp-offline"
	AMPOnline  Kind = "amp-online"
	// DiskReplaced is a node that came back with an empty folder.
	DiskReplaced Kind = "disk-replaced"
	Corruption   Kind = "corruption"
	Damaged      Kind = "damaged"
	CatchingUp   Kind = "catching-up"
	CaughtUp     Kind = "caught-up"
	Deadlock     Kind = "deadlock"

	Acquisition Kind = "acquisition"
	Checkpoint  Kind = "checkpoint"
	Application Kind = "application"
	Loaded      Kind = "loaded"
	// SpoolLost is a load that has to start again from its first record.
	SpoolLost Kind = "spool-lost"
)

// The steps of each change and checkpoint. There are too many to announce.
const (
	// Spooled is an AMP taking rows of a load, and Sealed its syncing them. The leader emits Sealed
	// when every AMP has, before Raft records the checkpoint.
	Spooled Kind = "spooled"
	Sealed  Kind = "sealed"
	// Staged and Published come from each AMP, and from the leader when all have.
	Staged    Kind = "staged"
	Decided   Kind = "decided"
	Published Kind = "published"
	Settled   Kind = "settled"
)

// Step reports whether the kind is one of the frequent steps.
func (k Kind) Step() bool {
	return k == Spooled || k == Sealed || k == Staged || k == Decided || k == Published || k == Settled
}

// Event is one thing that happened.
type Event struct {
	UnixMicro int64 `msgpack:"unix_micro" json:"-"`
	Kind      Kind  `msgpack:"kind" json:"kind"`
	// Node is the one that it happened to.
	Node  string `msgpack:"node" json:"node"`
	Table string `msgpack:"table,omitempty" json:"table,omitempty"`
	// Count is rows or records; for EpochBegan, the epoch.
	Count int64 `msgpack:"count,omitempty" json:"count,omitempty"`
}

// Observer hears of each event before the node goes on. It is called concurrently, and may be nil.
type Observer func(Event)

// Emit stamps an event with the time and passes it on.
func (o Observer) Emit(e Event) Event {
	if e.UnixMicro = time.Now().UnixMicro(); o != nil {
		o(e)
	}
	return e
}
