package steps

import (
	"cmp"
	"encoding/base64"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/webhook"
)

// newCASteps do what a CA injector would. They have the repair's own manager, so that no later apply takes the CA for the release's.
func newCASteps(o *order.Order) (steps []plan.Step) {
	for _, distrust := range o.NewCAs {
		reason := "its caBundle lacks the CA in " + distrust.Secret.String()
		step := stepOn(o, plan.Patch, distrust.Configuration, reason)
		if hook, isWebhook := webhook.Find(o.Snapshot.Live[distrust.Configuration], distrust.Name); isWebhook {
			step = gateStep(o, plan.Trust, hook, reason)
			step.Gate.Webhook.Spec.ClientConfig.CABundle, _ = base64.StdEncoding.DecodeString(distrust.Bundle)
		} else {
			step.Patch = mergePatch(distrust.Bundle, webhook.CAPath(distrust.Configuration)...)
		}
		step.Manager = object.RepairManager
		steps = append(steps, step)
	}
	return steps
}

// handBackSteps leave no field to the repair's manager, with which the install's own tool would conflict.
func handBackSteps(o *order.Order) (steps []plan.Step) {
	var refs []object.Ref
	for _, distrust := range o.NewCAs {
		refs = append(refs, distrust.Configuration)
	}
	for _, t := range o.Targets {
		if o.Manager == object.RepairManager && (t.Writes() || o.Rollouts.Workloads[t.Ref].ScaleTo > 0) {
			refs = append(refs, t.Ref)
		}
	}
	for _, ref := range object.SortedRefs(o.Snapshot.Live) {
		isLeft := o.IsRepair && (o.Target(ref) != nil || slices.ContainsFunc(o.Webhooks.Own, func(hook webhook.Webhook) bool { return hook.Configuration == ref }))
		if isLeft && !object.IsHook(o.Snapshot.Live[ref]) && slices.Contains(object.Owners(o.Snapshot.Live[ref], nil), object.RepairManager) {
			refs = append(refs, ref)
		}
	}
	for _, ref := range object.Unique(refs) {
		step := stepOn(o, plan.HandBack, ref, "its fields are the install's own tool's again")
		step.Heir = new(heirOf(o, ref))
		steps = append(steps, step)
	}
	return steps
}

// heirOf finds the manager that has installed the live objects beside one.
func heirOf(o *order.Order, ref object.Ref) fields.Manager {
	if partner := o.Partners[ref]; partner != "" {
		return fields.Manager{Name: object.Manager(partner), Operation: metav1.ManagedFieldsOperationApply}
	}
	var beside, others []*object.Object
	for _, t := range o.Targets {
		if t.Live != nil && t.Ref.Namespace == ref.Namespace {
			beside = append(beside, t.Live)
		} else if t.Live != nil {
			others = append(others, t.Live)
		}
	}
	return cmp.Or(fields.InstallerOf(beside), fields.InstallerOf(others))
}

// hungRestarts are for the server of an APIService or a conversion alone, which no proof would restart.
func hungRestarts(o *order.Order) (steps []plan.Step) {
	for _, server := range o.Rollouts.Servers {
		hasWebhook := slices.ContainsFunc(o.Webhooks.Remaining, func(hook webhook.Webhook) bool { return hook.Calls(server.Service) })
		getsCA := slices.ContainsFunc(o.NewCAs, func(distrust facts.Distrust) bool { return distrust.Service == server.Service })
		hangs := o.IsRepair && slices.Contains(o.DeadServers(), server.Service) && !o.Snapshot.LacksEndpoints(server.Service)
		if !hangs || hasWebhook || getsCA || server.Changing {
			continue
		}
		for _, ref := range server.Workloads {
			step := stepOn(o, plan.Restart, ref, "it is Ready, and does not answer the API server")
			for _, pod := range object.PodsOf(o.Snapshot.Pods, ref) {
				if health.PodReady(&pod) && !health.IsStarting(&pod, o.Snapshot.Time) {
					step.Pods = append(step.Pods, pod.UID)
				}
			}
			if len(step.Pods) > 0 && o.Target(ref).MayRestart() {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// patience is how long a repair waits for pods for which it can do nothing more.
const patience = 35 * time.Second

// lookingAgain is for a repair that can only wait for pods. It then plans anew, and names the cause if they have not come.
func lookingAgain(o *order.Order, p plan.Plan) plan.Plan {
	for n, stage := range p.Stages {
		for at, step := range stage.Steps {
			if stage.Name != plan.Endpoints || step.Wait == nil || !o.Snapshot.LacksEndpoints(step.Object) {
				continue
			}
			stage.Steps[at].Wait.AtMost = patience
			again := quiet(stepOn(o, plan.Postpone, step.Object, "its pods have had time to start"))
			again.Lane, again.Wave = step.Lane, step.Wave+1
			p.Stages[n].Steps = append(p.Stages[n].Steps, again)
		}
	}
	return p
}
