package steps

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/webhook"
)

// The chain is what others must write before a server can answer: its pods, their tokens, its endpoints, and so on.

// exemptedNeeds returns the requests on the chain that the planned exemptions pass.
func exemptedNeeds(o *order.Order, exemptions []plan.Step) (needs []outage.Need) {
	for _, step := range exemptions {
		needs = append(needs, o.Blocked(step.Gate.Webhook)...)
	}
	return needs
}

// wakeWaves end the back-off of controllers that a dead webhook has refused, which can reach 16 minutes.
// The release's own workloads have a contingency for that.
func wakeWaves(o *order.Order, exemptions []plan.Step) [][]plan.Step {
	var refs []object.Ref
	for _, need := range exemptedNeeds(o, exemptions) {
		if need.Outstanding {
			refs = append(refs, need.Wakes...)
		}
	}
	var wakes []plan.Step
	for _, ref := range object.Unique(refs) {
		if !ref.KeepsPodsRunning() || o.Target(ref) == nil {
			wakes = append(wakes, touching(stepOn(o, plan.Patch, ref, "to make its controller try again; nothing of it changes")))
		}
	}
	if len(wakes) == 0 {
		return [][]plan.Step{leftTouches(o)}
	}
	return [][]plan.Step{append(leftTouches(o), plan.Step{Action: plan.Wait, Quiet: true, Wait: &plan.Waiting{Until: plan.HasPropagated}}), wakes}
}

// leftTouches remove the annotation that a run has set just before it was killed.
func leftTouches(o *order.Order) (steps []plan.Step) {
	if !o.History.Killed {
		return nil
	}
	around := ptr.Deref(o.Snapshot.Surroundings, facts.Surroundings{})
	var touched []object.Ref
	for _, objects := range []map[object.Ref]*object.Object{o.Snapshot.Live, around.Objects} {
		for _, ref := range object.SortedRefs(objects) {
			if object.Value(objects[ref].Object, "metadata", "annotations", object.RetryAnnotation) != nil && !isOthersConfiguration(o, ref) {
				touched = append(touched, ref)
			}
		}
	}
	for _, node := range around.Nodes {
		if node.Annotations[object.RetryAnnotation] != "" {
			touched = append(touched, object.NewRef(object.Node, "", node.Name))
		}
	}
	for _, ref := range object.Unique(touched) {
		step := stepOn(o, plan.Patch, ref, "an unfinished run left an annotation")
		step.Patch = mergePatch(nil, "metadata", "annotations", object.RetryAnnotation)
		steps = append(steps, step)
	}
	return steps
}

// isOthersConfiguration tells apart what a snapshot holds only since it has all webhook configurations of the cluster.
func isOthersConfiguration(o *order.Order, ref object.Ref) bool {
	return ref.IsWebhookConfiguration() && !slices.ContainsFunc(webhook.Webhooks(o.Snapshot.Live[ref]), o.Webhooks.Owns)
}

// passedSteps send what others have written under an exemption through the webhooks. A killed run's exemption counts too.
func passedSteps(o *order.Order, exemptions []plan.Step) (steps []plan.Step) {
	for _, need := range exemptedNeeds(o, liftSteps(o, exemptions)) {
		pass := need.Pass
		isObject := pass.Resource != "" && !strings.Contains(pass.Resource, "/") && (len(pass.Labels) > 0 || len(pass.Names) > 0)
		known := slices.ContainsFunc(steps, func(step plan.Step) bool { return step.Object == need.Object })
		if isObject && !known && need.MayBeMade() && !need.Object.Is(object.Deployment) {
			step := quiet(stepOn(o, plan.Recheck, need.Object, "others may have written it under an exemption"))
			step.Passed = &pass
			steps = append(steps, step)
		}
	}
	return steps
}
