package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gate"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// putBack is the action of restoring what a failed pass changed. No plan holds it.
const putBack plan.Action = "put back"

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
		if p.Plan.GuardsWrite(e.webhook, t) {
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
func (p *pass) recheck(ctx context.Context, webhooks []gate.Webhook) error {
	owed := slices.Clone(p.journal.Owed)
	// One denial must not stop the others: what is still owed at the end is put back.
	return all(owed, func(entry state.Owed) error {
		err := p.resend(ctx, entry.Ref, webhooks)
		switch {
		case gate.DeniedBy(err) != "":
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

func (p *pass) resend(ctx context.Context, ref object.Ref, webhooks []gate.Webhook) error {
	resource, served := p.resourceOf(ref)
	if !served {
		return nil
	}
	live, err := p.Client.Get(ctx, resource, ref)
	if err != nil || live == nil {
		return err
	}
	probes := []plan.Probe{{Operation: gate.Update, Resource: resource, Object: live}}
	if slices.ContainsFunc(webhooks, func(w gate.Webhook) bool {
		return w.Guards(p.Plan.Request(gate.Create, live)) && !w.Guards(p.Plan.Request(gate.Update, live))
	}) {
		fresh := live.DeepCopy()
		object.StripServerFields(fresh)
		probes = append(probes, plan.Probe{Operation: gate.Create, Resource: resource, Object: fresh})
	}
	for _, probe := range probes {
		err := p.Client.Retry(ctx, func() error {
			err := p.Client.Send(ctx, probe, object.ProbeManager)
			if gate.Unanswered(err) != "" {
				return cluster.TryAgain(err)
			}
			return err
		})
		if gate.DeniedBy(err) != "" || (err != nil && ctx.Err() != nil) {
			return err
		}
	}
	p.did(plan.Recheck, ref, "the webhook accepts it")
	return nil
}

// mutateAgain gives mutating webhooks the real write that they missed. A dry-run changes nothing.
func (p *pass) mutateAgain(ctx context.Context, missed []state.Owed, webhooks []gate.Webhook) error {
	return each(ctx, cluster.Parallelism, missed, func(ctx context.Context, owed state.Owed) error {
		t := p.Plan.Target(owed.Ref)
		if t == nil || !slices.ContainsFunc(webhooks, func(w gate.Webhook) bool { return w.Mutating() && w.Guards(p.Plan.Request(gate.Update, t.Object)) }) {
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

// undo takes back what a failed pass changed and no webhook has accepted.
func (p *pass) undo(ctx context.Context) error {
	errs := []error{p.restoreUnproven(ctx)}
	owed := slices.Clone(p.journal.Owed)
	err := all(owed, func(entry state.Owed) error {
		if err := p.putBack(ctx, entry); err != nil {
			return fmt.Errorf("%s could not be put back; the next run tries again: %w", entry.Ref, err)
		}
		p.settle(entry.Ref)
		return nil
	})
	if len(owed) > 0 {
		p.restartCrashed(ctx)
	}
	return errors.Join(append(errs, err)...)
}

func (p *pass) putBack(ctx context.Context, owed state.Owed) error {
	resource, served := p.resourceOf(owed.Ref)
	if owed.Previous != nil {
		resource, served = p.Plan.APIs.Find(owed.Previous.GroupVersionKind())
	}
	if !served {
		return nil
	}
	live, err := p.Client.Get(ctx, resource, owed.Ref)
	if err != nil {
		return err
	}
	// For an object that was missing, the last revision has a value that once passed the webhook.
	accepted := p.Plan.History.Previous[owed.Ref]
	switch {
	case owed.Previous != nil && live != nil && live.GetResourceVersion() == owed.Previous.GetResourceVersion():
		return nil
	case owed.Previous != nil:
		err = p.restore(ctx, resource, owed.Previous)
	case live == nil, owed.Ref.HoldsUserData():
		return nil
	case accepted != nil && p.Plan.History.Installed != "":
		if t := p.Plan.Target(owed.Ref); t != nil && t.Digest == object.Digest(accepted) {
			return nil
		}
		err = p.write(ctx, write{}, func() error { return p.serverSideApply(ctx, resource, accepted, p.Plan.Manager) })
	default:
		err = p.delete(ctx, live, metav1.DeletePropagationBackground)
	}
	if err == nil {
		p.doubt(owed.Ref)
		p.did(putBack, owed.Ref, "no webhook accepted the new value")
	}
	return err
}

// restore brings back an object's content and then who owned what, so that hand edits stay hand edits.
func (p *pass) restore(ctx context.Context, resource plan.Resource, previous *object.Object) error {
	return p.write(ctx, write{}, func() error {
		ref, objects := object.RefOf(previous), p.Client.In(resource, previous.GetNamespace())
		live, err := p.Client.Get(ctx, resource, ref)
		if err != nil {
			return err
		}
		old := previous.DeepCopy()
		object.StripServerFields(old)
		if live == nil {
			live, err = objects.Create(ctx, old, metav1.CreateOptions{FieldManager: p.Plan.Manager})
		} else {
			old.SetResourceVersion(live.GetResourceVersion())
			live, err = objects.Update(ctx, old, metav1.UpdateOptions{FieldManager: p.Plan.Manager})
		}
		if err == nil {
			_, err = p.setManagedFields(ctx, resource, live, previous.GetManagedFields())
		}
		if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			return cluster.TryAgain(err)
		}
		return err
	})
}
