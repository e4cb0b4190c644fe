package planner_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
	"github.com/staged-installer/installer/manifests"
)

// sample returns the sample with pairs of old and new text replaced.
func sample(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(manifests.Sample) }

func with(manifest string, documents ...string) string {
	return strings.Join(append([]string{manifest}, documents...), "\n---\n")
}

const (
	backingOff = `{containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]}`
	readyPod   = `{conditions: [{type: Ready, status: "True"}]}`
	oldSetting = `{apiVersion: v1, kind: ConfigMap, metadata: {name: dropped}}`
	oldWidget  = `{apiVersion: sample.test/v1, kind: Widget, metadata: {name: dropped}}`
	claim      = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}`
)

var version2 = sample("webhook:1", "webhook:2", "colour: blue", "colour: teal", "timeoutSeconds: 3", "timeoutSeconds: 4")

func deadlocked(t *testing.T) scenario {
	input := installed(t)
	delete(input.Snapshot.Live, settings)
	input.Snapshot.Endpoints[service], input.Snapshot.Pods = nil, []corev1.Pod{pod(t, backingOff)}
	return input
}

// byKubectl makes the live objects another tool's.
func byKubectl(input scenario) scenario {
	for _, live := range input.Snapshot.Live {
		object.Remove(live.Object, "metadata", "labels", object.ReleaseLabel)
		object.Maps(live.Object, "metadata", "managedFields")[0]["manager"] = "kubectl"
	}
	input.History = facts.History{}
	return input
}

func toUninstall(t *testing.T) scenario {
	manifest := with(manifests.Sample, oldWidget, claim)
	input := upgrade(t, manifest, manifest)
	input.Snapshot.APIs = input.Snapshot.APIs.WithCRDs(input.Release.CRDs())
	input.Release.Documents, input.Desired = nil, nil
	registered := &object.Object{Object: parse(t, `{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration,
		metadata: {name: shared}, webhooks: [{name: runtime.sample.test, clientConfig: {service: {name: webhook, namespace: sample}}},
		{name: other.test, clientConfig: {url: "https://other.test"}}]}`)}
	input.Snapshot.Live[object.RefOf(registered)] = registered
	return input
}

var cases = map[string]struct {
	planner verb
	input   func(*testing.T) scenario
}{
	"install": {applying, func(t *testing.T) scenario { return fresh(t, with(manifests.Sample, oldWidget)) }},
	"no-op":   {applying, func(t *testing.T) scenario { return installed(t) }},
	"no-op-with-a-dead-server": {applying, func(t *testing.T) scenario {
		input := installed(t)
		input.Snapshot.Endpoints[service] = nil
		return input
	}},
	"upgrade": {applying, func(t *testing.T) scenario {
		input := upgrade(t, with(manifests.Sample, oldSetting, oldWidget, claim), version2)
		edit(input.Snapshot.Live[settings], "kubectl-edit", "mine", "data", "greeting")
		return input
	}},
	"upgrade-that-renames-the-server": {applying, func(t *testing.T) scenario {
		return upgrade(t, manifests.Sample, sample("app: webhook", "app: second",
			"kind: Deployment\nmetadata: {name: webhook", "kind: Deployment\nmetadata: {name: second"))
	}},
	"upgrade-that-swaps-a-webhook": {applying, func(t *testing.T) scenario {
		return upgrade(t, manifests.Sample, sample("- name: widgets.sample.test", "- name: renamed.sample.test"))
	}},
	"upgrade-of-immutable-fields": {applying, func(t *testing.T) scenario {
		const set = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {serviceName: NAME}}`
		return upgrade(t, with(manifests.Sample, set), with(sample("kind: Role, name: webhook", "kind: Role, name: other"),
			strings.Replace(set, "NAME", "new", 1)))
	}},
	"upgrade-that-migrates-storage": {applying, func(t *testing.T) scenario {
		input := upgrade(t, manifests.Sample, sample("- name: v1\n", "- name: v2\n"))
		input.Options.MigrateStorage = true
		return input
	}},
	"replace": {applying, func(t *testing.T) scenario {
		input := upgrade(t, manifests.Sample, version2)
		edit(input.Snapshot.Live[settings], "kubectl-edit", "mine", "data", "greeting")
		input.Options.Strategy = plan.Replacing
		return input
	}},
	"adoption": {applying, func(t *testing.T) scenario { return byKubectl(installed(t)) }},
	"jobs-checks-and-a-late-kind": {applying, func(t *testing.T) scenario {
		input := upgrade(t, manifests.Sample, with(manifests.Sample,
			`{apiVersion: batch/v1, kind: Job, metadata: {name: early}, spec: {ttlSecondsAfterFinished: 5}}`,
			`{apiVersion: batch/v1, kind: Job, metadata: {name: late, annotations: {staged-installer/stage: post-install}}}`,
			`{apiVersion: late.test/v1, kind: Gadget, metadata: {name: g}}`))
		check := object.Document{Object: &object.Object{Object: parse(t, oldWidget)}}
		input.Release.Checks = []object.Check{{Document: check, Denied: true}}
		return input
	}},
	"namespace-being-deleted": {applying, func(t *testing.T) scenario {
		input := installed(t)
		input.Snapshot.Live[object.NewRef(object.Namespace, "", "sample")].SetDeletionTimestamp(new(metav1.Unix(1, 0)))
		return input
	}},
	"deadlock": {applying, deadlocked},
	"after-a-kill-under-an-exemption": {applying, func(t *testing.T) scenario {
		input := installed(t)
		webhook.SetCondition(object.Maps(input.Snapshot.Live[configHook].Object, "webhooks")[0], webhook.Name, "left")
		input.History.Unsettled, input.History.Unchecked = true, []object.Ref{settings}
		return input
	}},
	"repair":                      {repairing, deadlocked},
	"repair-of-a-kubectl-install": {repairing, func(t *testing.T) scenario { return byKubectl(deadlocked(t)) }},
	"repair-of-a-hung-pod": {repairing, func(t *testing.T) scenario {
		input := installed(t)
		input.Snapshot.Pods = []corev1.Pod{pod(t, readyPod)}
		input.Snapshot.Answers[webhook.ID{Configuration: configHook, Name: configHook.Name}] = webhook.Answer{
			Proof: webhook.Down, Detail: "context deadline exceeded",
		}
		return input
	}},
	"repair-of-a-server-at-zero": {repairing, func(t *testing.T) scenario {
		input := installed(t)
		edit(input.Snapshot.Live[deployment], "kubectl", int64(0), "spec", "replicas")
		input.Snapshot.Endpoints[service] = nil
		return input
	}},
	"uninstall": {uninstalling, toUninstall},
	"uninstall-once-the-pods-are-gone": {uninstalling, func(t *testing.T) scenario {
		input := toUninstall(t)
		delete(input.Snapshot.Live, deployment)
		return input
	}},
	"purge": {uninstalling, func(t *testing.T) scenario {
		input := toUninstall(t)
		mine := &object.Object{Object: parse(t, `{apiVersion: sample.test/v1, kind: Widget, metadata: {name: mine, namespace: default}}`)}
		input.Purge = true
		input.Snapshot.Lists[safety.Lookup{Kind: object.KindOf(mine)}] = safety.List{Objects: []*object.Object{mine}}
		return input
	}},
}

func TestWholePlans(t *testing.T) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			p, _ := build(test.planner, test.input(t))
			wantGolden(t, name, p)
			wantRoundTrip(t, p)
		})
	}
}
