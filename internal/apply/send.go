package apply

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// sender sends every write. It checks the lock, retries, and exempts the write from an own webhook that cannot answer.
type sender struct {
	Session
	ownership webhook.Ownership
	// These are the plan's contingencies.
	exemptions  []plan.Step
	lastResorts []plan.Step
	putBacks    []plan.Step

	// mayExempt is that of the stage.
	mayExempt  atomic.Bool
	cleaningUp atomic.Bool
	written    refSet
}

func newSender(session Session, p *plan.Plan) *sender {
	return &sender{
		Session: session, ownership: p.Ownership,
		exemptions: p.When(plan.CallFails), lastResorts: p.When(plan.CleanUpFails), putBacks: p.When(plan.NotAccepted),
	}
}

// request describes a write to the sender.
type request struct {
	// content is set if the request changes the content of that step's object.
	content *plan.Step
	deletes bool
	// urgent may bring an exemption in any stage. A silent webhook may be waiting for just this write.
	urgent bool
}

// WriteState sends a write to the release's lock or record.
func (e *Executor) WriteState(ctx context.Context, try func() error) error {
	// The clean-up deletes old revisions.
	return e.sender.send(ctx, request{urgent: true, deletes: e.sender.cleaningUp.Load()}, try)
}

// send holds back once the lock is lost, retries what can heal, and takes a failed call
// to one of the release's webhooks as the signal to exempt the installer.
func (s *sender) send(ctx context.Context, r request, try func() error) error {
	var silent []webhook.Webhook
	started := time.Now()
	err := s.Client.Retry(ctx, func() error {
		if err := s.MayWrite(); err != nil {
			return cluster.NoRetry(err)
		}
		if err := s.journalIfExempt(ctx, r.content, len(silent) > 0); err != nil {
			return cluster.NoRetry(err)
		}
		err := try()
		if name := webhook.Unanswered(err); name != "" {
			var exemptErr error
			if silent, exemptErr = s.onFailedCall(ctx, name, r); exemptErr != nil && ctx.Err() == nil {
				return cluster.NoRetry(exemptErr)
			}
			return cluster.TryAgain(err)
		}
		if err == nil {
			// An exemption may have come into force while the request was on its way.
			return cluster.NoRetry(s.journalIfExempt(ctx, r.content, false))
		}
		if r.content != nil && rulesAreChanging(r.content.Write, err) && time.Since(started) < judgesTimeout {
			return cluster.TryAgain(err)
		}
		return classify(err, r)
	})
	if webhook.Unanswered(err) != "" && len(silent) > 0 {
		return explained(err, s.explainFailedCall(ctx, silent[0], err)...)
	}
	return err
}

// judgesTimeout is how long the API server may go on with an old policy, quota or schema. It gives no sign when it stops.
const judgesTimeout = 10 * time.Second

// rulesAreChanging reports whether a write, which may be nil, may be refused only by what the run has just replaced.
func rulesAreChanging(write *plan.Write, err error) bool {
	return write != nil && ((write.PolicyChanges && isPolicyRefusal(err)) || (write.SchemaChanges && cluster.IsInvalid(err)))
}

// isPolicyRefusal reports whether a refusal may come from an admission policy, a quota or a limit range.
func isPolicyRefusal(err error) bool {
	return webhook.DeniedBy(err) == "" && (cluster.IsPolicyDenial(err) || apierrors.IsForbidden(err))
}

// notYet are admission plugins' words for something that a controller is about to make.
var notYet = []string{"error looking up service account", "status unknown for quota", "not yet ready to handle request"}

// classify knows the refusals that only mean "not yet" for an object of the release.
func classify(err error, r request) error {
	switch {
	case r.content == nil || webhook.DeniedBy(err) != "":
		return err
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return cluster.NoRetry(surprise("namespace %s is being deleted", r.content.Object.Namespace))
	case apierrors.IsNotFound(err), apierrors.IsConflict(err), cluster.IsConversionFailure(err),
		apierrors.IsForbidden(err) && cluster.Mentions(err, notYet...):
		return cluster.TryAgain(err)
	}
	return err
}

