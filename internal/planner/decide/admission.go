package decide

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// admissionAfter adds the labels that the run gives to Namespaces.
func admissionAfter(f *facts.Facts, targets []*Target) webhook.Admission {
	namespaces := map[string]labels.Set{}
	maps.Copy(namespaces, f.Snapshot.Namespaces)
	for _, t := range targets {
		if t.Ref.Is(object.Namespace) && t.Writes() {
			namespaces[t.Ref.Name] = labels.Merge(namespaces[t.Ref.Name], t.Write.Send.GetLabels())
		}
	}
	return webhook.Admission{APIs: f.APIs, Namespaces: namespaces}
}

// Guards reports whether a webhook is called for a target's write.
func (d *Decisions) Guards(hook webhook.Webhook, t *Target) bool {
	return len(hook.Spec.Rules) > 0 && hook.Guards(d.RequestOf(t))
}

// RequestOf returns how webhooks see a target's write.
func (d *Decisions) RequestOf(t *Target) webhook.Request {
	if t.StartsAnew() {
		return d.Admission.Request(webhook.Create, t.Object)
	}
	request := d.Admission.Request(webhook.Update, t.Object)
	request.Labels = append(request.Labels, t.Live.GetLabels())
	return request
}

// ForeignWebhooks returns the others that guard a planned write.
func (d *Decisions) ForeignWebhooks() []webhook.Webhook {
	return slices.DeleteFunc(slices.Clone(d.Snapshot.Webhooks), func(hook webhook.Webhook) bool {
		guards := func(t *Target) bool { return t.Writes() && d.Guards(hook, t) }
		return !hook.Blocks() || d.Webhooks.Uses(hook) || !slices.ContainsFunc(d.Targets, guards)
	})
}
