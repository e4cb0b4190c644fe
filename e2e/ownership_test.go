//go:build linux

package e2e

import (
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

func TestDriftIsRevertedAndHandEditsAreKept(t *testing.T) {
	e, sample := begin(t)
	release := sample.Container("resources: {requests: {cpu: 0.01}}")
	release.Apply()

	e.Patch(settings, "data: {greeting: edited, added: mine}")
	e.StoresNothing(func() { release.Apply("nothing to do", "Hand edits kept", `greeting: "edited"`, `added: "mine"`) })

	e.Patch(settings, "data: {colour: null}")
	e.Patch(service, "spec: {selector: {extra: label}}")
	e.Patch("Role/sample/webhook", `rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]`)
	e.Patch(configHook, "webhooks: [{name: config.sample.test, failurePolicy: Ignore}]")
	e.Patch(deployment, "spec: {template: {spec: {containers: [{name: webhook, env: [{name: RELEASE, value: other}]}]}}}")
	release.Run("plan", "--exit-code").Exits(3, "drifted: data.colour", "drifted: spec.selector", "drifted: rules",
		"drifted: webhooks[config.sample.test].failurePolicy", "containers[webhook].env[RELEASE].value")
	e.Installer("status", e.Name).Exits(3, "Differs from revision 1", "Role/sample/webhook")

	release.Apply()
	kit.Equal(e, "settings", e.Field(settings, "data"), "map[added:mine colour:blue greeting:edited]")
	kit.Equal(e, "selector", e.Field(service, "spec", "selector"), "map[app:webhook]")
	e.Lacks(e.Field("Role/sample/webhook", "rules"), "*")
	e.Contains(e.Field(configHook, "webhooks"), "failurePolicy:Fail")
	settled(e, release)
	release.Run("plan", "--exit-code").Exits(0)
	e.Installer("status", e.Name).Exits(0, "sample: healthy, revision 1", "proven", `greeting: "edited"`)
}

func TestUndoneHandEditDoesNotPinTheOldDefault(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	e.Patch(settings, "data: {colour: red, greeting: edited}")
	e.Patch(settings, "data: {colour: blue, greeting: hello}")
	next := sample.Setting("colour", "green").Setting("greeting", "null")
	next.Apply()
	kit.Equal(e, "settings", e.Field(settings, "data"), "map[colour:green]")
	settled(e, next)
}

func TestWhatControllersOwnIsLeftToThem(t *testing.T) {
	e, sample := begin(t)
	release := sample.Patch("Deployment/webhook", "spec: {replicas: 1}").
		Patch("Secret/certificate", `data: {tls.crt: "", tls.key: ""}`).
		Patch(widgetHook, `webhooks: [{name: widgets.sample.test, failurePolicy: Ignore, rules: [{apiGroups: [x], apiVersions: [v1], operations: [CREATE], resources: [ys]}]}]`).
		With(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: webhook, namespace: sample},
			spec: {minReplicas: 2, maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: webhook}}}`).
		With(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: sample-all}, rules: [],
			aggregationRule: {clusterRoleSelectors: [{matchLabels: {into: sample}}]}}`).
		Patch("ClusterRole/sample-webhook", "metadata: {labels: {into: sample}}")
	release.Apply()
	e.Patch(widgetHook, "webhooks: [{name: widgets.sample.test, failurePolicy: Fail}]")
	e.Eventually("the HPA scales", func() bool { return e.Field(deployment, "status", "readyReplicas") == "2" })
	certificate := e.Field(secret, "data")
	settled(e, release)

	const mark = "metadata: {labels: {version: two}}"
	next := release.Patch("Deployment/webhook", mark).Patch("Secret/certificate", mark).Patch(widgetHook, mark).Patch("ClusterRole/sample-all", mark)
	for _, args := range [][]string{{}, {"--strategy", "replace", "--force"}} {
		next.Run("apply", args...).Exits(0)
		kit.Equal(e, "replicas", e.Field(deployment, "spec", "replicas"), "2")
		kit.Equal(e, "certificate kept", e.Field(secret, "data") == certificate, true)
		e.Contains(e.Field(widgetHook, "webhooks"), "failurePolicy:Fail", "resources:[widgets]")
		e.Eventually("the rules are aggregated", func() bool { return e.Field("ClusterRole/sample-all", "rules") != "<nil>" })
		settled(e, next)
	}
}

