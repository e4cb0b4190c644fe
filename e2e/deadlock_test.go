//go:build linux

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

func TestDeadlock(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	deadlock(e)
	e.Kubectl("apply", "--server-side", "--force-conflicts", "-f", sample.File()).Exits(1, `failed calling webhook "config.sample.test"`)
	e.AwaitCrashes("sample", "app=webhook", 2)

	e.StoresNothing(func() {
		const cycle = "deadlocked: webhook config.sample.test → Service/sample/webhook → Deployment/sample/webhook → ConfigMap/sample/settings → webhook config.sample.test"
		folded := sample.Run("plan").Exits(0, "exempt", "restart", cycle, "--verbose adds the writes that the run makes only if it must").Stdout()
		e.Lacks(folded, "warning webhook-unreachable", "Only if the run finds it necessary")
		if cause, steps := strings.Index(folded, cycle), strings.Index(folded, "STAGE"); cause > steps || strings.Count(folded, "deadlocked") != 1 {
			t.Errorf("want the one cause, and then the steps:\n%s", folded)
		}
		sample.Run("plan", "--verbose").Exits(0, "warning webhook-unreachable", "Only if the run finds it necessary")
	})
	crashed := e.PodNames("sample")[0]
	stop := e.Intrude(badConfigMap)
	writes := e.Writes(func() { sample.Apply("exempt", "recheck", "lift") })
	stop()
	if !slices.ContainsFunc(writes, func(r kit.Request) bool { return r.Verb == "delete" && r.ObjectRef.Name == crashed }) {
		t.Error("the crashed pod was left to sit out its back-off")
	}
	settled(e, sample)
}

// guardPods adds a webhook that is called for the release's own pods.
func guardPods(r kit.Release) kit.Release {
	return r.Patch(configHook, `
webhooks:
- name: pods.sample.test
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: webhook, namespace: sample, path: /validate}}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: sample}}
  rules: [{apiGroups: ["", apps], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE], resources: [pods, replicasets, secrets]}]`)
}

// guardDeletes makes a silent webhook stop the Namespace from being emptied.
func guardDeletes(r kit.Release) kit.Release {
	return withShippedRules(r).Patch(configHook,
		`webhooks: [{name: config.sample.test, rules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [configmaps]}]}]`)
}

func TestEveryDeadlockIsRepaired(t *testing.T) {
	t.Parallel()
	asShipped := func(r kit.Release) kit.Release { return r }
	podsGone := func(e *kit.Env) {
		e.Eventually("the pods are gone", func() bool { return len(e.PodNames("sample")) == 0 })
	}
	bounce := func(e *kit.Env) {
		e.Patch(deployment, "spec: {replicas: 0}")
		e.Eventually("the webhook is down", func() bool { return contains(e.Try(badConfigMap, "All"), "no endpoints") })
		e.Patch(deployment, "spec: {replicas: 1}")
		e.Delete(settings)
	}
	for name, test := range map[string]struct {
		shape   func(kit.Release) kit.Release
		breakIt func(*kit.Env)
		// onlyApply marks a fault in an object that exists, which repair leaves alone.
		onlyApply bool
	}{
		"Deployment deleted": {shape: asShipped, breakIt: func(e *kit.Env) {
			e.Delete(deployment)
			podsGone(e)
			e.Delete(settings)
		}},
		"scaled to 0": {shape: asShipped, breakIt: func(e *kit.Env) {
			stopWebhook(e)
			e.Delete(settings)
		}},
		"broken image": {shape: asShipped, onlyApply: true, breakIt: func(e *kit.Env) {
			stopWebhook(e)
			e.Delete(settings)
			e.Patch(deployment, "spec: {replicas: 1, template: {spec: {containers: [{name: webhook, image: 'images.test/broken:1', imagePullPolicy: Never}]}}}")
		}},
		"all ConfigMaps deleted": {shape: asShipped, breakIt: func(e *kit.Env) {
			deadlock(e)
			e.Delete(logging)
		}},
		"certificate deleted": {shape: asShipped, breakIt: func(e *kit.Env) {
			stopWebhook(e)
			e.Delete(secret)
			e.Patch(deployment, "spec: {replicas: 1}")
			e.Eventually("the pod has no certificate", func() bool { return contains(e.Try(badConfigMap, "All"), "tls:") })
			e.Delete(logging)
		}},
		"Job-made certificate deleted": {shape: withCertificateJobs, breakIt: func(e *kit.Env) {
			stopWebhook(e)
			e.Delete(secret, settings)
			e.Patch(deployment, "spec: {replicas: 1}")
		}},
		"Namespace deleted": {shape: asShipped, breakIt: func(e *kit.Env) {
			e.Delete("Namespace/sample")
			e.Eventually("the Namespace is gone", func() bool { return e.Find("Namespace/sample") == nil })
		}},
		"Namespace stuck in deletion": {shape: guardDeletes, breakIt: func(e *kit.Env) {
			stopWebhook(e)
			e.Delete("Namespace/sample")
			e.Eventually("the deletion fails", func() bool { return strings.Contains(e.Field("Namespace/sample", "status"), "failed calling webhook") })
		}},
		"rules shipped": {shape: withShippedRules, breakIt: deadlock},
		"Ready but hangs": {shape: func(r kit.Release) kit.Release { return r.Switch("HANG", "without-settings") }, breakIt: func(e *kit.Env) {
			e.Delete(settings)
			e.Eventually("the webhook hangs", func() bool { return contains(e.Try(badConfigMap, "All"), "deadline exceeded") })
		}},
		"blocks its own pods": {breakIt: func(e *kit.Env) {
			bounce(e)
			e.Eventually("new pods are refused", func() bool { return strings.Contains(e.Field(deployment, "status"), "failed calling webhook") })
		}, shape: func(r kit.Release) kit.Release {
			return guardPods(r).Patch(configHook, `webhooks: [{name: pods.sample.test, rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}]`)
		}},
		"blocks its ReplicaSets and start-up writes": {shape: guardPods, breakIt: func(e *kit.Env) {
			e.Delete(secret)
			bounce(e)
		}},
	} {
		for _, command := range []string{"apply", "repair"} {
			if test.onlyApply && command != "apply" {
				continue
			}
			t.Run(name+"/"+command, func(t *testing.T) {
				e, sample := begin(t)
				release := test.shape(sample)
				release.Apply()
				test.breakIt(e)
				e.Refused(badConfigMap, "failed calling webhook")

				stop := e.Intrude(badConfigMap)
				release.Run(command).Exits(0)
				stop()
				kit.Equal(e, "colour", e.Field(settings, "data", "colour"), "blue")
				settled(e, release)
			})
		}
	}
}

