package apiserver

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
)

const egressConfig = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
- name: cluster
  connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}
`

// network stands in for the pod network. The API server sends all its traffic for Services here, through an
// egress selector, so ordinary Services work and no packet for a cluster address leaves the machine.
type network struct {
	listener net.Listener
	client   kubernetes.Interface
	// backends maps a Service's types.NamespacedName to an address on loopback.
	backends sync.Map
}

// listen returns the path of the API server's egress configuration.
func (n *network) listen(dir string) (path string, err error) {
	socket := filepath.Join(dir, "network")
	if n.listener, err = new(net.ListenConfig).Listen(context.Background(), "unix", socket); err != nil {
		return "", err
	}
	path = filepath.Join(dir, "egress.yaml")
	return path, os.WriteFile(path, fmt.Appendf(nil, egressConfig, socket), 0o600)
}

func (n *network) serve(client kubernetes.Interface) {
	n.client = client
	go func() { _ = http.Serve(n.listener, http.HandlerFunc(n.tunnel)) }()
}

func (n *network) tunnel(w http.ResponseWriter, r *http.Request) {
	backend, err := n.dial(r.Context(), r.URL.Hostname())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer backend.Close() //nolint:errcheck // The tunnel is over.
	caller, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(caller, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(caller, backend)
		_ = caller.Close()
	}()
	_, _ = io.Copy(backend, caller)
}

func (n *network) dial(ctx context.Context, clusterIP string) (net.Conn, error) {
	services, err := n.client.CoreV1().Services("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, service := range services.Items {
		address, found := n.backends.Load(types.NamespacedName{Namespace: service.Namespace, Name: service.Name})
		if found && service.Spec.ClusterIP == clusterIP {
			return new(net.Dialer).DialContext(ctx, "tcp", address.(string))
		}
	}
	return nil, fmt.Errorf("nothing is behind %s", clusterIP)
}
