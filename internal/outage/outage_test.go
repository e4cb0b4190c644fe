package outage_test

import (
	"crypto/x509"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/cel-go/cel"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/webhook"
)

func parse(t *testing.T, text string) *object.Object {
	t.Helper()
	o := &object.Object{}
	if err := yaml.Unmarshal([]byte(text), o); err != nil {
		t.Fatal(err)
	}
	return o
}

var serviceOfA = object.NewRef(object.Service, "a", "hook")

// cluster has a server without pods in each of the namespaces a, b and c. A guard is "SERVER NAMESPACES RESOURCES", and perhaps more fields.
func cluster(t *testing.T, guards []string, others ...string) outage.Graph {
	t.Helper()
	g := outage.Graph{Objects: map[object.Ref]*object.Object{}}
	for _, name := range []string{"a", "b", "c"} {
		others = slices.Insert(others, 0, `{apiVersion: v1, kind: Service, metadata: {namespace: `+name+`, name: hook}, spec: {selector: {app: hook}}}`,
			workload("Deployment", name, "hook", ""))
	}
	for _, text := range others {
		o := parse(t, text)
		g.Objects[object.RefOf(o)] = o
	}
	for n, guard := range guards {
		parts := append(strings.SplitN(guard, " ", 4), "")
		g.Webhooks = append(g.Webhooks, webhook.Webhooks(parse(t, fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration,
			metadata: {name: g%d}, webhooks: [{name: w%[1]d, clientConfig: {service: {namespace: %s, name: hook}},
			namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [%s]}]},
			rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: [%q]}], %s}]}`, n, parts[0], parts[1], parts[2], parts[3])))...)
	}
	return g
}

func workload(kind, namespace, name, pod string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {namespace: %s, name: %s}, spec: {selector: {matchLabels: {app: %[3]s}},
		template: {metadata: {labels: {app: %[3]s}}, spec: {%s}}}}`, kind, namespace, name, pod)
}

func TestColdStart(t *testing.T) {
	agent := workload("DaemonSet", "net", "agent", "hostNetwork: true, priorityClassName: system-node-critical")
	for name, test := range map[string]struct {
		guards, others []string
		down           string
	}{
		"its own pods":                {guards: []string{"a a pods"}, down: "a"},
		"another's pods":              {guards: []string{"a b pods"}},
		"each other's":                {guards: []string{"a b pods", "b a pods/binding"}, down: "ab"},
		"a ring, and one behind it":   {guards: []string{"a b,c endpointslices", "b a serviceaccounts/token", "c d secrets"}, down: "abc"},
		"a chain with a free start":   {guards: []string{"a b */*", "b c */*", "c d */*"}},
		"what only a rollout needs":   {guards: []string{"a a replicasets", "a a leases", "a a configmaps", "a a endpoints"}},
		"fails open":                  {guards: []string{"a a */* failurePolicy: Ignore"}},
		"selects other pods":          {guards: []string{"a a pods objectSelector: {matchLabels: {app: other}}"}},
		"a binding has no labels":     {guards: []string{"a a pods/* objectSelector: {matchExpressions: [{key: app, operator: NotIn, values: [hook]}]}"}, down: "a"},
		"skips the controllers":       {guards: []string{`a a pods matchConditions: [{name: a, expression: '!request.userInfo.username.startsWith("system:")'}]`}},
		"skips only kubelets":         {guards: []string{`a a pods matchConditions: [{name: a, expression: '!("system:nodes" in request.userInfo.groups)'}]`}, down: "a"},
		"asks the authorizer":         {guards: []string{`a a pods matchConditions: [{name: a, expression: 'authorizer.path("/").check("get").allowed()'}]`}},
		"goes by the kind":            {guards: []string{`a a pods matchConditions: [{name: a, expression: 'request.kind.kind == "Pod"'}]`}, down: "a"},
		"sees only what has an owner": {guards: []string{`a a pods matchConditions: [{name: a, expression: 'has(object.metadata.ownerReferences)'}]`}, down: "a"},
		"skips an annotation": {guards: []string{`a a pods matchConditions: [{name: a, expression: '!has(object.metadata.annotations)'}]`},
			others: []string{strings.Replace(workload("Deployment", "a", "hook", ""), "metadata: {labels", "metadata: {annotations: {a: b}, labels", 1)}},
		"a pod without a token":        {guards: []string{"a a serviceaccounts/token"}, others: []string{workload("Deployment", "a", "hook", "automountServiceAccountToken: false")}},
		"the network agent":            {guards: []string{"a net pods"}, others: []string{agent}, down: "a"},
		"an agent that it can spare":   {guards: []string{"a net pods"}, others: []string{agent, workload("Deployment", "a", "hook", "hostNetwork: true")}},
		"a DaemonSet that is no agent": {guards: []string{"a net pods"}, others: []string{workload("DaemonSet", "net", "logs", "")}},
	} {
		down := ""
		for _, ref := range cluster(t, test.guards, test.others...).ColdStart().Down {
			down += ref.Namespace
		}
		if down != test.down {
			t.Errorf("%s: %q would stay down, want %q", name, down, test.down)
		}
	}
}

func TestOpeningsLetEveryServerBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	stuck := 0
	for range 200 {
		var guards []string
		for range 1 + random.IntN(5) {
			guards = append(guards, oneOf("a", "b", "c")+" "+oneOf("a", "b", "c", "a,b", "b,c")+" "+oneOf("pods", "*", "*/*", "pods/status", "endpointslices", "secrets"))
		}
		g := cluster(t, guards)
		forecast := g.ColdStart()
		stuck += min(len(forecast.Down), 1)
		for _, deadlock := range forecast.Deadlocks {
			for _, opening := range deadlock.Openings {
				spec := &g.Webhooks[slices.IndexFunc(g.Webhooks, opening.Webhook.Is)].Spec
				spec.MatchConditions = append(spec.MatchConditions, admissionv1.MatchCondition{Name: "a", Expression: webhook.Skipping(opening.Namespace, opening.Resources)})
			}
		}
		if left := g.ColdStart().Down; len(left) > 0 {
			t.Fatalf("%q: %v stay down after %+v", guards, left, forecast.Deadlocks)
		}
	}
	if stuck < 50 || stuck > 180 {
		t.Errorf("%d of 200 draws have a deadlock", stuck)
	}
}

func always(webhook.Webhook) bool { return true }

func TestDeadlockIsDrawnThroughBothServers(t *testing.T) {
	g := cluster(t, []string{"a b pods", "b a pods"})
	cycle, found := g.CycleOf(g.Webhooks[0], always)
	const want = "webhook w0 → Service/a/hook → Deployment/a/hook → Pod/a/hook-* → webhook w1 → Service/b/hook → Deployment/b/hook → Pod/b/hook-* → webhook w0"
	if !found || !cycle.Deadlocked || cycle.String() != want {
		t.Errorf("got %t, %+v", found, cycle)
	}
	if _, found := g.CycleOf(g.Webhooks[0], g.Webhooks[0].Is); found {
		t.Error("a cycle through a webhook that answers")
	}
}

func TestClusterHasTheLastWordOnWhoRefusesAPod(t *testing.T) {
	// A mutating policy gives the pods a label that their template lacks.
	g := cluster(t, []string{"a a pods objectSelector: {matchLabels: {added: later}}"})
	if link, refused := g.Refused(serviceOfA, always); refused {
		t.Fatalf("refused: %v", link.Need)
	}
	g.Refusals = map[object.Ref]string{object.NewRef(object.Deployment, "a", "hook"): `FailedCreate: Error creating: failed calling webhook "w0": no endpoints`}
	if link, _ := g.Refused(serviceOfA, always); link.Need.String() != "create Pod/a/hook-*" {
		t.Errorf("refused: %v", link.Need)
	}
}