// onFailedCall acts on the contingency for a webhook that failed a write, and returns the live webhooks of that name.
func (s *sender) onFailedCall(ctx context.Context, name string, r request) ([]webhook.Webhook, error) {
	gated := s.Keeper.Gated()
	configurations, err := s.Client.WebhookConfigurations(ctx)
	if err != nil {
		return nil, err
	}
	named := slices.DeleteFunc(webhook.Webhooks(configurations...), func(hook webhook.Webhook) bool {
		return hook.Name != name
	})
	if !r.urgent && !s.mayExempt.Load() && !s.cleaningUp.Load() {
		return named, nil
	}
	for _, hook := range named {
		if !s.ownership.Owns(hook) || hook.State() == webhook.Dormant {
			continue
		}
		if hook.State() == webhook.Armed && slices.Contains(gated, hook.ID) {
			s.Progress.Warn(check.StrippedGate(hook))
		}
		step, planned := stepFor(s.exemptions, hook.ID)
		if service, _ := hook.Service(); !planned && s.cleaningUp.Load() {
			step, planned = stepOn(s.lastResorts, service)
		}
		if planned {
			step.Gate, step.Reason = &plan.Gate{Webhook: hook, Exemption: step.Gate.Exemption}, name+" did not answer a write"
			step.Gate.Exemption.Deletes = r.deletes && hook.GuardsDeletes()
			err = s.exempt(ctx, []plan.Step{step})
		} else if !s.cleaningUp.Load() {
			err = surprise("webhook %s is new or has changed, and does not answer", name)
		}
		if err != nil {
			return named, err
		}
	}
	return named, nil
}

// exempt sets the exemptions of one configuration.
func (s *sender) exempt(ctx context.Context, steps []plan.Step) error {
	var gates []plan.Gate
	for _, step := range steps {
		gates = append(gates, *step.Gate)
	}
	changed, err := s.Keeper.Exempt(ctx, gates, webhooksOf(slices.Concat(steps, s.exemptions)))
	for _, id := range changed {
		step, _ := stepFor(steps, id)
		s.Progress.Did(plan.Exempt, id.Configuration, step.Reason)
	}
	return err
}

func (s *sender) explainFailedCall(ctx context.Context, hook webhook.Webhook, err error) []string {
	lines := []string{probe.Explain(ctx, s.Client, hook, err.Error())}
	if !s.ownership.Owns(hook) {
		lines = append(lines, fmt.Sprintf("%s in %s was left untouched; %s",
			check.DescribeForeign(hook), hook.Configuration, check.ForeignFix(hook)))
	}
	return lines
}

// journalIfExempt makes sure that a write which may bypass a webhook can be put back.
// Stopped means that a webhook has failed it, whatever the rules seem to say.
func (s *sender) journalIfExempt(ctx context.Context, step *plan.Step, stopped bool) error {
	exempted := s.Keeper.Exempted()
	if step == nil || step.Request == nil || len(exempted) == 0 || (!stopped && !guardedBy(exempted, *step)) {
		return nil
	}
	if _, journaled := s.Recorder.Unchecked(step.Object); journaled {
		return nil
	}
	if !slices.ContainsFunc(s.putBacks, func(putBack plan.Step) bool { return putBack.Object == step.Object }) {
		return surprise("%s would pass a webhook that is exempt", step.Object)
	}
	return s.journal(ctx, step.Object)
}

// journal stores, in one go, the previous values of first and of all writes to come that an exemption covers.
func (s *sender) journal(ctx context.Context, first object.Ref) error {
	exempted := s.Keeper.Exempted()
	var entries []record.Unchecked
	for _, step := range s.putBacks {
		if step.Object == first || (!s.written.has(step.Object) && guardedBy(exempted, step)) {
			entries = append(entries, record.Unchecked{Ref: step.Object, Previous: step.Undo.Live})
		}
	}
	return s.Recorder.AddUnchecked(ctx, entries)
}

func guardedBy(hooks []webhook.Webhook, step plan.Step) bool {
	return step.Request != nil &&
		slices.ContainsFunc(hooks, func(hook webhook.Webhook) bool { return hook.Guards(*step.Request) })
}
