package apply

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// Try is SendDryRun, less the refusals that will be gone by the time of the real write.
func Try(ctx context.Context, client *cluster.Client, manager string, step plan.Step) error {
	if err := SendDryRun(ctx, client, manager, step); !MayPassLater(step, err) {
		return err
	}
	return nil
}

// MayPassLater reports whether the refusal of a dry-run may be gone by the time of the real write.
func MayPassLater(step plan.Step, err error) bool {
	if err == nil || webhook.DeniedBy(err) != "" {
		return false
	}
	return cluster.IsAllocated(err) || apierrors.IsNotFound(err) || (step.DryRun.PolicyChanges && isPolicyRefusal(err)) ||
		(step.DryRun.AsNew && ((apierrors.IsForbidden(err) && step.DryRun.Moved) || cluster.Mentions(err, notYet...) || cluster.Mentions(err, "no PriorityClass with name", "pod rejected: RuntimeClass") ||
			cluster.NamesConflictWith(err, step.DryRun.Object.GetName())))
}

// SendDryRun returns the server's answer to a step's dry-run. It does not wait for a silent webhook.
func SendDryRun(ctx context.Context, client *cluster.Client, manager string, step plan.Step) error {
	try := client.TryApply
	if step.DryRun.AsNew {
		try = client.TryCreate
	}
	_, err := cluster.Ask(ctx, client, func() (*object.Object, error) { return try(ctx, step.Resource, step.DryRun.Object, manager) })
	// The server validates a create before it looks for the name.
	if apierrors.IsAlreadyExists(err) && webhook.DeniedBy(err) == "" {
		return nil
	}
	return err
}

// dryRun makes a dry-run that a silent webhook kept preflight from making.
func (e *Executor) dryRun(ctx context.Context, step plan.Step) error {
	err := e.Client.Retry(ctx, func() error {
		err := Try(ctx, e.Client, e.plan.Manager, step)
		if webhook.Unanswered(err) != "" {
			return cluster.TryAgain(err) // The exemption has yet to come into force.
		}
		return err
	})
	switch {
	case err == nil, cluster.IsConversionFailure(err):
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%s: %w", step.Object, err)
	}
	// What the release's old webhook denies, the new one may accept.
	hooks, _ := e.liveWebhooks(ctx)
	if slices.ContainsFunc(hooks, func(hook webhook.Webhook) bool { return hook.Name == webhook.DeniedBy(err) }) {
		return nil
	}
	finding := check.DryRunRefused(step, err)
	return fmt.Errorf("%s: %s; %s", finding.Object, finding.Message, finding.Fix)
}
