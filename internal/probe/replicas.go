package probe

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

const (
	handshakeTimeout = 5 * time.Second
	// directTimeout is short, since a NetworkPolicy that admits only the API server drops packets without a word.
	directTimeout = time.Second
)

// Replicas fetches the certificate that each pod serves. The API server reuses one connection,
// so a probe shows only one of them.
func Replicas(ctx context.Context, client *cluster.Client, to webhook.Address, replicas []health.Replica) []webhook.Served {
	served := make([]webhook.Served, len(replicas))
	var fetching sync.WaitGroup
	for i, replica := range replicas {
		served[i] = webhook.Served{Pod: replica.Pod, UID: replica.UID}
		fetching.Go(func() {
			var err error
			if served[i].Chain, err = fetchChain(Quietly(ctx), client, to, replica); cluster.Mentions(err, `"pods/portforward"`) {
				served[i].Failure = webhook.NeedsPortForward
			} else if err != nil {
				served[i].Failure = err.Error()
			}
		})
	}
	fetching.Wait()
	return served
}

func fetchChain(ctx context.Context, client *cluster.Client, to webhook.Address, replica health.Replica) ([]*x509.Certificate, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	connection, err := connect(ctx, client, to.Service.Namespace, replica)
	if err != nil {
		return nil, err
	}
	defer func() { _ = connection.Close() }()
	var chain []*x509.Certificate
	err = tls.Client(connection, &tls.Config{
		// The chain is only fetched here. It is kept even if the pod then asks for a client certificate.
		ServerName: to.Host(), InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			chain = state.PeerCertificates
			return nil
		},
	}).HandshakeContext(ctx)
	if len(chain) > 0 {
		return chain, nil
	}
	return nil, err
}

func connect(ctx context.Context, client *cluster.Client, namespace string, replica health.Replica) (net.Conn, error) {
	if client.Inside {
		dialer := net.Dialer{Timeout: directTimeout}
		if connection, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(replica.Address, strconv.Itoa(int(replica.Port)))); err == nil {
			return connection, nil
		}
	}
	if replica.Pod == "" {
		return nil, errors.New("its endpoint " + replica.Address + " is no pod")
	}
	return client.Forward(ctx, namespace, replica.Pod, replica.Port)
}

// Servers is Replicas for each port that a release's live webhooks call.
func Servers(ctx context.Context, client *cluster.Client, f *facts.Facts) map[webhook.Address][]webhook.Served {
	var mu sync.Mutex
	served, seen := map[webhook.Address][]webhook.Served{}, map[webhook.Address]bool{}
	var fetching sync.WaitGroup
	for _, caller := range f.Callers() {
		if to := caller.Address; !seen[to] {
			seen[to] = true
			fetching.Go(func() {
				found := Replicas(ctx, client, to, f.Snapshot.Endpoints[to.Service].Behind(f.Snapshot.Live[to.Service], to.Port))
				mu.Lock()
				defer mu.Unlock()
				served[to] = found
			})
		}
	}
	fetching.Wait()
	return served
}
