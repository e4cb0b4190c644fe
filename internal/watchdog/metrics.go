package watchdog

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/staged-installer/installer/internal/doctor"
)

type metrics struct {
	registry                         *prometheus.Registry
	answers, latency, certificateEnd *prometheus.GaugeVec
	outages, repairs                 *prometheus.CounterVec
	lastRound                        prometheus.Gauge
	// shown holds the labels of the last round's callers.
	shown [][3]string
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	add := promauto.With(registry)
	ofWebhook := func(name, help string) *prometheus.GaugeVec {
		return add.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"server", "object", "webhook"})
	}
	return &metrics{
		registry:       registry,
		answers:        ofWebhook("installer_webhook_answers", "1 unless the webhook, conversion or APIService is known to be down."),
		latency:        ofWebhook("installer_webhook_probe_duration_seconds", "How long its last probe took, through the API server."),
		certificateEnd: ofWebhook("installer_webhook_certificate_expiry_timestamp_seconds", "When the first certificate that its calls rely on ends."),
		outages:        add.NewCounterVec(prometheus.CounterOpts{Name: "installer_outages_total", Help: "Times that a server was found in trouble."}, []string{"server"}),
		repairs: add.NewCounterVec(prometheus.CounterOpts{Name: "installer_repairs_total", Help: "Repairs, by result: repaired or failed."},
			[]string{"server", "result"}),
		lastRound: add.NewGauge(prometheus.GaugeOpts{Name: "installer_watchdog_last_round_timestamp_seconds", Help: "When all servers were last probed."}),
	}
}

// observe also removes the gauges of a webhook that is gone, which would keep an alert firing.
func (m *metrics) observe(round doctor.Round) {
	var shown [][3]string
	setIfKnown := func(gauge *prometheus.GaugeVec, labels [3]string, value float64, known bool) {
		if known {
			gauge.WithLabelValues(labels[:]...).Set(value)
		} else {
			gauge.DeleteLabelValues(labels[:]...)
		}
	}
	for _, server := range round.Servers {
		for _, caller := range server.Callers {
			labels := [3]string{server.Service.String(), caller.Configuration.String(), caller.Name}
			shown = append(shown, labels)
			m.answers.WithLabelValues(labels[:]...).Set(map[bool]float64{true: 1}[caller.Answers])
			setIfKnown(m.latency, labels, caller.Took.Seconds(), caller.Took > 0)
			setIfKnown(m.certificateEnd, labels, float64(caller.CertificateEnd.Unix()), !caller.CertificateEnd.IsZero())
		}
	}
	for _, labels := range m.shown {
		for _, gauge := range []*prometheus.GaugeVec{m.answers, m.latency, m.certificateEnd} {
			if !slices.Contains(shown, labels) {
				gauge.DeleteLabelValues(labels[:]...)
			}
		}
	}
	m.shown = shown
	m.lastRound.SetToCurrentTime()
}
