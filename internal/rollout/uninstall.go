package rollout

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// Uninstall removes a release. One that is not installed needs no work, so that a killed run can be repeated.
func (i *Installer) Uninstall(ctx context.Context, request Request) *Result {
	request.suspends = true
	p := i.newPass(request, i.previewUninstall)
	result := i.Passes.run(ctx, p)
	result.Revision = 0
	if p.preview == nil {
		return result
	}
	if result.Err == nil && p.lock == nil && !isInstalled(p.preview.record) {
		ctx, limit := limitTime(ctx, request.Timeout)
		defer limit.stop()
		if p.preview.record.Version() == "" {
			result.Err = p.store.DeleteLease(ctx, result.Release)
		}
		result.Findings = append(result.Findings, i.explainAbsence(ctx, request, p.preview))
	}
	result.Findings = append(result.Findings, p.daemonWarning(ctx)...)
	return result
}

func (i *Installer) previewUninstall(ctx context.Context, request Request) (*Preview, error) {
	preview, input, err := i.read(ctx, request, mayDelete)
	if err != nil {
		return nil, err
	}
	if !isInstalled(preview.record) {
		preview.Plan, preview.Analysis = &plan.Plan{Release: request.Release.Name}, &plan.Analysis{Input: input}
		return preview, nil
	}
	for _, name := range slices.Sorted(maps.Keys(preview.records)) {
		if slices.Contains(preview.records[name].DependsOn, request.Release.Name) {
			return nil, refuse("release %s depends on %s; uninstall it first", name, request.Release.Name)
		}
	}
	if err := preview.refuseBlindUninstall(request.Options.StateNamespace); err != nil {
		return nil, err
	}
	apiServices, err := i.Client.List(ctx, cluster.APIServices, "", "")
	if err != nil {
		return nil, err
	}
	for _, live := range apiServices {
		input.Snapshot.Live[object.RefOf(live)] = live
	}
	// Only the planner can tell which CRDs go, and so whose objects must be listed.
	preview.Plan, preview.Analysis = plan.Uninstall(input)
	input.Snapshot.CustomResources, err = i.customResources(ctx, preview.Analysis)
	if len(input.Snapshot.CustomResources) > 0 {
		preview.Plan, preview.Analysis = plan.Uninstall(input)
	}
	preview.Findings = append(preview.Findings, i.findOrphans(ctx, preview.Analysis).Finished(request.Options.SkipChecks)...)
	return preview, err
}

func (i *Installer) customResources(ctx context.Context, a *plan.Analysis) (map[object.Ref][]*object.Object, error) {
	found := map[object.Ref][]*object.Object{}
	for _, dropped := range a.Dropped {
		if dropped.Action != plan.Delete || !dropped.Ref.Is(object.CRD) {
			continue
		}
		if resources := plan.DefinedResources(dropped.Live); len(resources) > 0 {
			var err error
			if found[dropped.Ref], err = i.Client.ListMetadata(ctx, resources[0], "", ""); err != nil {
				return nil, fmt.Errorf("%s: %w", dropped.Ref, err)
			}
		}
	}
	return found, nil
}

// Loss is user data that a purge would delete.
type Loss struct {
	What  string `json:"what"`
	Count int    `json:"count"`
}

// Losses counts what purging a release would delete beyond the objects that it shipped.
// It returns ErrNotInstalled if there is no such release.
func (i *Installer) Losses(ctx context.Context, request Request) ([]Loss, error) {
	ctx, limit := limitTime(ctx, request.Timeout)
	defer limit.stop()
	preview, err := i.previewUninstall(ctx, request)
	if err != nil {
		return nil, err
	} else if !isInstalled(preview.record) {
		return nil, ErrNotInstalled
	}
	var losses []Loss
	for _, dropped := range preview.Analysis.Dropped {
		switch ref := dropped.Ref; {
		case dropped.Action != plan.Delete:
		case ref.Is(object.CRD):
			losses = append(losses, Loss{What: ref.Name, Count: len(preview.Analysis.Snapshot.CustomResources[ref])})
		case ref.Is(object.Namespace):
			claims, err := i.Client.ListMetadata(ctx, cluster.VolumeClaims, ref.Name, "")
			if err != nil {
				return nil, err
			}
			losses = append(losses, Loss{What: ref.String() + ", with everything in it", Count: 1},
				Loss{What: "volume claims in " + ref.Name, Count: len(claims)})
		case preview.Analysis.LosesData(dropped.Live):
			losses = append(losses, Loss{What: ref.String() + ", with its data", Count: 1})
		}
	}
	return slices.DeleteFunc(losses, func(loss Loss) bool { return loss.Count == 0 }), nil
}
