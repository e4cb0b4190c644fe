package apply

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// Try sends a step's trial once. It passes over refusals that will be gone by the time of the real write.
func Try(ctx context.Context, client *cluster.Client, manager string, step plan.Step) error {
	if err := SendTrial(ctx, client, manager, step); !Passing(step, err) {
		return err
	}
	return nil
}

// Passing reports whether the refusal of a trial may be gone by the time of the real write.
func Passing(step plan.Step, err error) bool {
	if err == nil || webhook.DeniedBy(err) != "" {
		return false
	}
	return cluster.IsAllocated(err) || apierrors.IsNotFound(err) || (step.Trial.Rejudged && isJudgement(err)) ||
		(step.Trial.AsNew && ((apierrors.IsForbidden(err) && step.Trial.Moved) || cluster.Mentions(err, notYet...) ||
			plan.NamesHolder(err.Error(), step.Trial.Object.GetName())))
}

// SendTrial returns the server's answer to a step's trial.
func SendTrial(ctx context.Context, client *cluster.Client, manager string, step plan.Step) error {
	o := step.Trial.Object
	objects := client.In(step.Resource, o.GetNamespace())
	if !step.Trial.AsNew {
		options := metav1.ApplyOptions{FieldManager: manager, Force: true, DryRun: cluster.DryRun}
		_, err := objects.Apply(ctx, o.GetName(), o, options)
		return err
	}
	// The server validates a create before it looks for the name.
	_, err := objects.Create(ctx, o, metav1.CreateOptions{
		FieldManager: manager, DryRun: cluster.DryRun, FieldValidation: metav1.FieldValidationStrict,
	})
	if apierrors.IsAlreadyExists(err) && webhook.DeniedBy(err) == "" {
		return nil
	}
	return err
}

// dryRun makes a trial that a silent webhook kept preflight from making.
func (e *Executor) dryRun(ctx context.Context, step plan.Step) error {
	err := e.Client.Retry(ctx, func() error { return Try(ctx, e.Client, e.plan.Manager, step) })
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
	finding := check.TrialRefused(step, err)
	return fmt.Errorf("%s: %s; %s", finding.Object, finding.Message, finding.Fix)
}
