package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// deletesEarly reports whether the plan deletes something before all its writes have succeeded.
func deletesEarly(p *plan.Plan) bool {
	return slices.ContainsFunc(p.AllSteps(plan.Recreate), func(step plan.Step) bool { return !step.Object.Is(object.Job) }) ||
		len(p.AllSteps(plan.Delete, plan.Remove)) > len(p.StepsOf(plan.Prune, plan.Delete))
}

// validate dry-runs the targets' writes. It also returns the ones that a silent webhook stopped.
func (i *Installer) validate(ctx context.Context, p *plan.Plan, targets []*plan.Target, exempted bool) (check.Findings, []*plan.Target, error) {
	var mu sync.Mutex
	errs := map[*plan.Target]error{}
	var stopped []*plan.Target
	err := each(ctx, cluster.Parallelism, targets, func(ctx context.Context, t *plan.Target) error {
		if !canValidate(p, t) {
			return nil
		}
		var err error
		silent := !exempted && slices.ContainsFunc(p.Webhooks, func(hook webhook.Webhook) bool {
			return p.Outage(hook) != "" && hook.State() != webhook.Dormant && hook.Guards(p.Request(webhook.Create, t.Object))
		})
		if !silent {
			err = i.Client.Retry(ctx, func() error { return i.dryRun(ctx, p, t, exempted) })
		}
		mu.Lock()
		defer mu.Unlock()
		if errs[t] = err; silent || webhook.Unanswered(err) != "" {
			stopped, errs[t] = append(stopped, t), nil
		}
		if ctx.Err() != nil && err != nil {
			return fmt.Errorf("%s: %w", t.Ref, err)
		}
		return nil
	})
	var findings check.Findings
	for _, t := range targets {
		if errs[t] != nil {
			findings = append(findings, judge(p, t, errs[t])...)
		}
	}
	return findings, stopped, err
}

// canValidate leaves out a custom resource whose schema this pass changes.
func canValidate(p *plan.Plan, t *plan.Target) bool {
	crd := p.Target(object.NewRef(object.CRD, "", t.Resource.GroupResource().String()))
	return t.Action.Writes() && (crd == nil || crd.Action == "")
}

func (i *Installer) dryRun(ctx context.Context, p *plan.Plan, t *plan.Target, exempted bool) (err error) {
	// Where the real write takes several requests, only the end result can be tried.
	// A role is tried by its name, since the right to escalate may be granted by name.
	if (t.Action == plan.Update && t.Before == nil && !t.Ref.IsWebhookConfiguration()) || t.Ref.Is(object.Role, object.ClusterRole) {
		err = i.dryRunApply(ctx, p, t)
	} else {
		err = i.dryRunCreate(ctx, p, t)
	}
	if webhook.Unanswered(err) != "" && !exempted {
		return cluster.NoRetry(err)
	}
	return err
}

func judge(p *plan.Plan, t *plan.Target, err error) check.Findings {
	denier := webhook.DeniedBy(err)
	at := slices.IndexFunc(p.Webhooks, func(hook webhook.Webhook) bool { return hook.Name == denier })
	switch {
	case at >= 0 && p.Replaces:
		return check.Findings{{Code: check.OldWebhookDenies, Severity: check.Warning, Object: t.Ref.String(),
			Message: err.Error(), Fix: "none, if the new webhook accepts it; otherwise the old value is put back"}}
	case at >= 0, cluster.IsConversionFailure(err):
		return nil // The write itself is deferred, or fails with this message.
	}
	return check.Findings{{Code: check.InvalidObject, Severity: check.Error, Object: t.Ref.String(),
		Message: fmt.Sprintf("%s: %v", t.Origin, err), Fix: "correct it there; nothing was deleted"}}
}

func (i *Installer) dryRunApply(ctx context.Context, p *plan.Plan, t *plan.Target) error {
	options := metav1.ApplyOptions{FieldManager: p.Manager, Force: true, DryRun: cluster.DryRun}
	_, err := i.Client.In(t.Resource, t.Ref.Namespace).Apply(ctx, t.Ref.Name, t.Send, options)
	return ignoreNotFound(err)
}

// dryRunCreate tries an object as if it were new. The server validates before it looks for the name.
func (i *Installer) dryRunCreate(ctx context.Context, p *plan.Plan, t *plan.Target) error {
	o := t.Send
	if _, exists := p.Snapshot.Namespaces[t.Ref.Namespace]; !exists && t.Ref.Namespace != "" {
		o = o.DeepCopy()
		o.SetNamespace(metav1.NamespaceDefault)
	}
	options := metav1.CreateOptions{FieldManager: p.Manager, DryRun: cluster.DryRun, FieldValidation: metav1.FieldValidationStrict}
	_, err := i.Client.In(t.Resource, o.GetNamespace()).Create(ctx, o, options)
	if webhook.DeniedBy(err) == "" && (apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) || blamesPredecessor(err) ||
		(apierrors.IsForbidden(err) && o != t.Send)) {
		return nil
	}
	return err
}

// blamesPredecessor reports a refusal that comes from the old object still being there, or a new one not yet.
func blamesPredecessor(err error) bool {
	return err != nil && slices.ContainsFunc(append([]string{"already allocated", "exceeded quota"}, notYet...), func(text string) bool {
		return strings.Contains(err.Error(), text)
	})
}

// validateTheRest dry-runs, now that exemptions are in force, what preflight could not.
func (p *pass) validateTheRest(ctx context.Context) error {
	findings, _, err := p.validate(ctx, p.Plan, p.unvalidated, true)
	for _, finding := range findings {
		if finding.Severity == check.Error {
			err = errors.Join(err, fmt.Errorf("%s: %s; %s", finding.Object, finding.Message, finding.Fix))
		}
	}
	return err
}
