package steps

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// webhookWrite says which sorts of webhooks the write of a configuration touches.
type webhookWrite struct {
	// waiting are new or dormant. They are registered early, since their pods may need to find them.
	waiting bool
	// inService are called for everyone. They change only once new pods answer.
	inService bool
	// disabled names one that the config switches off. That must precede the writes that it would refuse.
	disabled string
}

func splitWebhookWrite(t *order.Target) (split webhookWrite) {
	for _, shipped := range webhook.Webhooks(t.Object) {
		live, exists := webhook.Find(t.Live, shipped.Name)
		switch {
		case !exists, !live.InService():
			split.waiting = true
		case shipped.Disabled():
			split.waiting, split.disabled = true, shipped.Name
		default:
			split.inService = true
		}
	}
	return split
}

// configurationStep returns the write of a webhook configuration in a stage, if it has one there.
func configurationStep(t *order.Target, stage plan.StageName) (plan.Step, bool) {
	step := stepFor(t, t.Action, t.Reason+t.Note)
	configuration := t.Write.Configuration()
	step.Write = &plan.Write{
		Object: configuration.Shipped, Origin: t.Origin, Ignored: configuration.Ignored, Adopting: configuration.Adopting, Installers: configuration.Installers,
		Changed: configuration.Changed, Readdressed: t.Write.Readdressed(), HandMade: t.Write.HandMadeConditions(),
	}
	step.Confirms = &record.Entry{Ref: t.Ref, Digest: t.Digest}
	if t.Live == nil {
		step.Reason += "; dormant until it answers"
		return step, stage == plan.Config
	}
	split, early := splitWebhookWrite(t), plan.Config
	if split.disabled != "" {
		early, step.Reason = plan.Unblock, "the config disables "+split.disabled
	}
	switch {
	case !split.inService:
		return step, stage == early
	case stage == early:
		step.Action, step.Reason, step.Confirms = plan.Register, "its webhooks that are new, dormant or disabled", nil
		return step, split.waiting
	}
	return step, stage == plan.Webhooks
}

// writtenTwice splits each write that changes a webhook in service: the first adds an annotation, and the second drops it.
// A race in the API server's cache can keep the version before the last write, and no probe would show that it has the old rules.
func writtenTwice(o *order.Order, writes []plan.Step) (first, second []plan.Step) {
	changesWebhook := func(change object.Change) bool {
		// An old CA does show, and has a contingency.
		return strings.HasPrefix(change.Path, "webhooks") && !strings.HasSuffix(change.Path, ".caBundle")
	}
	for _, step := range writes {
		if step.Object.IsWebhookConfiguration() && slices.ContainsFunc(o.Target(step.Object).Write.Changes(), changesWebhook) {
			marked, plain, again := *step.Write, *step.Write, quiet(step)
			plain.Readdressed, plain.HandMade, again.Write = nil, nil, &plain
			second = append(second, again)
			marked.Object = object.CopyMetadata(marked.Object)
			object.Set(marked.Object.Object, "now", "metadata", "annotations", object.RetryAnnotation)
			step.Write, step.Confirms = &marked, nil
		}
		first = append(first, step)
	}
	return first, second
}

// propagationAfter gives the API server time to load the configurations that some steps write.
func propagationAfter(steps []plan.Step) []plan.Step {
	if len(steps) == 0 {
		return nil
	}
	return []plan.Step{{Action: plan.Wait, Quiet: true, Wait: &plan.Waiting{Until: plan.HasPropagated}}}
}

// removeSteps takes dropped webhooks out of the configurations that stay.
func removeSteps(o *order.Order) (steps []plan.Step) {
	for _, hook := range o.Webhooks.Dropped {
		if o.Target(hook.Configuration) != nil {
			steps = append(steps, gateStep(o, plan.Remove, hook, "the release drops webhook "+hook.Name))
		}
	}
	return steps
}
