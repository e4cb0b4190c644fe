package steps

import (
	"encoding/base64"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// trustSteps add the new CA beside the old one. A CRD gets both with its write.
func trustSteps(o *order.Order) (steps []plan.Step) {
	const reason = "the new CA beside the old one, until only new pods answer"
	for _, t := range o.Targets {
		for _, s := range t.Swaps {
			if t.Ref.IsWebhookConfiguration() {
				step := gateStep(o, plan.Trust, s.Webhook, reason)
				step.Gate.Webhook.Spec.ClientConfig.CABundle, _ = base64.StdEncoding.DecodeString(s.Both)
				steps = append(steps, step)
			} else if !t.Ref.Is(object.CRD) {
				step := stepFor(t, plan.Patch, reason)
				step.Patch = mergePatch(s.Both, webhook.CAPath(t.Ref)...)
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// distrustSteps take the old CA out of CRDs. Configurations and APIServices lose it with their write.
func distrustSteps(o *order.Order) (steps []plan.Step) {
	for _, t := range o.Targets {
		if t.DropsOldCA() {
			step := stepFor(t, plan.Patch, "the old CA goes")
			step.Patch = mergePatch(t.Swaps[0].Final, webhook.CAPath(t.Ref)...)
			step.Confirms = &record.Entry{Ref: t.Ref, Digest: t.Digest}
			steps = append(steps, step)
		}
	}
	return steps
}

func rollSteps(o *order.Order) (steps []plan.Step) {
	for _, t := range o.Targets {
		if certificate := o.Rollouts.Workloads[t.Ref].Certificate; certificate != "" {
			step := stepFor(t, plan.Patch, "to roll its pods onto the new certificate")
			step.Patch = mergePatch(certificate, "spec", "template", "metadata", "annotations", object.CertificateAnnotation)
			// Under the release's manager, the next apply would remove the annotation and roll the pods again.
			step.Manager = object.RestartManager
			steps = append(steps, step)
		}
	}
	return steps
}
