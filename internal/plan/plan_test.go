package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
	"github.com/staged-installer/installer/manifests"
)

func TestSettledReleaseStoresNothing(t *testing.T) {
	if p := wantSteps(t, installed(t)); p.Stores() || len(p.Cycles) != 1 || p.Cycles[0].Deadlocked {
		t.Errorf("stores: %t, cycles: %v", p.Stores(), p.Cycles)
	}
}

func TestExemptionNeedsBothAnOutageAndAGuardedWrite(t *testing.T) {
	input := installed(t)
	lost := input.Snapshot.Live[settings]
	delete(input.Snapshot.Live, settings)
	wantSteps(t, input, "config create "+settings.String())

	input.Snapshot.Endpoints[service] = nil
	p := wantSteps(t, input, "unblock exempt "+configHook.String(), "config create "+settings.String(),
		"endpoints wait "+service.String(), "webhooks lift "+configHook.String())
	if cycle := p.Cycles[0]; !cycle.Deadlocked || cycle.Needed != settings || cycle.Workload != deployment {
		t.Errorf("cycle: %v", cycle)
	}

	input.Snapshot.Live[settings] = lost
	wantSteps(t, input, "endpoints wait "+service.String())
}

func TestWhoOwnsAConfigMapKey(t *testing.T) {
	for name, test := range map[string]struct{ manager, live, shipped, sent, edits string }{
		"hand edit":                    {"kubectl-edit", "red", "green", "", "[red]"},
		"edit by kubectl apply":        {"kubectl-client-side-apply", "red", "green", "", "[red]"},
		"undone edit":                  {"kubectl-edit", "blue", "green", "green", "[]"},
		"edit that became the default": {"kubectl-edit", "green", "green", "green", "[]"},
		"our own value":                {"staged-installer:sample", "red", "green", "green", "[]"},
	} {
		input := upgrade(t, manifests.Sample, strings.Replace(manifests.Sample, "colour: blue", "colour: "+test.shipped, 1))
		edit(input.Snapshot.Live[settings], test.manager, test.live, "data", "colour")
		p := build(input)
		var edits []string
		for _, kept := range p.Edits() {
			edits = append(edits, kept.Value)
		}
		if sent := object.String(p.Target(settings).Send.Object, "data", "colour"); sent != test.sent || fmt.Sprint(edits) != test.edits {
			t.Errorf("%s: sent %q and kept %v", name, sent, edits)
		}
	}
}

func TestDigestIgnoresOrderAndWhatTheClusterServes(t *testing.T) {
	const gadget = "\n---\n{apiVersion: late.test/v1, kind: Gadget, metadata: {name: g}}"
	input := fresh(t, manifests.Sample+gadget)
	before := plan.Digest(input.Desired)
	late := plan.Resource{Kind: "Gadget"}
	late.Group, late.Version, late.Resource = "late.test", "v1", "gadgets"
	input.Snapshot.APIs.Kinds[late.GroupKind()] = []plan.Resource{late}
	slices.Reverse(input.Release.Documents)
	if desired, _ := plan.Resolve(input.Release, input.Snapshot.APIs); plan.Digest(desired) != before || desired[0].Ref.Namespace != "" {
		t.Errorf("the digest changed, or %s has a namespace", desired[0].Ref)
	}
}

func TestProbesMatchTheirWebhook(t *testing.T) {
	p := build(installed(t))
	hook, _ := webhook.Find(p.Snapshot.Live[configHook], configHook.Name)
	var operations []string
	for _, probe := range p.Probes(hook, false) {
		operations = append(operations, string(probe.Operation))
		if !hook.Guards(p.Request(probe.Operation, probe.Object)) {
			t.Errorf("%s does not match", object.RefOf(probe.Object))
		}
	}
	if got := fmt.Sprint(operations); got != "[UPDATE UPDATE CREATE]" {
		t.Errorf("probes: %s", got)
	}
}

var optionalObjects = []string{
	"{apiVersion: v1, kind: Namespace, metadata: {name: extra}}",
	"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: VALUE}}",
	"{apiVersion: v1, kind: ConfigMap, metadata: {name: frozen, labels: {app.kubernetes.io/part-of: sample}}, immutable: true, data: {a: VALUE}}",
	"{apiVersion: sample.test/v1, kind: Widget, metadata: {name: w}, spec: {name: VALUE}}",
	"{apiVersion: batch/v1, kind: Job, metadata: {generateName: job-}, spec: {template: {spec: {hostname: VALUE}}}}",
	"{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {a: VALUE}}, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}}",
	"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gs.g.test}, spec: {group: g.test, scope: VALUE, names: {kind: G}}}",
	"{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: more}, webhooks: [{name: VALUE.test, clientConfig: {caBundle: Cg==, service: {name: webhook, namespace: sample}}}]}",
}

