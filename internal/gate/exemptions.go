package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// exemption is a webhook that the installer's writes may pass.
type exemption struct {
	hook webhook.Webhook
	// reach is zero until this keeper has set the gate.
	reach webhook.Exemption
}

// Exempt lets the installer's writes pass the webhooks of gates, and returns those for which that took a new gate.
// An exemption only widens until it is lifted. The keeper fills in the user, and to learn it
// may exempt that one question from those of the others that do not answer it.
func (k *Keeper) Exempt(ctx context.Context, gates []plan.Gate, others []webhook.Webhook) (changed []webhook.ID, err error) {
	k.writing.Lock()
	defer k.writing.Unlock()
	if k.user == "" {
		if err := k.learnUser(ctx, others); err != nil {
			return nil, err
		}
	}
	var hooks []webhook.Webhook
	known, wanted := k.known(), map[webhook.ID]webhook.Exemption{}
	for _, gate := range gates {
		hook, current, next := gate.Webhook, known[gate.Webhook.ID].reach, gate.Exemption
		next.User, next.Deletes = k.user, next.Deletes || current.Deletes
		if len(next.Passes) == 0 {
			next.Passes = current.Passes
		}
		hooks, wanted[hook.ID] = append(hooks, hook), next
		// It is noted first, so that it is lifted even if the reply gets lost.
		k.note(exemption{hook: hook, reach: current})
	}
	// An unchanged gate is set too, since an operator may have rewritten its webhooks. That writes only if it is gone.
	expression := func(id webhook.ID) string { return wanted[id].Expression() }
	if err := k.setGates(ctx, hooks, expression, webhook.Armed, webhook.Exempt); err != nil {
		return nil, err
	}
	for _, hook := range hooks {
		if k.note(exemption{hook: hook, reach: wanted[hook.ID]}); expression(hook.ID) != known[hook.ID].reach.Expression() {
			changed = append(changed, hook.ID)
		}
	}
	return changed, nil
}

func (k *Keeper) learnUser(ctx context.Context, exemptible []webhook.Webhook) error {
	return k.client.Retry(ctx, func() error {
		user, err := k.client.User(ctx)
		silent := webhook.Unanswered(err)
		if k.user = user.Username; silent == "" {
			return cluster.NoRetry(err)
		}
		for _, hook := range exemptible {
			if hook.Name == silent {
				k.note(exemption{hook: hook})
				whoAmI := func(webhook.ID) string { return webhook.WhoAmIExpression }
				if err := k.setGates(ctx, []webhook.Webhook{hook}, whoAmI, webhook.Armed, webhook.Exempt); err != nil {
					return cluster.NoRetry(err)
				}
			}
		}
		return cluster.TryAgain(err)
	})
}

// Adopt takes on an exemption that a killed run left.
func (k *Keeper) Adopt(hook webhook.Webhook) {
	if _, known := k.known()[hook.ID]; !known {
		k.note(exemption{hook: hook})
	}
}

// ForgetGone drops the exemptions that a fresh read of all webhooks no longer shows.
func (k *Keeper) ForgetGone(live []webhook.Webhook) {
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(k.exemptions, func(_ webhook.ID, e exemption) bool {
		at := slices.IndexFunc(live, e.hook.Is)
		return at < 0 || live[at].State() != webhook.Exempt
	})
}

// Exempted returns the webhooks that a write of the installer may bypass.
func (k *Keeper) Exempted() []webhook.Webhook {
	known := k.known()
	var hooks []webhook.Webhook
	for _, id := range slices.SortedFunc(maps.Keys(known), webhook.ID.Compare) {
		hooks = append(hooks, known[id].hook)
	}
	return hooks
}

// Gated returns the webhooks whose exemption this keeper has written, and not lifted.
func (k *Keeper) Gated() (ids []webhook.ID) {
	for id, e := range k.known() {
		if e.reach.User != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// Lift removes the exemptions that the keeper knows of among the webhooks, and returns those that are armed again.
func (k *Keeper) Lift(ctx context.Context, hooks ...webhook.Webhook) (lifted []webhook.ID, err error) {
	k.writing.Lock()
	defer k.writing.Unlock()
	var exempted []webhook.Webhook
	var names []string
	known := k.known()
	for _, hook := range hooks {
		if _, found := known[hook.ID]; found {
			exempted, names, lifted = append(exempted, hook), append(names, hook.Name), append(lifted, hook.ID)
		}
	}
	if err := k.setGates(ctx, exempted, noGate, webhook.Exempt); err != nil {
		return nil, fmt.Errorf("the exemption from webhook %s is left for the next run to lift: %w", strings.Join(names, ", "), err)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, id := range lifted {
		delete(k.exemptions, id)
	}
	return lifted, nil
}

// LiftAll removes every exemption that it can, and returns the webhooks that are armed again.
func (k *Keeper) LiftAll(ctx context.Context) (lifted []webhook.ID, err error) {
	byConfiguration := map[object.Ref][]webhook.Webhook{}
	for _, hook := range k.Exempted() {
		byConfiguration[hook.Configuration] = append(byConfiguration[hook.Configuration], hook)
	}
	for _, configuration := range object.SortedRefs(byConfiguration) {
		done, liftErr := k.Lift(ctx, byConfiguration[configuration]...)
		lifted, err = append(lifted, done...), errors.Join(err, liftErr)
	}
	return lifted, err
}

func (k *Keeper) note(e exemption) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.exemptions[e.hook.ID] = e
}

func (k *Keeper) known() map[webhook.ID]exemption {
	k.mu.Lock()
	defer k.mu.Unlock()
	return maps.Clone(k.exemptions)
}
