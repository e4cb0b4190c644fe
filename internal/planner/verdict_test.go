package planner_test

import (
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/manifests"
)

func TestVerdictStopsWhatAFutureRuleMightPlan(t *testing.T) {
	claim := ref(object.VolumeClaim, "data")
	manifest := with(manifests.Sample, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}`)
	input := upgrade(t, manifest, manifest)
	edit(input.Snapshot.Live[settings], "kubectl-edit", "mine", "data", "greeting")
	_, a := build(applying, input)
	deleting := func(name object.Ref, purpose safety.Purpose) plan.Step {
		deletion := &plan.Deletion{Purpose: purpose, UID: input.Snapshot.Live[name].GetUID(), Propagation: metav1.DeletePropagationBackground}
		return plan.Step{Action: plan.Delete, Object: name, Deletion: deletion, Saw: &plan.Seen{}}
	}
	writing := func(action plan.Action, saw *plan.Seen, before string) plan.Step {
		write := &plan.Write{Object: a.Target(settings).Object}
		if before != "" {
			write.Object, write.Before = object.Like(write.Object), []byte(before)
		}
		return plan.Step{Action: action, Object: settings, Write: write, Saw: saw}
	}
	for why, step := range map[string]plan.Step{
		"it may hold user data":               deleting(claim, safety.Teardown),
		"the release ships it":                deleting(claim, safety.Prune),
		"the run is no purge":                 deleting(claim, safety.Purge),
		"does not say what the deletion is":   deleting(service, ""),
		"does not name the object":            {Action: plan.Delete, Object: service},
		"someone else has set data.greeting":  writing(plan.Update, &plan.Seen{Keys: true}, ""),
		"has set data.greeting":               writing(plan.Update, &plan.Seen{Keys: true}, `{"data": {"greeting": null}}`),
		"the write does not hold to the data": writing(plan.Update, nil, ""),
		"a patch cannot hold to the data":     {Action: plan.Patch, Object: settings, Patch: []byte(`{"data": {"greeting": "x"}}`)},
		"not a hook of this run":              {Action: plan.Delete, Object: settings, Hook: &plan.HookStep{}},
		"what the action shred may destroy":   {Action: "shred", Object: claim},
	} {
		for _, p := range []*plan.Plan{{Stages: []plan.Stage{{Steps: []plan.Step{step}}}}, {Contingencies: []plan.Contingency{{Step: step}}}} {
			if losses, _ := planner.Verdict(a.Decisions, p); len(losses) != 1 || !strings.Contains(losses[0].Answer.Why, why) {
				t.Errorf("got %+v, want a loss because %s", losses, why)
			}
		}
	}
}

func TestPlannersMakeNoPlanThatTheVerdictRefuses(t *testing.T) {
	for name, test := range cases {
		if _, a := build(test.planner, test.input(t)); len(a.Losses) > 0 {
			t.Errorf("%s: %+v", name, a.Losses)
		}
	}
}

func TestPruneWaitsForWhatCouldNotBeRead(t *testing.T) {
	spare := ref(object.ConfigMap, "spare")
	input := upgrade(t, with(manifests.Sample, `{apiVersion: v1, kind: ConfigMap, metadata: {name: spare}}`), manifests.Sample)
	input.Snapshot.Lists[safety.Lookup{Kind: object.VolumeClaim, Namespace: "sample"}] = safety.List{Failure: "forbidden"}
	if p, a := wantSteps(t, input); len(a.Spared()) != 1 || a.Spared()[0].Object != spare || len(p.Record.Forget) > 0 {
		t.Errorf("spared %v, and forgot %v", a.Spared(), p.Record.Forget)
	}
	if _, a := build(uninstalling, withoutDocuments(input)); len(a.Losses) == 0 || a.Losses[0].Answer.Cause != safety.Unread {
		t.Errorf("the uninstall has the losses %v", a.Losses)
	}
}

func TestMissingObjectIsDriftWhateverItsReasonSays(t *testing.T) {
	manifest := with(sample(mounting...), `{apiVersion: sample.test/v1, kind: Widget, metadata: {name: issuer}, spec: {name: certificate}}`)
	input, issuer := upgrade(t, manifest, manifest), object.Ref{Group: "sample.test", Kind: "Widget", Namespace: "sample", Name: "issuer"}
	delete(input.Snapshot.Live, issuer)
	_, a := build(applying, input)
	if _, drifted := a.Drift()[issuer]; !drifted || a.Target(issuer).Reason+a.Target(issuer).Note == "missing" {
		t.Errorf("drift: %v, with the reason %q", a.Drift(), a.Target(issuer).Reason+a.Target(issuer).Note)
	}
}

func TestReplaceKeepsAnIgnoredKeyThatIsNotShipped(t *testing.T) {
	input := installed(t)
	input.Options.Strategy, input.Options.Force = plan.Replacing, true
	at := slices.IndexFunc(input.Desired, func(d facts.Desired) bool { return d.Ref == settings })
	input.Desired[at].Rules.Ignored = []object.Pointer{"/data/theirs"}
	edit(input.Snapshot.Live[settings], "operator", "filled", "data", "theirs")
	if _, a := build(applying, input); len(a.Losses) > 0 || object.String(a.Target(settings).Write.Send.Object, "data", "theirs") != "filled" {
		t.Errorf("sends %v, with the losses %v", a.Target(settings).Write.Send.Object["data"], a.Losses)
	}
}

func TestAggregatedRoleGoesBeforeItsParts(t *testing.T) {
	const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, `
	manifest := with(with(manifests.Sample, role+`metadata: {name: part}}`), role+`metadata: {name: whole}, aggregationRule: {}}`)
	pruned, _ := build(applying, upgrade(t, manifest, manifests.Sample))
	uninstalled, _ := build(uninstalling, withoutDocuments(upgrade(t, manifest, manifest)))
	for _, p := range []*plan.Plan{pruned, uninstalled} {
		waves := map[string]int{}
		for _, step := range p.Steps(plan.Delete) {
			waves[step.Object.Name] = step.Wave
		}
		if again := p.When(plan.CameBack); waves["whole"] >= waves["part"] || len(again) != 1 || again[0].Object.Name != "whole" {
			t.Errorf("waves %v, and if it comes back %v", waves, again)
		}
	}
}
