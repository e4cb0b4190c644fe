package apply

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// discover proves the webhooks that the release's pods have registered since the webhooks stage. An operator may register
// several in turn, so it looks until no other has come.
func (e *Executor) discover(ctx context.Context, step plan.Step) error {
	atMost := step.Registration.AtMost
	if !step.Registration.Required {
		// A release may do without webhooks, so this wait must not be what makes the run time out.
		atMost = min(atMost, (cluster.TimeLeft(ctx) / 2).Truncate(100*time.Millisecond))
	}
	hooks, err := e.awaitRegistration(ctx, atMost)
	for err == nil && slices.ContainsFunc(e.registeredAmong(hooks), e.isUnproven) {
		err = e.proveEach(ctx, slices.DeleteFunc(e.registeredAmong(hooks), func(hook webhook.Webhook) bool { return !e.isUnproven(hook) }), hooks, nil)
		if err == nil {
			hooks, err = e.liveWebhooks(ctx)
		}
	}
	if err != nil {
		return err
	}
	var registered []record.Webhook
	for _, hook := range e.registeredAmong(hooks) {
		registered = append(registered, record.WebhookOf(hook))
	}
	if expected := slices.Clone(step.Registration.Expected); len(registered) == 0 && len(expected) > 0 {
		finding := check.NotRegisteredAgain(expected, atMost)
		if step.Registration.Required {
			for n := range expected {
				expected[n].Missed = true
			}
			e.Recorder.SetRegistered(expected)
			return fmt.Errorf("%s: %s; read the pods' logs", finding.Object, finding.Message)
		}
		e.Progress.Warn(finding)
	} else if len(registered) == 0 && step.Registration.First {
		e.Progress.Warn(check.NoneRegistered(atMost))
	}
	e.Recorder.SetRegistered(registered)
	return nil
}

func (e *Executor) isUnproven(hook webhook.Webhook) bool { return !e.proven.has(hook.ID) }

func (e *Executor) registeredAmong(hooks []webhook.Webhook) []webhook.Webhook {
	return slices.DeleteFunc(slices.Clone(hooks), func(hook webhook.Webhook) bool { return slices.Contains(e.plan.Ownership.Webhooks, hook.ID) })
}

// awaitRegistration returns the release's webhooks once its pods have registered one, or the time is over.
func (e *Executor) awaitRegistration(ctx context.Context, atMost time.Duration) (hooks []webhook.Webhook, err error) {
	started := time.Now()
	look := func(ctx context.Context) (_ string, err error) {
		// The last read starts once the time is over, since a slow one shows an earlier state.
		isLast := time.Since(started) >= atMost
		hooks, err = e.liveWebhooks(ctx)
		if err != nil || len(e.registeredAmong(hooks)) > 0 || isLast {
			return "", err
		}
		return "the pods may register some, and none has come yet", nil
	}
	scopes := []cluster.Scope{{Resource: cluster.Validating}, {Resource: cluster.Mutating}}
	err = e.await(ctx, "webhooks", cluster.Wait{Scopes: scopes, Every: time.Second, Check: look})
	return hooks, err
}
