//go:build linux && upstream

package upstream

import (
	"slices"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/kit"
)

// chartTools returns the installer and Helm for charts. Each install has a namespace with the release's name.
func chartTools(own, helms *kit.Env, flags ...string) []tool {
	helm := runner(helms, kit.Bin("helm"))
	return []tool{
		{"installer", own, func(release, chart string) time.Duration {
			return own.Installer(slices.Concat([]string{"apply", "-f", chart, "--name", release, "-n", release, "--create-namespace"}, flags)...).Exits(0).Took
		}, func(release string) { own.Installer("uninstall", release).Exits(0) }},
		{"Helm", helms, func(release, chart string) time.Duration {
			return helm(slices.Concat([]string{"upgrade", "--install", release, chart, "-n", release, "--create-namespace", "--wait"}, flags)...)
		}, func(release string) { helm("uninstall", release, "-n", release, "--wait") }},
	}
}

func BenchmarkGatekeeperChart(b *testing.B) {
	chart := gatekeeperChart(b, newGatekeeper)
	e, f := begin(b), newFigures(b)
	loadGatekeeper(e)
	loadGatekeeperHooks(e, newGatekeeper)
	tools := chartTools(kit.New(b, e.Cluster), kit.New(b, e.Cluster), "--set", "replicas=1,postInstall.probeWebhook.enabled=false")
	for round := 0; b.Loop(); round++ {
		for _, t := range alternating(tools, round) {
			stop := e.Repeat(100*time.Millisecond, certificateHurrier(e))
			f.time("Gatekeeper, cold install", t, gatekeeperSystem, chart)
			stop()
			f.time("Gatekeeper, nothing changed", t, gatekeeperSystem, chart)
			t.forget(gatekeeperSystem)
			e.Kubectl("delete", "crd", "--all").Exits(0)
			e.Kubectl("delete", "namespace", gatekeeperSystem).Exits(0)
		}
	}
}

// certificateHurrier returns a function that does hurryCertificate's work once, as soon as it can.
func certificateHurrier(e *kit.Env) func() {
	hurried := false
	return func() {
		if !hurried && certificateIsStored(e) {
			hurried = true
			syncGatekeeperPods(e)
		}
	}
}

func BenchmarkCertManagerChart(b *testing.B) {
	chart, f := published(b, "../charts/cert-manager-v1.21.1.tgz"), newFigures(b)
	// Each tool has an API server, since the chart's CRDs cannot be shared.
	servers := map[string]bare{"installer": beginBare(b), "Helm": beginBare(b)}
	tools := chartTools(servers["installer"].Env, servers["Helm"].Env, "--set", "crds.enabled=true")
	const release, work = "cert-manager", "cert-manager, nothing changed"
	for _, t := range tools {
		e := servers[t.name]
		stops := []func(){e.api.RunControllers(release), e.api.RunServers(release)}
		t.apply(release, chart)
		for _, stop := range stops {
			stop()
		}
		f.add(work+" (requests)", t.name, float64(e.requests(func() { t.apply(release, chart) })))
	}
	for round := 0; b.Loop(); round++ {
		for _, t := range alternating(tools, round) {
			awaitQuiet(t.e)
			f.add(work+" (s)", t.name, t.apply(release, chart).Seconds())
		}
	}
}
