package gather

import (
	"context"
	"maps"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// findHelm returns Helm's record of the release, and its content for as long as no take-over has succeeded.
func (r Reader) findHelm(
	ctx context.Context, request Request, rec *state.Record, charts []object.Chart, adopt bool,
) (state.HelmRecord, *object.HelmRelease, error) {
	name, namespace := request.Release.HelmName(), request.Release.Namespace
	if rec.Current != 0 {
		if len(charts) > 0 && charts[0].HelmNamespace != "" {
			namespace = charts[0].HelmNamespace
		} else if len(charts) > 0 && !adopt {
			return nil, nil, nil // Helm had none, and a no-op should not ask again.
		}
		found, err := state.FindHelmRecord(ctx, r.Client, namespace, name)
		return found, nil, err
	}
	return state.FindHelmRelease(ctx, r.Client, namespace, name)
}

// withHelmRecord adds to a newly rendered request what follows from Helm's record.
func (r Request) withHelmRecord(rec state.HelmRecord, apis object.APIs) Request {
	r.rendering.helm.Records = rec.Refs()
	if len(rec) > 0 {
		r.Release.Chart.HelmNamespace = rec[0].GetNamespace()
	}
	takeOver := r.rendering.takeOver
	if takeOver == nil {
		return r
	}
	if r.rendering.helm.Changed = takeOver.Changed; takeOver.Tool == "Helm" {
		r.rendering.helm.Shipped = map[object.Ref][]*object.Object{}
	}
	apis = apis.WithCRDs(r.Release.CRDs())
	for _, document := range takeOver.Documents {
		o := r.Release.Place(document.Object, apis)
		r.rendering.helm.Shipped[object.RefOf(o)] = append(r.rendering.helm.Shipped[object.RefOf(o)], o)
	}
	if takeOver.LostValues != "" {
		r.Findings = append(r.Findings, check.LostValues(takeOver.Tool, takeOver.LostValues)).Finished(r.SkipChecks)
	}
	return r
}

// withHelmRevision makes Helm's revision the one before the first: what it alone had is pruned, and its hooks have run.
func withHelmRevision(input facts.Input, rendering *chartRendering) facts.Input {
	if rendering == nil {
		return input
	}
	input.Helm = rendering.helm
	if rendering.takeOver == nil {
		return input
	}
	input.History.Inventory = maps.Clone(input.History.Inventory)
	shipped := map[object.Ref]bool{}
	for _, d := range input.Desired {
		shipped[d.Ref] = true
	}
	for _, ref := range object.SortedRefs(input.Helm.Shipped) {
		if _, listed := input.History.Inventory[ref]; !listed && !shipped[ref] {
			input.History.Inventory[ref] = record.Entry{Ref: ref, FromHelm: true}
		}
	}
	if input.Helm.Shipped != nil && !input.Helm.Changed && input.History.Hooks == nil {
		input.History.Hooks = &record.HookRun{Trigger: input.Release.Chart.Inputs, ID: "helm", Finished: true}
	}
	return input
}
