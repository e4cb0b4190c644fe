//go:build linux && upstream

package upstream

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/e2e/kit"
)

func BenchmarkDaemonAtRest(b *testing.B) {
	manifest := tektonManifest(b, "v1.15.0")
	e, f := begin(b), newFigures(b)
	loadTekton(e, manifest)
	config := e.Config(fmt.Sprintf("- {name: pipelines, sources: [{ref: %q}]}", manifest))
	config.Run("apply").Exits(0)
	rounds := 0
	for ; b.Loop(); rounds++ {
		measureDaemon(e, f, config, "Tekton")
	}
	var group errgroup.Group
	group.SetLimit(16)
	for i := range 10_000 {
		group.Go(func() error {
			return e.Try(fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: unrelated-%d, namespace: %s}, data: {text: %s}}",
				[]string{"ConfigMap", "Secret"}[i%2], i, []string{"default", "installer-system"}[i/2%2], strings.Repeat("x", 1000)))
		})
	}
	e.Check(group.Wait())
	for range rounds {
		measureDaemon(e, f, config, "Tekton, beside 10,000 objects")
	}
}

func BenchmarkDaemonWithCharts(b *testing.B) {
	e, f := begin(b), newFigures(b)
	var releases string
	for range 10 {
		own := kit.New(b, e.Cluster)
		releases += fmt.Sprintf("- {name: %s, namespace: %[1]s, sources: [{ref: %q}]}\n", own.Name, own.SampleChart().Dir)
	}
	config := e.Config(releases)
	config.Run("apply", "--create-namespace").Exits(0)
	for b.Loop() {
		measureDaemon(e, f, config, "Ten charts")
	}
}

func BenchmarkDaemonWithPublishedCharts(b *testing.B) {
	e, f := beginBare(b), newFigures(b)
	var releases string
	for chart, values := range map[string]string{
		"aws-load-balancer-controller-3.5.0": "clusterName: test",
		"cert-manager-v1.21.1":               "crds: {enabled: true}",
		"gatekeeper-3.23.0":                  "",
		"keda-2.20.2":                        "",
		"opentelemetry-operator-0.122.0":     "admissionWebhooks: {certManager: {enabled: false}}",
	} {
		name, _, _ := strings.Cut(chart, "-")
		e.api.RunControllers(name)
		e.api.RunServers(name)
		releases += fmt.Sprintf("- {name: %s, namespace: %[1]s, sources: [{ref: %q, values: {%s}}]}\n", name, published(b, "../charts/"+chart+".tgz"), values)
	}
	config := e.Config(releases)
	config.Run("apply", "--create-namespace").Exits(0)
	for b.Loop() {
		measureDaemon(e.Env, f, config, "Five published charts")
	}
}

func measureDaemon(e *kit.Env, f *figures, config kit.Config, column string) {
	daemon := e.Daemon(config.Path)
	e.Eventually("the daemon is ready", func() bool { return daemon.Ask("/readyz") == "ok\n" })
	passes := func() []string {
		return regexp.MustCompile(`installer_passes_total.*`).FindAllString(daemon.Ask("/metrics"), -1)
	}
	e.Eventually("the daemon rests", func() bool {
		before := passes()
		time.Sleep(3 * time.Second)
		return slices.Equal(before, passes())
	})
	f.add("Resident (MiB)", column, daemon.MiB("VmRSS"))
	f.add("Of that, not the program's file (MiB)", column, daemon.MiB("RssAnon"))
	daemon.Signal(syscall.SIGTERM)
	daemon.Exits(0)
}
