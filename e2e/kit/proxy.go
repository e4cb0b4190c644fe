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

// Proxy stands between the installer and the API server, on loopback. Handle decides what happens to
// each request; next passes it on. It returns the flags that make the installer use the proxy.
func (e *Env) Proxy(handle func(w http.ResponseWriter, r *http.Request, next http.Handler)) []string {
	config, err := clientcmd.BuildConfigFromFlags("", e.Kubeconfig)
	e.Check(err)
	next := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: e.Cluster.Address})
	next.FlushInterval, next.ErrorLog = -1, log.New(io.Discard, "", 0)
	next.Transport, err = rest.TransportFor(config)
	e.Check(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, next) }))
	e.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return []string{"--server", server.URL}
}

// IsWrite reports whether a request can store something. Renewals of the lock do not count.
func IsWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") &&
		!strings.HasSuffix(r.URL.Path, "reviews") && !strings.Contains(r.URL.Path, "/leases")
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
