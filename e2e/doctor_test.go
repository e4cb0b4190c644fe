//go:build linux

package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/e2e/kit"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// diagnosis returns "severity code" for each finding about the test's own objects.
func diagnosis(e *kit.Env, run *kit.Run) []string {
	e.Helper()
	code := run.Wait()
	var found []string
	serious := false
	for _, finding := range run.JSON().Findings {
		serious = serious || finding.Severity != "note"
		if strings.Contains(finding.Object, e.Name) {
			found = append(found, finding.Severity+" "+finding.Code)
		}
	}
	kit.Equal(e, "exit code", code, map[bool]int{true: 3}[serious])
	slices.Sort(found)
	return slices.Compact(found)
}

func doctor(e *kit.Env) (found []string) {
	e.Helper()
	e.StoresNothing(func() { found = diagnosis(e, e.Installer("doctor", "-o", "json")) })
	return found
}

func budget(name, rule string) string {
	return `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: ` + name + `, namespace: sample}, spec: {` + rule + `, selector: {matchLabels: {app: webhook}}}}`
}

func autoscaler(least string) string {
	return `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: webhook, namespace: sample},
		spec: {minReplicas: ` + least + `, maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: webhook}}}`
}

func TestEachCheckOfAReleaseAndItsHealthyTwin(t *testing.T) {
	e, sample := begin(t)
	five := sample.Patch("Deployment/webhook", "spec: {replicas: 5}")
	exclusive := sample.Patch("Deployment/webhook", `spec: {template: {spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
		{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: webhook}}}]}}}}}`)
	annotated := func(size int) kit.Release {
		return sample.Patch("ConfigMap/logging", "metadata: {annotations: {a: "+strings.Repeat("x", size-1)+"}}")
	}
	byContainer := strings.Replace(autoscaler("1"), "spec: {", `spec: {metrics: [{type: ContainerResource,
		containerResource: {name: cpu, container: webhook, target: {type: Utilization, averageUtilization: 80}}}], `, 1)
	filled := func(size int) kit.Release { return sample.With(configMap("large", "a: "+strings.Repeat("x", size))) }
	for _, test := range []struct {
		finding       string
		sick, healthy kit.Release
	}{
		{"warning pdb-blocks-drain", sample.With(budget("b", "minAvailable: 1")), sample.With(budget("b", "maxUnavailable: 1"))},
		{"warning pdb-blocks-drain", five.With(budget("b", "minAvailable: 80%")).With(autoscaler("4")), five.With(budget("b", "minAvailable: 80%")).With(autoscaler("5"))},
		{"warning pdb-blocks-drain", five.With(budget("a", "minAvailable: 1")).With(budget("b", "minAvailable: 1")), five.With(budget("a", "minAvailable: 1"))},
		{"warning hpa-missing-requests", sample.With(autoscaler("1")), sample.With(autoscaler("1")).Container("resources: {requests: {cpu: 10m}}")},
		{"warning hpa-missing-requests", sample.With(byContainer), sample.With(byContainer).Container("resources: {requests: {cpu: 10m}}")},
		{"warning hpa-missing-requests", sample.With(autoscaler("1")), sample.With(autoscaler("1")).Patch("Deployment/webhook", "spec: {template: {spec: {resources: {requests: {cpu: 10m}}}}}")},
		{"error object-too-large", filled(1<<20 + 1), sample.With(configMap("large", "a: '"+strings.Repeat("<td>1</td>\\n", 70_000)+"'"))},
		{"note hpa-no-metrics", sample.With(autoscaler("1")), sample},
		{"warning affinity-blocks-rollout", exclusive, exclusive.Patch("Deployment/webhook", "spec: {strategy: {rollingUpdate: {maxUnavailable: 1}}}")},
		{"note webhook-single-replica", sample, five},
		{"note webhook-cycle", withShippedRules(sample), withShippedRules(sample).Without(configHook)},
		{"error object-too-large", filled(1<<20 + 1), filled(1 << 20)},
		{"error object-too-large", annotated(256<<10 + 1), annotated(256 << 10)},
		{"error api-not-served", sample.With(strings.Replace(budget("b", "maxUnavailable: 1"), "/v1", "/v1beta1", 1)), sample.With(budget("b", "maxUnavailable: 1"))},
	} {
		fires := func(r kit.Release) bool {
			return slices.Contains(diagnosis(e, r.Run("doctor", "-o", "json")), test.finding)
		}
		kit.Equal(e, test.finding+", and on its twin", []bool{fires(test.sick), fires(test.healthy)}, []bool{true, false})
	}
	sample.With(budget("b", "minAvailable: 1")).Run("doctor", "--skip-check", "pdb-blocks-drain").Exits(0)
	filled(900<<10).Run("doctor", "--max-object-size", "512Ki").Exits(3, "object-too-large")
	sample.Run("doctor", "--skip-check", "pdb-block-drain").Exits(2, `the nearest is "pdb-blocks-drain"`)
	e.StoresNothing(func() { sample.Run("apply", "--high-availability").Exits(2, "too-few-nodes", "the cluster has 1") })
}

