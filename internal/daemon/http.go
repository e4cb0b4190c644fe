package daemon

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/staged-installer/installer/internal/report"
)

func (d *Daemon) routes() http.Handler {
	routes := http.NewServeMux()
	// A restart cures neither a broken release nor an absent API server.
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := d.notReady(); err != nil {
			http.Error(w, report.Printable(d.installer.Redactor.Redact(err.Error())), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
	routes.Handle("GET /metrics", promhttp.HandlerFor(d.metrics.registry, promhttp.HandlerOpts{}))
	return routes
}

// notReady says why this pod's config is not known to be installed and usable, or returns nil.
func (d *Daemon) notReady() error {
	d.mu.Lock()
	problem := d.configErr
	d.mu.Unlock()
	workers := d.allWorkers()
	if problem == nil && len(workers) == 0 {
		return errors.New("no pass has started yet")
	}
	errs := []error{problem}
	for _, w := range workers {
		if err := errors.Join(w.problem(), w.watches.unsynced()); err != nil {
			errs = append(errs, fmt.Errorf("release %s: %w", w.name, err))
		}
	}
	return errors.Join(errs...)
}