func TestAdoption(t *testing.T) {
	t.Parallel()
	for tool, test := range map[string]struct {
		flags []string
		mark  string
	}{
		"kubectl":             {mark: "{}"},
		"kubectl server-side": {flags: []string{"--server-side"}, mark: "{}"},
		"Helm": {flags: []string{"--server-side", "--field-manager", "helm"},
			mark: "{annotations: {meta.helm.sh/release-name: chart}}"},
		"Flux": {flags: []string{"--server-side", "--field-manager", "kustomize-controller"},
			mark: "{labels: {kustomize.toolkit.fluxcd.io/name: infra}}"},
	} {
		t.Run(tool, func(t *testing.T) {
			e, sample := begin(t)
			// Flux sends a Namespace with an empty spec.
			kubectlInstall(e, sample.Switch("DROPPED", "later").Patch("Namespace/sample", "spec: {}").Patch(widgetsCRD, "metadata: "+test.mark), test.flags...)
			e.Patch(settings, "data: {greeting: edited}")
			pods, uids := e.PodNames("sample"), e.UIDs(deployment, settings, secret)

			same := sample.Switch("DROPPED", "later")
			// Helm has no hold without its record. Flux may have one from another cluster.
			kit.Equal(e, "warned of a hold", strings.Contains(same.Apply("adopt").Output(), "still-managed"), tool == "Flux")
			kit.Equal(e, "pods", e.PodNames("sample"), pods)
			kit.Equal(e, "UIDs", e.UIDs(deployment, settings, secret), uids)
			kit.Equal(e, "greeting", e.Field(settings, "data", "greeting"), "edited")
			e.Lacks(e.Field(deployment, "metadata"), "manager:kubectl", "manager:helm", "manager:kustomize", "last-applied")
			settled(e, same)

			sample.Apply()
			e.Lacks(e.Field(deployment, "spec"), "DROPPED")
		})
	}
}

func TestAdoptionThatChangesSettingsNeedsConsent(t *testing.T) {
	e, sample := begin(t)
	kubectlInstall(e, sample.Setting("colour", "red").Container("image: 'mirror.test/team/webhook:1'"))
	e.StoresNothing(func() {
		sample.Run("apply", "--adopt").Exits(2, "adoption-changes-settings", "sample/settings:", `"colour": "red"`, "{from: images.test, to: mirror.test/team}")
	})
	sample.Run("apply", acceptLosses).Exits(0)
	kit.Equal(e, "colour", e.Field(settings, "data", "colour"), "blue")
	settled(e, sample)
}

func TestObjectsOfAnOperatorAreRefused(t *testing.T) {
	e, sample := begin(t)
	sample.First(2).Run("apply", "--name", e.Name+"-operator").Exits(0)
	e.Create(`{apiVersion: sample.test/v1, kind: Widget, metadata: {name: operator, namespace: sample}}`)
	e.Create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: owned, namespace: sample, ownerReferences: [
		{apiVersion: sample.test/v1, kind: Widget, name: operator, controller: true, uid: ` + string(e.UIDs("Widget/sample/operator")[0]) + `}]}}`)
	e.StoresNothing(func() {
		e.Empty().With(configMap("owned", "")).Run("apply").Exits(2, "owned-elsewhere", "Widget/operator")
	})
}

func TestPurgeKeepsACRDWhoseKindAnotherReleaseShips(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	e.Empty().With(widget("theirs")).Run("apply", "--name", e.Name+"-b").Exits(0)
	e.Installer("uninstall", e.Name, "--purge", "--yes").Exits(0, "release sample-b uses it")
	e.Get("Widget/default/theirs")
}

func TestSharedObjects(t *testing.T) {
	e, sample := begin(t)
	other := []string{"--name", e.Name + "-b"}
	first := sample.First(1).With(configMap("common", "a: b")).With(configMap("first", ""))
	second := sample.First(1).With(configMap("common", "a: b")).With(configMap("second", ""))
	first.Apply()
	e.StoresNothing(func() {
		second.Patch("ConfigMap/common", "data: {a: c}").Run("apply", other...).Exits(2, "owned-elsewhere", "release sample owns it")
	})
	second.Run("apply", other...).Exits(0)
	kit.Equal(e, "owner", e.Field("ConfigMap/sample/common", "metadata", "labels", "staged-installer/release"), e.Name)
	e.StoresNothing(func() { second.Run("apply", other...).Exits(0) })

	e.Installer("uninstall", e.Name, "--purge", "--yes").Exits(0, "release sample-b uses it")
	e.Absent("ConfigMap/sample/first")
	e.UIDs("Namespace/sample", "ConfigMap/sample/common", "ConfigMap/sample/second")

	e.Installer("uninstall", e.Name+"-b").Exits(0)
	e.Absent("ConfigMap/sample/common", "ConfigMap/sample/second")
}
