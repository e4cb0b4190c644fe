//go:build linux && upstream

package upstream

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/e2e/kit"
	"github.com/staged-installer/installer/internal/health"
)

func findingsOf(run *kit.Run, code, severity string) []string {
	run.Wait()
	var objects []string
	for _, finding := range run.JSON().Findings {
		if finding.Code == code || finding.Severity == severity {
			objects = append(objects, finding.Object)
		}
	}
	return objects
}

func TestDoctorOnPublishedReleases(t *testing.T) {
	current := currentReleases(t)
	e := begin(t)
	offline := func(args ...string) *kit.Run {
		return e.Installer(append([]string{"doctor", "--offline", "-o", "json"}, args...)...)
	}
	blocking := func(args ...string) []string { return findingsOf(offline(args...), "pdb-blocks-drain", "") }
	knative := current["knative-serving@v1.23.0"]
	kit.Equal(e, "Tekton v0.19.0", blocking("-f", published(t, "tekton-pipelines/v0.19.0.yaml")), []string{"PodDisruptionBudget/tekton-pipelines/tekton-pipelines-webhook"})
	kit.Equal(e, "Knative", blocking(knative...), []string{"PodDisruptionBudget/knative-serving/activator-pdb", "PodDisruptionBudget/knative-serving/webhook-pdb"})
	kit.Equal(e, "Tekton v1.15.0", blocking(current["tekton-pipelines@v1.15.0"]...), nil)
	for _, setting := range []string{"true", "false"} {
		kit.Equal(e, "Knative with highAvailability "+setting, blocking(append([]string{"--high-availability=" + setting}, knative...)...), nil)
	}
	for _, name := range slices.Sorted(maps.Keys(current)) {
		kit.Equal(e, name+" offline", findingsOf(offline(current[name]...), "", "error"), nil)
	}
	e.StoresNothing(func() {
		installer(e, "apply", published(t, "tekton-pipelines/v0.32.1.yaml")).Exits(2, "api-not-served", "autoscaling/v2beta1 HorizontalPodAutoscaler was removed in Kubernetes 1.25", "use autoscaling/v2")
	})
}

func drain(e *kit.Env, node string, args ...string) *kit.Run {
	return e.Kubectl(append([]string{"drain", node, "--ignore-daemonsets", "--delete-emptydir-data"}, args...)...)
}

// runningPods leaves out an old pod that has ended, since its object can outlast the run that replaced it.
func runningPods(e *kit.Env, namespace, selector string) []corev1.Pod {
	return slices.DeleteFunc(e.Pods(namespace, selector), func(pod corev1.Pod) bool { return !health.PodRuns(&pod) })
}

func nodesOf(e *kit.Env, namespace, selector string) (nodes []string) {
	for _, pod := range runningPods(e, namespace, selector) {
		nodes = append(nodes, pod.Spec.NodeName)
	}
	slices.Sort(nodes)
	return nodes
}

// keepWriting is a client that retries once, since the write in flight is lost when its pod ends.
func keepWriting(e *kit.Env, manifest string, dryRun ...string) (stop func()) {
	return e.Repeat(100*time.Millisecond, func() {
		if e.Try(manifest, dryRun...) != nil {
			if err := e.Try(manifest, dryRun...); err != nil {
				e.Errorf("a client's retry failed: %v", err)
			}
		}
	})
}

func TestDrainsOnTwoNodes(t *testing.T) {
	manifest := tektonManifest(t, "v1.15.0")
	e := beginWith(t, 2)

	// The shape that Tekton once shipped.
	blocked := e.Sample().With(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: webhook, namespace: sample},
		spec: {minAvailable: 80%, selector: {matchLabels: {app: webhook}}}}`)
	blocked.Apply("pdb-blocks-drain")
	node := e.Pods("sample", "")[0].Spec.NodeName
	drain(e, node, "--timeout=7s").Exits(1, "disruption budget")
	blocked.Run("apply", "--high-availability=false").Exits(0)
	drain(e, node, "--timeout=1m").Exits(0)
	e.Kubectl("uncordon", node).Exits(0)
	e.Installer("uninstall", e.Name).Exits(0)

	loadTekton(e, manifest)
	installer(e, "apply", manifest, "--high-availability").Exits(0)
	nodes := nodesOf(e, namespace, webhookPods)
	kit.Equal(e, "the webhook's nodes", nodes, []string{"node1", "node2"})
	e.Lacks(e.Installer("doctor").Exits(0).Output(), "webhook-single-replica")

	stop := keepWriting(e, task("generateName: client-"))
	for _, node := range nodes {
		drain(e, node, "--timeout=4m").Exits(0)
		plan := installer(e, "plan", manifest, "--high-availability", "-o", "json").Exits(0).JSON()
		e.Lacks(strings.Join(plan.Steps(), "\n"), "update")
		e.Kubectl("uncordon", node).Exits(0)
	}
	stop()
}
