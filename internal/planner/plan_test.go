package planner_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/manifests"
)

func TestSettledReleaseStoresNothing(t *testing.T) {
	p, a := wantSteps(t, installed(t))
	if p.Stores || len(a.Cycles) != 1 || a.Cycles[0].Deadlocked {
		t.Errorf("stores: %t, cycles: %v", p.Stores, a.Cycles)
	}
}

func TestExemptionNeedsBothAnOutageAndAGuardedWrite(t *testing.T) {
	input := installed(t)
	lost := input.Snapshot.Live[settings]
	delete(input.Snapshot.Live, settings)
	wantSteps(t, input, "config create "+settings.String())

	input.Snapshot.Endpoints[service] = nil
	_, a := wantSteps(t, input, "unblock exempt "+configHook.String(), "config create "+settings.String(),
		"endpoints wait "+service.String(), "webhooks lift "+configHook.String())
	if cycle := a.Cycles[0]; !cycle.Deadlocked || cycle.Links[0].Need.Object != settings || cycle.Links[0].Workload != deployment {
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
		_, a := build(applying, input)
		var edits []string
		for _, kept := range a.Edits() {
			edits = append(edits, kept.Value)
		}
		if sent := object.String(a.Target(settings).Write.Send.Object, "data", "colour"); sent != test.sent || fmt.Sprint(edits) != test.edits {
			t.Errorf("%s: sent %q and kept %v", name, sent, edits)
		}
	}
}

func TestDigestIgnoresOrderAndWhatTheClusterServes(t *testing.T) {
	const gadget = "\n---\n{apiVersion: late.test/v1, kind: Gadget, metadata: {name: g}}"
	input := fresh(t, manifests.Sample+gadget)
	before := facts.Digest(input.Desired)
	late := object.Resource{Kind: "Gadget"}
	late.Group, late.Version, late.Resource = "late.test", "v1", "gadgets"
	input.Snapshot.APIs.Kinds[late.GroupKind()] = []object.Resource{late}
	slices.Reverse(input.Release.Documents)
	if desired, _ := facts.Resolve(input.Release, input.Snapshot.APIs); facts.Digest(desired) != before || desired[0].Ref.Namespace != "" {
		t.Errorf("the digest changed, or %s has a namespace", desired[0].Ref)
	}
}

func TestRepairKeepsTheHandEditsThatAKilledReplaceSaved(t *testing.T) {
	input := deadlocked(t)
	saved := record.Edit{Object: ref(object.ConfigMap, "logging"), Field: "data", Key: "level", Value: "mine"}
	input.History.Carried = []record.Edit{saved}
	if p, a := build(repairing, input); !slices.Contains(p.Record.Carried, saved) || !slices.Contains(a.Edits(), saved) {
		t.Errorf("carried: %v, listed: %v", p.Record.Carried, a.Edits())
	}
}

func TestOnlyARunAfterAFailureConfirmsArmedWebhooks(t *testing.T) {
	for _, failed := range []bool{false, true} {
		input := installed(t)
		input.History.Unsettled, input.History.Installed = failed, "another revision"
		p, _ := build(applying, input)
		confirms := slices.ContainsFunc(p.Steps(plan.Probe), func(step plan.Step) bool { return step.Gate != nil && step.Gate.Unconfirmed })
		if confirms != failed || len(p.When(plan.NotLoaded)) == 0 {
			t.Errorf("after a failure: %t, confirms: %t, reloads: %v", failed, confirms, p.When(plan.NotLoaded))
		}
	}
}
