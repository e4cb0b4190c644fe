package plan_test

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
	for name, input := range map[string]plan.Input{
		"new-certificate": upgrade(t, withCertificate(t), withCertificate(t)),
		"secret-issued-for-an-own-resource": fresh(t, with(sample(mounting...),
			`{apiVersion: sample.test/v1, kind: Widget, metadata: {name: cert}, spec: {secretName: certificate, issuerRef: {name: issuer}}}`,
			`{apiVersion: sample.test/v1, kind: Widget, metadata: {name: issuer}}`, oldWidget)),
		"pods-that-get-a-sidecar": fresh(t, with(sample("- name: defaults.sample.test\n", injector), app)),
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := build(plan.Apply, input)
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
	if p, _ := build(plan.Apply, input); !slices.Contains(steps(p), "workloads patch "+deployment.String()) {
		t.Errorf("the pods do not roll:\n%s", strings.Join(steps(p), "\n"))
	}
}

func TestFinishedJobRunsAgainOnlyForACertificateThatItMayMake(t *testing.T) {
	const added = `{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: added},
		webhooks: [{name: added.sample.test, clientConfig: {service: {name: webhook, namespace: sample}}}]}`
	for name, test := range map[string]struct {
		server, account string
		again           bool
	}{
		"the server writes its own CA": {manifests.Sample, "webhook", false},
		"the Job has no such right":    {sample(mounting...), "default", false},
		"the Job may write the CA":     {sample(mounting...), "webhook", true},
	} {
		job := `{apiVersion: batch/v1, kind: Job, metadata: {name: job}, spec: {template: {spec: {serviceAccountName: ` + test.account + `}}}}`
		input := upgrade(t, with(test.server, job), with(test.server, job, added))
		input.Snapshot.Live[ref(object.Job, "job")].Object["status"] = parse(t, `{conditions: [{type: Complete, status: "True"}]}`)
		if p, _ := build(plan.Apply, input); (len(p.Steps(plan.Recreate)) > 0) != test.again {
			t.Errorf("%s:\n%s", name, strings.Join(steps(p), "\n"))
		}
	}
}

func TestPodsOfAnotherReleaseAreNeverRestarted(t *testing.T) {
	for name, planner := range map[string]plan.Planner{"apply": plan.Apply, "repair": plan.Repair} {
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
