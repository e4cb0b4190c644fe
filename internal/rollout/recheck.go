package rollout

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// journalIfExempt makes sure that a write which may pass a webhook unseen is recorded first.
// Stopped means that a webhook has failed it, whatever the rules seem to say.
func (p *pass) journalIfExempt(ctx context.Context, t *plan.Target, stopped bool) error {
	if t == nil || p.round.cleaningUp || len(p.exemptionsNow()) == 0 || t.Ref.IsWebhookConfiguration() {
		return nil
	}
	if !stopped && !p.passesUnseen(t) {
		return nil
	}
	return p.journalGuardedWrites(ctx, t)
}

func (p *pass) passesUnseen(t *plan.Target) bool {
	for _, e := range p.exemptionsNow() {
		if p.Plan.GuardsWrite(e.hook, t) {
			return true
		}
	}
	return false
}

// journalGuardedWrites records, in one go, the previous values of first and of all other writes still to come
// that an exemption covers. An entry that a killed run left stays: it has the older value.
func (p *pass) journalGuardedWrites(ctx context.Context, first *plan.Target) error {
	p.saving.Lock()
	defer p.saving.Unlock()
	owed := map[object.Ref]bool{}
	for _, entry := range p.journal.Owed {
		owed[entry.Ref] = true
	}
	if first != nil && owed[first.Ref] {
		return nil
	}
	before := p.journal.Owed
	for _, t := range p.Plan.Targets {
		if !owed[t.Ref] && (t == first || (t.Action.Writes() && t.Stage.Before(plan.Webhooks) && !p.wrote(t) && p.passesUnseen(t))) {
			p.journal.Owed = append(p.journal.Owed, state.Owed{Ref: t.Ref, Previous: t.Live})
		}
	}
	if len(p.journal.Owed) == len(before) {
		return nil
	}
	err := p.storeJournal(ctx)
	if err == nil {
		err = p.store.Save(ctx, p.record)
	}
	if err != nil {
		p.journal.Owed = before
	}
	return err
}

// recheck sends the owed writes through the webhooks, which answer by now, as probes.
func (p *pass) recheck(ctx context.Context, webhooks []webhook.Webhook) error {
	owed := slices.Clone(p.journal.Owed)
	// One denial must not stop the others: what is still owed at the end is put back.
	return all(owed, func(entry state.Owed) error {
		err := p.resend(ctx, entry.Ref, webhooks)
		switch {
		case webhook.DeniedBy(err) != "":
			return fmt.Errorf("%s was written while its webhook was down, and is refused now: %w", entry.Ref, err)
		case err != nil:
			return fmt.Errorf("checking %s again: %w", entry.Ref, err)
		}
		p.settle(entry.Ref)
		return nil
	})
}

// settle takes a write off the list of those that are owed.
func (p *pass) settle(ref object.Ref) {
	p.note(func(*state.Record) {
		p.journal.Owed = slices.DeleteFunc(p.journal.Owed, func(entry state.Owed) bool { return entry.Ref == ref })
	})
}

func (p *pass) resend(ctx context.Context, ref object.Ref, webhooks []webhook.Webhook) error {
	resource, served := p.resourceOf(ref)
	if !served {
		return nil
	}
	live, err := p.Client.Get(ctx, resource, ref)
	if err != nil || live == nil {
		return err
	}
	probes := []plan.Probe{{Operation: webhook.Update, Resource: resource, Object: live}}
	if slices.ContainsFunc(webhooks, func(w webhook.Webhook) bool {
		return w.Guards(p.Plan.Request(webhook.Create, live)) && !w.Guards(p.Plan.Request(webhook.Update, live))
	}) {
		fresh := live.DeepCopy()
		object.StripServerFields(fresh)
		probes = append(probes, plan.Probe{Operation: webhook.Create, Resource: resource, Object: fresh})
	}
	for _, probe := range probes {
		err := p.Client.Retry(ctx, func() error {
			err := p.Client.Send(ctx, probe, object.ProbeManager)
			if webhook.Unanswered(err) != "" {
				return cluster.TryAgain(err)
			}
			return err
		})
		if webhook.DeniedBy(err) != "" || (err != nil && ctx.Err() != nil) {
			return err
		}
	}
	p.did(plan.Recheck, ref, "the webhook accepts it")
	return nil
}

// mutateAgain gives mutating webhooks the real write that they missed. A dry-run changes nothing.
func (p *pass) mutateAgain(ctx context.Context, missed []state.Owed, webhooks []webhook.Webhook) error {
	return each(ctx, cluster.Parallelism, missed, func(ctx context.Context, owed state.Owed) error {
		t := p.Plan.Target(owed.Ref)
		if t == nil || !slices.ContainsFunc(webhooks, func(w webhook.Webhook) bool {
			return w.Mutating() && w.Guards(p.Plan.Request(webhook.Update, t.Object))
		}) {
			return nil
		}
		err := p.write(ctx, write{}, func() error { return p.patch(ctx, t.Resource, t.Ref, map[string]any{}) })
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("%s: %w", t.Ref, err)
		}
		return nil
	})
}

func (p *pass) resourceOf(ref object.Ref) (plan.Resource, bool) {
	if t := p.Plan.Target(ref); t != nil && t.Served() {
		return t.Resource, true
	}
	return p.Plan.APIs.Preferred(ref.GroupKind())
}
