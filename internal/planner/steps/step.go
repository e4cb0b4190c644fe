package steps

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

func stepFor(t *order.Target, action plan.Action, reason string) plan.Step {
	return plan.Step{Action: action, Object: t.Ref, Reason: reason, Resource: t.Resource}
}

func waitFor(o *order.Order, t *order.Target, until plan.Until, reason string) plan.Step {
	step := stepFor(t, plan.Wait, reason)
	step.Wait = &plan.Waiting{Until: until, Unlabelled: t.Sharing != decide.Own || object.ReleaseOf(t.Final) != o.Release.Name}
	return step
}

// stepOn starts a step on any object, in the version that the release ships, or else the preferred one.
func stepOn(o *order.Order, action plan.Action, ref object.Ref, reason string) plan.Step {
	if t := o.Target(ref); t != nil && t.Served() {
		return stepFor(t, action, reason)
	}
	resource, _ := o.APIs.Preferred(ref.GroupKind())
	return plan.Step{Action: action, Object: ref, Reason: reason, Resource: resource}
}

func waitOn(o *order.Order, until plan.Until, ref object.Ref, reason string) plan.Step {
	step := stepOn(o, plan.Wait, ref, reason)
	step.Wait = &plan.Waiting{Until: until}
	return step
}

func waitUntilGone(o *order.Order, live *object.Object, reason string) plan.Step {
	step := waitOn(o, plan.IsGone, object.RefOf(live), reason)
	step.Wait.UID = live.GetUID()
	return step
}

func deleteStep(o *order.Order, live *object.Object, purpose safety.Purpose, reason string) plan.Step {
	step := stepOn(o, plan.Delete, object.RefOf(live), reason)
	if resource, served := o.APIs.Find(live.GroupVersionKind()); served {
		step.Resource = resource // It could be read in this version, so it needs no other conversion.
	}
	step.Deletion, step.Saw = deletionOf(live, purpose), seen(step.Object, live, o.Manager)
	if purpose == safety.Uninstall || purpose == safety.Purge {
		step.Saw.Keys, step.Saw.Edits = false, nil // Hand edits go with their object.
	}
	return step
}

func deletionOf(live *object.Object, purpose safety.Purpose) *plan.Deletion {
	return &plan.Deletion{Purpose: purpose, UID: live.GetUID(), Propagation: metav1.DeletePropagationBackground}
}

func gateStep(o *order.Order, action plan.Action, hook webhook.Webhook, reason string) plan.Step {
	step := stepOn(o, action, hook.Configuration, reason)
	step.Gate = &plan.Gate{Webhook: hook, Shipped: o.Target(hook.Configuration) != nil}
	if live := o.Snapshot.Live[hook.Configuration]; live != nil {
		step.Gate.ResourceVersion = live.GetResourceVersion()
	}
	return step
}

// exemptStep leaves the user out, since a silent webhook may keep a snapshot from learning it.
func exemptStep(o *order.Order, hook webhook.Webhook, exemption webhook.Exemption, reason string) plan.Step {
	step := gateStep(o, plan.Exempt, hook, reason)
	exemption.Managers = managers(o)
	step.Gate.Exemption = exemption
	return step
}

// managers are those under which a run writes.
func managers(o *order.Order) []string {
	all := []string{o.Manager, object.EditsManager(o.Release.Name)}
	if len(o.NewCAs) > 0 {
		all = append(all, object.RepairManager)
	}
	return object.Unique(all)
}

func quiet(step plan.Step) plan.Step {
	step.Quiet = true
	return step
}

// mergePatch sets one field, or removes it for nil.
func mergePatch(value any, path ...string) json.RawMessage {
	patch := map[string]any{}
	object.Set(patch, value, path...)
	return encode(patch)
}

func encode(fields map[string]any) json.RawMessage {
	// Decoded JSON always encodes.
	encoded, _ := json.Marshal(fields)
	return encoded
}

// seen takes nil for an object that does not exist when the step's turn comes.
func seen(ref object.Ref, live *object.Object, manager string) *plan.Seen {
	return &plan.Seen{Mark: safety.MarkOf(live), Keys: ref.HasKeys(), Edits: fields.ForeignKeys(live, manager)}
}
