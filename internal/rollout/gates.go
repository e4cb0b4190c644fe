package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// exemption is a webhook that the installer's writes may pass.
type exemption struct {
	hook webhook.Webhook
	// widening is zero for an exemption that an earlier run left.
	widening webhook.Exemption
}

// editWebhooks changes a configuration's list of webhooks, and starts over if someone else got in between.
// A configuration that is gone needs no change.
func (p *pass) editWebhooks(ctx context.Context, ref object.Ref, manager string, edit func([]map[string]any) []map[string]any) error {
	resource := cluster.ConfigurationResource(ref)
	err := p.Client.Retry(ctx, func() error {
		if err := p.mayWrite(write{state: true}); err != nil {
			return cluster.NoRetry(err)
		}
		live, err := p.Client.Get(ctx, resource, ref)
		if err != nil || live == nil {
			return cluster.NoRetry(err)
		}
		before := object.Digest(live)
		object.SetMaps(live.Object, edit(object.Maps(live.Object, "webhooks")), "webhooks")
		if object.Digest(live) == before {
			return nil
		}
		_, err = p.Client.In(resource, "").Update(ctx, live, metav1.UpdateOptions{FieldManager: manager})
		if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
			return cluster.TryAgain(err)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", ref, err)
	}
	return nil
}

// setGate gives a webhook a gate, or none for "", if it is in one of the states.
func (p *pass) setGate(ctx context.Context, id webhook.ID, expression string, from ...webhook.State) error {
	return p.editWebhooks(ctx, id.Configuration, object.GateManager, func(entries []map[string]any) []map[string]any {
		for _, entry := range entries {
			if object.String(entry, "name") == id.Name && slices.Contains(from, webhook.StateOf(entry)) {
				webhook.SetCondition(entry, webhook.Name, expression)
			}
		}
		return entries
	})
}

func (p *pass) exemptAsPlanned(ctx context.Context, step plan.Step) error {
	hook, _ := webhook.Find(p.Plan.Snapshot.Live[step.Object], step.Webhook)
	return p.exempt(ctx, hook, step.Widening, step.Reason)
}

// exempt lets the installer's writes pass a webhook. An exemption only ever widens until it is lifted.
func (p *pass) exempt(ctx context.Context, hook webhook.Webhook, wanted webhook.Exemption, reason string) error {
	p.gating.Lock()
	defer p.gating.Unlock()
	current := p.exemptionsNow()[hook.ID].widening
	wanted.User, wanted.Deletes = current.User, wanted.Deletes || current.Deletes
	wanted.Managers = []string{p.Plan.Manager, object.EditsManager(p.result.Release)}
	if len(wanted.Pods) == 0 {
		wanted.Pods = current.Pods
	}
	if wanted.Expression() == current.Expression() {
		// An operator may have rewritten its webhooks since. If the gate is there, this writes nothing.
		return p.setGate(ctx, hook.ID, wanted.Expression(), webhook.Armed, webhook.Exempt)
	}
	if p.user == "" {
		if err := p.learnUser(ctx); err != nil {
			return err
		}
	}
	wanted.User = p.user
	// Noted first, so that it is lifted even if the reply gets lost.
	p.noteExemption(exemption{hook: hook, widening: current})
	if err := p.setGate(ctx, hook.ID, wanted.Expression(), webhook.Armed, webhook.Exempt); err != nil {
		return err
	}
	p.noteExemption(exemption{hook: hook, widening: wanted})
	p.did(plan.Exempt, hook.Configuration, reason)
	return nil
}

// learnUser asks who the installer is, past any silent webhook of the release that covers that question too.
func (p *pass) learnUser(ctx context.Context) error {
	return p.Client.Retry(ctx, func() error {
		user, err := p.Client.User(ctx)
		silent := webhook.Unanswered(err)
		if p.user = user.Username; silent == "" {
			return cluster.NoRetry(err)
		}
		for _, hook := range p.Plan.Webhooks {
			if hook.Name == silent {
				p.noteExemption(exemption{hook: hook})
				if err := p.setGate(ctx, hook.ID, webhook.WhoAmIExpression, webhook.Armed, webhook.Exempt); err != nil {
					return cluster.NoRetry(err)
				}
			}
		}
		return cluster.TryAgain(err)
	})
}

func (p *pass) noteExemption(e exemption) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.exemptions[e.hook.ID] = e
}

func (p *pass) exemptionsNow() map[webhook.ID]exemption {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.exemptions)
}

// noteLiveExemptions takes on the exemptions that a killed run left.
func (p *pass) noteLiveExemptions() {
	known := p.exemptionsNow()
	for _, hook := range p.Plan.Webhooks {
		if _, noted := known[hook.ID]; !noted && hook.State() == webhook.Exempt {
			p.noteExemption(exemption{hook: hook})
		}
	}
}

// onSilence handles a write that failed on a call to the named webhook, and returns the webhooks of that name.
func (p *pass) onSilence(ctx context.Context, name string, w write) ([]webhook.Webhook, error) {
	configurations, err := p.Client.WebhookConfigurations(ctx)
	if err != nil {
		return nil, err
	}
	named := slices.DeleteFunc(cluster.WebhooksOf(configurations), func(hook webhook.Webhook) bool { return hook.Name != name })
	// From the webhooks stage on, the server has all that it needs, and a write can wait for it.
	if !w.state && !p.round.cleaningUp && !p.currentStage().Before(plan.Webhooks) && !w.mends {
		return named, nil
	}
	for _, hook := range named {
		if p.Plan.Owns(hook) && hook.State() != webhook.Dormant {
			widening := webhook.Exemption{Deletes: w.deletes || (w.state && p.round.cleaningUp && hook.GuardsDeletes()), Pods: p.Plan.BlockedPods(hook)}
			if err := p.exempt(ctx, hook, widening, name+" did not answer a write"); err != nil {
				return named, err
			}
		}
	}
	return named, nil
}

// liftAll removes every exemption that this pass knows of.
func (p *pass) liftAll(ctx context.Context) error {
	p.gating.Lock()
	defer p.gating.Unlock()
	var errs []error
	for _, id := range slices.SortedFunc(maps.Keys(p.exemptionsNow()), webhook.ID.Compare) {
		if err := p.setGate(ctx, id, "", webhook.Exempt); err != nil {
			errs = append(errs, fmt.Errorf("the exemption from webhook %s is left for the next run to lift: %w", id.Name, err))
			continue
		}
		p.mu.Lock()
		delete(p.exemptions, id)
		p.mu.Unlock()
		p.did(plan.Lift, id.Configuration, id.Name+" is called for everyone again")
	}
	return errors.Join(errs...)
}

// reportGates puts into the result of a failed pass which webhooks it leaves dormant or exempt.
func (p *pass) reportGates(ctx context.Context) {
	if !p.begun {
		return
	}
	configurations, _ := p.Client.WebhookConfigurations(ctx)
	for _, hook := range cluster.WebhooksOf(configurations) {
		if hook.State() != webhook.Armed && p.Plan.Owns(hook) {
			p.setStatus(statusOf(hook, webhook.Answer{}))
		}
	}
}
