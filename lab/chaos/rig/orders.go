package rig

import (
	"time"

	"ampsim/internal/event"
	"ampsim/lab/chaos/powercut"
)

// Setup is the first message to a node.
type Setup struct {
	Name    string
	Who     Who
	Disk    powercut.Disk
	Secret  []byte
	Address string
	Seeds   []string
	// Names gives the node at each address.
	Names map[string]string
}

// Order is all that should be wrong with a node from now on.
type Order struct {
	// Armed is where the node reports a hit, and waits for an order with Resume.
	Armed Point
	// An order with Resume says nothing else.
	Resume bool
	Links  Links
	Space  Space
	Plant  Plant
}

// Links is the state of a node's connections. Bytes that cannot pass wait, as in TCP.
type Links struct {
	// Cut names the nodes that this one cannot call. Clients still reach it.
	Cut []string
	// A Mute node is not heard, and a Deaf one hears nothing.
	Mute, Deaf bool
	// Delay is the most that each write is held up.
	Delay time.Duration
	// ResetOneIn is the odds that a write resets its connection.
	ResetOneIn int
}

// Space is the room on a node's disk.
type Space int

// The amounts of room.
const (
	Plenty Space = iota
	// BelowReserve still takes writes.
	BelowReserve
	Exhausted
)

// Report is a node's message to the harness. It has one field set.
type Report struct {
	Hit   Point        `json:",omitempty"`
	Felt  Sense        `json:",omitempty"`
	Event *event.Event `json:",omitempty"`
}

// Sense is where a node has met a fault that was ordered.
type Sense int

// The senses.
const (
	OnLinks Sense = 1 + iota
	OnDisk
	Senses
)
