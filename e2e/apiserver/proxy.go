package apiserver

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/rest"
)

// quiet drops what servers log about connections that a test cuts on purpose.
var quiet = log.New(io.Discard, "", 0)

// Handler decides what happens to a request; next passes it on to the API server.
type Handler func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Proxy returns a connection for the same user whose requests all go through the handler.
func (e *Env) Proxy(config *rest.Config, handle Handler) *rest.Config {
	e.Helper()
	target, err := url.Parse(config.Host)
	e.Check(err)
	next := httputil.NewSingleHostReverseProxy(target)
	next.FlushInterval, next.ErrorLog = -1, quiet
	next.Transport, err = rest.TransportFor(config)
	e.Check(err)
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handle(w, r, next)
	}))
	proxy.Config.ErrorLog = quiet
	proxy.Start()
	e.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	return &rest.Config{Host: proxy.URL, QPS: -1}
}

// IsWrite reports whether a request can store something. Dry runs and reviews cannot.
func IsWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && !strings.HasSuffix(r.URL.Path, "reviews")
}

// RecordWrites returns a connection for the same user, and a function that lists its writes so far as "METHOD path".
func (e *Env) RecordWrites(config *rest.Config) (*rest.Config, func() []string) {
	e.Helper()
	var mu sync.Mutex
	var writes []string
	recorded := e.Proxy(config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if IsWrite(r) {
			mu.Lock()
			writes = append(writes, r.Method+" "+r.URL.Path)
			mu.Unlock()
		}
		next.ServeHTTP(w, r)
	})
	return recorded, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(writes)
	}
}
