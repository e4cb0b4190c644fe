//go:build linux && upstream && operators

package upstream

import (
	"regexp"
	"slices"
	"testing"

	"github.com/staged-installer/installer/e2e/cluster"
	"github.com/staged-installer/installer/e2e/kit"
)

const (
	knativeServing = "knative-serving"
	knativeWebhook = "Deployment/knative-serving/webhook"

	badService    = `{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: bad, namespace: default}, spec: {template: {spec: {containers: [{name: no-image}]}}}}`
	badAutoscaler = `{apiVersion: v1, kind: ConfigMap, data: {stable-window: nonsense},
		metadata: {name: config-autoscaler, namespace: knative-serving, labels: {app.kubernetes.io/name: knative-serving, app.kubernetes.io/component: autoscaler}}}`
)

// knativeConfiguration runs a web server. Without a networking layer a Service would never be ready.
// Knative skips the look-up of an image's digest for the registry dev.local.
func knativeConfiguration(name string) string {
	return `{apiVersion: serving.knative.dev/v1, kind: Configuration, metadata: {name: ` + name + `, namespace: default},
		spec: {template: {spec: {containers: [{image: "dev.local/web:1", imagePullPolicy: Never, command: [sh, -c, exec httpd -f -p 8080]}]}}}}`
}

// beginKnative starts a cluster with the images of these versions, and returns the flag that lets the catalogue find them.
func beginKnative(t *testing.T, nodes int, versions ...string) (e *kit.Env, mirror string) {
	files := knativeFiles(t, versions...)
	if err := kit.Prepare(t.Context(), "knative"); err != nil {
		t.Fatal(err)
	}
	e = beginWith(t, nodes)
	var all string
	for _, file := range files {
		all += read(e, file)
	}
	for _, program := range []string{"activator", "autoscaler", "autoscaler-hpa", "controller", "queue", "webhook", "migrate", "cleanup"} {
		loadProgram(e, "knative", program, regexp.MustCompile(`gcr.io/\S+/cmd/`+program+`@\S+`).FindAllString(all, -1))
	}
	e.Check(e.Cluster.LoadImage(e.Context(), cluster.Image{Names: []string{"dev.local/web:1"}}))
	return e, "--mirror=" + fillMirror(e, files)
}

// judges asserts, with no wait first, that Knative denies what is invalid and accepts what is valid.
func judges(e *kit.Env) {
	e.Helper()
	e.Refused(badService, "denied the request")
	e.Refused(badAutoscaler, "denied the request")
	e.Check(e.Try(knativeConfiguration("valid"), "All"))
	kit.Equal(e, "gates", e.Gates(""), map[string]string{})
}

// completedJobs returns the names of Knative's Jobs, each of which must have succeeded.
func completedJobs(e *kit.Env) (names []string) {
	e.Helper()
	for _, job := range e.List("Job/knative-serving/") {
		kit.Equal(e, "successes of "+job.GetName(), e.Field("Job/knative-serving/"+job.GetName(), "status", "succeeded"), "1")
		names = append(names, job.GetName())
	}
	return names
}

