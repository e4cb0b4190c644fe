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
	return preview, nil
}

func (i *Installer) previewUninstall(ctx context.Context, request Request) (*Preview, error) {
	request, err := i.withDeleteHooks(ctx, request)
	if err != nil {
		return stopped(request, err)
	}
	preview, input, err := i.read(ctx, request)
	if err != nil {
		return nil, err
	}
	if !isInstalled(preview.record) {
		preview.stop()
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
	return preview, i.planAndCheck(ctx, preview, input, plan.Uninstall, check.Uninstall)
}

// withDeleteHooks gives an uninstall the hooks that the stored revision has for it. One that is damaged has none.
func (i *Installer) withDeleteHooks(ctx context.Context, request Request) (Request, error) {
	request.uninstalls = true
	records, err := i.store(request).Records(ctx)
	record := records[request.Release.Name]
	if err == nil {
		err = i.holdToBinding(ctx, request, record)
	}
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

// Loss is user data that a purge would delete.
type Loss struct {
	What  string `json:"what"`
	Count int    `json:"count"`
}

// IsInstalled reports whether a preview has found its release.
func (p *Preview) IsInstalled() bool { return isInstalled(p.record) }

// Losses counts what the purge of a preview would delete beyond the objects that the release shipped.
func (i *Installer) Losses(ctx context.Context, preview *Preview) (losses []Loss, err error) {
	ctx, limit := limitTime(ctx, preview.request.Timeout)
	defer limit.stop()
	for _, dropped := range preview.Analysis.Dropped {
		switch ref := dropped.Ref; {
		case dropped.Action != plan.Delete:
		case ref.Is(object.CRD):
			losses = append(losses, Loss{What: ref.Name, Count: len(preview.Analysis.CustomResources(dropped.Live).Objects)})
		case ref.Is(object.Namespace):
			claims, err := i.Client.ListMetadata(ctx, cluster.VolumeClaims, ref.Name, "")
			if err != nil {
				return nil, err
			}
			losses = append(losses, Loss{What: ref.String() + ", with everything in it", Count: 1},
				Loss{What: "volume claims in " + ref.Name, Count: len(claims)})
		case dropped.Loses:
			losses = append(losses, Loss{What: ref.String() + ", with its data", Count: 1})
		}
	}
	return slices.DeleteFunc(losses, func(loss Loss) bool { return loss.Count == 0 }), nil
}

// PreviewUninstalls plans the removal of releases in the order given, each as if those before it were gone.
func (i *Installer) PreviewUninstalls(ctx context.Context, requests []Request) (previews []*Preview, err error) {
	var leaving []string
	for _, request := range requests {
		request.Leaving, leaving = leaving, append(slices.Clip(leaving), request.Release.Name)
		preview, err := i.PreviewUninstall(ctx, request)
		if err != nil {
			return nil, err
		}
		previews = append(previews, preview)
	}
	return previews, nil
}

// UninstallAll removes releases in the order given. After a failure it leaves the rest, which that release may need.
func (i *Installer) UninstallAll(ctx context.Context, requests []Request) (results []*Result) {
	failed := ""
	for _, request := range requests {
		result := &Result{Release: request.Release.Name, Err: fmt.Errorf("%w, because %s failed", ErrHeldBack, failed)}
		if failed == "" {
			if result = i.Uninstall(ctx, request); result.Err != nil {
				failed = result.Release
			}
		}
		results = append(results, result)
	}
	return results
}
