package plan

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Contingency is a write that only the run can decide on. Pods are named by their workload.
type Contingency struct {
	When Condition `json:"when"`
	Step
}

// Condition is what the run must find before it acts on a contingency. The text is shown to people.
type Condition string

// The conditions.
const (
	NoStateNamespace Condition = "the state namespace does not exist when the lock is taken"
	CallFails        Condition = "a write fails because one of its webhooks does not answer"
	CleanUpFails     Condition = "the run's clean-up fails on a webhook that calls it and that the plan does not list"
	StillExempt      Condition = "one of its webhooks is exempt once it has answered, or when the run ends"
	OldWebhookDenies Condition = "one of its webhooks denies a write while the old pods still answer"
	BackingOff       Condition = "a pod from before the config was written is backing off"
	MakesNoPods      Condition = "its controller or its ReplicaSets are backing off from making pods"
	StaysSilent      Condition = "its Ready pods still do not answer"
	NotLoaded        Condition = "the API server goes on with an older version of it"
	MissedMutation   Condition = "it was written while a mutating webhook was exempt"
	NotAccepted      Condition = "it was written under an exemption, and the re-check fails or never happens"
	NotProven        Condition = "the run fails before its changed webhooks have answered"
	ProofIsStale     Condition = "its pods, CA or address are no longer those that were proven"
	HookFails        Condition = "a hook of its phase fails, and its delete policy asks for that"
	CameBack         Condition = "Kubernetes has made it again, empty, just after it was deleted"
	CrashedOnValues  Condition = "its pods have crashed, and values were put back"
)

func when(condition Condition, steps ...Step) []Contingency {
	contingencies := make([]Contingency, len(steps))
	for i, step := range steps {
		contingencies[i] = Contingency{When: condition, Step: step}
	}
	return contingencies
}

// lockContingencies are those of every plan that stores something, since a webhook may guard the record too.
func lockContingencies(a *Analysis) []Contingency {
	var all []Contingency
	if _, exists := a.Snapshot.Namespaces[a.Options.StateNamespace]; !exists {
		namespace := object.NewRef(object.Namespace, "", a.Options.StateNamespace)
		all = when(NoStateNamespace, a.step(Create, namespace, "it holds the lock and the record"))
	}
	for _, hook := range a.Webhooks {
		if hook.FailsClosed() {
			exemption := webhook.Exemption{Pods: blockedPods(a, hook)}
			all = append(all, when(CallFails, a.exemptStep(hook, exemption, ""))...)
		}
		if hook.FailsClosed() || hook.State() == webhook.Exempt {
			all = append(all, when(StillExempt, a.gateStep(Lift, hook, ""))...)
		}
	}
	// Before the clean-up, such a webhook leads to a new plan.
	for _, service := range a.Ownership.Services {
		step := a.step(Exempt, service, "")
		step.Gate = &Gate{Exemption: webhook.Exemption{Managers: a.managers()}}
		all = append(all, when(CleanUpFails, step)...)
	}
	return all
}

// rolloutContingencies are those of an apply or a repair.
func rolloutContingencies(a *Analysis) []Contingency {
	putBacks := putBackSteps(a)
	_, twins := twinSteps(a)
	return slices.Concat(
		lockContingencies(a),
		when(OldWebhookDenies, deferSteps(a)...),
		backOffContingencies(a),
		when(StaysSilent, silentRestarts(a)...),
		when(NotLoaded, reloadSteps(a)...),
		when(ProofIsStale, twins...),
		when(MissedMutation, mutationSteps(a, putBacks)...),
		when(NotAccepted, putBacks...),
		when(NotProven, unprovenSteps(a)...),
		when(CrashedOnValues, crashRestarts(a, putBacks)...),
		when(HookFails, failedHookDeletes(a)...),
		when(CameBack, remnantSteps(a)...),
	)
}

func deferSteps(a *Analysis) (steps []Step) {
	for _, hook := range a.Webhooks {
		if server := a.serverOf(hook); server != nil && server.Changing && hook.InService() {
			steps = append(steps, a.gateStep(Defer, hook, ""))
		}
	}
	return steps
}

// touching makes a patch step set an annotation and remove it again.
func touching(step Step) Step {
	path := []string{"metadata", "annotations", "staged-installer/retry"}
	step.Patch, step.Revert = mergePatch("now", path...), mergePatch(nil, path...)
	return step
}

// reloadSteps has a step for each configuration whose webhooks the run proves.
func reloadSteps(a *Analysis) (steps []Step) {
	configurations := map[object.Ref]bool{}
	for _, hook := range a.Remaining {
		if a.Ownership.Owns(hook) {
			configurations[hook.Configuration] = true
		}
	}
	for _, ref := range object.SortedRefs(configurations) {
		steps = append(steps, touching(a.step(Patch, ref, "to make the API server load it again")))
	}
	return steps
}

// backOffContingencies spare the workloads that the run waits for a back-off whose cause it may have cured.
func backOffContingencies(a *Analysis) (all []Contingency) {
	for _, t := range a.Targets {
		if a.heals && t.hasOldPods() && t.mayRestart() && (t.awaited || a.serves(t)) {
			all = append(all, when(BackingOff, a.restartStep(t, ""))...)
			all = append(all, when(MakesNoPods, touching(t.step(Patch, "to make its controller try again")))...)
		}
	}
	return all
}

