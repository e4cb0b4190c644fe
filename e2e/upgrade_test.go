//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/e2e/kit"
)

var replace = []string{"--strategy", "replace"}

// version2 knows one more colour.
func version2(r kit.Release) kit.Release {
	return r.Container("image: 'images.test/webhook:2'").Switch("COLOURS", "red,green,blue,teal")
}

// keepsServing fails the test if a valid write is refused twice in a row.
func keepsServing(e *kit.Env) (stop func()) {
	return e.Repeat(100*time.Millisecond, func() {
		if first := e.Try(widget("client"), "All"); first != nil {
			if err := e.Try(widget("client"), "All"); err != nil {
				e.Errorf("a client was refused: %v", err)
			}
		}
	})
}

func TestValueThatOnlyTheNewWebhookKnowsUpgradesInPlace(t *testing.T) {
	e, sample := begin(t)
	sample = sample.Switch("DRAIN", "3s")
	sample.Apply()
	oldPod, uids := e.PodNames("sample")[0], e.UIDs(deployment, settings)
	next := version2(sample).Setting("colour", "teal")
	next.Run("plan", "--diff").Exits(0, `- "blue"`, `+ "teal"`, `+ "images.test/webhook:2"`)

	stop := keepsServing(e)
	run := next.Apply("ConfigMap/sample/settings is deferred", "revision 2")
	stop()
	e.Lacks(run.Output(), "exempt")
	kit.Equal(e, "the old pod runs", slices.Contains(e.RunningPods("sample", ""), oldPod), false)
	kit.Equal(e, "colour", e.Field(settings, "data", "colour"), "teal")
	kit.Equal(e, "UIDs", e.UIDs(deployment, settings), uids)
	settled(e, next)
}

func TestValueThatTheNewPodNeedsUpgradesByReplacement(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	next := version2(sample).Setting("colour", "teal").Switch("NEEDS_COLOUR", "teal")
	next.Run("apply", "--timeout", "15s").Exits(1, "this version needs the colour teal", "the old one refused it", "--strategy replace")
	usable(e)

	stop := e.Intrude(badConfigMap)
	next.Run("apply", replace...).Exits(0, "old-webhook-denies")
	stop()
	kit.Equal(e, "colour", e.Field(settings, "data", "colour"), "teal")
	settled(e, next, replace...)
}

func TestValueThatBothWebhooksDenyLeavesTheOldOne(t *testing.T) {
	t.Parallel()
	for _, strategy := range []string{"in-place", "replace"} {
		t.Run(strategy, func(t *testing.T) {
			e, sample := begin(t)
			sample.Apply()
			e.Patch(settings, "data: {greeting: edited}")
			version2(sample).Setting("colour", "plaid").Run("apply", "--strategy", strategy).Exits(1, `colour "plaid" is not one of [red green blue teal]`)
			kit.Equal(e, "settings", e.Field(settings, "data"), "map[colour:blue greeting:edited]")
			usable(e)
			version2(sample).Run("apply", "--strategy", strategy).Exits(0, `greeting: "edited"`)
		})
	}
}

const extraWebhook = `
webhooks:
- name: extra.sample.test
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: webhook, namespace: sample, path: /validate}}
  objectSelector: {matchLabels: {extra: sample}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]`

func TestWebhooksAreAddedChangedAndDroppedInOrder(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	const guarded = `{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: default, labels: {extra: sample}, annotations: {deny: refused by extra}}}`

	added := version2(sample).Patch(configHook, extraWebhook).Patch(configHook, "webhooks: [{name: config.sample.test, timeoutSeconds: 4}]")
	kit.Equal(e, "steps", added.Run("plan", "-o", "json").Exits(0).JSON().Steps(), []string{
		e.Expand("config register " + configHook), e.Expand("workloads update " + deployment), e.Expand("endpoints wait " + service),
		e.Expand("webhooks update " + configHook), e.Expand("webhooks arm " + configHook),
	})
	stop := e.Intrude(badConfigMap)
	added.Apply()
	e.Refused(guarded, "refused by extra")
	settled(e, added)

	dropped := sample.Without(mutateHook)
	writes := e.Writes(func() { dropped.Apply("the release drops webhook extra.sample.test") })
	stop()
	e.InOrder(writes, "mutatingwebhookconfigurations", "deployments")
	e.Absent(mutateHook)
	e.Check(e.Try(guarded, "All"))
	settled(e, dropped)
}

