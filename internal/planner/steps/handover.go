package steps

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/webhook"
)

// retiredOwner is the owner label under which Helm no longer finds its record.
const retiredOwner = "staged-installer"

// retireSteps hide Helm's record from Helm, so that a stray helm uninstall finds nothing to delete.
func retireSteps(o *order.Order) (steps []plan.Step) {
	for _, ref := range o.HandOver.HelmRecords {
		step := stepOn(o, plan.Patch, ref, "retires Helm's record")
		step.Patch = mergePatch(retiredOwner, "metadata", "labels", "owner")
		steps = append(steps, step)
	}
	return steps
}

// disownSteps take an operator's owner references away, so that its removal deletes nothing of the release.
func disownSteps(o *order.Order) (steps []plan.Step) {
	for _, live := range o.HandOver.Disowned {
		operators := o.OperatorsOf(live)
		rest := slices.DeleteFunc(live.GetOwnerReferences(), func(reference metav1.OwnerReference) bool {
			return slices.ContainsFunc(operators, func(operator metav1.OwnerReference) bool { return operator.UID == reference.UID })
		})
		step := stepOn(o, plan.Patch, object.RefOf(live), "removes its owner "+facts.OwnerRef(operators[0], "").String())
		step.Patch, step.Request = mergePatch(rest, "metadata", "ownerReferences"), new(o.Admission.Request(webhook.Update, live))
		steps = append(steps, step)
	}
	return steps
}
