//go:build linux

package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	// apiSocket is the only door of the cluster's network.
	apiSocket = "api.sock"
	pause     = 100 * time.Millisecond
)

// ServeDelayed relays the listener's connections to the API server, with a delay added to each round trip, until it is closed.
func (c *Cluster) ServeDelayed(listener net.Listener, roundTrip time.Duration) {
	// Helm opens a connection for nearly every object. Going around the relay on Address halves the open files.
	relay(listener, "unix", c.path(apiSocket), func(to, from net.Conn) { pipeLate(to, from, roundTrip/2) })
}

// relay carries each connection to another address and back, until the listener is closed.
func relay(listener net.Listener, network, address string, carry func(to, from net.Conn)) {
	var complaint sync.Once
	for {
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			// Running out of files passes. Giving up would leave every later client hanging.
			complaint.Do(func() { fmt.Fprintln(os.Stderr, "the relay to the API server waits:", err) })
			time.Sleep(pause)
			continue
		}
		go func() {
			defer func() { _ = client.Close() }()
			server, err := dial(network, address)
			if err != nil {
				return
			}
			go func() {
				carry(server, client)
				_ = server.Close()
			}()
			carry(client, server)
		}()
	}
}

// dial waits out a full backlog, which a Unix socket reports at once, and a lack of files.
func dial(network, address string) (net.Conn, error) {
	for tries := 1; ; tries++ {
		connection, err := new(net.Dialer).DialContext(context.Background(), network, address)
		if tries == 300 || (!errors.Is(err, syscall.EAGAIN) && !errors.Is(err, syscall.EMFILE)) {
			return connection, err
		}
		time.Sleep(pause)
	}
}

// pipe hides that it copies between sockets: io.Copy would splice, which takes two more files for each direction.
func pipe(to, from net.Conn) { _, _ = io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{from}) }

// pipeLate delays bytes as a long wire does: none has to wait for those before it.
func pipeLate(to, from net.Conn, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	wire := make(chan packet, 512)
	go func() {
		defer close(wire)
		for buffer := make([]byte, 16<<10); ; {
			n, err := from.Read(buffer)
			if wire <- (packet{slices.Clone(buffer[:n]), time.Now().Add(delay)}); err != nil {
				return
			}
		}
	}()
	for p := range wire {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data)
	}
}
