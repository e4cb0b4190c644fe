package planner_test

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
	"github.com/staged-installer/installer/manifests"
)

var mounting = []string{"      containers:\n", "      volumes: [{name: a, secret: {secretName: certificate}}]\n      containers:\n"}

// withCertificate ships a new certificate in the Secret, in each webhook and for the CRD's conversion.
func withCertificate(t *testing.T) string {
	pem, _, err := cert.GenerateSelfSignedCertKey("webhook.sample.svc", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	ca := base64.StdEncoding.EncodeToString(pem)
	return sample(append(mounting,
		"{name: certificate, namespace: sample}", "{name: certificate, namespace: sample}\ndata: {tls.crt: "+ca+"}",
		"  clientConfig:\n", "  clientConfig:\n    caBundle: "+ca+"\n",
		"  scope: Namespaced\n", "  scope: Namespaced\n  conversion: {webhook: {clientConfig: {caBundle: "+ca+
			", service: {name: webhook, namespace: sample}}}}\n")...)
}

const (
	app = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {template: {metadata: {labels: {app: app}}}}}`
	// injector is the sample's mutating webhook, with a rule for pods.
	injector = "- name: defaults.sample.test\n" +
		`  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]` + "\n"
)

func TestWholePlansThatFollowNeed(t *testing.T) {
	for name, input := range map[string]scenario{
		"new-certificate": upgrade(t, withCertificate(t), withCertificate(t)),
		"secret-issued-for-an-own-resource": fresh(t, with(sample(mounting...),
			`{apiVersion: sample.test/v1, kind: Widget, metadata: {name: cert}, spec: {secretName: certificate, issuerRef: {name: issuer}}}`,
			`{apiVersion: sample.test/v1, kind: Widget, metadata: {name: issuer}}`, oldWidget)),
		"pods-that-get-a-sidecar": fresh(t, with(sample("- name: defaults.sample.test\n", injector), app)),
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := build(applying, input)
			wantGolden(t, name, p)
			wantRoundTrip(t, p)
		})
	}
}

func TestKilledCertificateSwapIsFinished(t *testing.T) {
	before, after := withCertificate(t), withCertificate(t)
	input := upgrade(t, before, after)
	// The Secret is written and confirmed, and the pods have not rolled.
	secret, written := ref(object.Secret, "certificate"), upgrade(t, after, after)
	input.Snapshot.Live[secret], input.History.Inventory[secret] = written.Snapshot.Live[secret], written.History.Inventory[secret]
	input.History.Unsettled = true
	if p, _ := build(applying, input); !slices.Contains(steps(p), "workloads patch "+deployment.String()) {
		t.Errorf("the pods do not roll:\n%s", strings.Join(steps(p), "\n"))
	}
}

func TestFinishedJobRunsAgainOnlyForACertificateThatItMayMake(t *testing.T) {
	const added = `{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: added},
		webhooks: [{name: added.sample.test, clientConfig: {service: {name: webhook, namespace: sample}}}]}`
	certified := withCertificate(t)
	for name, test := range map[string]struct {
		from, to, job string
		again         bool
	}{
		"the server writes its own CA":    {manifests.Sample, manifests.Sample, "serviceAccountName: webhook", false},
		"the Job has no such right":       {sample(mounting...), sample(mounting...), "serviceAccountName: default", false},
		"a CA is lost":                    {sample(mounting...), sample(mounting...), "serviceAccountName: webhook", true},
		"a webhook is added":              {certified, with(certified, added), "serviceAccountName: webhook", false},
		"the Job names the added webhook": {certified, with(certified, added), "serviceAccountName: webhook, containers: [{args: [added]}]", true},
		"a mount is added": {
			certified, strings.Replace(certified, "secretName: certificate", "secretName: issued", 1), "serviceAccountName: elsewhere", false,
		},
	} {
		job := `{apiVersion: batch/v1, kind: Job, metadata: {name: job}, spec: {template: {spec: {` + test.job + `}}}}`
		input := upgrade(t, with(test.from, job), with(test.to, job))
		input.Snapshot.Live[ref(object.Job, "job")].Object["status"] = parse(t, `{conditions: [{type: Complete, status: "True"}]}`)
		if p, _ := build(applying, input); (len(p.Steps(plan.Recreate)) > 0) != test.again {
			t.Errorf("%s:\n%s", name, strings.Join(steps(p), "\n"))
		}
	}
}

func TestStepComesWhenItsNeedIsMet(t *testing.T) {
	const (
		createsApp = "resources create Deployment/sample/app"
		issues     = "config create Widget/sample/one"
		rolls      = "workloads patch Deployment/sample/webhook"
		prunesOld  = "workloads delete Deployment/sample/old"
		widget     = `{apiVersion: sample.test/v1, kind: Widget, metadata: {name: one}, spec: {target: issued}}`
		viewer     = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: app},
			roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: default}]}`
		finalized = `{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [sample.test/cleanup]}}`
	)
	mutator := func(fields string) string {
		return sample("- name: defaults.sample.test\n", fields+"\n")
	}
	selecting := func(app string) string { return "  objectSelector: {matchLabels: {app: " + app + "}}" }
	server := func(fields string) string {
		return sample("      containers:\n", "      "+fields+"\n      containers:\n")
	}
	pods := func(name, spec string) string {
		return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: ` + name + `}, spec: {template: {spec: {` + spec + `}}}}`
	}
	renamed := func(spec string, more ...string) scenario {
		return upgrade(t, with(manifests.Sample, append(more, pods("old", spec))...), with(manifests.Sample, append(more, pods("new", spec))...))
	}
	keyStore := func() string {
		return strings.Replace(withCertificate(t), "data: {tls.crt: ", "data: {keystore: YWJj", 1)
	}
	injected := upgrade(t, withCertificate(t), withCertificate(t))
	own(injected.Snapshot.Live[configHook], "injector", "Update", fieldsOf(map[string]any{"webhooks": injected.Snapshot.Live[configHook].Object["webhooks"]}))
	const claim = `volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]`
	for name, test := range map[string]struct {
		input scenario
		want  string
	}{
		"pods whose account may only view":          {fresh(t, with(mutator(injector), app, viewer)), createsApp},
		"pods that a webhook without rules selects": {fresh(t, with(mutator("- name: defaults.sample.test\n"+selecting("app")), app)), createsApp},
		"pods that an armed webhook is about to select": {
			upgrade(t, mutator(injector+selecting("other")), with(mutator(injector+selecting("app")), app)), createsApp,
		},
		"a Secret in variables":           {fresh(t, with(server("initContainers: [{envFrom: [{secretRef: {name: issued}}]}]"), widget)), issues},
		"an optional ConfigMap":           {fresh(t, with(server("volumes: [{configMap: {name: issued, optional: true}}]"), widget)), issues},
		"a Secret with its issuer's name": {fresh(t, with(server("volumes: [{secret: {secretName: cert-one}}]"), widget)), issues},
		"a certificate in a key store":    {upgrade(t, keyStore(), keyStore()), rolls},
		"a certificate for renamed webhooks": {
			upgrade(t, keyStore(), strings.ReplaceAll(strings.Replace(keyStore(), "kind: CustomResourceDefinition", "kind: ConfigMap", 1), "\n- name: ", "\n- name: new.")), rolls,
		},
		"a CA that an injector once wrote": {injected, "config trust " + configHook.String()},
		"a host port":                      {renamed(`containers: [{name: a, ports: [{containerPort: 80, hostPort: 80}]}]`), prunesOld},
		"a port of the host's network":     {renamed(`hostNetwork: true, containers: [{name: a, ports: [{containerPort: 80}]}]`), prunesOld},
		"a claim":                          {renamed(claim), prunesOld},
		"a claim for many": {
			renamed(claim, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteMany]}}`),
			"prune delete Deployment/sample/old",
		},
		"a finalizer of a webhook's old server": {
			upgrade(t, with(manifests.Sample, finalized), sample("Deployment\nmetadata: {name: webhook", "Deployment\nmetadata: {name: new")),
			"endpoints delete ConfigMap/sample/held",
		},
	} {
		if p, _ := build(applying, test.input); !slices.Contains(steps(p), test.want) {
			t.Errorf("%s: no %s in\n%s", name, test.want, strings.Join(steps(p), "\n"))
		}
	}
}