func randomInput(t *testing.T, seed uint64) plan.Input {
	random := rand.New(rand.NewPCG(seed, 0))
	chance := func(in int) bool { return random.IntN(in) == 0 }
	manifest := func() string {
		text := strings.Replace(manifests.Sample, "greeting: hello", fmt.Sprint("greeting: hello", random.IntN(2)), 1)
		for _, optional := range optionalObjects {
			if chance(2) {
				text += "\n---\n" + strings.Replace(optional, "VALUE", fmt.Sprint("v", random.IntN(2)), 1)
			}
		}
		return text
	}
	input := upgrade(t, manifest(), manifest())
	live := input.Snapshot.Live
	for _, name := range object.SortedRefs(live) {
		switch {
		case chance(8):
			delete(live, name)
		case name.IsWebhookConfiguration() && chance(3):
			webhook.SetCondition(object.Maps(live[name].Object, "webhooks")[0], webhook.Name, []string{webhook.DormantExpression, "left"}[random.IntN(2)])
		case name == settings && chance(2):
			edit(live[name], "kubectl-patch", "mine", "data", "greeting")
		}
	}
	foreign := &object.Object{Object: parse(t, `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: foreign},
		webhooks: [{name: foreign.test, clientConfig: {service: {name: other, namespace: sample}}, rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]}]}`)}
	live[object.RefOf(foreign)], input.Snapshot.Endpoints[ref(object.Service, "other")] = foreign, nil
	if chance(2) {
		input.Snapshot.Endpoints[service] = nil
	}
	if chance(3) {
		input.Options.Strategy = plan.Replacing
	} else if chance(4) {
		input.Options.Mode = plan.Repair
	}
	return input
}

func TestPromisesHoldForRandomReleasesAndClusters(t *testing.T) {
	for seed := range uint64(150) {
		input := randomInput(t, seed)
		before := fmt.Sprint(input.Release.Documents[0].Object, len(input.Desired), contentOf(input))
		p := build(input)
		broken := func(promise string, name object.Ref) {
			t.Fatalf("seed %d: %s: %s\n%s", seed, promise, name, strings.Join(steps(p), "\n"))
		}
		if !slices.Equal(steps(p), steps(build(randomInput(t, seed)))) || before != fmt.Sprint(input.Release.Documents[0].Object, len(input.Desired), contentOf(input)) {
			broken("a plan is deterministic, and leaves its input alone", object.Ref{})
		}
		checkSteps(p, broken)
		checkWebhooks(p, broken)
		if live, target := input.Snapshot.Live[settings], p.Target(settings); live != nil && object.String(live.Object, "data", "greeting") == "mine" && target.Send != nil {
			if sent := object.String(target.Send.Object, "data", "greeting"); sent != "mine" && (sent != "" || target.Action != plan.Update) {
				broken("a hand edit is kept", settings)
			}
		}
	}
}

func contentOf(input plan.Input) (digests []string) {
	for _, d := range input.Desired {
		digests = append(digests, object.Digest(d.Object))
	}
	for _, name := range object.SortedRefs(input.Snapshot.Live) {
		digests = append(digests, object.Digest(input.Snapshot.Live[name]))
	}
	return digests
}

func checkSteps(p *plan.Plan, broken func(string, object.Ref)) {
	for _, step := range p.AllSteps(plan.Delete, plan.Recreate) {
		if step.Object.HoldsUserData() || step.Object.Is(object.StatefulSet) || (!step.Object.IsBuiltIn() && step.Target != nil) {
			broken("no user data is deleted", step.Object)
		}
		if step.Object.IsWebhookConfiguration() && step.Target != nil {
			broken("a shipped webhook stays", step.Object)
		}
	}
	for _, target := range p.Targets {
		if target.Live == nil && !target.Action.Writes() && (p.Options.Mode != plan.Repair && !target.Ref.Is(object.Job)) {
			broken("what is missing is created", target.Ref)
		}
		if p.Options.Mode == plan.Repair && target.Live != nil && target.Action != "" && !target.Ref.Is(object.Job) {
			broken("a repair changes nothing that exists", target.Ref)
		}
	}
	for _, line := range steps(p) {
		if strings.HasSuffix(line, "/foreign") {
			broken("another's webhook is never edited", object.Ref{})
		}
	}
}

func checkWebhooks(p *plan.Plan, broken func(string, object.Ref)) {
	has := func(action plan.Action, hook webhook.Webhook) bool {
		return slices.ContainsFunc(p.AllSteps(action), func(step plan.Step) bool { return step.Object == hook.Configuration && step.Webhook == hook.Name })
	}
	for _, hook := range p.RemainingWebhooks() {
		silent := hook.State() != webhook.Dormant && (p.Replaces || p.Snapshot.Endpoints[service].Ready() == 0)
		for _, target := range p.Targets {
			if silent && target.Action.Writes() && target.Stage.Before(plan.Webhooks) && p.GuardsWrite(hook, target) && !has(plan.Exempt, hook) {
				broken("no write waits for a silent webhook", target.Ref)
			}
		}
		if (hook.State() != webhook.Armed || has(plan.Exempt, hook)) != (has(plan.Arm, hook) || has(plan.Lift, hook)) {
			broken("every gate is removed", hook.Configuration)
		}
		if has(plan.Exempt, hook) && !silent {
			broken("a webhook that answers is never bypassed", hook.Configuration)
		}
	}
	for _, target := range p.Targets {
		if !target.Ref.IsWebhookConfiguration() || target.Send == nil {
			continue
		}
		for _, sent := range webhook.Webhooks(target.Send) {
			live, exists := webhook.Find(target.Live, sent.Name)
			if (exists && sent.State() != live.State()) || (!exists && sent.State() != webhook.Dormant) || strings.Contains(fmt.Sprint(target.Send), "Cg==") {
				broken("a write never arms or weakens a webhook, nor sends a placeholder", target.Ref)
			}
		}
	}
}
