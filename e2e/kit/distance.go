//go:build linux

package kit

import (
	"net"
	"os"
	"strings"
	"time"
)

// MoveAway adds a delay to each round trip of the programs that use this environment's kubeconfig.
func (e *Env) MoveAway(roundTrip time.Duration) {
	listener, err := new(net.ListenConfig).Listen(e.Context(), "tcp", "127.0.0.1:0")
	e.Check(err)
	e.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			// Helm opens thousands of connections at once, so nothing may hold up the next accept.
			go func() {
				if server, err := new(net.Dialer).DialContext(e.Context(), "tcp", e.Cluster.Address); err == nil {
					go copyLate(server, client, roundTrip/2)
					copyLate(client, server, roundTrip/2)
				}
				_ = client.Close()
			}()
		}
	}()
	kubeconfig, err := os.ReadFile(e.Kubeconfig)
	e.Check(err)
	e.Kubeconfig = e.File("kubeconfig", strings.Replace(string(kubeconfig), e.Cluster.Address, listener.Addr().String(), 1))
}

// copyLate delays bytes as a long wire does: none has to wait for those before it.
func copyLate(to, from net.Conn, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	wire := make(chan packet, 512)
	go func() {
		defer close(wire)
		for buffer := make([]byte, 16<<10); ; {
			n, err := from.Read(buffer)
			if wire <- (packet{append([]byte{}, buffer[:n]...), time.Now().Add(delay)}); err != nil {
				return
			}
		}
	}()
	for p := range wire {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data)
	}
	_ = to.Close()
}