// silentRestarts needs a reason to hope that a restart helps, since Ready pods may have other work.
func silentRestarts(a *Analysis) (steps []Step) {
	for _, server := range a.Servers {
		silent := slices.ContainsFunc(a.Remaining, func(hook webhook.Webhook) bool {
			outage := a.Outage(hook)
			return hook.Calls(server.Service) && outage != "" && outage != string(webhook.NoEndpoints)
		})
		if !silent || server.Changing || !a.mayHaveCured(server) {
			continue
		}
		for _, workload := range server.Workloads {
			if a.Target(workload).mayRestart() && health.AnyPod(object.PodsOf(a.Snapshot.Pods, workload), health.PodReady) {
				steps = append(steps, a.step(Restart, workload, "it is Ready, and its webhook does not answer"))
			}
		}
	}
	return steps
}

func (a *Analysis) mayHaveCured(server Server) bool {
	if a.Repairs || len(a.History.Unchecked) > 0 || slices.ContainsFunc(a.dueHooks(), func(h *Hook) bool { return h.again }) {
		return true
	}
	return slices.ContainsFunc(a.Targets, func(t *Target) bool {
		return t.Action.Writes() && t.Ref.Namespace == server.Service.Namespace &&
			t.Ref.Is(object.ConfigMap, object.Secret, object.Job)
	})
}

// putBackSteps covers what earlier runs left unchecked, and every write that may get an exemption.
// It does not ask whether a webhook's rules match, since the API server has the last word on that.
func putBackSteps(a *Analysis) (steps []Step) {
	exemptible := slices.ContainsFunc(a.Webhooks, func(hook webhook.Webhook) bool {
		return hook.Blocks() || hook.State() == webhook.Exempt
	})
	const reason = "no webhook accepted the new value"
	planned := map[object.Ref]bool{}
	for _, t := range a.Targets {
		early := t.scaleTo > 0 || t.migrates || (t.Action.Writes() && t.Stage.Before(Resources))
		if exemptible && early && !t.Ref.IsWebhookConfiguration() {
			step := t.step(PutBack, reason)
			step.Request, step.Undo = new(a.writeRequest(t)), undoOf(a, t.Ref)
			// It is journaled and checked again like any other, but there is nothing to write.
			step.Quiet = step.Undo.Stays && t.Live == nil && !slices.Contains(a.History.Unchecked, t.Ref)
			steps, planned[t.Ref] = append(steps, step), true
		}
	}
	for _, ref := range a.History.Unchecked {
		if !planned[ref] {
			step := a.step(PutBack, ref, reason)
			step.Undo = undoOf(a, ref)
			steps = append(steps, step)
		}
	}
	return steps
}

func undoOf(a *Analysis, ref object.Ref) *Undo {
	undo := &Undo{Live: a.Snapshot.Live[ref], Stays: !a.ask(a.undoing(ref)).Yes()}
	// The last revision has a value that once passed the webhook.
	if accepted := a.History.Previous[ref]; a.wasMissing(ref) && !undo.Stays && accepted != nil && a.History.Installed != "" {
		if t := a.Target(ref); t != nil && object.Digest(t.Object) == object.Digest(accepted) {
			undo.Stays = true
		} else {
			undo.Accepted = accepted
		}
	}
	return undo
}

// wasMissing reports whether an object may have been absent before its write under an exemption.
func (a *Analysis) wasMissing(ref object.Ref) bool {
	return a.Snapshot.Live[ref] == nil || slices.Contains(a.History.Unchecked, ref)
}

// undoing asks about an object that the run makes, or that an unfinished one has made.
func (a *Analysis) undoing(ref object.Ref) safety.Deletion {
	named := &object.Object{}
	named.SetGroupVersionKind(ref.GroupKind().WithVersion("v1"))
	return safety.Deletion{Purpose: safety.Undo, Live: a.Snapshot.Live[ref], Shipped: cmp.Or(a.shipped(ref), named)}
}

// mutationSteps gives mutating webhooks the real write that they missed, since a re-check is only a dry-run.
func mutationSteps(a *Analysis, putBacks []Step) (steps []Step) {
	mutating := slices.DeleteFunc(slices.Clone(a.Remaining), func(hook webhook.Webhook) bool {
		return !hook.Mutating() || !hook.InService()
	})
	for _, putBack := range putBacks {
		t := a.Target(putBack.Object)
		if t != nil && slices.ContainsFunc(mutating, func(hook webhook.Webhook) bool {
			return hook.Guards(a.Admission.Request(webhook.Update, t.Object))
		}) {
			step := t.step(Patch, "for the mutating webhook that it missed")
			step.Patch = json.RawMessage("{}")
			steps = append(steps, step)
		}
	}
	return steps
}

func unprovenSteps(a *Analysis) (steps []Step) {
	changed := map[object.Ref]bool{}
	for _, ref := range a.History.Unproven {
		changed[ref] = true
	}
	for _, t := range a.Targets {
		if t.Ref.IsWebhookConfiguration() && t.Action.Writes() && splitWebhookWrite(t).inService {
			changed[t.Ref] = true
		}
	}
	for _, ref := range object.SortedRefs(changed) {
		steps = append(steps, a.step(PutBack, ref, "its changed webhooks were not seen to answer"))
	}
	return steps
}

func crashRestarts(a *Analysis, putBacks []Step) (steps []Step) {
	for _, t := range a.Targets {
		if len(putBacks) > 0 && a.serves(t) && t.mayRestart() {
			steps = append(steps, t.step(Restart, "to start on the values that were put back"))
		}
	}
	return steps
}
