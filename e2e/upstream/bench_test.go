//go:build linux && upstream

package upstream

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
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
			f.time("Upgrade", t, "pipelines", current)
			hurryPods(e)
			awaitTekton(e)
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

// manyObjects writes a release of a Namespace and ConfigMaps.
func manyObjects(e *kit.Env, name string, count int) string {
	var manifest strings.Builder
	fmt.Fprintf(&manifest, "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: %s\n", name)
	for i := range count - 1 {
		fmt.Fprintf(&manifest, "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings-%d\n  namespace: %s\ndata:\n  text: %s\n", i, name, strings.Repeat("x", 200))
	}
	return e.File("many.yaml", manifest.String())
}

const roundTrip = 50 * time.Millisecond

func BenchmarkManyObjects(b *testing.B) {
	e, f := begin(b), newFigures(b)
	tools := chosenTools(b, e, roundTrip)
	for round := 0; b.Loop(); round++ {
		for i, t := range alternating(tools, round) {
			name := fmt.Sprint("many-", round, "-", i)
			f.time("5,000 objects", t, name, manyObjects(e, name, 5000))
			t.forget(name)
			e.Kubectl("delete", "namespace", name).Exits(0)
		}
	}
}

func BenchmarkGrowth(b *testing.B) {
	e, f := begin(b), newFigures(b)
	e.MoveAway(roundTrip)
	for round := 0; b.Loop(); round++ {
		for _, count := range []int{500, 5000} {
			name, column := fmt.Sprint("many-", round, "-", count), fmt.Sprint(count, " objects")
			manifest := manyObjects(e, name, count)
			for _, work := range []string{"Cold install", "Nothing changed"} {
				awaitQuiet(e)
				run, peak := e.Installer("apply", "-f", manifest, "--name", name), 0.0
				stop := e.Repeat(10*time.Millisecond, func() { peak = max(peak, run.MiB("VmHWM")) })
				f.add(work+" (s)", column, run.Exits(0).Took.Seconds())
				stop()
				f.add(work+", peak (MiB)", column, peak)
			}
			installerTool(e).forget(name)
		}
	}
}

func BenchmarkDaemonAtRest(b *testing.B) {
	manifest := tektonManifest(b, "v1.15.0")
	e, f := begin(b), newFigures(b)
	loadTekton(e, manifest)
	config := e.Config(fmt.Sprintf("- {name: pipelines, sources: [{ref: %q}]}", manifest))
	config.Run("apply").Exits(0)
	rounds := 0
	for ; b.Loop(); rounds++ {
		measureDaemon(e, f, config, "Alone")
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
		measureDaemon(e, f, config, "Beside 10,000 objects")
	}
}

func measureDaemon(e *kit.Env, f *figures, config kit.Config, column string) {
	daemon := e.Daemon(config.Path)
	e.Eventually("the daemon is ready", func() bool { return daemon.Ask("/readyz") == "ok\n" })
	e.Eventually("the daemon rests", func() bool {
		return !slices.ContainsFunc(e.Requests(func() { time.Sleep(3 * time.Second) }), func(r kit.Request) bool { return r.ObjectRef.Resource != "leases" })
	})
	f.add("Resident (MiB)", column, daemon.MiB("VmRSS"))
	f.add("Of that, not the program's file (MiB)", column, daemon.MiB("RssAnon"))
	daemon.Signal(syscall.SIGTERM)
	daemon.Exits(0)
}
