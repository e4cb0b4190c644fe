package steps

import (
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/planner/order"
)

const (
	// registrationTime is how long Ready pods get to register a webhook, if their account may.
	registrationTime = 5 * time.Second
	// returnTime is that for pods which have registered some before, or are meant to. They may first have to win a Lease.
	returnTime = 45 * time.Second
)

// discoverSteps has the step that proves the webhooks which the release's pods register. Those would call one of its Services.
func discoverSteps(o *order.Order) []plan.Step {
	registration := &plan.Registration{Expected: o.ExpectedWebhooks(), Required: len(o.GoneWebhooks()) > 0 && (o.IsRepair || o.Digest == o.History.Installed)}
	var running []*object.Object
	startsPods := false
	for _, t := range o.Targets {
		if t.Ref.KeepsPodsRunning() && t.Sharing == decide.Own && hasNewPods(o, t) {
			startsPods = true
			if object.Int(t.Final.Object, 1, "spec", "replicas") > 0 {
				running = append(running, t.Object)
			}
		}
	}
	isFirst := !o.IsRepair && o.History.Installed == "" && len(o.Webhooks.Own) == 0
	switch {
	case len(o.Webhooks.Services) == 0, !startsPods && len(o.Registered())+len(o.History.Registered) == 0:
		return nil
	case len(registration.Expected) > 0:
		registration.AtMost = returnTime
	case isFirst && slices.ContainsFunc(running, o.AccountIsMeantToRegisterWebhooks):
		registration.AtMost, registration.First = returnTime, true
	case slices.ContainsFunc(running, o.AccountMayRegisterWebhooks):
		registration.AtMost, registration.First = registrationTime, isFirst
	}
	return []plan.Step{{Action: plan.Discover, Quiet: true, Registration: registration}}
}

// hasNewPods reports whether the run starts pods of a workload, or one that did not succeed may have.
func hasNewPods(o *order.Order, t *order.Target) bool {
	rollout := o.Rollouts.Workloads[t.Ref]
	written := t.Writes() && (t.GetsNewPods() || object.Int(t.Live.Object, 1, "spec", "replicas") == 0)
	return written || t.Restart != order.NoRestart || rollout.ScaleTo > 0 || rollout.Certificate != "" || o.History.Unsettled
}