func TestChangedWebhookThatDoesNotAnswerIsTakenBack(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	typo := sample.Patch(configHook, "webhooks: [{name: config.sample.test, clientConfig: {service: {path: /typo}}}]")
	typo.Run("apply", "--timeout", "15s").Exits(1, "check the webhook's path", "put back")
	awaitWebhook(e)

	// What a killed run changed, the next one takes back, even if that is interrupted.
	e.KillAfter(e.Is(http.MethodPatch, "/config.sample.test"), func(flags ...string) *kit.Run { return typo.Run("apply", flags...) })
	run := typo.Run("apply").Prints("no answer")
	run.Signal(syscall.SIGINT)
	run.Exits(1, "put back")
	awaitWebhook(e)
	sample.Apply()
	settled(e, sample)
}

func TestServiceMovesOnlyOnceNewPodsAreReady(t *testing.T) {
	e, sample := begin(t)
	sample = sample.Switch("DRAIN", "2s")
	sample.Apply()
	next := sample.Patch("Service/webhook", "spec: {selector: {app: second}}").
		Container("readinessProbe: {initialDelaySeconds: 3}").
		Patch("Deployment/webhook", "{metadata: {name: second}, spec: {selector: {matchLabels: {app: second}}, template: {metadata: {labels: {app: second}}}}}")
	stop := keepsServing(e)
	next.Apply("once new pods are Ready")
	stop()
	e.Absent(deployment)
	settled(e, next)
}

