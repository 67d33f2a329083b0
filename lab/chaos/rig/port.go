package rig

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// Port is a loopback port kept for one node. While the node is dead it refuses connections, and no
// other program can be given it.
type Port struct {
	Address string
	socket  int
}

// Reserve takes a free port.
func Reserve() (Port, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err != nil {
		return Port{}, err
	}
	unix.CloseOnExec(socket)
	// Shared only once it is bound, or the kernel could hand out a port that is already reserved.
	err = errors.Join(unix.Bind(socket, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}), share(socket))
	bound, failure := unix.Getsockname(socket)
	if err := errors.Join(err, failure); err != nil {
		return Port{}, errors.Join(err, unix.Close(socket))
	}
	return Port{fmt.Sprintf("127.0.0.1:%d", bound.(*unix.SockaddrInet4).Port), socket}, nil
}

// Release gives the port up.
func (p Port) Release() { _ = unix.Close(p.socket) }

func share(socket int) error {
	return unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEPORT, 1)
}

func listen(address string) (net.Listener, error) {
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) error {
		var err error
		failure := raw.Control(func(socket uintptr) { err = share(int(socket)) })
		return errors.Join(failure, err)
	}}
	config.SetMultipathTCP(false)
	return config.Listen(context.Background(), "tcp", address)
}
