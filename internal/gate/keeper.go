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

// Arm switches a dormant webhook on.
func (k *Keeper) Arm(ctx context.Context, id webhook.ID) error {
	return k.setGate(ctx, id, "", webhook.Dormant)
}

// Remove takes a webhook out of its configuration.
func (k *Keeper) Remove(ctx context.Context, id webhook.ID) error {
	return k.edit(ctx, id.Configuration, object.GateManager, func(entries []entry) []entry {
		return slices.DeleteFunc(entries, func(e entry) bool { return object.String(e, "name") == id.Name })
	})
}

// Trust gives a live webhook the caBundle of hook, and changes nothing else.
func (k *Keeper) Trust(ctx context.Context, hook webhook.Webhook, manager string) error {
	return k.edit(ctx, hook.Configuration, manager, func(entries []entry) []entry {
		for _, e := range entries {
			if object.String(e, "name") == hook.Name {
				object.Set(e, hook.CABundle(), "clientConfig", "caBundle")
			}
		}
		return entries
	})
}

// Readdress makes a live webhook call the Service or the URL of hook, and changes nothing else.
func (k *Keeper) Readdress(ctx context.Context, hook webhook.Webhook, manager string) error {
	address, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&hook.Spec.ClientConfig)
	if err != nil {
		return err
	}
	return k.edit(ctx, hook.Configuration, manager, func(entries []entry) []entry {
		for _, e := range entries {
			if object.String(e, "name") == hook.Name {
				address["caBundle"] = object.Value(e, "clientConfig", "caBundle")
				e["clientConfig"] = address
			}
		}
		return entries
	})
}

// Restore gives the webhooks that were in service in previous their settings from then. Each keeps its present gate.
func (k *Keeper) Restore(ctx context.Context, previous *object.Object, manager string) error {
	return k.edit(ctx, object.RefOf(previous), manager, func(entries []entry) []entry {
		for i, current := range entries {
			before := object.Named(previous.DeepCopy().Object, object.String(current, "name"), "webhooks")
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

// setGate gives a webhook a gate, or none for "", if it is in one of the states.
func (k *Keeper) setGate(ctx context.Context, id webhook.ID, expression string, from ...webhook.State) error {
	return k.edit(ctx, id.Configuration, object.GateManager, func(entries []entry) []entry {
		for _, e := range entries {
			if object.String(e, "name") == id.Name && slices.Contains(from, webhook.StateOf(e)) {
				webhook.SetCondition(e, webhook.Name, expression)
			}
		}
		return entries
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
