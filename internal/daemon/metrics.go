package daemon

import (
	"errors"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/rollout"
)

type metrics struct {
	registry                                *prometheus.Registry
	passes, drift, deadlocks                *prometheus.CounterVec
	stages                                  *prometheus.HistogramVec
	ready, lastSuccess, contested, expiring *prometheus.GaugeVec
	configValid, leader                     prometheus.Gauge
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	add := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append([]string{"release"}, labels...))
	}
	gauge := func(name, help string) *prometheus.GaugeVec {
		return add.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"release"})
	}
	return &metrics{
		registry:    registry,
		passes:      counter("installer_passes_total", "Passes, by result: unchanged, changed, failed or suspended.", "result"),
		drift:       counter("installer_drift_repaired_total", "Objects that were changed or deleted, and put right."),
		deadlocks:   counter("installer_deadlocks_broken_total", "Webhook deadlocks that were repaired."),
		ready:       gauge("installer_release_ready", "1 if the configured revision is installed and proven."),
		lastSuccess: gauge("installer_last_success_timestamp_seconds", "When a pass last succeeded."),
		contested:   gauge("installer_contested_fields", "Fields that are left to a controller which keeps rewriting them."),
		expiring:    gauge("installer_certificates_expiring", "Webhook servers whose certificate or CA is in the last tenth of its life."),
		configValid: add.NewGauge(prometheus.GaugeOpts{Name: "installer_config_valid", Help: "1 if the config and all its sources could be read."}),
		leader:      add.NewGauge(prometheus.GaugeOpts{Name: "installer_leader", Help: "1 on the pod that writes."}),
		stages: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "installer_stage_duration_seconds", Help: "Time spent in each stage of a pass.", Buckets: prometheus.ExponentialBuckets(0.02, 3, 10),
		}, []string{"release", "stage"}),
	}
}

func (m *metrics) observe(result *rollout.Result) {
	for stage, spent := range result.Stages {
		m.stages.WithLabelValues(result.Release, string(stage)).Observe(spent.Seconds())
	}
	m.passes.WithLabelValues(result.Release, resultLabel(result)).Inc()
	expiring := slices.DeleteFunc(slices.Clone(result.Findings), func(f check.Finding) bool { return f.Code != check.CertificateExpiring })
	if result.Err == nil || len(expiring) > 0 {
		m.expiring.WithLabelValues(result.Release).Set(float64(len(expiring)))
	}
	if result.Err == nil {
		m.lastSuccess.WithLabelValues(result.Release).SetToCurrentTime()
		m.drift.WithLabelValues(result.Release).Add(float64(len(result.Drift)))
		m.deadlocks.WithLabelValues(result.Release).Add(number(result.Deadlocked))
	}
}

func resultLabel(result *rollout.Result) string {
	switch {
	case errors.Is(result.Err, rollout.ErrSuspended):
		return "suspended"
	case result.Err != nil:
		return "failed"
	case len(result.Changes) > 0:
		return "changed"
	}
	return "unchanged"
}

// forget removes the gauges of a release that left the config, which would otherwise keep an alert firing.
func (m *metrics) forget(release string) {
	for _, gauge := range []*prometheus.GaugeVec{m.ready, m.lastSuccess, m.contested, m.expiring} {
		gauge.DeleteLabelValues(release)
	}
}

func number(flag bool) float64 {
	if flag {
		return 1
	}
	return 0
}