// This test runs alone, since plain doctor also probes the webhooks of other tests.
func TestDoctorOnAnInstallThatKubectlMade(t *testing.T) {
	e := kit.New(t, shared)
	sample := withConversion(withVersions(e.Sample(), "v1", "v1beta1")).Patch(widgetsCRD, "spec: {conversion: {webhook: {clientConfig: {caBundle: null}}}}")
	kubectlInstall(e, sample)
	healthy := []string{"note webhook-cycle", "note webhook-single-replica"}
	lease := func(holder string) string {
		return `{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: ` + holder + `, namespace: sample}, spec: {holderIdentity: ` + holder + `_id}}`
	}
	sized := func(name string, size int) string {
		return strings.Replace(strings.Replace(widget(name), "size: 1", "size: 1, text: "+strings.Repeat("x", size), 1), "default", "sample", 1)
	}
	e.Create(lease(e.PodNames("sample")[0]))
	e.Create(withFinalizer(sized("smaller", 1_200_000), "nobody.test/hold"))
	kit.Equal(e, "healthy", doctor(e), healthy)

	e.Create(lease("webhook-gone"))
	e.Create(sized("large", 1_300_000))
	e.Delete("Widget/sample/smaller")
	e.Patch(mutateHook, `webhooks: [{name: defaults.sample.test, matchConditions: [{name: staged-installer/gate, expression: "true"}]}]`)
	e.Patch(widgetHook, "webhooks: [{name: widgets.sample.test, clientConfig: {service: {port: 444}}}]")
	kit.Equal(e, "ailing", doctor(e), []string{"note lease-stale", healthy[0], healthy[1],
		"warning gate-left", "warning object-near-limit", "warning terminating", "warning webhook-unreachable"})
	e.Delete("Widget/sample/large", "Lease/sample/webhook-gone", "Lease/sample/"+e.PodNames("sample")[0], mutateHook, widgetHook)
	e.Eventually("the API server has dropped the dead webhook", func() bool { return e.Try(widget("any"), "All") == nil })
	e.Patch("Widget/sample/smaller", "metadata: {finalizers: null}")

	deadlock(e)
	e.Eventually("doctor sees the deadlock", func() bool { return slices.Contains(doctor(e), "warning webhook-cycle") })
	e.Installer("doctor").Exits(3, "1 server down", "give repair the manifest", "the conversion of widgets.sample.test")
	e.Delete(service)
	kit.Equal(e, "orphaned", doctor(e), []string{"warning webhook-orphaned"})

	e.As(e.Name + "-nobody")
	e.Lacks(e.Installer("doctor").Exits(3, "not-checked ValidatingWebhookConfiguration", "not-checked PodDisruptionBudget").Output(), "0 warnings")
}

