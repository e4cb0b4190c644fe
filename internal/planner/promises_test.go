package planner_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/webhook"
	"github.com/staged-installer/installer/manifests"
)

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

// randomInput also says whether the input is for a repair.
func randomInput(t *testing.T, seed uint64) (scenario, bool) {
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
		return input, false
	}
	return input, chance(4)
}

// planned is a plan under test, and the way to say that it breaks a promise.
type planned struct {
	*plan.Plan
	a      *planner.Analysis
	repair bool
	broken func(promise string, name object.Ref)
}

func TestPromisesHoldForRandomReleasesAndClusters(t *testing.T) {
	for seed := range uint64(150) {
		input, repair := randomInput(t, seed)
		planner, before := applying, contentOf(input)
		if repair {
			planner = repairing
		}
		p := planned{repair: repair}
		p.Plan, p.a = build(planner, input)
		p.broken = func(promise string, name object.Ref) {
			t.Fatalf("seed %d: %s: %s\n%s", seed, promise, name, strings.Join(steps(p.Plan), "\n"))
		}
		again, _ := randomInput(t, seed)
		if second, _ := build(planner, again); encoded(t, second) != encoded(t, p.Plan) || !slices.Equal(before, contentOf(input)) {
			p.broken("a plan is deterministic, and leaves its input alone", object.Ref{})
		}
		if encoded(t, decoded(t, p.Plan)) != encoded(t, p.Plan) {
			p.broken("a plan survives a round trip through JSON", object.Ref{})
		}
		p.checkSteps()
		p.checkWebhooks()
		p.checkContingencies()
		p.checkHandEdit()
	}
}

func contentOf(input scenario) (digests []string) {
	for _, document := range input.Release.Documents {
		digests = append(digests, object.Digest(document.Object))
	}
	for _, d := range input.Desired {
		digests = append(digests, object.Digest(d.Object))
	}
	for _, name := range object.SortedRefs(input.Snapshot.Live) {
		digests = append(digests, object.Digest(input.Snapshot.Live[name]))
	}
	return digests
}

func (p planned) checkHandEdit() {
	target := p.a.Target(settings)
	if target.Live == nil || object.String(target.Live.Object, "data", "greeting") != "mine" || target.Write.Send == nil {
		return
	}
	if sent := object.String(target.Write.Send.Object, "data", "greeting"); sent != "mine" && (sent != "" || target.Action != plan.Update) {
		p.broken("a hand edit is kept", settings)
	}
}

func (p planned) checkSteps() {
	for _, step := range p.Steps(plan.Delete, plan.Recreate) {
		shipped := p.a.Target(step.Object) != nil
		if step.Object.HoldsUserData() || step.Object.Is(object.StatefulSet) || (!step.Object.IsBuiltIn() && shipped) {
			p.broken("no user data is deleted", step.Object)
		}
		if step.Object.IsWebhookConfiguration() && shipped {
			p.broken("a shipped webhook stays", step.Object)
		}
	}
	writes := p.Steps(plan.Create, plan.Update, plan.Adopt, plan.Recreate)
	for _, target := range p.a.Targets {
		written := slices.ContainsFunc(writes, func(step plan.Step) bool { return step.Object == target.Ref })
		if target.Live == nil && !written && !target.Ref.Is(object.Job) {
			p.broken("what is missing is created", target.Ref)
		}
		if p.repair && target.Live != nil && written && !target.Ref.Is(object.Job) {
			p.broken("a repair changes nothing that exists", target.Ref)
		}
	}
	reads := []plan.Action{plan.Wait, plan.Probe, plan.Discover, plan.Recheck, plan.Verify, plan.DryRun, plan.Postpone, plan.NotePods, plan.Mark, plan.Watch, plan.React}
	for _, stage := range p.Stages {
		for _, step := range stage.Steps {
			if step.Object.Name == "foreign" {
				p.broken("another's webhook is never edited", step.Object)
			}
			if (step.Quiet || !p.Stores) && !slices.Contains(reads, step.Action) {
				p.broken("every write is shown, and made under the lock", step.Object)
			}
		}
	}
}

func onWebhook(steps []plan.Step, hook webhook.Webhook) bool {
	return slices.ContainsFunc(steps, func(step plan.Step) bool { return step.Gate != nil && step.Gate.Webhook.Is(hook) })
}

func (p planned) checkWebhooks() {
	for _, hook := range p.a.Webhooks.Remaining {
		has := func(action plan.Action) bool { return onWebhook(p.Steps(action), hook) }
		silent := hook.State() != webhook.Dormant && (p.a.Teardown.Happens || p.a.Snapshot.Endpoints[service].Ready() == 0)
		for _, stage := range p.Stages {
			for _, step := range stage.Steps {
				if silent && stage.Name.Before(plan.Webhooks) && step.Request != nil && hook.Guards(*step.Request) && !has(plan.Exempt) {
					p.broken("no write waits for a silent webhook", step.Object)
				}
			}
		}
		if (hook.State() != webhook.Armed || has(plan.Exempt)) != (has(plan.Arm) || has(plan.Lift)) {
			p.broken("every gate is removed", hook.Configuration)
		}
		if has(plan.Exempt) && !silent {
			p.broken("a webhook that answers is never bypassed", hook.Configuration)
		}
	}
	for _, step := range p.Steps(plan.Create, plan.Update, plan.Register) {
		if !step.Object.IsWebhookConfiguration() {
			continue
		}
		configuration := p.a.Snapshot.Live[step.Object]
		send := step.Write.Configuration().Compose(configuration, p.Manager, step.Action == plan.Register)
		for _, sent := range webhook.Webhooks(send) {
			live, exists := webhook.Find(configuration, sent.Name)
			if (exists && sent.State() != live.State()) || (!exists && sent.State() != webhook.Dormant) ||
				(step.Action != plan.Register && strings.Contains(fmt.Sprint(send), "Cg==")) {
				p.broken("a write never arms or weakens a webhook, nor sends a placeholder", step.Object)
			}
		}
	}
}

func (p planned) checkContingencies() {
	for _, exempt := range append(p.Steps(plan.Exempt), p.When(plan.CallFails)...) {
		hook := exempt.Gate.Webhook
		if hook.Name == "foreign.test" || !onWebhook(p.When(plan.StillExempt), hook) {
			p.broken("an exemption is the release's, and is lifted on every way out", hook.Configuration)
		}
		for _, stage := range p.Stages {
			for _, step := range stage.Steps {
				same := func(other plan.Step) bool { return other.Object == step.Object }
				covered := slices.ContainsFunc(p.When(plan.NotAccepted), same) && slices.ContainsFunc(p.Steps(plan.Recheck), same)
				if hook.InService() && stage.MayExempt && step.Request != nil && !covered {
					p.broken("a write that may pass unseen is checked again, and can be put back", step.Object)
				}
			}
		}
	}
}
