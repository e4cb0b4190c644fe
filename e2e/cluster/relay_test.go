//go:build linux

package cluster

import (
	"io"
	"net"
	"syscall"
	"testing"
	"time"
)

// outOfFiles fails its first accept.
type outOfFiles struct {
	net.Listener
	failed bool
}

func (l *outOfFiles) Accept() (net.Conn, error) {
	if !l.failed {
		l.failed = true
		return nil, syscall.EMFILE
	}
	return l.Listener.Accept()
}

func TestRelayOutlivesAFailedAccept(t *testing.T) {
	listen := func() net.Listener {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		return listener
	}
	for name, carry := range map[string]func(to, from net.Conn){
		"at once": pipe,
		"late":    func(to, from net.Conn) { pipeLate(to, from, time.Millisecond) },
	} {
		server, door := listen(), listen()
		go relay(&outOfFiles{Listener: door}, "tcp", server.Addr().String(), carry)
		go func() {
			if connection, err := server.Accept(); err == nil {
				_, _ = io.WriteString(connection, "hello")
				_ = connection.Close()
			}
		}()
		client, err := new(net.Dialer).DialContext(t.Context(), "tcp", door.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		_ = client.SetDeadline(time.Now().Add(time.Minute))
		if got, err := io.ReadAll(client); string(got) != "hello" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
		_ = client.Close()
	}
}
