package rollout

import (
	"context"
	"errors"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// findHelm returns Helm's record of the release, and its content for as long as no take-over has succeeded.
func (i *Installer) findHelm(
	ctx context.Context, request Request, record *state.Record, stored []object.Chart,
) (state.HelmRecord, *object.HelmRelease, error) {
	name, namespace := request.Release.HelmName(), request.Release.Namespace
	if record.Current != 0 {
		if len(stored) > 0 && stored[0].HelmNamespace != "" {
			namespace = stored[0].HelmNamespace
		} else if len(stored) > 0 && !request.Options.Adopt {
			return nil, nil, nil // Helm had none, and a no-op should not ask again.
		}
		found, err := state.FindHelmRecord(ctx, i.Client, namespace, name)
		return found, nil, err
	}
	// Flux keeps the record beside its HelmRelease, which may be in another namespace.
	found, err := state.FindHelmRecord(ctx, i.Client, namespace, name)
	if len(found) == 0 && err == nil {
		found, err = state.FindHelmRecord(ctx, i.Client, "", name)
	}
	tried := map[string]bool{}
	for _, secret := range found {
		where := secret.GetNamespace()
		if tried[where] {
			continue
		}
		tried[where] = true
		switch release, err := found.In(where).Read(ctx, i.Client); {
		case errors.Is(err, state.ErrDamaged) && where != namespace:
		case errors.Is(err, state.ErrDamaged):
			return nil, nil, refuse("%v", err)
		case err != nil, release != nil && release.Namespace == namespace:
			return found.In(where), release, err
		}
	}
	return nil, nil, err
}

// noteHelm adds to a rendered request what follows from Helm's record.
func (r *Request) noteHelm(record state.HelmRecord, apis plan.APIs) {
	if r.rendering.helm.Records = record.Refs(); len(record) > 0 {
		r.Release.Chart.HelmNamespace = record[0].GetNamespace()
	}
	takeOver := r.rendering.takeOver
	if takeOver == nil {
		return
	}
	helms := plan.Release{Name: r.Release.Name, Namespace: r.Release.Namespace, Documents: takeOver.Documents}
	r.rendering.helm.Objects, r.rendering.helm.Changed = object.SortedRefs(helms.Objects(apis)), takeOver.Changed
	if takeOver.LostValues != "" {
		r.Findings = append(r.Findings, check.LostValues(takeOver.LostValues, r.Options.Adopt)).Finished(r.Options.SkipChecks)
	}
}

// inheritFromHelm makes Helm's revision the one before the first: what it alone had is pruned, and its hooks have run.
func inheritFromHelm(input *plan.Input, rendering *chartRendering) {
	if input.Helm = rendering.helm; rendering.takeOver == nil {
		return
	}
	shipped := map[object.Ref]bool{}
	for _, d := range input.Desired {
		shipped[d.Ref] = true
	}
	for _, ref := range input.Helm.Objects {
		if _, listed := input.History.Inventory[ref]; !listed && !shipped[ref] {
			input.History.Inventory[ref] = plan.Entry{Ref: ref, FromHelm: true}
		}
	}
	if !input.Helm.Changed && input.History.Hooks == nil {
		input.History.Hooks = &plan.HookRun{Trigger: input.Release.Chart.Inputs, ID: "helm", Finished: true}
	}
}
