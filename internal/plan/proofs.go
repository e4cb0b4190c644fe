package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// proofSteps probes every webhook of the release, and arms those that are dormant.
// Silent are the restarts that the run may make for a webhook that stays silent.
func proofSteps(a *Analysis, silent []Step) (steps []Step) {
	for _, hook := range a.Remaining {
		step := a.gateStep(Probe, hook, "")
		if t := a.Target(hook.Configuration); t != nil && t.writes() && len(t.Rules.Ignored) == 0 {
			step.Gate.Asked = new(a.finalWebhook(hook))
		}
		step.Gate.Unconfirmed = a.History.Unsettled && hook.State() == webhook.Armed && hook.InService()
		server := a.serverOf(hook)
		mayRestart := server != nil && slices.ContainsFunc(silent, func(restart Step) bool {
			return slices.Contains(server.Workloads, restart.Object)
		})
		switch {
		case !hook.InService() && hook.State() != webhook.Exempt && a.Ownership.Owns(hook):
			step.Action, step.Reason = Arm, "once "+hook.Name+" has answered a probe"
		case mayRestart && a.Outage(hook) != "":
			step.Reason = "until " + hook.Name + " answers"
		default:
			step.Quiet = true
		}
		steps = append(steps, step)
	}
	return append(steps, Step{Action: Probe, Quiet: true, Reason: "any other webhook that the release's pods register"})
}

// recheckSteps sends through the webhooks whatever may have passed them unseen.
func recheckSteps(a *Analysis, putBacks []Step) (steps []Step) {
	for _, putBack := range putBacks {
		step := a.step(Recheck, putBack.Object, "an earlier run wrote it under an exemption")
		if !slices.Contains(a.History.Unchecked, putBack.Object) {
			step.Quiet, step.Reason = true, "if it was written under an exemption"
		}
		steps = append(steps, step)
	}
	for _, t := range a.Targets {
		if t.advanced && t.writes() {
			steps = slices.DeleteFunc(steps, func(step Step) bool { return step.Object == t.Ref })
			step := t.step(Recheck, "it is written before its webhooks have answered")
			step.Always = true
			steps = append(steps, step)
		}
	}
	return steps
}

func liftSteps(a *Analysis, exemptions []Step) (steps []Step) {
	for _, hook := range a.Webhooks {
		exempted := slices.ContainsFunc(exemptions, func(step Step) bool { return step.Gate.Webhook.ID == hook.ID })
		if (exempted || hook.State() == webhook.Exempt) && !a.drops(hook) {
			steps = append(steps, a.gateStep(Lift, hook, "once "+hook.Name+" has answered and accepted what it missed"))
		}
	}
	return steps
}

// removeSteps takes dropped webhooks out of the configurations that stay.
func removeSteps(a *Analysis) (steps []Step) {
	for _, hook := range a.droppedWebhooks {
		if a.Target(hook.Configuration) != nil {
			steps = append(steps, a.gateStep(Remove, hook, "the release drops webhook "+hook.Name))
		}
	}
	return steps
}

// callerWaits covers APIServices and conversion webhooks, which have no gate.
func callerWaits(a *Analysis) (ready, connects []Step) {
	type address struct {
		service object.Ref
		port    int32
	}
	probed := map[address]bool{}
	for _, hook := range a.Remaining {
		hook = a.finalWebhook(hook)
		service, _ := hook.Service()
		probed[address{service, hook.Port()}] = true
	}
	for _, t := range a.Targets {
		service, port, calls := webhook.CalledService(t.Final)
		written := t.writes() && t.Stage.Before(Resources)
		if !calls || (t.Live == nil && !written) {
			continue
		}
		// CRDs are large, so one that is in order and is not written is not read again.
		if !t.Ref.Is(object.CRD) || written || !health.Of(t.Live).Ready() || health.LacksConversionCA(t.Live) {
			ready = append(ready, quiet(t.wait(IsReady, "")))
		}
		if t.Ref.Is(object.CRD) && !probed[address{service, port}] {
			probed[address{service, port}] = true
			step := quiet(t.wait(Connects, ""))
			step.Wait.Service, step.Wait.Port = service, port
			connects = append(connects, step)
		}
	}
	return ready, connects
}

func verifySteps(a *Analysis, checks []object.Check) (steps []Step) {
	for _, check := range checks {
		if check.Webhook != "" {
			check.Object = copyMetadata(check.Object)
			check.Object.SetNamespace(a.namespaceSelectedBy(check.Webhook))
		}
		ref := object.RefOf(check.Object)
		check.Object = withoutReleaseLabel(placed(check.Object, a.Release, a.Admission.APIs))
		steps = append(steps, Step{Action: Verify, Object: ref, Quiet: true, Check: &check})
	}
	return steps
}

// namespaceSelectedBy prefers the namespace of the webhook's server. That one is sure to exist,
// while other policies often close "default" or exempt it.
func (a *Analysis) namespaceSelectedBy(name string) string {
	// A mutating webhook may have the name of the one that denies.
	at := slices.IndexFunc(a.Remaining, func(hook webhook.Webhook) bool { return hook.Name == name && !hook.Mutating() })
	if at < 0 {
		return a.Release.Namespace
	}
	hook := a.finalWebhook(a.Remaining[at])
	service, _ := hook.Service()
	known := a.Admission.Namespaces
	for _, namespace := range append([]string{service.Namespace}, slices.Sorted(maps.Keys(known))...) {
		if set, exists := known[namespace]; exists && hook.SelectsNamespace(withNameLabel(set, namespace)) {
			return namespace
		}
	}
	return cmp.Or(service.Namespace, a.Release.Namespace)
}

// earlyDenials returns the checks that a webhook can fail as soon as it is armed.
// A half-started webhook would also allow the writes that come next.
func earlyDenials(a *Analysis) []object.Check {
	// A denial may rest on a policy that is among the release's own resources.
	policiesPending := slices.ContainsFunc(a.Targets, func(t *Target) bool {
		return t.Stage == Resources && t.Action != ""
	})
	return slices.DeleteFunc(slices.Clone(a.Release.Checks), func(check object.Check) bool {
		resource, served := a.Admission.APIs.Find(check.Object.GroupVersionKind())
		return !check.Denied || !served || (policiesPending && a.crdOf(resource) == nil)
	})
}

// crdOf returns the release's CRD for a resource, or nil.
func (a *Analysis) crdOf(resource Resource) *Target {
	return a.Target(object.NewRef(object.CRD, "", resource.GroupResource().String()))
}
