package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
)

// UninstallRequest asks for the removal of one release.
type UninstallRequest struct {
	gather.Request
	Options planner.UninstallOptions
	NoHooks bool
	// Unconfirmed is for a release that nobody was asked about, since it was not installed. If it has appeared since, it stays.
	Unconfirmed bool
}

// Uninstall removes a release. One that is not installed needs no work, so that a killed run can be repeated.
func (i *Installer) Uninstall(ctx context.Context, request UninstallRequest) *Result {
	by := byHandUndoing
	if request.Unconfirmed {
		by = byHandUnconfirmed
	}
	p := i.newPass(request.Request, i.uninstallPreviewer(request, nil), by)
	result := i.Passes.run(ctx, p)
	result.Revision = 0
	if _, byHook := errors.AsType[apply.HookError](result.Err); byHook {
		result.Err = fmt.Errorf("%w\nto uninstall without the hooks, add --no-hooks", result.Err)
	}
	if p.preview == nil {
		return result
	}
	if result.Err == nil && p.lock == nil && !p.preview.IsInstalled() {
		ctx, limit := cluster.LimitTime(ctx, request.Timeout)
		defer limit.Stop()
		if p.record().Version() == "" {
			result.Err = p.store.DeleteLease(ctx, result.Release)
		}
		result.Findings = append(result.Findings, i.explainAbsence(ctx, request, p.preview.read.Records))
	}
	result.Findings = append(result.Findings, by.warnings(ctx, p)...)
	return result
}

// UninstallAll removes releases in the order given. After a failure it leaves the rest, which that release may need.
func (i *Installer) UninstallAll(ctx context.Context, requests []UninstallRequest) (results []*Result) {
	failed := ""
	for _, request := range requests {
		result := &Result{Release: request.Release.Name, Err: fmt.Errorf("%w, because %s failed", ErrHeldBack, failed)}
		if failed == "" {
			result = i.Uninstall(ctx, request)
			if result.Err != nil {
				failed = result.Release
			}
		}
		results = append(results, result)
	}
	return results
}

// PreviewUninstalls plans the removal of releases in the order given, each as if those before it were gone.
func (i *Installer) PreviewUninstalls(ctx context.Context, requests ...UninstallRequest) (previews []*Preview, err error) {
	var leaving []string
	for _, request := range requests {
		preview, err := i.preview(ctx, request.Request, func(ctx context.Context, at attempt) (*Preview, error) {
			preview, err := i.uninstallPreviewer(request, leaving)(ctx, at)
			if err == nil && !preview.IsInstalled() {
				preview.Findings = append(preview.Findings, i.explainAbsence(ctx, request, preview.read.Records))
			}
			return preview, err
		})
		if err != nil {
			return nil, err
		}
		previews, leaving = append(previews, preview), append(leaving, request.Release.Name)
	}
	return previews, nil
}

func (i *Installer) uninstallPreviewer(request UninstallRequest, leaving []string) previewer {
	return func(ctx context.Context, at attempt) (*Preview, error) {
		read, err := at.reader.ForUninstall(ctx, at.request, leaving, !request.NoHooks)
		if err != nil {
			return nil, err
		}
		if read.Stop == nil && !read.Record.IsInstalled() {
			return withoutPlan(read), nil
		}
		return i.planAndCheck(ctx, at, read, planner.Uninstall(request.Options), check.Uninstall(request.Options))
	}
}

// Loss is user data that a purge would delete.
type Loss struct {
	What  string `json:"what"`
	Count int    `json:"count"`
}

// Losses counts what the purge of a preview would delete beyond the objects that the release shipped.
func (i *Installer) Losses(ctx context.Context, preview *Preview) (losses []Loss, err error) {
	ctx, limit := cluster.LimitTime(ctx, preview.read.Request.Timeout)
	defer limit.Stop()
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
