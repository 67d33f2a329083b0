package gossip

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"

	"ampsim/bynet"
)

// memberlist knows only IP addresses, and nodes may advertise host names. So every member has the
// same placeholder address, which is never dialled, and the transport goes by names: a member's id,
// or seedPrefix and an address.
const (
	placeholder = "127.0.0.1:1"
	seedPrefix  = "seed="
)

const (
	packetQueue = 64
	linkIdle    = 30 * time.Second
)

// transport carries memberlist's packets and streams on authenticated BYNET connections.
type transport struct {
	network   bynet.Network
	addressOf func(id string) string
	packets   chan *memberlist.Packet
	streams   *bynet.Inbox
	ctx       context.Context
	stop      context.CancelFunc

	mu    sync.Mutex
	links map[string]chan []byte
}

func newTransport(network bynet.Network, addressOf func(string) string) *transport {
	ctx, stop := context.WithCancel(context.Background())
	return &transport{
		network: network, addressOf: addressOf, ctx: ctx, stop: stop, streams: bynet.NewInbox(),
		packets: make(chan *memberlist.Packet), links: map[string]chan []byte{},
	}
}

func (t *transport) resolve(to memberlist.Address) string {
	if address, ok := strings.CutPrefix(to.Name, seedPrefix); ok {
		return address
	}
	return t.addressOf(to.Name)
}

// WriteToAddress never blocks. Like UDP, it drops what it cannot deliver.
func (t *transport) WriteToAddress(packet []byte, to memberlist.Address) (time.Time, error) {
	address := t.resolve(to)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.links[address] == nil && address != "" {
		t.links[address] = make(chan []byte, packetQueue)
		go t.writePackets(address, t.links[address])
	}
	select {
	case t.links[address] <- append(binary.BigEndian.AppendUint16(nil, uint16(len(packet))), packet...):
	default:
	}
	return time.Now(), nil
}

func (t *transport) writePackets(address string, queue <-chan []byte) {
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.links, address)
	}()
	conn, err := t.network.Dial(t.ctx, address, bynet.GossipPackets)
	if err != nil {
		return
	}
	defer conn.Close()
	for err == nil {
		select {
		case packet := <-queue:
			if err = conn.SetWriteDeadline(time.Now().Add(linkIdle)); err == nil {
				_, err = conn.Write(packet)
			}
		case <-time.After(linkIdle):
			return
		case <-t.ctx.Done():
			return
		}
	}
}

func (t *transport) readPackets(conn net.Conn) {
	defer conn.Close()
	for {
		var size uint16
		if binary.Read(conn, binary.BigEndian, &size) != nil {
			return
		}
		packet := make([]byte, size)
		if _, err := io.ReadFull(conn, packet); err != nil {
			return
		}
		select {
		case t.packets <- &memberlist.Packet{Buf: packet, From: conn.RemoteAddr(), Timestamp: time.Now()}:
		case <-t.ctx.Done():
			return
		}
	}
}

func (t *transport) DialAddressTimeout(to memberlist.Address, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(t.ctx, timeout)
	defer cancel()
	return t.network.Dial(ctx, t.resolve(to), bynet.GossipStreams)
}

// WriteTo and DialTimeout are for transports that do not know names. memberlist does not call them.
func (t *transport) WriteTo([]byte, string) (time.Time, error) { return time.Time{}, net.ErrClosed }
func (t *transport) DialTimeout(string, time.Duration) (net.Conn, error) {
	return nil, net.ErrClosed
}

func (t *transport) FinalAdvertiseAddr(string, int) (net.IP, int, error) {
	return net.IPv4(127, 0, 0, 1), 1, nil
}

func (t *transport) PacketCh() <-chan *memberlist.Packet { return t.packets }
func (t *transport) StreamCh() <-chan net.Conn           { return t.streams.Conns }

func (t *transport) Shutdown() error {
	t.stop()
	return t.streams.Close()
}
