package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// write describes a request to the code that guards and retries it.
type write struct {
	// target is set if the request changes an object's content.
	target *plan.Target
	// state marks the lock and the record, which are written before the lock is held, and at any stage.
	state   bool
	deletes bool
	// mends marks a restart, which may be what a silent webhook needs at any stage.
	mends bool
}

// write sends a request that stores something. It holds back once the lock is lost, retries what can
// heal, and takes a failed call to one of the release's webhooks as the signal to exempt the installer.
func (p *pass) write(ctx context.Context, w write, try func() error) error {
	var silent []webhook.Webhook
	err := p.Client.Retry(ctx, func() error {
		if err := p.mayWrite(w); err != nil {
			return cluster.NoRetry(err)
		}
		if err := p.journalIfExempt(ctx, w.target, len(silent) > 0); err != nil {
			return cluster.NoRetry(err)
		}
		err := try()
		if name := webhook.Unanswered(err); name != "" {
			var exemptErr error
			if silent, exemptErr = p.onSilence(ctx, name, w); exemptErr != nil && ctx.Err() == nil {
				return cluster.NoRetry(exemptErr)
			}
			return cluster.TryAgain(err)
		}
		if err == nil {
			// An exemption may have come into force while the request was on its way.
			return cluster.NoRetry(p.journalIfExempt(ctx, w.target, false))
		}
		return classify(err, w)
	})
	if webhook.Unanswered(err) != "" && len(silent) > 0 {
		return explained(err, p.explainSilence(ctx, silent[0], err)...)
	}
	return err
}

func (p *pass) mayWrite(w write) error {
	switch {
	case p.lock != nil:
		return p.lock.Held()
	case w.state:
		return nil
	}
	// The plan had nothing to store, and now something has come up.
	return errReplan
}

// classify knows the refusals that only mean "not yet" for an object of the release.
func classify(err error, w write) error {
	switch {
	case w.target == nil || w.deletes || webhook.DeniedBy(err) != "":
		return err
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return cluster.NoRetry(fmt.Errorf("%w: %w", errReplan, err))
	case apierrors.IsNotFound(err), apierrors.IsConflict(err), cluster.IsConversionFailure(err),
		apierrors.IsForbidden(err) && slices.ContainsFunc(notYet, func(text string) bool { return strings.Contains(err.Error(), text) }):
		return cluster.TryAgain(err)
	}
	return err
}

// notYet are admission plugins' words for something that a controller is about to make.
var notYet = []string{"error looking up service account", "status unknown for quota", "not yet ready to handle request"}

func (p *pass) explainSilence(ctx context.Context, hook webhook.Webhook, err error) []string {
	lines := []string{p.Client.ExplainFault(ctx, hook, err.Error())}
	if !p.Plan.Owns(hook) {
		lines = append(lines, fmt.Sprintf("%s in %s was left untouched; %s",
			check.DescribeForeign(hook), hook.Configuration, check.ForeignFix(hook)))
	}
	return lines
}

// withCure adds what to do about a write that the server will never take.
func withCure(err error, t *plan.Target) error {
	switch {
	case errors.Is(err, errReplan), errors.Is(err, errSibling):
		return err
	case cluster.IsTooLarge(err):
		return fmt.Errorf("%s (%s) is too large to store; split it: %w", t.Ref, t.Origin, err)
	case cluster.IsInvalid(err), webhook.DeniedBy(err) != "":
		return fmt.Errorf("%s (%s) was refused; correct it there: %w", t.Ref, t.Origin, err)
	}
	return fmt.Errorf("%s: %w", t.Ref, err)
}
