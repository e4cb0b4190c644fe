package plan

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// planGates plans every change to a gate, from the live webhooks.
func (p *Plan) planGates() {
	for _, hook := range p.Webhooks {
		step := Step{Object: hook.Configuration, Webhook: hook.Name}
		if p.drops(hook) {
			if p.targets[hook.Configuration] != nil {
				step.Action, step.Reason = Remove, "the release drops webhook "+hook.Name
				p.add(Unblock, step)
			}
			continue
		}
		switch exempted := !p.disables(hook) && p.planExemption(hook); {
		case p.disables(hook) && hook.State() != webhook.Exempt:
			continue
		case !hook.InService() && hook.State() != webhook.Exempt:
			step.Action, step.Reason = Arm, "once "+hook.Name+" has answered a probe"
		case exempted || hook.State() == webhook.Exempt:
			step.Action, step.Reason = Lift, "once "+hook.Name+" has answered and accepted what it missed"
		default:
			continue
		}
		p.add(Webhooks, step)
	}
	for _, ref := range p.History.Owed {
		p.add(Webhooks, Step{Action: Recheck, Object: ref, Reason: "an earlier run wrote it under an exemption"})
	}
	p.planHungRestarts()
	p.findForeign()
}

// Outage says why a live webhook cannot answer, or returns "".
func (p *Plan) Outage(hook webhook.Webhook) string {
	service, _ := hook.Service()
	if endpoints, known := p.Snapshot.Endpoints[service]; known && endpoints.Ready() == 0 {
		return string(webhook.NoEndpoints)
	}
	if answer := p.Snapshot.Answers[hook.ID]; answer.Proof == webhook.Down {
		return string(webhook.FaultOf(answer.Detail))
	}
	return ""
}

func (p *Plan) blocks(hook webhook.Webhook) bool {
	return hook.InService() && hook.FailsClosed()
}

func (p *Plan) planExemption(hook webhook.Webhook) bool {
	why := ""
	if outage := p.Outage(hook); outage != "" {
		why = "cannot answer (" + outage + ")"
	} else if p.losesServer(hook) {
		why = "is being replaced"
	}
	if why == "" || !p.blocks(hook) {
		return false
	}
	widening, guarded := p.inTheWay(hook)
	if len(guarded) == 0 {
		return false
	}
	reason := withFields(fmt.Sprintf("%s %s and guards", hook.Name, why), guarded)
	for _, pods := range widening.Pods {
		reason += fmt.Sprintf("; widened to the pods of %s and service account %s", pods.Workload, pods.ServiceAccount)
	}
	p.add(Unblock, Step{Action: Exempt, Object: hook.Configuration, Webhook: hook.Name, Widening: widening, Reason: reason})
	return true
}

// inTheWay lists what a silent webhook would stop, and how far its exemption must reach.
func (p *Plan) inTheWay(hook webhook.Webhook) (widening webhook.Exemption, guarded []string) {
	for _, t := range p.guardedWrites(hook) {
		guarded = append(guarded, t.Ref.String())
	}
	for _, live := range p.earlyDeletes() {
		if hook.Guards(p.Request(webhook.Delete, live)) {
			widening.Deletes, guarded = true, append(guarded, object.RefOf(live).String())
		}
	}
	widening.Pods = p.BlockedPods(hook)
	for _, pods := range widening.Pods {
		guarded = append(guarded, "the start of "+pods.Workload.String())
	}
	for _, live := range p.Terminating {
		if object.KindOf(live) == object.Namespace && hook.GuardsDeletes() {
			widening.Emptying = append(widening.Emptying, live.GetName())
			guarded = append(guarded, "the deletes that empty "+object.RefOf(live).String())
		}
	}
	if p.Heals() && p.guardsState(hook) {
		guarded = append(guarded, "the installer's lock and record")
	}
	return widening, guarded
}

// losesServer reports whether the pass deletes what serves a webhook before the successor is up.
func (p *Plan) losesServer(hook webhook.Webhook) bool {
	service, _ := hook.Service()
	server := p.Server(service)
	if server == nil {
		return p.Replaces
	}
	return p.Replaces || slices.ContainsFunc(server.Workloads, func(t *Target) bool {
		return t.Action == Recreate || (t.Live != nil && t.Action.Writes() && p.changes(t, "spec.template") &&
			object.String(t.Object.Object, "spec", "strategy", "type") == "Recreate")
	})
}

// guardedWrites returns the writes that must pass a webhook before its server can be up.
func (p *Plan) guardedWrites(hook webhook.Webhook) []*Target {
	var guarded []*Target
	for _, t := range p.Targets {
		scaled := t.Ref.KeepsPodsRunning() && slices.ContainsFunc(p.StepsOf(Workloads, Scale), func(s Step) bool { return s.Target == t })
		if (t.Action.Writes() || scaled) && t.Stage.Before(Webhooks) && p.GuardsWrite(hook, t) {
			guarded = append(guarded, t)
		}
	}
	return guarded
}