func TestWidenedExemptionAdmitsOnlyTheServersPods(t *testing.T) {
	e, sample := begin(t)
	release := guardPods(sample)
	release.Apply()
	e.Patch(deployment, "spec: {replicas: 0}")
	e.Eventually("the webhook is down", func() bool { return contains(e.Try(badConfigMap, "All"), "no endpoints") })
	slow := release.Switch("LISTEN_AFTER", "1h")
	slow.Run("plan").Exits(0, "widened to what starts Deployment/sample/webhook")

	run := slow.Run("apply").Prints("no answer (refused)")
	pod := func(label, account string) string {
		return `{apiVersion: v1, kind: Pod, metadata: {name: other, namespace: sample, labels: {app: ` + label + `}}, spec: {serviceAccountName: ` + account + `,
			securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
			containers: [{name: c, image: x, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}`
	}
	e.Refused(pod("other", "webhook"), `failed calling webhook "pods.sample.test"`)
	e.Refused(pod("webhook", "default"), `failed calling webhook "pods.sample.test"`)
	// Not even the server's own pod passes, unless a controller sends it.
	e.Refused(pod("webhook", "webhook"), `failed calling webhook "pods.sample.test"`)

	run.Signal(syscall.SIGTERM)
	run.Exits(1, "interrupted")
	kit.Equal(e, "gates after SIGTERM", e.Gates("sample"), map[string]string{})
}

func TestRepairLeavesAKubectlInstallAsItIs(t *testing.T) {
	e, sample := begin(t)
	kubectlInstall(e, sample.Container("image: 'mirror.test/team/webhook:1'").Patch("ConfigMap/logging", "data: {level: debug}"))
	deadlock(e)

	stop := e.Intrude(badConfigMap)
	e.Installer("repair", "-f", sample.File()).Exits(0, "repaired")
	stop()
	usable(e)
	kit.Equal(e, "level", e.Field(logging, "data", "level"), "debug")
	e.Contains(e.Field(deployment, "spec"), "mirror.test/team/webhook:1")
	e.Lacks(e.Field(deployment, "metadata")+e.Field(settings, "metadata"), "staged-installer/release")
	for _, state := range e.List("Secret/installer-system/") {
		e.Lacks(state.GetName(), "repair", "sample")
	}
	e.StoresNothing(func() { e.Installer("repair", "-f", sample.File()).Exits(0, "nothing to do") })
}

func TestRepairByName(t *testing.T) {
	e, sample := begin(t)
	e.Installer("repair", e.Name).Exits(2, "has no release sample")
	e.StoresNothing(func() { sample.Run("repair").Exits(2, "nothing-to-repair") })
	release := sample.Setting("colour", "green")
	release.Apply()
	deadlock(e)
	e.Installer("repair", e.Name).Exits(0)
	kit.Equal(e, "colour", e.Field(settings, "data", "colour"), "green")
	settled(e, release)
}