func TestReplace(t *testing.T) {
	e, sample := begin(t)
	const claim, balancer = "PersistentVolumeClaim/sample/data", "Service/sample/outside"
	release := sample.Switch("DRAIN", "2s").With(widget("shipped")).
		With(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: sample}, spec: {storageClassName: sample, capacity: {storage: 1Mi}, accessModes: [ReadWriteOnce], hostPath: {path: /unused}}}`).
		With(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: sample},
			spec: {storageClassName: sample, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}`).
		With(`{apiVersion: v1, kind: Service, metadata: {name: outside, namespace: sample}, spec: {type: LoadBalancer, ports: [{port: 80}]}}`).
		With(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: sample-installer},
			roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: User, name: sample-user}]}`)
	release.Run("apply", replace...).Exits(0)
	e.As(e.Name + "-user")
	e.Create(widget("mine"))
	e.Patch(settings, "data: {greeting: edited, added: mine}")
	settled(e, release, replace...)

	kept := []string{"Namespace/sample", widgetsCRD, "Widget/default/mine", "Widget/default/shipped", claim, balancer, secret, configHook, "ClusterRoleBinding/sample-installer"}
	renewed := []string{deployment, settings, logging, service, "Role/sample/webhook", "ServiceAccount/sample/webhook"}
	keptUIDs, oldUIDs := e.UIDs(kept...), e.UIDs(renewed...)
	stopIntruding := e.Intrude(badConfigMap)
	stopCounting := e.Repeat(50*time.Millisecond, func() {
		running := slices.DeleteFunc(e.Pods("sample", ""), func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodSucceeded })
		if len(running) > 1 {
			t.Error("old and new pods overlap")
		}
		if len(running) == 1 && running[0].DeletionTimestamp != nil && e.Find("Role/sample/webhook") == nil &&
			slices.ContainsFunc(e.Pods("sample", ""), func(pod corev1.Pod) bool { return pod.UID == running[0].UID && pod.Status.Phase == corev1.PodRunning }) {
			t.Error("the pod lost its Role before it had stopped")
		}
	})
	next := version2(release)
	next.Run("apply", replace...).Exits(0)
	stopIntruding()
	stopCounting()

	kit.Equal(e, "kept UIDs", e.UIDs(kept...), keptUIDs)
	for i, uid := range e.UIDs(renewed...) {
		kit.Equal(e, renewed[i]+" is new", uid != oldUIDs[i], true)
	}
	settled(e, next, replace...)
	next.Setting("greeting", "newer").Apply()
	kit.Equal(e, "settings", e.Field(settings, "data"), "map[added:mine colour:blue greeting:edited]")
}

func TestHandEditsSurviveACrashInAReplace(t *testing.T) {
	t.Parallel()
	for _, method := range []string{http.MethodDelete, http.MethodPatch} {
		t.Run("after "+method, func(t *testing.T) {
			e, sample := begin(t)
			sample.Apply()
			e.Patch(settings, "data: {greeting: edited}")
			next := version2(sample)
			killed := e.KillAfter(e.Is(method, "/configmaps/settings"), func(flags ...string) *kit.Run { return next.Run("apply", append(flags, replace...)...) })
			kit.Equal(e, "killed", killed, true)
			next.Run("apply", replace...).Exits(0)
			settled(e, next, replace...)
			next.Setting("greeting", "newer").Apply()
			kit.Equal(e, "greeting", e.Field(settings, "data", "greeting"), "edited")
		})
	}
}

func TestTypoDeletesNothing(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	newSelector := sample.Patch("Deployment/webhook", "spec: {selector: {matchLabels: {tier: b}}, template: {metadata: {labels: {tier: b}}}}")
	typo := func(r kit.Release) kit.Release { return r.Container("imagePullPolicy: Allways") }
	e.StoresNothing(func() {
		typo(sample).Run("apply", replace...).Exits(2, "invalid-object", "Allways")
		sample.Container("imagePulPolicy: Always").Run("apply", replace...).Exits(2, "imagePulPolicy")
		typo(sample).Run("apply").Exits(2, "Allways")
		typo(newSelector).Run("apply").Exits(2, "Allways")
		typo(sample.Without(mutateHook)).Run("apply").Exits(2, "Allways")
	})
	writes := e.Writes(func() { typo(sample).Run("apply", unchecked...).Exits(1, "Allways") })
	if slices.ContainsFunc(writes, func(r kit.Request) bool { return r.Verb == "delete" }) {
		t.Error("an ordinary validation error led to a delete")
	}
	usable(e)
}

func TestImmutableFields(t *testing.T) {
	e, sample := begin(t)
	const frozen, set, binding = "ConfigMap/sample/frozen", "StatefulSet/sample/store", "RoleBinding/sample/extra"
	release := sample.
		With(`{apiVersion: v1, kind: ConfigMap, metadata: {name: frozen, namespace: sample}, immutable: true, data: {a: one}}`).
		With(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: extra, namespace: sample},
			roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}`).
		With(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: store, namespace: sample}, spec: {replicas: 0, serviceName: one,
			selector: {matchLabels: {app: store}}, template: {metadata: {labels: {app: store}}, spec: {containers: [{name: c, image: x}]}}}}`)
	release.Apply()
	changed := []string{deployment, frozen, binding, set}
	before, others := e.UIDs(changed...), e.UIDs(settings, service)
	next := release.Patch("ConfigMap/frozen", "data: {a: two}").Patch("RoleBinding/extra", "roleRef: {name: edit}").
		Patch("StatefulSet/store", "spec: {serviceName: two}").
		Patch("Deployment/webhook", "spec: {selector: {matchLabels: {tier: b}}, template: {metadata: {labels: {tier: b}}}}")
	plan := strings.Join(next.Run("plan", "-o", "json").Exits(0).JSON().Steps(), "\n")
	next.Apply()
	for i, uid := range e.UIDs(changed...) {
		e.Contains(plan, "recreate "+changed[i])
		kit.Equal(e, changed[i]+" is new", uid != before[i], true)
	}
	kit.Equal(e, "other UIDs", e.UIDs(settings, service), others)
	settled(e, next)

	uids := e.UIDs(deployment, widgetsCRD)
	recreating := next.Patch("Deployment/webhook", "spec: {strategy: {type: Recreate}}")
	recreating.Apply()
	kit.Equal(e, "strategy", e.Field(deployment, "spec", "strategy"), "map[type:Recreate]")
	settled(e, recreating)
	next.Apply()
	kit.Equal(e, "strategy", e.Field(deployment, "spec", "strategy", "type"), "RollingUpdate")
	next.Patch(widgetsCRD, "spec: {scope: Cluster}").Run("apply").Exits(2, "crd-scope-changed")
	kit.Equal(e, "UIDs", e.UIDs(deployment, widgetsCRD), uids)
}

func TestJobs(t *testing.T) {
	e, sample := begin(t)
	jobsRun := func(r kit.Release, code int, texts ...string) int {
		e.Helper()
		writes := e.Writes(func() { r.Run("apply").Exits(code, texts...) })
		return len(slices.DeleteFunc(writes, func(r kit.Request) bool { return r.ObjectRef.Resource != "jobs" || r.Status.Code != http.StatusCreated }))
	}
	withJobs := func(script string) kit.Release {
		return sample.With(job("name: named", "", script)).With(job("generateName: generated-", "", script)).
			With(job("name: brief", "ttlSecondsAfterFinished: 0", script))
	}
	kit.Equal(e, "first run", jobsRun(withJobs("true"), 0), 3)
	e.Eventually("the TTL takes effect", func() bool { return e.Find("Job/sample/brief") == nil })
	e.Delete("Job/sample/named")
	settled(e, withJobs("true"))
	kit.Equal(e, "after another change", jobsRun(withJobs("true").Setting("colour", "red"), 0), 0)
	kit.Equal(e, "new content", jobsRun(withJobs("echo two"), 0), 3)

	failing := withJobs("echo two").With(job("name: failing", "ttlSecondsAfterFinished: 0", "echo no such table; exit 7"))
	for range 2 {
		kit.Equal(e, "a failed Job", jobsRun(failing, 1, "Job/sample/failing", "exited with 7", "no such table"), 1)
	}
}

func TestReplaceKeepsWhatWouldTakeOtherThingsAlong(t *testing.T) {
	e, sample := begin(t)
	sample = sample.Switch("DRAIN", "5s").With(configMap("unguarded", "a: b")).With(`{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token,
		metadata: {name: token, namespace: sample, annotations: {kubernetes.io/service-account.name: webhook}}}`)
	sample.Apply()
	ownedBy := func(apiVersion, kind, name, ref string) string {
		return fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s}]}", apiVersion, kind, name, e.UIDs(ref)[0])
	}
	e.Patch(widgetHook, ownedBy("rbac.authorization.k8s.io/v1", "ClusterRole", "sample-webhook", "ClusterRole/sample-webhook"))
	e.Create(strings.Replace(widget("mine"), "default", "sample", 1))
	e.Patch("Widget/sample/mine", ownedBy("v1", "ConfigMap", "logging", logging))
	kept := []string{widgetHook, "ClusterRole/sample-webhook", "Widget/sample/mine", logging, "Secret/sample/token", "ServiceAccount/sample/webhook"}
	uids := e.UIDs(kept...)

	// An edit can come after the plan was made, while the old pod drains.
	run := version2(sample).Run("apply", replace...)
	e.Eventually("the Deployment is deleted", func() bool { return e.Find(deployment) == nil })
	e.Patch("ConfigMap/sample/unguarded", "data: {a: late}")
	run.Exits(0)
	kit.Equal(e, "UIDs", e.UIDs(kept...), uids)
	kit.Equal(e, "the late edit", e.Field("ConfigMap/sample/unguarded", "data", "a"), "late")
}

func TestRollbackDoesNotRunAFinishedJobAgain(t *testing.T) {
	e, sample := begin(t)
	sample.With(job("name: once", "ttlSecondsAfterFinished: 0", "true")).Apply()
	sample.With(job("name: once", "ttlSecondsAfterFinished: 0", "echo two")).Setting("colour", "plaid").Run("apply", unchecked...).Exits(1, "denied")
	e.Lacks(e.Installer("rollback", e.Name).Exits(0).Output(), "Job/")
}
