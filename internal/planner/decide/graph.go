package decide

import (
	"cmp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// Graph describes the cluster once the release's objects are written, with its webhooks as they are now.
func (d *Decisions) Graph() outage.Graph {
	return d.GraphWith(d.Admission, func(known *facts.Target) *object.Object {
		if d.Targets == nil || !d.Target(known.Ref).Writes() {
			return cmp.Or(known.Live, known.Final)
		}
		return known.Final
	})
}

// GraphAfter is Graph with the webhooks as they are once the run has succeeded.
func (d *Decisions) GraphAfter() outage.Graph {
	g := d.Graph()
	g.Webhooks = slices.Concat(slices.DeleteFunc(slices.Clone(g.Webhooks), d.Webhooks.Uses), d.webhooksAfter())
	return g
}

func (d *Decisions) webhooksAfter() (hooks []webhook.Webhook) {
	for _, live := range d.Webhooks.Remaining {
		hook := live
		if t := d.Target(live.Configuration); t != nil && t.Writes() {
			hook = d.FinalWebhook(live)
		}
		if len(hook.Spec.Rules) == 0 {
			hook = live // Its server writes the rules, and as a rule the selectors too.
		}
		hooks = append(hooks, hook.Armed())
	}
	return hooks
}

// MayCloseACycle reports whether the run changes something on which a cold start can depend.
func (d *Decisions) MayCloseACycle() bool {
	relabels := func(t *Target) bool { return t.Ref.Is(object.Namespace) && t.Changes("metadata.labels") }
	bears := func(t *Target) bool {
		return t.Writes() && (t.Ref.IsWebhookConfiguration() || t.Ref.KeepsPodsRunning() || t.Ref.Is(object.Service, object.Namespace))
	}
	isAgent := func(t *Target) bool { return t.Writes() && t.Ref.KeepsPodsRunning() && outage.IsAgent(t.Object) }
	switch {
	case slices.ContainsFunc(d.Targets, relabels), slices.ContainsFunc(d.Targets, isAgent):
		return slices.ContainsFunc(slices.Concat(d.Snapshot.Webhooks, d.webhooksAfter()), outage.MayStopAStart)
	case slices.ContainsFunc(d.Targets, bears):
		return slices.ContainsFunc(d.webhooksAfter(), outage.MayStopAStart)
	}
	return false
}

// IsDown reports whether a webhook refuses all that it guards, now or while the run replaces its server.
func (d *Decisions) IsDown(hook webhook.Webhook) bool {
	return d.Snapshot.Blocks(hook) || (hook.Blocks() && d.Webhooks.Owns(hook) && d.LosesServer(hook))
}
