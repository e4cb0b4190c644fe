// Package gate puts webhooks into a state, and keeps track of exemptions so that every way out of a run can lift them.
package gate

import (
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Keeper edits the webhooks of one release. It is safe for concurrent use.
// The webhooks of one call are of one configuration, and change in one write.
type Keeper struct {
	client *cluster.Client
	// mayWrite returns an error once another run may have the release's lock.
	mayWrite func() error

	// writing guards user, and is held while an exemption is set or lifted.
	writing sync.Mutex
	user    string

	mu         sync.Mutex
	exemptions map[webhook.ID]exemption
}

// NewKeeper returns a keeper that asks mayWrite before each write.
func NewKeeper(client *cluster.Client, mayWrite func() error) *Keeper {
	return &Keeper{client: client, mayWrite: mayWrite, exemptions: map[webhook.ID]exemption{}}
}

// Arm switches dormant webhooks on.
func (k *Keeper) Arm(ctx context.Context, hooks ...webhook.Webhook) error {
	return k.setGates(ctx, hooks, noGate, webhook.Dormant)
}

// Remove takes webhooks out of their configuration.
func (k *Keeper) Remove(ctx context.Context, hooks ...webhook.Webhook) error {
	return k.editEach(ctx, hooks, object.GateManager, func(webhook.Webhook, entry) entry { return nil })
}

// Trust gives live webhooks the caBundle of hooks, and changes nothing else.
func (k *Keeper) Trust(ctx context.Context, manager string, hooks ...webhook.Webhook) error {
	return k.editEach(ctx, hooks, manager, func(hook webhook.Webhook, e entry) entry {
		object.Set(e, hook.CABundle(), "clientConfig", "caBundle")
		return e
	})
}

// Readdress makes live webhooks call the Service or the URL of hooks, and changes nothing else.
func (k *Keeper) Readdress(ctx context.Context, manager string, hooks ...webhook.Webhook) error {
	return k.editEach(ctx, hooks, manager, func(hook webhook.Webhook, e entry) entry {
		address, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&hook.Spec.ClientConfig) // An API type always converts.
		address["caBundle"] = object.Value(e, "clientConfig", "caBundle")
		e["clientConfig"] = address
		return e
	})
}

// DropCondition removes one match condition of a webhook.
func (k *Keeper) DropCondition(ctx context.Context, id webhook.ID, name string) error {
	return k.editEach(ctx, []webhook.Webhook{{ID: id}}, object.GateManager, func(_ webhook.Webhook, e entry) entry {
		webhook.SetCondition(e, name, "")
		return e
	})
}

// Restore gives the webhooks that were in service in previous their settings from then. Each keeps its present gate.
func (k *Keeper) Restore(ctx context.Context, previous *object.Object, manager string) error {
	return k.edit(ctx, object.RefOf(previous), manager, func(entries []entry) []entry {
		settings := previous.DeepCopy().Object
		for i, current := range entries {
			before := object.Named(settings, object.String(current, "name"), "webhooks")
			if before != nil && webhook.StateOf(before) != webhook.Dormant {
				webhook.SetCondition(before, webhook.Name, webhook.GateOf(current))
				entries[i] = before
			}
		}
		return entries
	})
}

// entry is one webhook of a configuration. It stays untyped, so that an update keeps the fields of newer servers.
type entry = map[string]any

func noGate(webhook.ID) string { return "" }

// setGates gives each webhook that is in one of the states its gate.
func (k *Keeper) setGates(ctx context.Context, hooks []webhook.Webhook, gate func(webhook.ID) string, from ...webhook.State) error {
	return k.editEach(ctx, hooks, object.GateManager, func(hook webhook.Webhook, e entry) entry {
		if slices.Contains(from, webhook.StateOf(e)) {
			webhook.SetCondition(e, webhook.Name, gate(hook.ID))
		}
		return e
	})
}

// editEach puts what change returns in the place of each webhook's live entry. Nil removes it.
func (k *Keeper) editEach(ctx context.Context, hooks []webhook.Webhook, manager string, change func(webhook.Webhook, entry) entry) error {
	if len(hooks) == 0 {
		return nil
	}
	named := map[string]webhook.Webhook{}
	for _, hook := range hooks {
		named[hook.Name] = hook
	}
	return k.edit(ctx, hooks[0].Configuration, manager, func(entries []entry) []entry {
		for i, e := range entries {
			if hook, found := named[object.String(e, "name")]; found {
				entries[i] = change(hook, e)
			}
		}
		return slices.DeleteFunc(entries, func(e entry) bool { return e == nil })
	})
}

// edit changes a configuration's list of webhooks, and starts over if someone else got in between.
// A configuration that is gone needs no change.
func (k *Keeper) edit(ctx context.Context, ref object.Ref, manager string, change func([]entry) []entry) error {
	resource := cluster.ConfigurationResource(ref)
	err := k.client.Retry(ctx, func() error {
		if err := k.mayWrite(); err != nil {
			return cluster.NoRetry(err)
		}
		live, err := k.client.Get(ctx, resource, ref)
		if err != nil || live == nil {
			return cluster.NoRetry(err)
		}
		before := object.Digest(live)
		object.SetMaps(live.Object, change(object.Maps(live.Object, "webhooks")), "webhooks")
		if object.Digest(live) == before {
			return nil
		}
		_, err = k.client.In(resource, "").Update(ctx, live, metav1.UpdateOptions{FieldManager: manager})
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