func TestOperatorKnativeInstallAndUpgrade(t *testing.T) {
	e, mirror := beginKnative(t, 1, "v1.22.1", "v1.23.0")
	apply := func(version string) *kit.Run { return e.Installer("apply", "-f", "knative-serving@"+version, mirror) }
	// The catalogue's denial check must work where the webhooks do not look into default.
	exclude := func(label string) { e.Kubectl("label", "namespace", "default", label).Exits(0) }
	exclude("webhooks.knative.dev/exclude=true")

	writes := e.Writes(func() { t.Log("install:", apply("v1.22.1").Exits(0, "networking layer").Took) })
	e.InOrder(writes, "customresourcedefinitions", "configmaps", "deployments", kit.Arming, "jobs")
	first := completedJobs(e)
	kit.Equal(e, "post-install Jobs", len(first), 2)
	e.Check(e.Try(badService, "All"))
	e.StoresNothing(func() { apply("v1.22.1").Exits(0, "nothing to do") })
	exclude("webhooks.knative.dev/exclude-")
	e.Eventually("the webhook looks into default", func() bool { return e.Try(badService, "All") != nil })
	judges(e)

	e.Create(knativeConfiguration("mine"))
	e.Kubectl("wait", "-n", "default", "--for=condition=Ready", "--timeout=3m", "configuration/mine").Exits(0)

	// Under traffic the old webhook pod lives out its grace period of five minutes. The default timeout must allow for that.
	stop := e.Intrude(badService)
	t.Log("upgrade:", apply("v1.23.0").Exits(0).Took)
	stop()
	judges(e)
	second := slices.DeleteFunc(completedJobs(e), func(name string) bool { return slices.Contains(first, name) })
	kit.Equal(e, "post-install Jobs of the upgrade", len(second), 2)
	e.Kubectl("wait", "-n", "default", "--for=condition=Ready", "--timeout=3m", "configuration/mine").Exits(0)

	// Knative's Jobs delete themselves after ten minutes, and must not run again for that.
	for _, name := range second {
		e.Delete("Job/knative-serving/" + name)
	}
	e.StoresNothing(func() { apply("v1.23.0").Exits(0, "nothing to do") })
}

func TestOperatorKnativeDeadlock(t *testing.T) {
	e, mirror := beginKnative(t, 1, "v1.23.0")
	core := published(t, "knative-serving/v1.23.0-core.yaml")
	e.Kubectl("apply", "-f", published(t, "knative-serving/v1.23.0-crds.yaml")).Exits(0)
	awaitCRDs(e)
	e.Kubectl("apply", "-f", core).Exits(0)
	e.Kubectl("rollout", "status", "deployment", "-n", knativeServing).Exits(0)
	e.Eventually("the webhook answers", func() bool { return e.Try(badService, "All") != nil })
	healthy := e.Installer("doctor")
	healthy.Wait()
	e.Contains(healthy.Output(), "webhook-cycle")
	e.Lacks(healthy.Output(), "cold-start-deadlock")

	e.StopPods(knativeServing, "webhook", "app=webhook")
	e.Delete("ConfigMap/knative-serving/config-defaults")
	e.Patch(knativeWebhook, "spec: {replicas: 1}")
	e.AwaitCrashes(knativeServing, "app=webhook", 1)
	e.Kubectl("apply", "-f", core).Exits(1, `failed calling webhook "config.webhook.serving.knative.dev"`)

	stop := e.Intrude(badAutoscaler)
	t.Log("repair:", e.Installer("repair", "--yes", mirror).Exits(0, "knative-serving@v1.23.0", "config-defaults").Took)
	stop()
	judges(e)
	kit.Equal(e, "Jobs that the repair ran", completedJobs(e), nil)
	// This part of the catalogue's entry was never installed.
	e.Absent("Deployment/knative-serving/autoscaler-hpa")
	e.Kubectl("apply", "-f", core).Exits(0)
}

func TestOperatorKnativeDrains(t *testing.T) {
	e, mirror := beginKnative(t, 2, "v1.23.0")
	run := func(command string, args ...string) *kit.Run {
		return e.Installer(append([]string{command, "-f", "knative-serving@v1.23.0", mirror}, args...)...)
	}
	run("apply").Exits(0, "pdb-blocks-drain")
	drain(e, nodesOf(e, knativeServing, "app=webhook")[0], "--pod-selector=app=webhook", "--timeout=7s").Exits(1, "disruption budget")
	e.Kubectl("uncordon", "node1", "node2").Exits(0)

	e.Lacks(run("apply", "--high-availability").Exits(0).Output(), "pdb-blocks-drain")
	nodes := nodesOf(e, knativeServing, "app=webhook")
	kit.Equal(e, "the webhook's nodes", nodes, []string{"node1", "node2"})

	stop := keepWriting(e, knativeConfiguration("client"), "All")
	for _, node := range nodes {
		// The client would keep an evicted webhook pod alive for its five minutes.
		t.Log("drain:", drain(e, node, "--grace-period=20", "--timeout=4m").Exits(0).Took)
		e.Kubectl("uncordon", node).Exits(0)
	}
	stop()
	e.StoresNothing(func() { run("apply", "--high-availability").Exits(0) })
	judges(e)
}
