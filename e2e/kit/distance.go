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
	go e.Cluster.ServeDelayed(listener, roundTrip)
	kubeconfig, err := os.ReadFile(e.Kubeconfig)
	e.Check(err)
	e.Kubeconfig = e.File("kubeconfig", strings.Replace(string(kubeconfig), e.Cluster.Address, listener.Addr().String(), 1))
}