func TestExemptionPassesOnlyTheChain(t *testing.T) {
	g := cluster(t, []string{"a a,b,c */*", "b a pods"})
	var exemption webhook.Exemption
	for _, need := range g.InTheWayOf(g.Webhooks[0], always) {
		exemption.Passes = append(exemption.Passes, need.Pass)
	}
	environment, _ := cel.NewEnv(cel.OptionalTypes(), cel.Variable("request", cel.DynType), cel.Variable("object", cel.DynType), cel.Variable("oldObject", cel.DynType))
	tree, issues := environment.Compile(exemption.Expression())
	if issues.Err() != nil {
		t.Fatal(issues.Err())
	}
	program, _ := environment.Program(tree)
	const replicaSets, slices, node = "system:serviceaccount:kube-system:replicaset-controller", "system:serviceaccount:kube-system:endpointslice-controller", "node@system:nodes"
	// Each is "USER[@GROUP[@MANAGER]] GROUP/RESOURCE[/SUBRESOURCE] NAMESPACE NAME LABEL=VALUE".
	for request, passes := range map[string]bool{
		replicaSets + " /pods a x app=hook": true, replicaSets + " /pods b x app=hook": true, replicaSets + " /pods c x app=hook": false,
		replicaSets + " /pods a x app=other": false, "someone /pods a x app=hook": false,
		"system:kube-controller-manager /pods a x app=hook": true, "cluster@system:masters /pods a x app=hook": true, "admin@system:masters@kubectl /pods a x app=hook": false,
		"system:kube-scheduler /pods/binding a hook-1 a=b": true, "system:kube-scheduler /pods/binding a other-1 a=b": false,
		node + " /serviceaccounts/token a default a=b": true, node + " /serviceaccounts/token a admin a=b": false, "someone /serviceaccounts/token a default a=b": false,
		node + " /pods a x app=hook": false, node + " /nodes  one a=b": false,
		slices + " discovery.k8s.io/endpointslices a x kubernetes.io/service-name=hook": true, slices + " discovery.k8s.io/endpointslices a x kubernetes.io/service-name=other": false,
		"system:serviceaccount:a:default /secrets a x a=b": true, "system:serviceaccount:a:default /secrets c x a=b": false,
	} {
		parts := strings.Split(request, " ")
		sender, path := append(strings.Split(parts[0], "@"), "", ""), append(strings.Split(parts[1], "/"), "")
		key, value, _ := strings.Cut(parts[4], "=")
		type fields = map[string]any
		called, _, err := program.Eval(fields{"oldObject": nil, "object": fields{"metadata": fields{"labels": fields{key: value}}}, "request": fields{
			"operation": "CREATE", "userInfo": fields{"username": sender[0], "groups": sender[1:2]}, "options": fields{"fieldManager": sender[2]},
			"resource": fields{"group": path[0], "resource": path[1]}, "subResource": path[2], "namespace": parts[2], "name": parts[3],
		}})
		if err != nil || called.Value() == passes {
			t.Errorf("%s: the webhook is called: %v, %v", request, called, err)
		}
	}
}

func TestNodesAreOnTheChainOnlyWhileNoneTakesPods(t *testing.T) {
	ready := corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}}
	tainted := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "one"}, Status: ready, Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: "a", Effect: corev1.TaintEffectNoSchedule}}}}
	g := cluster(t, []string{"a a nodes"})
	g.Nodes = []corev1.Node{tainted}
	if link, _ := g.Refused(serviceOfA, always); link.Need.String() != "update Node/one" {
		t.Errorf("refused: %v", link.Need)
	}
	g.Nodes = append(g.Nodes, corev1.Node{Status: ready})
	if needs := g.InTheWayOf(g.Webhooks[0], always); len(needs) > 0 {
		t.Errorf("with a node that takes pods: %v", needs)
	}
}

func TestCertificateInTheSecret(t *testing.T) {
	chain := func(host string) []*x509.Certificate {
		text, _, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		return webhook.Certificates(text)
	}
	own, other, secret := chain("hook.a.svc"), chain("other"), object.NewRef(object.Secret, "a", "tls")
	for name, test := range map[string]struct {
		mounted, trusted []*x509.Certificate
		later            time.Duration
		want             outage.Certificate
	}{
		"trusted":             {own, own[1:], 0, outage.Certificate{Secret: secret, Trusted: true}},
		"no CA":               {own, nil, 0, outage.Certificate{Secret: secret, CA: own[1]}},
		"another CA":          {own, other[1:], 0, outage.Certificate{Secret: secret, CA: own[1]}},
		"its CA is not there": {own[:1], nil, 0, outage.Certificate{Secret: secret}},
		"for another name":    {other, nil, 0, outage.Certificate{}},
		"expired":             {own, own[1:], 400 * 24 * time.Hour, outage.Certificate{Secret: secret, Expired: own[0]}},
	} {
		caller := webhook.Caller{Address: webhook.Address{Service: serviceOfA}}
		for _, authority := range test.trusted {
			caller.CABundle = append(caller.CABundle, webhook.PEM(authority)...)
		}
		if got := (outage.Mounted{secret: test.mounted}).Check(caller, time.Now().Add(test.later)); got != test.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
