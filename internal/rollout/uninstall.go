package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// Uninstall removes a release. One that is not installed needs no work, so that a killed run can be repeated.
func (i *Installer) Uninstall(ctx context.Context, request Request) *Result {
	request.suspends = true
	p := i.newPass(request, i.previewUninstall)
	result := i.Passes.run(ctx, p)
	result.Revision = 0
	if _, byHook := errors.AsType[apply.HookError](result.Err); byHook {
		result.Err = fmt.Errorf("%w\nto uninstall without the hooks, add --no-hooks", result.Err)
	}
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

// PreviewUninstall reads the cluster and plans an uninstall.
func (i *Installer) PreviewUninstall(ctx context.Context, request Request) (*Preview, error) {
	ctx, limit := limitTime(ctx, request.Timeout)
	defer limit.stop()
	preview, err := i.previewUninstall(ctx, request)
	if err != nil {
		return nil, err
	}
	if !isInstalled(preview.record) {
		preview.Findings = append(preview.Findings, i.explainAbsence(ctx, request, preview))
	}
	unseen := check.Unseen(preview.Analysis)
	preview.Findings, preview.Partial = append(preview.Findings, unseen...), len(unseen) > 0
	return preview, nil
}

func (i *Installer) previewUninstall(ctx context.Context, request Request) (*Preview, error) {
	request, err := i.withDeleteHooks(ctx, request)
	if err != nil {
		return nil, err
	}
	preview, input, err := i.read(ctx, request, func(plan.Input) bool { return true })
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

// withDeleteHooks gives an uninstall the hooks that the stored revision has for it. One that is damaged has none.
func (i *Installer) withDeleteHooks(ctx context.Context, request Request) (Request, error) {
	request.uninstalls = true
	records, err := i.store(request).Records(ctx)
	record := records[request.Release.Name]
	if err != nil || record == nil || record.Effective() == nil || request.NoHooks {
		return request, err
	}
	stored, err := state.Get[plan.Release](ctx, i.store(request), record.Name, record.Effective().Content)
	if errors.Is(err, state.ErrDamaged) {
		return request, nil
	}
	request.Release.Namespace = stored.Namespace
	request.Release.Documents = slices.DeleteFunc(stored.Documents, func(document object.Document) bool {
		return !object.IsHook(document.Object) || !object.RunsOn(document.Object, object.OnDelete)
	})
	return request, err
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
