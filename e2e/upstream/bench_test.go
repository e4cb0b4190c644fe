//go:build linux && upstream

package upstream

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/e2e/kit"
)

var tektonNamespaces = []string{namespace, namespace + "-resolvers"}

func BenchmarkTekton(b *testing.B) {
	old, current := tektonManifest(b, "v1.9.1"), tektonManifest(b, "v1.15.0")
	e, f := begin(b), newFigures(b)
	loadTekton(e, old, current)
	changed := e.File("changed.yaml", strings.Replace(read(e, current), `enable-api-fields: "beta"`, `enable-api-fields: "alpha"`, 1))
	tools := chosenTools(b, e, 0)
	for round := 0; b.Loop(); round++ {
		for _, t := range alternating(tools, round) {
			f.time("Cold install", t, "pipelines", old)
			awaitTekton(e)
			measureUpgrade(f, t, current)
			hurryPods(e)
			f.time("Nothing changed", t, "pipelines", current)
			f.time("One key changed", t, "pipelines", changed)
			kit.Equal(e, "the changed key", e.Field(flags, "data", "enable-api-fields"), "alpha")
			if t.name == "installer" {
				measureDeadlock(f, t, changed)
			}
			t.forget("pipelines")
			removeTekton(e, current)
		}
	}
}

// measureUpgrade goes on timing until no old webhook pod runs. Until then, that pod may be the one that answers.
func measureUpgrade(f *figures, t tool, manifest string) {
	e, old := t.e, t.e.Pods(namespace, webhookPods)[0].UID
	oldRuns := func(pod corev1.Pod) bool {
		return pod.UID == old && slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Running != nil })
	}
	apply := t.apply
	t.apply = func(release, manifest string) time.Duration {
		took, exited := apply(release, manifest), time.Now()
		f.add("Upgrade, until the tool exits (s)", t.name, took.Seconds())
		e.Eventually("the old pod has stopped", func() bool { return !slices.ContainsFunc(e.Pods(namespace, webhookPods), oldRuns) })
		awaitTekton(e)
		return took + time.Since(exited)
	}
	f.time("Upgrade, until only the new version answers", t, "pipelines", manifest)
}

func measureDeadlock(f *figures, t tool, manifest string) {
	e := t.e
	stop := func() {
		e.Patch(webhook, "spec: {replicas: 0}")
		e.Eventually("the webhook's pod is gone", func() bool {
			hurryPods(e)
			return len(e.Pods(namespace, webhookPods)) == 0
		})
	}
	stop()
	awaitQuiet(e)
	started := time.Now()
	e.Patch(webhook, "spec: {replicas: 1}")
	awaitTekton(e)
	f.add("One webhook pod's start (s)", t.name, time.Since(started).Seconds())

	stop()
	e.Delete(defaults)
	e.Patch(webhook, "spec: {replicas: 1}")
	e.AwaitCrashes(namespace, webhookPods, 1)
	f.time("Out of the deadlock", t, "pipelines", manifest)
}

func awaitTekton(e *kit.Env) {
	e.Eventually("the webhook answers", func() bool { return strings.Contains(fmt.Sprint(e.Try(badTask, "All")), "denied the request") })
}

// hurryPods ends the grace period of terminating pods, between measurements.
func hurryPods(e *kit.Env) {
	e.Eventually("no pod is terminating", func() bool {
		leaving := slices.DeleteFunc(e.Pods("", ""), func(pod corev1.Pod) bool { return pod.DeletionTimestamp == nil })
		for _, pod := range leaving {
			for _, container := range pod.Status.ContainerStatuses {
				// It may have ended by itself.
				_ = e.Cluster.KillContainer(e.Context(), 1, container.ContainerID)
			}
		}
		return len(leaving) == 0
	})
}

func removeTekton(e *kit.Env, manifest string) {
	e.Kubectl("delete", "validatingwebhookconfigurations,mutatingwebhookconfigurations", "--all").Exits(0)
	removal := e.Kubectl("delete", "-f", manifest, "--ignore-not-found")
	e.Eventually("Tekton is gone", func() bool {
		hurryPods(e)
		return removal.Ended()
	})
	removal.Exits(0)
}
