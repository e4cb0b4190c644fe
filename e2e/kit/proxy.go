//go:build linux

package kit

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"syscall"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Handler decides what happens to a request; next passes it on to the API server.
type Handler func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Proxy stands between the installer and the API server, on loopback. It returns the flags that make the installer use it.
func (e *Env) Proxy(handle Handler) []string {
	server := e.newProxy(handle)
	server.Start()
	return []string{"--server", server.URL}
}

// SecureProxy is Proxy with TLS and HTTP/2, as a real server has. Only then do clients send a token. It returns the address.
func (e *Env) SecureProxy(handle Handler) string {
	server := e.newProxy(handle)
	server.EnableHTTP2 = true
	server.StartTLS()
	return server.URL
}

func (e *Env) newProxy(handle Handler) *httptest.Server {
	config, err := clientcmd.BuildConfigFromFlags("", e.Kubeconfig)
	e.Check(err)
	next := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: e.Cluster.Address})
	next.FlushInterval, next.ErrorLog = -1, log.New(io.Discard, "", 0)
	next.Transport, err = rest.TransportFor(config)
	e.Check(err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, next) }))
	server.Config.ErrorLog = next.ErrorLog
	e.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

// IsWrite reports whether a request can store something. Renewals of the lock do not count.
func IsWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && !strings.HasSuffix(r.URL.Path, "reviews") &&
		!strings.HasSuffix(r.URL.Path, "/portforward") &&
		(r.Method != http.MethodPut || !strings.Contains(r.URL.Path, "/leases/"))
}

// KillAfter runs the installer, and kills it as soon as a write for which last is true has taken effect.
// It reports whether that happened before the installer ended by itself.
func (e *Env) KillAfter(last func(*http.Request) bool, start func(flags ...string) *Run) bool {
	e.Helper()
	var mu sync.Mutex
	var run *Run
	killed := false
	flags := e.Proxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !IsWrite(r) {
			next.ServeHTTP(w, r)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		switch {
		case killed:
		case last(r):
			next.ServeHTTP(httptest.NewRecorder(), r)
			killed = true
			run.Signal(syscall.SIGKILL)
			run.Wait()
		default:
			next.ServeHTTP(w, r)
		}
	})
	mu.Lock()
	run = start(flags...)
	mu.Unlock()
	code := run.Wait()
	mu.Lock()
	defer mu.Unlock()
	if !killed && code != 0 {
		e.Fatalf("exit code %d before the kill", code)
	}
	return killed
}

// Is returns a test for a request with that method whose path ends in the text.
func (e *Env) Is(method, pathEnd string) func(*http.Request) bool {
	return func(r *http.Request) bool {
		return r.Method == method && strings.HasSuffix(r.URL.Path, e.Expand(pathEnd))
	}
}
