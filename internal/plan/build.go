package plan

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

func (t *Target) step(action Action, reason string) Step {
	return Step{Action: action, Object: t.Ref, Reason: reason, Resource: t.Resource}
}

func (t *Target) wait(until Until, reason string) Step {
	step := t.step(Wait, reason)
	step.Wait = &Waiting{Until: until, Unlabelled: t.Owner != "" || object.ReleaseOf(t.Final) != t.release}
	return step
}

// step starts a step on any object, in the version that the release ships, or else the preferred one.
func (a *Analysis) step(action Action, ref object.Ref, reason string) Step {
	if t := a.Target(ref); t != nil && t.Served() {
		return t.step(action, reason)
	}
	resource, _ := a.Admission.APIs.Preferred(ref.GroupKind())
	return Step{Action: action, Object: ref, Reason: reason, Resource: resource}
}

func (a *Analysis) wait(until Until, ref object.Ref, reason string) Step {
	step := a.step(Wait, ref, reason)
	step.Wait = &Waiting{Until: until}
	return step
}

func (a *Analysis) waitUntilGone(live *object.Object, reason string) Step {
	step := a.wait(IsGone, object.RefOf(live), reason)
	step.Wait.UID = live.GetUID()
	return step
}

func (a *Analysis) deleteStep(live *object.Object, purpose safety.Purpose, reason string) Step {
	step := a.step(Delete, object.RefOf(live), reason)
	if resource, served := a.Admission.APIs.Find(live.GroupVersionKind()); served {
		step.Resource = resource // It could be read in this version, so it needs no other conversion.
	}
	step.Deletion, step.Saw = deletionOf(live, purpose), seen(step.Object, live, a.Manager)
	if a.uninstalls {
		step.Saw.Keys, step.Saw.Edits = false, nil // Hand edits go with their object.
	}
	return step
}

func deletionOf(live *object.Object, purpose safety.Purpose) *Deletion {
	return &Deletion{Purpose: purpose, UID: live.GetUID(), Propagation: metav1.DeletePropagationBackground}
}

func (a *Analysis) gateStep(action Action, hook webhook.Webhook, reason string) Step {
	step := a.step(action, hook.Configuration, reason)
	step.Gate = &Gate{Webhook: hook, Shipped: a.Target(hook.Configuration) != nil}
	if live := a.Snapshot.Live[hook.Configuration]; live != nil {
		step.Gate.ResourceVersion = live.GetResourceVersion()
	}
	return step
}

// exemptStep leaves the user out, since a silent webhook may keep a snapshot from learning it.
func (a *Analysis) exemptStep(hook webhook.Webhook, exemption webhook.Exemption, reason string) Step {
	step := a.gateStep(Exempt, hook, reason)
	exemption.Managers = a.managers()
	step.Gate.Exemption = exemption
	return step
}

// managers are those under which a run writes.
func (a *Analysis) managers() []string {
	return []string{a.Manager, object.EditsManager(a.Release.Name)}
}

func quiet(step Step) Step {
	step.Quiet = true
	return step
}

// split parts steps into those that match and the rest.
func split(steps []Step, matches func(Step) bool) (matching, rest []Step) {
	for _, step := range steps {
		if matches(step) {
			matching = append(matching, step)
		} else {
			rest = append(rest, step)
		}
	}
	return matching, rest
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
