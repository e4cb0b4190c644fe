package daemon

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	eventrecord "k8s.io/client-go/tools/record"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/state"
)

var expiring = check.Findings{{Code: check.CertificateExpiring, Severity: check.Warning, Object: "Service/ns/a", Message: "it expires"}}

// publisher is a worker that runs no pass, and its log.
func publisher() (*worker, *strings.Builder) {
	d, log := newTestDaemon(), &strings.Builder{}
	d.log, d.store, d.recorder = report.NewLog(log, d.installer.Redactor), &state.Store{}, &eventrecord.FakeRecorder{}
	return &worker{Daemon: d, name: "a"}, log
}

func (m *metrics) scrape(t *testing.T) string {
	response := httptest.NewRecorder()
	promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
	return response.Body.String()
}

func TestPassLogsOneLineIfItDidSomething(t *testing.T) {
	changes := []apply.Change{
		{Action: plan.Create, Object: "ConfigMap/ns/a", Reason: "missing"}, {Action: plan.Restart, Object: "Pod/ns/b", Reason: "backing off"},
	}
	const steps = `"steps":"create ConfigMap/ns/a (missing); restart Pod/ns/b (backing off)"`
	for name, test := range map[string]struct {
		result rollout.Result
		want   []string
	}{
		"nothing to do": {},
		"a repair":      {rollout.Result{Changes: changes}, []string{`"msg":"applied"`, `"release":"a"`, steps}},
		"a failure":     {rollout.Result{Changes: changes, Err: errors.New("no\nway")}, []string{`"level":"ERROR"`, `no\nway`, steps}},
	} {
		w, log := publisher()
		for _, change := range test.result.Changes {
			w.report(apply.Event{Kind: apply.Done, Release: "a", Action: change.Action, Subject: change.Object})
		}
		w.publish(&test.result)
		lacks := func(text string) bool { return !strings.Contains(log.String(), text) }
		if strings.Count(log.String(), "\n") != min(len(test.want), 1) || slices.ContainsFunc(test.want, lacks) {
			t.Errorf("%s: got\n%s", name, log)
		}
	}
}

func TestExpiringCertificateIsMeasuredUntilItIsRenewed(t *testing.T) {
	w, log := publisher()
	for i, pass := range []struct {
		result rollout.Result
		want   string
	}{
		{rollout.Result{}, "0"}, {rollout.Result{Findings: expiring}, "1"}, {rollout.Result{Findings: expiring}, "1"},
		{rollout.Result{Err: errFailed}, "1"}, // A pass that fails early has not seen the certificate.
		{rollout.Result{}, "0"},
	} {
		pass.result.Release = "a"
		if w.publish(&pass.result); !strings.Contains(w.metrics.scrape(t), `installer_certificates_expiring{release="a"} `+pass.want+"\n") {
			t.Errorf("after pass %d the gauge is not %s", i, pass.want)
		}
	}
	if strings.Count(log.String(), "it expires") != 1 {
		t.Errorf("the log has\n%s", log)
	}
}

func TestAlertsHaveASeverityAndAMetricThatExists(t *testing.T) {
	var file struct {
		Groups []struct {
			Rules []struct {
				Alert, Expr string
				Labels      map[string]string
			}
		}
	}
	content, err := os.ReadFile("../../deploy/alerts.yaml")
	if err := errors.Join(err, yaml.Unmarshal(content, &file)); err != nil {
		t.Fatal(err)
	}
	w, _ := publisher()
	w.setReady(nil)
	w.publish(&rollout.Result{Release: "a"})
	var watched []string
	for _, rule := range file.Groups[0].Rules {
		metric := regexp.MustCompile(`installer_\w+`).FindString(rule.Expr)
		if watched = append(watched, metric); !strings.Contains(w.metrics.scrape(t), "# TYPE "+metric+" ") {
			t.Errorf("%s: the daemon has no metric %q", rule.Alert, metric)
		}
		if !slices.Contains([]string{"warning", "critical"}, rule.Labels["severity"]) {
			t.Errorf("%s has the labels %v", rule.Alert, rule.Labels)
		}
	}
	if !slices.Contains(watched, "installer_certificates_expiring") {
		t.Errorf("the alerts watch only %v", watched)
	}
}
