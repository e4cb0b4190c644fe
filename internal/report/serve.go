package report

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/state"
)

// Serve answers /healthz, /readyz and /metrics until stop is called. The error of notReady must hold no secret.
func Serve(ctx context.Context, address string, log *Log, registry *prometheus.Registry, notReady func() error) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	routes := http.NewServeMux()
	// A restart cures neither a broken release nor an absent API server.
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := notReady(); err != nil {
			http.Error(w, Printable(err.Error()), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	log.Info("started", "listen", listener.Addr().String(), "identity", state.Identity())
	return func() { _ = server.Close() }, nil
}

// EventText returns a message as an Event may hold it.
func EventText(redactor *object.Redactor, message string) string {
	const longest = 1024
	message = Printable(redactor.Redact(message))
	return strings.ToValidUTF8(message[:min(len(message), longest)], "")
}
