package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/webhook"
)

// exemption is a webhook that the installer's writes may pass.
type exemption struct {
	hook webhook.Webhook
	// reach is zero until this keeper has set the gate.
	reach webhook.Exemption
}

// Exempt lets the installer's writes pass a webhook, and reports whether that took a new gate.
// An exemption only widens until it is lifted. The keeper fills in the user, and to learn it
// may exempt that one question from those of the others that do not answer it.
func (k *Keeper) Exempt(
	ctx context.Context, hook webhook.Webhook, wanted webhook.Exemption, others []webhook.Webhook,
) (changed bool, err error) {
	k.writing.Lock()
	defer k.writing.Unlock()
	current := k.known()[hook.ID].reach
	if k.user == "" {
		if err := k.learnUser(ctx, others); err != nil {
			return false, err
		}
	}
	wanted.User, wanted.Deletes = k.user, wanted.Deletes || current.Deletes
	if len(wanted.Pods) == 0 {
		wanted.Pods = current.Pods
	}
	// It is noted first, so that it is lifted even if the reply gets lost.
	k.note(exemption{hook: hook, reach: current})
	// An unchanged gate is set too, since an operator may have rewritten its webhooks. That writes only if it is gone.
	if err := k.setGate(ctx, hook.ID, wanted.Expression(), webhook.Armed, webhook.Exempt); err != nil {
		return false, err
	}
	k.note(exemption{hook: hook, reach: wanted})
	return wanted.Expression() != current.Expression(), nil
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
				if err := k.setGate(ctx, hook.ID, webhook.WhoAmIExpression, webhook.Armed, webhook.Exempt); err != nil {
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

// Exempted returns the webhooks that a write of the installer may pass unseen.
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

// Lift removes an exemption, and reports whether the keeper knew of one.
func (k *Keeper) Lift(ctx context.Context, id webhook.ID) (lifted bool, err error) {
	k.writing.Lock()
	defer k.writing.Unlock()
	if _, known := k.known()[id]; !known {
		return false, nil
	}
	if err := k.setGate(ctx, id, "", webhook.Exempt); err != nil {
		return false, fmt.Errorf("the exemption from webhook %s is left for the next run to lift: %w", id.Name, err)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.exemptions, id)
	return true, nil
}

// LiftAll removes every exemption that it can, and returns the webhooks that are armed again.
func (k *Keeper) LiftAll(ctx context.Context) (lifted []webhook.ID, err error) {
	for _, hook := range k.Exempted() {
		done, liftErr := k.Lift(ctx, hook.ID)
		if err = errors.Join(err, liftErr); done {
			lifted = append(lifted, hook.ID)
		}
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