func TestAllLackingRightsAreListedAtOnce(t *testing.T) {
	e, sample := begin(t)
	e.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: sample-reader},
		rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}, {apiGroups: [""], resources: [configmaps], verbs: [create, patch]}]}`)
	e.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: sample-reader},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sample-reader}, subjects: [{kind: User, name: sample-reader}]}`)
	release := sample.With(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: sample-held}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`)
	release = release.With(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: sample-gathered},
		aggregationRule: {clusterRoleSelectors: [{matchLabels: {of: sample}}]}}`)
	e.As(e.Name + "-reader")
	e.StoresNothing(func() {
		run := release.Run("apply").Exits(1, "permission-denied", "create deployments.apps in sample", "create leases.coordination.k8s.io in installer-system",
			"escalate clusterroles.rbac.authorization.k8s.io sample-webhook", "bind roles.rbac.authorization.k8s.io webhook in sample",
			"escalate clusterroles.rbac.authorization.k8s.io sample-gathered")
		e.Lacks(run.Output(), "create configmaps", "sample-held")
	})
}

func TestRightsThatAreGrantedByNameCount(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	e.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: sample-named}, rules: [
		{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}, {apiGroups: ["*"], resources: [secrets, leases], verbs: [create, update]},
		{apiGroups: [""], resources: [configmaps], resourceNames: [logging], verbs: [delete]}]}`)
	e.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: sample-named},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sample-named}, subjects: [{kind: User, name: sample-named}]}`)
	e.As(e.Name + "-named")
	sample.Without("ConfigMap/logging", "ConfigMap/settings").Run("apply").Exits(1, "delete configmaps in sample")
	sample.Without("ConfigMap/logging").Apply()
	e.Absent(logging)
}

func TestBudgetThatIsNotTheReleases(t *testing.T) {
	e, sample := begin(t)
	own := sample.With(budget("own", "maxUnavailable: 1"))
	own.Apply()
	e.Lacks(own.Run("doctor").Exits(0).Output(), "pdb-blocks-drain")
	e.Create(budget("admins", "maxUnavailable: 1"))
	own.Run("doctor").Exits(3, "pdb-blocks-drain PodDisruptionBudget/sample/admins", "2 budgets")
}

func TestOversizedObject(t *testing.T) {
	e, sample := begin(t)
	sample = withVersions(sample, "v1")
	release := sample.With(strings.Replace(widget("huge"), "size: 1", "size: 1, text: "+strings.Repeat("x", 2<<20), 1))
	e.StoresNothing(func() {
		t.Log("refused in", release.Run("apply").Exits(2, "object-too-large Widget/default/huge", "it has 2097", "1572864").Took)
	})
	writes := e.Writes(func() {
		release.Run("apply", "--max-object-size", "3Mi").Exits(1, "Widget/default/huge", "too large to store")
	})
	kit.Equal(e, "tries", len(slices.DeleteFunc(writes, func(r kit.Request) bool { return r.ObjectRef.Name != "huge" })), 1)
	e.Installer("status", e.Name).Exits(3, "too large to store")
}

func parse(e *kit.Env, manifest string) *kit.Object {
	o := &kit.Object{}
	e.Check(yaml.Unmarshal([]byte(e.Expand(manifest)), o))
	return o
}

