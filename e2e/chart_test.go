//go:build linux

package e2e

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"slices"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/kit"
	"github.com/staged-installer/installer/internal/webhook"
)

const password = "Secret/sample/password"

func beginChart(t *testing.T) (*kit.Env, kit.Chart) {
	t.Parallel()
	e := kit.New(t, shared)
	return e, e.SampleChart()
}

// chartSettled asserts that the release is usable, and that another apply has nothing to store.
func chartSettled(e *kit.Env, c kit.Chart) {
	e.Helper()
	usable(e)
	e.StoresNothing(func() { e.Lacks(c.Apply("nothing to do").Output(), "Widgets are checked now") })
}

// generated returns the chart's password and certificate.
func generated(e *kit.Env) [2]string {
	return [2]string{e.Field(password, "data", "password"), e.Field(secret, "data", "tls.crt")}
}

// startedJobs names a Job for each pod that one has made. It goes by Events, since hooks are deleted once they succeed.
func startedJobs(e *kit.Env) (names []string) {
	for _, event := range e.List("Event/sample/") {
		if about, _ := event.Object["involvedObject"].(map[string]any); about["kind"] == "Job" && event.Object["reason"] == "SuccessfulCreate" {
			names = append(names, about["name"].(string))
		}
	}
	slices.Sort(names)
	return names
}

func certificateNames(e *kit.Env) []string {
	text, err := base64.StdEncoding.DecodeString(e.Field(secret, "data", "tls.crt"))
	e.Check(err)
	block, _ := pem.Decode(text)
	certificate, err := x509.ParseCertificate(block.Bytes)
	e.Check(err)
	return certificate.DNSNames
}

// neverRefused fails the test if even one valid write of a second user fails.
func neverRefused(e *kit.Env) (stop func()) {
	return e.Repeat(50*time.Millisecond, func() {
		if err := e.Try(widget("client"), "All"); err != nil {
			e.Errorf("a client was refused: %v", err)
		}
	})
}

func TestChartInstallsUpgradesAndUninstalls(t *testing.T) {
	e, chart := beginChart(t)
	output := chart.Apply("Widgets are checked now").Output()
	first, pods := generated(e), e.RunningPods("sample", "app=webhook")
	plain, err := base64.StdEncoding.DecodeString(first[0])
	e.Check(err)
	kit.Equal(e, "the password's length", len(plain), 24)
	e.Lacks(output, first[0], string(plain))
	kit.Equal(e, "hooks", startedJobs(e), []string{"log-in", "prepare"})
	e.Absent("Job/sample/prepare", "Job/sample/log-in", "ServiceAccount/sample/hooks", "Pod/sample/test")
	chartSettled(e, chart)
	e.Create(widget("mine"))

	next := chart.Set("colour=red")
	next.Apply("pre-upgrade hook")
	kit.Equal(e, "the colour", e.Field(settings, "data", "colour"), "red")
	kit.Equal(e, "the password and the certificate are kept", generated(e) == first, true)
	kit.Equal(e, "the server's pods", e.RunningPods("sample", "app=webhook"), pods)
	chartSettled(e, next)

	e.Installer("uninstall", e.Name).Exits(0, "pre-delete hook")
	kit.Equal(e, "hooks", startedJobs(e), []string{"log-in", "log-in", "prepare", "prepare"})
	e.Absent(configHook, widgetHook, deployment, "Job/sample/log-in", record)
	kit.Equal(e, "the password and the certificate are left", generated(e) == first, true)
	e.Get("Widget/default/mine")
}

func TestChartSwapsItsCertificateAndRollsBack(t *testing.T) {
	e, chart := beginChart(t)
	chart.Apply()
	first, host := generated(e), e.Expand("webhook.sample.svc")
	defer neverRefused(e)()
	rolls := func(run func()) {
		old := e.RunningPods("sample", "app=webhook")[0]
		run()
		kit.Equal(e, "the old pod runs", slices.Contains(e.RunningPods("sample", "app=webhook"), old), false)
	}
	caBundle := func() string { return webhook.Webhooks(e.Get(widgetHook))[0].CABundle() }
	firstCA := caBundle()

	renamed := chart.Set("certificate.otherNames={other.test}")
	rolls(func() { renamed.Apply("to roll its pods onto the new certificate") })
	kit.Equal(e, "the certificate's names", certificateNames(e), []string{host, "other.test"})
	kit.Equal(e, "the CA is kept", caBundle(), firstCA)
	second := generated(e)

	reissued := renamed.Set("certificate.authority=second")
	rolls(func() { reissued.Apply("the new CA beside the old one") })
	kit.Equal(e, "the certificate is kept", generated(e)[1] == second[1], false)
	chartSettled(e, reissued)

	rolls(func() { e.Installer("rollback", e.Name).Exits(0, "pre-rollback hook") })
	kit.Equal(e, "the CA after the rollback", caBundle(), firstCA)
	kit.Equal(e, "the first password and the second certificate are back", generated(e) == [2]string{first[0], second[1]}, true)
	chartSettled(e, renamed)
}
