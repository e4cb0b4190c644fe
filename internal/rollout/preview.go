package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rbac"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// Preview is a plan, how it came about, and what the checks found. Making one stores nothing.
type Preview struct {
	Plan     *plan.Plan
	Analysis *plan.Analysis
	Findings check.Findings
	// Partial means that the user may not read all that the plan rests on.
	Partial bool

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
	preview, input, err := i.read(ctx, request, mayDelete)
	if unseen, isUnseen := errors.AsType[unseenValues](err); isUnseen {
		return unseen.preview(request), nil
	} else if err != nil {
		return nil, err
	}
	if input.Siblings, err = request.Siblings.shipped(ctx, i, input); err != nil {
		return nil, err
	}
	return preview, i.planAndCheck(ctx, preview, input, plan.Apply, check.Apply)
}

func (i *Installer) previewRepair(ctx context.Context, request Request) (*Preview, error) {
	request.repairs = true
	preview, input, err := i.read(ctx, request, func(plan.Input) bool { return false })
	if err != nil {
		return nil, err
	}
	// A repair takes nothing over, and changes no value.
	preview.request.Findings = slices.DeleteFunc(slices.Clone(preview.request.Findings), func(finding check.Finding) bool {
		return finding.Code == check.AdoptionChangesSettings
	})
	return preview, i.planAndCheck(ctx, preview, input, plan.Repair, check.Repair)
}

func (i *Installer) planAndCheck(
	ctx context.Context, preview *Preview, input plan.Input, planner plan.Planner, checker check.Checker,
) error {
	request := preview.request
	// Only a planner can tell which webhooks are the release's. It takes them to answer until a probe says otherwise.
	preview.Plan, preview.Analysis = planner(input)
	if news, err := i.probeInto(ctx, preview.Analysis); err != nil {
		return err
	} else if news {
		preview.Plan, preview.Analysis = planner(input)
	}
	if input.Snapshot.Replies = i.ask(ctx, preview.Analysis, request.refused); len(input.Snapshot.Replies) > 0 {
		preview.Plan, preview.Analysis = planner(input)
	}
	findings, err := i.checkUsersObjects(ctx, preview.Analysis)
	if err != nil {
		return err
	}
	findings, skipped := append(checker(preview.Analysis), findings...), request.Options.SkipChecks
	findings = slices.Concat(findings, request.Findings, preview.damageFindings(request.Options.StateNamespace))
	if preview.Plan.HasChanges() && !request.ReadOnly {
		findings = append(findings, i.checkRights(ctx, preview)...)
	}
	if request.Reviews {
		unseen := check.Unseen(preview.Analysis)
		findings, preview.Partial = append(findings.WithUnprobed(preview.Analysis), unseen...), len(unseen) > 0
	}
	if preview.Findings = findings.Finished(skipped); preview.Findings.Has(check.Error) || preview.Plan.Record == nil {
		return nil
	}
	if request.Reviews {
		findings, err = i.reviewWrites(ctx, preview)
	} else {
		findings, err = i.tryWrites(ctx, preview)
	}
	preview.Findings = append(preview.Findings, findings...).Finished(skipped)
	return err
}

func (i *Installer) checkRights(ctx context.Context, preview *Preview) check.Findings {
	lacking := i.Client.Lacking(ctx, preview.Plan, preview.Analysis)
	if preview.request.Reviews && rbac.LacksAllWrites(preview.Plan, preview.request.Options.StateNamespace, lacking) {
		return check.Findings{check.MayOnlyRead()}
	}
	return check.Denied(lacking)
}

// tryWrites makes the plan's dry-runs now, so that a refusal comes before any write.
// The plan keeps only those that a silent webhook has stopped.
func (i *Installer) tryWrites(ctx context.Context, preview *Preview) (findings check.Findings, err error) {
	steps := slices.DeleteFunc(preview.Plan.Steps(plan.DryRun), func(step plan.Step) bool { return step.Trial.Blocked })
	replies := make([]error, len(steps))
	var group errgroup.Group
	group.SetLimit(cluster.Parallelism)
	for n, step := range steps {
		group.Go(func() error {
			if replies[n] = apply.Try(ctx, i.Client, preview.Plan.Manager, step); replies[n] != nil && ctx.Err() != nil {
				return fmt.Errorf("%s: %w", step.Object, replies[n])
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	answered := map[object.Ref]bool{}
	for n, step := range steps {
		if answered[step.Object] = webhook.Unanswered(replies[n]) == ""; answered[step.Object] && replies[n] != nil {
			findings = append(findings, judge(preview.Analysis, step, replies[n])...)
		}
	}
	preview.Plan.Keep(func(_ plan.StageName, step plan.Step) bool {
		return step.Action != plan.DryRun || !answered[step.Object]
	})
	return findings, nil
}

func judge(a *plan.Analysis, step plan.Step, refusal error) check.Findings {
	own := slices.ContainsFunc(a.Webhooks, func(hook webhook.Webhook) bool { return hook.Name == webhook.DeniedBy(refusal) })
	switch {
	case own && a.Replaces:
		return check.Findings{check.TrialDenied(step, refusal)}
	case own, cluster.IsConversionFailure(refusal):
		return nil // The write itself is deferred, or fails with this message.
	}
	return check.Findings{check.TrialRefused(step, refusal)}
}