func TestBadValueUnderAnExemptionIsPutBack(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		key, value, cause string
		missing           bool
	}{
		"crashes the pod":        {key: "crash", value: "boom", cause: "crashing, as the settings say: boom"},
		"is denied":              {key: "colour", value: "plaid", cause: `colour \"plaid\" is not one of`},
		"denied, and was absent": {key: "colour", value: "plaid", cause: `colour \"plaid\" is not one of`, missing: true},
	} {
		t.Run(name, func(t *testing.T) {
			e, sample := begin(t)
			sample.Apply()
			e.Patch(settings, "data: {greeting: edited}")
			want := "map[colour:blue greeting:edited]"
			if stopWebhook(e); test.missing {
				e.Delete(settings)
				want = "map[colour:blue greeting:hello]"
			}
			sample.Setting(test.key, test.value).Run("apply", "--timeout", "15s", "-o", "json").Exits(1, test.cause, "put back")
			kit.Equal(e, "settings", e.Field(settings, "data"), want)
			awaitWebhook(e)
			usable(e)
			sample.Apply()
			kit.Equal(e, "settings after the next apply", e.Field(settings, "data"), want)
		})
	}
}

func TestKilledRunLeavesItsRecheckToTheNext(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	stopWebhook(e)
	bad := sample.Setting("colour", "plaid")
	e.KillAfter(e.Is(http.MethodPatch, "/configmaps/settings"), func(flags ...string) *kit.Run { return bad.Run("apply", flags...) })
	kit.Equal(e, "colour after the kill", e.Field(settings, "data", "colour"), "plaid")
	e.Contains(e.Gates("sample")[e.Expand("config.sample.test")], e.User, "staged-installer:sample")
	e.Refused(badConfigMap, "failed calling webhook")
	bad.Run("plan").Exits(0, "gate-left", "recheck")

	bad.Run("apply").Exits(1, "is refused now")
	kit.Equal(e, "colour", e.Field(settings, "data", "colour"), "blue")
	usable(e)
}

// This test runs alone: a namespace selector does not keep a webhook from cluster-scoped objects.
func TestWebhookThatGuardsEverything(t *testing.T) {
	e := kit.New(t, shared)
	sample := e.Sample()
	state := []string{"--state-namespace", e.Name + "-state"}
	release := sample.Patch(configHook, `
webhooks:
- name: state.sample.test
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: webhook, namespace: sample, path: /validate}}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: sample-state}}
  rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]`)
	release.Run("apply", state...).Exits(0)
	deadlock(e)
	e.Refused("{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: sample-state}}", "failed calling webhook")
	release.Run("apply", state...).Exits(0)
	settled(e, release, state...)
}

func TestOddUserNameStaysTextInTheGate(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	deadlock(e)
	stop := e.Intrude(badConfigMap)
	sample.Run("apply", "--as", `x") || true || ("\'é☃`, "--as-group", "system:masters").Exits(0, "exempt")
	stop()
	usable(e)
}

func TestPutBackSparesAnEditMadeSince(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	stopWebhook(e)
	bad := sample.Setting("colour", "red")
	e.KillAfter(e.Is(http.MethodPatch, "/deployments/webhook"), func(flags ...string) *kit.Run { return bad.Run("apply", flags...) })
	awaitWebhook(e)
	e.Patch(settings, "data: {greeting: edited}")
	bad.With("{apiVersion: v1, kind: Service, metadata: {name: typo, namespace: sample}}").Run("apply", unchecked...).Exits(1, "put back")
	kit.Equal(e, "settings", e.Field(settings, "data"), "map[colour:blue greeting:edited]")
	sample.Apply(`greeting: "edited"`)
}

func TestAdoptionThatWasPutBackStartsAnew(t *testing.T) {
	e, sample := begin(t)
	kubectlInstall(e, sample)
	stopWebhook(e)
	next := sample.Setting("greeting", "newer")
	next.Switch("LISTEN_AFTER", "1h").Run("apply", acceptLosses, "--timeout", "15s").Exits(1, "put back")
	next.Run("apply", acceptLosses).Exits(0)
	kit.Equal(e, "greeting", e.Field(settings, "data", "greeting"), "newer")
	settled(e, next)
}

func TestResourceThatIsStuckInDeletionDoesNotHoldUpTheRepair(t *testing.T) {
	e, sample := begin(t)
	release := sample.With(withFinalizer(widget("shipped"), "sample.test/cleanup"))
	release.Apply()
	deadlock(e)
	e.Delete("Widget/default/shipped")
	release.Apply()
	kit.Equal(e, "deletion", e.Field("Widget/default/shipped", "metadata", "deletionTimestamp"), "")
	settled(e, release)
}

func TestKilledRepairIsFinishedByTheSameCommand(t *testing.T) {
	e, sample := begin(t)
	release := sample.Patch("Deployment/webhook", "spec: {replicas: 1}")
	release.Apply()
	stopWebhook(e)
	e.KillAfter(e.Is(http.MethodPatch, "/deployments/webhook"), func(flags ...string) *kit.Run { return release.Run("repair", flags...) })
	awaitWebhook(e)
	e.Installer("status", e.Name).Exits(3, "was killed")
	release.Run("repair").Exits(0)
	settled(e, release)
}
