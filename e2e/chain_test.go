//go:build linux

package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/staged-installer/installer/e2e/kit"
)

// guard is a webhook configuration that a test adds to a running sample.
type guard struct {
	server *kit.Env
	// webhooks holds for each one its fields besides the name and the address, in YAML's flow style.
	webhooks []string
}

const guardHook = "ValidatingWebhookConfiguration/guard.sample.test"

// rule returns the fields of a webhook that sees some resources in the namespaces of some tests.
func rule(operations, resources string, in ...*kit.Env) string {
	var names []string
	for _, e := range in {
		names = append(names, e.Name)
	}
	return fmt.Sprintf(`rules: [{apiGroups: ["*"], apiVersions: ["*"], scope: Namespaced, operations: [%s], resources: [%s]}],
		namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [%s]}]}`, operations, resources, strings.Join(names, ", "))
}

func (g guard) create() {
	g.server.Helper()
	webhooks, _, _ := unstructured.NestedSlice(g.server.Get(configHook).Object, "webhooks")
	ca, _, _ := unstructured.NestedString(webhooks[0].(map[string]any), "clientConfig", "caBundle")
	var entries []string
	for n, fields := range g.webhooks {
		entries = append(entries, fmt.Sprintf(`{name: guard%d.sample.test, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 2,
			clientConfig: {caBundle: CA, service: {name: webhook, namespace: sample, path: /validate}}, %s}`, n, fields))
	}
	manifest := g.server.Expand(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration,
		metadata: {name: guard.sample.test}, webhooks: [` + strings.Join(entries, ", ") + "]}")
	g.server.Create(strings.ReplaceAll(manifest, "caBundle: CA", "caBundle: "+ca))
}

func lookalike(e *kit.Env) string {
	return e.Expand(`{apiVersion: v1, kind: Pod, metadata: {name: webhook-x, namespace: sample, labels: {app: webhook}}, spec: {serviceAccountName: webhook,
		securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
		containers: [{name: c, image: x, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}`)
}

// stopAllPods leaves the servers as after a shutdown: no pod is left, every ReplicaSet wants one, and the guards are in force.
func stopAllPods(servers []*kit.Env, guards ...guard) {
	first := servers[0]
	first.Helper()
	for _, g := range guards {
		g.server.Delete(guardHook)
	}
	first.Create(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: stop.sample.test}, webhooks: [{
		name: stop.sample.test, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: none, namespace: sample}}, ` +
		rule("CREATE", "pods", servers...) + "}]}")
	for _, e := range servers {
		e.Eventually("no pod can start", func() bool { return contains(e.Try(lookalike(e), "All"), "stop.") })
		for _, name := range e.PodNames("sample") {
			e.Delete("Pod/sample/" + name)
		}
	}
	for _, e := range servers {
		e.Eventually("the pods are gone", func() bool { return len(e.PodNames("sample")) == 0 && !hasEndpoints(e) })
	}
	for _, g := range guards {
		g.create()
	}
	// The API server loads the configurations together, so the guards are in force before this one is gone.
	first.Delete("ValidatingWebhookConfiguration/stop.sample.test")
	first.Eventually("pods may start", func() bool { return !contains(first.Try(lookalike(first), "All"), "stop.") })
}

func hasEndpoints(e *kit.Env) bool {
	list, err := e.Typed.DiscoveryV1().EndpointSlices(e.Name).List(context.Background(), metav1.ListOptions{})
	e.Check(err)
	return slices.ContainsFunc(list.Items, func(slice discoveryv1.EndpointSlice) bool {
		return slices.ContainsFunc(slice.Endpoints, func(endpoint discoveryv1.Endpoint) bool { return *endpoint.Conditions.Ready })
	})
}

func repairFound(e *kit.Env, flags ...string) *kit.Run {
	e.Helper()
	return e.Installer(append([]string{"repair", "--yes", "--webhook", e.Expand("guard0.sample.test"), "--timeout", "90s"}, flags...)...)
}

// awaitCause waits until a repair says why the server is down.
func awaitCause(e *kit.Env, cause string) {
	e.Helper()
	e.Within(time.Minute, "the cause is "+cause, func() bool {
		run := repairFound(e, "--dry-run")
		run.Wait()
		e.Lacks(run.Output(), "panic:")
		return strings.Contains(run.Output(), e.Expand(cause))
	})
}

func leftAsItWas(e *kit.Env) {
	e.Helper()
	awaitWebhook(e)
	e.Lacks(fmt.Sprint(e.Gates("sample")), "staged-installer")
	e.Lacks(e.Field(deployment, "metadata")+e.Field(service, "metadata")+e.Field(guardHook, "metadata"), "staged-installer-repair", "staged-installer/retry")
}

func TestRefusedChainIsCuredFromTheLiveObjects(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ resources, cause string }{
		"every resource and subresource": {`"*/*"`, "refuses to create Pod/sample/webhook-*"},
		"its endpoints":                  {"endpointslices, endpoints", "refuses to update EndpointSlice/sample/webhook-*"},
		"its EndpointSlices alone":       {"endpointslices", "refuses to update EndpointSlice/sample/webhook-*"},
		"its token":                      {"serviceaccounts/token", "refuses to create the token of ServiceAccount/sample/webhook"},
	} {
		t.Run(name, func(t *testing.T) {
			e, sample := begin(t)
			server, err := e.Typed.Discovery().ServerVersion()
			if e.Check(err); test.resources == "endpointslices" && version.MustParse(server.GitVersion).LessThan(version.MajorMinor(1, 34)) {
				t.Skip("before Kubernetes 1.34 the API server finds pods by Endpoints, so this causes no outage")
			}
			kubectlInstall(e, sample)
			stopAllPods([]*kit.Env{e}, guard{e, []string{rule(`"*"`, test.resources, e)}})
			awaitCause(e, test.cause)

			stop := e.Intrude(badConfigMap)
			repairFound(e).Exits(0, "Source: the live objects of Service/sample/webhook", "widened to what starts Deployment/sample/webhook")
			stop()
			leftAsItWas(e)
		})
	}
}

func TestExemptionPassesNoLookalike(t *testing.T) {
	e, sample := begin(t)
	kubectlInstall(e, sample)
	// The new pod stays silent, which keeps the exemption in force.
	e.Patch(deployment, "spec: {template: {spec: {containers: [{name: webhook, env: [{name: LISTEN_AFTER, value: 1h}]}]}}}")
	stopAllPods([]*kit.Env{e}, guard{e, []string{rule(`"*"`, `"*/*"`, e)}})
	run := repairFound(e).Prints("no answer (refused)")
	e.Contains(e.Gates("guard.sample")[e.Expand("guard0.sample.test")], "endpointslice-controller")

	slice := `{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [],
		metadata: {name: webhook-x, namespace: sample, labels: {kubernetes.io/service-name: webhook}}}`
	for _, manifest := range []string{lookalike(e), slice, configMap("kube-root-ca.crt", ""), `{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: sample}}`} {
		e.Refused(manifest, `failed calling webhook "guard0.sample.test"`)
	}
	run.Signal(syscall.SIGTERM)
	run.Exits(1, "interrupted")
	kit.Equal(e, "gates after SIGTERM", e.Gates("sample"), map[string]string{})
}

func TestServersThatRefuseEachOtherAreCuredInOnePlan(t *testing.T) {
	ours, sample := begin(t)
	sample.Apply()
	theirs := kit.New(t, shared)
	kubectlInstall(theirs, theirs.Sample())
	// Each refuses its own pods too, so neither could be cured alone.
	both := []string{rule("CREATE", "pods", ours, theirs)}
	stopAllPods([]*kit.Env{ours, theirs}, guard{ours, both}, guard{theirs, both})
	ours.Refused(lookalike(ours), "failed calling webhook")

	output := repairFound(theirs).Exits(0, "down Service/"+ours.Name+"/webhook", "down Service/sample/webhook").Output()
	kit.Equal(ours, "plans", strings.Count(output, "Source:"), 1)
	leftAsItWas(theirs)
	leftAsItWas(ours)
	ours.Installer("status", ours.Name).Exits(0)
}

// This test runs alone, since every server waits for an agent.
func TestRefusedNetworkAgentIsLetThrough(t *testing.T) {
	e := kit.New(t, shared)
	kubectlInstall(e, e.Sample())
	network := kit.New(t, shared)
	network.Create(`{apiVersion: v1, kind: Namespace, metadata: {name: sample}}`)
	t.Cleanup(func() { network.Delete("DaemonSet/sample/agent") })
	// No node takes the server until the agent runs there.
	e.Patch(deployment, `spec: {strategy: {type: Recreate, rollingUpdate: null}, template: {spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
		{topologyKey: kubernetes.io/hostname, namespaces: [`+network.Name+`], labelSelector: {matchLabels: {app: agent}}}]}}}}}`)
	stopAllPods([]*kit.Env{e}, guard{e, []string{rule("CREATE", "pods", network)}})
	network.Create(`{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent, namespace: sample}, spec: {selector: {matchLabels: {app: agent}},
		template: {metadata: {labels: {app: agent}}, spec: {hostNetwork: true, priorityClassName: system-node-critical, terminationGracePeriodSeconds: 0,
		containers: [{name: agent, image: "` + kit.SampleImage + `", command: [sh, -c, sleep 999]}]}}}}`)
	awaitCause(e, "which is for DaemonSet/"+network.Name+"/agent")

	repairFound(e).Exits(0, "widened to what starts DaemonSet/"+network.Name+"/agent")
	leftAsItWas(e)
}

// This test runs alone, since it takes the node away.
func TestRefusedNodeUpdateIsLetThrough(t *testing.T) {
	e := kit.New(t, shared)
	e.NeedsOwnCluster("cordon the node")
	kubectlInstall(e, e.Sample())
	node := "Node/" + e.List("Node/")[0].GetName()
	t.Cleanup(func() { e.Patch(node, "spec: {unschedulable: null, taints: null}") })
	e.Patch(node, "spec: {unschedulable: true}")
	e.Eventually("the node is tainted", func() bool { return e.Field(node, "spec", "taints") != "" })
	stopAllPods([]*kit.Env{e}, guard{e, []string{`rules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}],
		matchConditions: [{name: not-the-admin, expression: 'request.userInfo.username != "admin"'}]`}})
	e.Patch(node, "spec: {unschedulable: null}")
	awaitCause(e, "refuses to update "+node)

	repairFound(e).Exits(0)
	leftAsItWas(e)
}

func TestApplyGetsPastItsOwnDeadAPIService(t *testing.T) {
	// It runs alone, since no Namespace can be deleted meanwhile.
	e := kit.New(t, shared)
	const api = "APIService/v1.api.sample.test"
	t.Cleanup(func() { e.Delete(api) })
	release := e.Sample().With(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.api.sample.test}, spec: {
		group: api.sample.test, version: v1, groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true, service: {name: webhook, namespace: sample}}}`)
	release.Apply()
	stopWebhook(e)
	e.Eventually("the API is down", func() bool { return strings.Contains(e.Field(api, "status"), "False") })
	e.Installer("repair", "--yes", "--webhook", e.Expand("v1.api.sample.test")).Exits(0, "scale")

	stopWebhook(e)
	e.Eventually("the API is down", func() bool { return strings.Contains(e.Field(api, "status"), "False") })
	e.Delete("Namespace/sample")
	e.Eventually("the deletion is stuck", func() bool { return strings.Contains(e.Field("Namespace/sample", "status"), "DiscoveryFailed") })
	release.Apply("cannot be emptied")
	settled(e, release)
}

func TestRepairGivesUpOnPodsThatNeverGetReady(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	e.Patch("Deployment/sample/webhook", "spec: {strategy: {type: Recreate, rollingUpdate: null}, template: {spec: {containers: [{name: webhook, readinessProbe: {httpGet: {port: 1}}}]}}}")
	e.Eventually("only a pod that is not Ready runs", func() bool {
		pods := e.Pods("sample", "app=webhook")
		return len(pods) == 1 && pods[0].Spec.Containers[0].ReadinessProbe.HTTPGet.Port.IntValue() == 1
	})
	e.Lacks(e.Installer("repair", e.Name).Exits(1, "a repair cannot cure", "are not Ready").Output(), "timed out")
}
