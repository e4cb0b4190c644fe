package rollout

import (
	"context"
	"errors"
	"slices"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/preflight"
	"github.com/staged-installer/installer/internal/state"
)

// Preview is a plan, how it came about, and what the checks found. Making one stores nothing.
type Preview struct {
	preflight.Result

	// request has the objects of its chart.
	request Request
	record  *state.Record
	records map[string]*state.Record
	journal state.Journal
	// salvaged is the digest of the newest stored content, if the record's list of revisions is lost.
	salvaged string
	// recordsRefused is set if the user of a review may not read the records.
	recordsRefused error
}

// Preview reads the cluster and plans an apply.
func (i *Installer) Preview(ctx context.Context, request Request) (*Preview, error) {
	ctx, limit := limitTime(ctx, request.Timeout)
	defer limit.stop()
	return i.previewApply(ctx, request)
}

// PreviewRepair reads the cluster and plans a repair.
func (i *Installer) PreviewRepair(ctx context.Context, request Request) (*Preview, error) {
	ctx, limit := limitTime(ctx, request.Timeout)
	defer limit.stop()
	return i.previewRepair(ctx, request)
}

func (i *Installer) previewApply(ctx context.Context, request Request) (*Preview, error) {
	preview, input, err := i.read(ctx, request)
	if err != nil {
		return stopped(request, err)
	}
	if input.Siblings, err = request.Siblings.shipped(ctx, i, input); err != nil {
		return nil, err
	}
	return preview, i.planAndCheck(ctx, preview, input, plan.Apply, check.Apply)
}

func (i *Installer) previewRepair(ctx context.Context, request Request) (*Preview, error) {
	request.repairs = true
	preview, input, err := i.read(ctx, request)
	if err != nil {
		return stopped(request, err)
	}
	// A repair takes nothing over, and changes no value.
	preview.request.Findings = slices.DeleteFunc(slices.Clone(preview.request.Findings), func(finding check.Finding) bool {
		exists := func(d plan.Desired) bool {
			return d.Ref.String() == finding.Object && input.Snapshot.Live[d.Ref] != nil
		}
		return finding.Code == check.AdoptionChangesSettings ||
			(slices.Contains([]check.Code{check.DuplicateEntry, check.GeneratedValueUnclear}, finding.Code) &&
				finding.Severity == check.Error && slices.ContainsFunc(input.Desired, exists))
	})
	return preview, i.planAndCheck(ctx, preview, input, plan.Repair, check.Repair)
}

func (i *Installer) planAndCheck(
	ctx context.Context, preview *Preview, input plan.Input, planner plan.Planner, checker check.Checker,
) (err error) {
	request := preview.request
	input.Snapshot.Refused = request.refused
	if !request.uninstalls {
		request.Findings = slices.Concat(request.Findings, preview.damageFindings(request.Options.StateNamespace))
	}
	preview.Result, err = i.preflight().Run(ctx, preflight.Request{
		Input: input, Planner: planner, Checker: checker, Assumed: request.assumed,
		Findings: request.Findings, Reviews: request.Reviews, NeverRuns: request.ReadOnly,
	})
	return err
}

func (i *Installer) preflight() preflight.Reader {
	return preflight.Reader{Client: i.Client, Report: i.Report}
}

// stop ends a preview before any planner has run, with a plan that does nothing.
func (p *Preview) stop(findings ...check.Finding) {
	input := plan.Input{Release: p.request.Release, Options: p.request.Options}
	p.Result = preflight.Result{Plan: &plan.Plan{Release: input.Release.Name}, Analysis: &plan.Analysis{Input: input}, Findings: findings}
}

// stopped returns the preview for an error that is a finding, and passes any other on.
func stopped(request Request, err error) (*Preview, error) {
	preview := &Preview{request: request}
	if wrong, is := errors.AsType[misplaced](err); is {
		preview.record = wrong.record
		preview.stop(wrong.findings...)
	} else if unseen, is := errors.AsType[unseenValues](err); is {
		// A rendering with other values would show changes that are none.
		preview.stop(check.Unread("nothing of the release was checked, since its values are unknown: " + unseen.Error()))
		preview.Partial = true
	} else {
		return nil, err
	}
	return preview, nil
}