func TestPodsOfAnotherReleaseAreNeverRestarted(t *testing.T) {
	for name, planner := range map[string]verb{"apply": applying, "repair": repairing} {
		input := deadlocked(t)
		input.Snapshot.Pods = append(input.Snapshot.Pods, pod(t, readyPod))
		input.Snapshot.Endpoints = installed(t).Snapshot.Endpoints
		input.Snapshot.Answers[webhook.ID{Configuration: configHook, Name: configHook.Name}] = webhook.Answer{Proof: webhook.Down}
		restarts := func() bool {
			p, _ := build(planner, input)
			return len(p.Steps(plan.Restart)) > 0 ||
				slices.ContainsFunc(p.Contingencies, func(c plan.Contingency) bool { return c.Action == plan.Restart })
		}
		own := restarts()
		input.Snapshot.Live[deployment].SetLabels(map[string]string{object.ReleaseLabel: "other"})
		if !own || restarts() {
			t.Errorf("%s restarts its own: %t, another's: %t", name, own, restarts())
		}
	}
}

func TestPodOfALookalikeKindIsNotTheWorkloads(t *testing.T) {
	theirs := pod(t, backingOff)
	theirs.OwnerReferences[0].APIVersion = "apps.other.test/v1"
	if got := object.PodsOf([]corev1.Pod{pod(t, backingOff), theirs}, deployment); len(got) != 1 {
		t.Errorf("got %d pods", len(got))
	}
}

func TestFailedPodIsMadeAnew(t *testing.T) {
	manifest := with(manifests.Sample, `{apiVersion: v1, kind: Pod, metadata: {name: once}}`)
	input := upgrade(t, manifest, manifest)
	input.Snapshot.Live[ref(object.Pod, "once")].Object["status"] = parse(t, `{phase: Failed}`)
	wantSteps(t, input, "workloads recreate Pod/sample/once")
}