func (p *Plan) earlyDeletes() []*object.Object {
	var deleted []*object.Object
	for _, step := range p.StepsOf(Teardown, Delete) {
		deleted = append(deleted, step.Live)
	}
	for _, step := range p.AllSteps(Recreate) {
		deleted = append(deleted, step.Target.Live)
	}
	return deleted
}

// BlockedPods returns the server's pods if the webhook guards them, or what they write as they start.
func (p *Plan) BlockedPods(hook webhook.Webhook) []webhook.Pods {
	service, _ := hook.Service()
	server := p.Server(service)
	if server == nil {
		return nil
	}
	var blocked []webhook.Pods
	for _, t := range p.Targets {
		// A Job that runs this early may be what makes the server's certificate.
		if !slices.Contains(server.Workloads, t) && (!t.AwaitJob || !t.Stage.Before(EndpointsUp)) {
			continue
		}
		workload := p.effective(t)
		pods := webhook.Pods{Workload: t.Ref, ServiceAccount: object.ServiceAccountOf(workload), Labels: object.PodLabels(workload)}
		if selector := object.StringMap(workload.Object, "spec", "selector", "matchLabels"); len(selector) > 0 {
			pods.Labels = selector // Old and new pods have these in common.
		} else if t.Ref.Is(object.Job) {
			pods.Labels[batchv1.JobNameLabel] = t.Ref.Name
		}
		if p.guardsPods(hook, workload) || p.guardsStartUp(hook, t.Ref.Namespace) {
			blocked = append(blocked, pods)
		}
	}
	return blocked
}

func (p *Plan) guardsPods(hook webhook.Webhook, workload *object.Object) bool {
	pods := webhook.Pods{Workload: object.RefOf(workload), Labels: object.PodLabels(workload)}
	return hook.Guards(p.podRequest(webhook.Create, object.Pod, pods)) || hook.Guards(p.podRequest(webhook.Delete, object.Pod, pods)) ||
		(pods.Workload.Is(object.Deployment) && hook.Guards(p.podRequest(webhook.Create, object.ReplicaSet, pods)))
}

// guardsStartUp covers what a server typically writes before it listens: its leader lock and its certificate.
func (p *Plan) guardsStartUp(hook webhook.Webhook, namespace string) bool {
	return p.guardsAny(hook, namespace, object.Lease, object.Secret) || slices.ContainsFunc(p.Targets, func(t *Target) bool {
		return t.Ref.Is(object.Secret) && t.Ref.Namespace == namespace && len(object.Map(t.Object.Object, "data")) == 0 &&
			hook.Guards(p.Request(webhook.Update, t.Object))
	})
}

func (p *Plan) guardsState(hook webhook.Webhook) bool {
	return p.guardsAny(hook, p.Options.StateNamespace, object.Lease, object.Secret)
}

// starvesItsServer reports a deadlock that no missing object shows.
func (p *Plan) starvesItsServer(hook webhook.Webhook) bool {
	return p.blocks(hook) && p.Outage(hook) != "" && len(p.BlockedPods(hook)) > 0
}

// RestartsHung reports whether Ready pods of a webhook that stays silent may be restarted.
// That needs a reason to hope, since the pods may have other work.
func (p *Plan) RestartsHung(hook webhook.Webhook) bool {
	if outage := p.Outage(hook); outage == "" || outage == string(webhook.NoEndpoints) {
		return false
	}
	service, _ := hook.Service()
	return p.Options.Mode == Repair || len(p.History.Owed) > 0 || slices.ContainsFunc(p.Targets, func(t *Target) bool {
		return t.Action.Writes() && t.Ref.Namespace == service.Namespace && t.Ref.Is(object.ConfigMap, object.Secret, object.Job)
	})
}

func (p *Plan) planHungRestarts() {
	for _, server := range p.Servers {
		hung := slices.ContainsFunc(p.RemainingWebhooks(), func(hook webhook.Webhook) bool {
			service, _ := hook.Service()
			return service == server.Service && p.RestartsHung(hook)
		})
		for _, t := range server.Workloads {
			if hung && !server.Changing && slices.ContainsFunc(p.podsOf(t), func(pod corev1.Pod) bool { return object.PodReady(&pod) }) {
				p.add(Webhooks, Step{Action: Restart, Object: t.Ref, Target: t, Reason: "only if its Ready pods still do not answer"})
			}
		}
	}
}

func (p *Plan) findForeign() {
	for _, hook := range p.Snapshot.Webhooks {
		if p.blocks(hook) && !p.Owns(hook) && slices.ContainsFunc(p.Targets, func(t *Target) bool {
			return t.Action.Writes() && p.GuardsWrite(hook, t)
		}) {
			p.Foreign = append(p.Foreign, hook)
		}
	}
}