func TestBudgetArithmeticIsTheClusters(t *testing.T) {
	e, sample := begin(t)
	random := rand.New(rand.NewPCG(6, 6))
	for _, size := range []int{1, 3, 4} {
		sample.Patch("Deployment/webhook", fmt.Sprintf("spec: {replicas: %d}", size)).Apply()
		for i := range 15 {
			value := []string{fmt.Sprint(random.IntN(size + 2)), fmt.Sprint(random.IntN(101), "%")}[random.IntN(2)]
			name, rule := fmt.Sprint("b", size, "-", i), []string{"minAvailable: ", "maxUnavailable: "}[random.IntN(2)]+value
			e.Create(budget(name, rule))
			ref := "PodDisruptionBudget/sample/" + name
			e.Eventually("the budget has a status", func() bool { return e.Field(ref, "status", "currentHealthy") == fmt.Sprint(size) })
			kit.Equal(e, fmt.Sprint(rule, " of ", size), fmt.Sprint(object.NewPDB(e.Get(ref)).AllowedDisruptions(size)), e.Field(ref, "status", "disruptionsAllowed"))
		}
	}
}

func TestWebhookMatcherIsTheClusters(t *testing.T) {
	e, _ := begin(t)
	e.Create("{apiVersion: v1, kind: Namespace, metadata: {name: sample, labels: {tier: a}}}")
	const core = `apiGroups: [""], apiVersions: [v1], operations: [CREATE], `
	const anything = `apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], `
	const scaling = `apiGroups: [autoscaling], apiVersions: [v1], operations: [CREATE], resources: [horizontalpodautoscalers]`
	subjects := map[schema.GroupVersionResource]string{
		{Version: "v1", Resource: "configmaps"}:                                       configMap("c", ""),
		{Version: "v1", Resource: "namespaces"}:                                       "{apiVersion: v1, kind: Namespace, metadata: {name: sample-new}}",
		{Group: "autoscaling", Version: "v2", Resource: "horizontalpodautoscalers"}:   autoscaler("1"),
		{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "clusterroles"}: "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: sample}}",
	}
	for i, fields := range []string{
		"rules: [{" + core + "resources: [configmaps]}]",
		"rules: [{" + core + "resources: ['configmaps/*']}]",
		"rules: [{" + core + "resources: ['*/status']}]",
		"rules: [{" + strings.Replace(core, "CREATE", "UPDATE", 1) + "resources: ['*']}]",
		"rules: [{" + anything + "resources: ['*/*'], scope: Cluster}]",
		"rules: [{" + anything + "resources: ['*'], scope: Namespaced}]",
		"rules: [{" + anything + "resources: ['*']}], namespaceSelector: {matchLabels: {tier: a}}",
		"rules: [{" + anything + "resources: ['*']}], namespaceSelector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}",
		"rules: [{" + scaling + "}]",
		"rules: [{" + scaling + "}], matchPolicy: Exact",
	} {
		// The second webhook is the sign that the API server has loaded the configuration.
		mark := fmt.Sprint("sample-", i)
		hook := func(name, label, fields string) string {
			return `{name: ` + name + `.sample.test, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: none, namespace: sample}},
				objectSelector: {matchLabels: {` + label + `: ` + mark + `}}, ` + fields + `}`
		}
		e.Create(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: ` + mark + `}, webhooks: [` +
			hook("tested", "case", fields) + ", " + hook("loaded", "loaded", "rules: [{"+core+"resources: [configmaps]}]") + "]}")
		labelled := func(manifest, label string) string {
			return strings.Replace(manifest, "metadata: {", "metadata: {labels: {"+label+": "+mark+"}, ", 1)
		}
		e.Eventually("the webhook is in force", func() bool { return contains(e.Try(labelled(configMap("c", ""), "loaded"), "All"), "failed calling") })
		tested := webhook.Webhooks(e.Get("ValidatingWebhookConfiguration/" + mark))[0]
		for resource, manifest := range subjects {
			o := parse(e, labelled(manifest, "case"))
			request := webhook.Request{Operation: webhook.Create, Resource: resource, Namespace: o.GetNamespace(), NamespaceLabels: labels.Set{"tier": "a"}, Labels: []labels.Set{o.GetLabels()}}
			kit.Equal(e, fields+" on "+resource.Resource, tested.Guards(request), contains(e.Try(labelled(manifest, "case"), "All"), "failed calling"))
		}
	}
}
