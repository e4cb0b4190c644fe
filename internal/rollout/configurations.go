package rollout

import (
	"context"
	"slices"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// writeWebhooks applies a configuration. It is composed from a fresh read, since the gates must stay as they are.
func (p *pass) writeWebhooks(ctx context.Context, t *plan.Target, hold bool) error {
	return p.write(ctx, write{target: t}, func() error {
		live, err := p.takeOver(ctx, t)
		if err != nil {
			return err
		}
		send := p.Plan.ComposeWebhooks(t, live, hold)
		if live != nil {
			send.SetResourceVersion(live.GetResourceVersion())
		}
		if live != nil && p.currentStage() == plan.Webhooks {
			if err := p.journalUnproven(ctx, live); err != nil {
				return cluster.NoRetry(err)
			}
		}
		return p.serverSideApply(ctx, t.Resource, send, p.Plan.Manager)
	})
}

// journalUnproven records a configuration before its change. An entry that a killed run left stays.
func (p *pass) journalUnproven(ctx context.Context, live *object.Object) error {
	p.saving.Lock()
	defer p.saving.Unlock()
	if slices.ContainsFunc(p.journal.Unproven, func(o *object.Object) bool { return object.RefOf(o) == object.RefOf(live) }) {
		return nil
	}
	p.journal.Unproven = append(p.journal.Unproven, live)
	if err := p.storeJournal(ctx); err != nil {
		return err
	}
	return p.store.Save(ctx, p.record)
}

// restoreUnproven takes back changes to webhooks in service that were never seen to work.
func (p *pass) restoreUnproven(ctx context.Context) error {
	for _, previous := range p.journal.Unproven {
		ref := object.RefOf(previous)
		p.doubt(ref)
		err := p.editWebhooks(ctx, ref, p.Plan.Manager, func(entries []map[string]any) []map[string]any {
			for i, entry := range entries {
				before := object.Named(previous.Object, object.String(entry, "name"), "webhooks")
				if before != nil && webhook.StateOf(before) != webhook.Dormant {
					webhook.SetCondition(before, webhook.Name, object.String(object.Named(entry, webhook.Name, "matchConditions"), "expression"))
					entries[i] = before
				}
			}
			return entries
		})
		if err != nil {
			return err
		}
		p.did(PutBack, ref, "its changed webhooks were not seen to answer")
	}
	p.journal.Unproven = nil
	return nil
}

// removeCallers deletes webhooks and APIServices.
func (p *pass) removeCallers(ctx context.Context, steps []plan.Step) error {
	return each(ctx, cluster.Parallelism, steps, func(ctx context.Context, step plan.Step) error {
		if step.Action == plan.Delete {
			return p.deleteForGood(ctx, step)
		}
		err := p.editWebhooks(ctx, step.Object, object.GateManager, func(entries []map[string]any) []map[string]any {
			return slices.DeleteFunc(entries, func(entry map[string]any) bool { return object.String(entry, "name") == step.Webhook })
		})
		if err == nil {
			p.did(plan.Remove, step.Object, step.Reason)
		}
		return err
	})
}
