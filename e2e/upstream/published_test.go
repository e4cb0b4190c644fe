//go:build linux && upstream

package upstream

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

// currentReleases returns the files of each published release that a supported cluster can run.
func currentReleases(t *testing.T) map[string][]string {
	files, err := filepath.Glob(filepath.Join(published(t, ""), "*", "v*.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no release files: %v", err)
	}
	byRelease := map[string][]string{}
	for _, file := range files {
		name := filepath.Base(filepath.Dir(file)) + "@" + regexp.MustCompile(`^v\d+\.\d+\.\d+`).FindString(filepath.Base(file))
		byRelease[name] = append(byRelease[name], "-f", file)
	}
	delete(byRelease, "tekton-pipelines@v0.19.0")
	delete(byRelease, "tekton-pipelines@v0.32.1")
	return byRelease
}

func TestEveryPublishedReleasePlansOnAnEmptyCluster(t *testing.T) {
	current := currentReleases(t)
	e := begin(t)
	for _, name := range slices.Sorted(maps.Keys(current)) {
		args := append([]string{"plan", "--name", "release", "-o", "json"}, current[name]...)
		if strings.HasPrefix(name, "tekton-triggers") || strings.HasPrefix(name, "tekton-dashboard") {
			args = append(args, "--create-namespace")
		}
		var steps []string
		e.StoresNothing(func() { steps = e.Installer(args...).Exits(0).JSON().Steps() })
		if !slices.ContainsFunc(steps, func(step string) bool { return strings.HasPrefix(step, "workloads create Deployment/") }) {
			t.Errorf("%s: no Deployment in %v", name, steps)
		}
		if strings.HasPrefix(name, "knative") {
			kit.Equal(e, name+" CRDs, given twice", strings.Count(strings.Join(steps, "\n"), "create CustomResourceDefinition/"), 12)
			kit.Equal(e, name+" Jobs", strings.Count(strings.Join(steps, "\n"), "create Job/"), 2)
		}
	}
}

// No image of these can be pulled. What counts is that each is applied whole, blocks nobody, and then shows no drift.
func TestPublishedReleasesFailWellWithoutTheirImages(t *testing.T) {
	current := currentReleases(t)
	e := begin(t)
	// Unschedulable pods pull nothing.
	e.Kubectl("cordon", "node1").Exits(0)
	for _, name := range []string{"cert-manager@v1.19.4", "ingress-nginx@v1.15.1", "keda@v2.20.1", "knative-serving@v1.23.0", "prometheus-operator@v0.83.0"} {
		release, _, _ := strings.Cut(name, "@")
		args := append([]string{"--name", release}, current[name]...)
		e.Installer(append([]string{"apply", "--timeout", "15s"}, args...)...).Exits(1, "timed out", "not scheduled")
		for webhook, gate := range e.Gates("") {
			e.Contains(webhook+": "+gate, "staged-installer-probe")
		}
		for _, step := range e.Installer(append([]string{"plan", "-o", "json"}, args...)...).Exits(0).JSON().Steps() {
			e.Lacks(step, "update", "crds ", "config ", "workloads ")
		}
	}

	// The stored revision of the 4 MB release must come back whole: any loss would show as drift.
	status := e.Installer("status", "prometheus-operator", "-o", "json").Exits(3).JSON().Releases[0]
	kit.Equal(e, "drift", len(status.Drift), 0)
	const crd = "CustomResourceDefinition/prometheuses.monitoring.coreos.com"
	spec := e.Field(crd, "spec")
	e.Delete(crd)
	e.Installer("rollback", "prometheus-operator", "1", "--timeout", "15s").Exits(1, "not scheduled")
	kit.Equal(e, "the CRD is restored from the revision", e.Field(crd, "spec") == spec, true)
}
