package plan

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// findServers lists the Services that the API server will call on the release's behalf.
func (p *Plan) findServers() {
	services := map[object.Ref]bool{}
	for _, webhook := range p.finalWebhooks() {
		if service, found := webhook.Service(); found {
			services[service] = true
		}
	}
	for _, t := range p.Targets {
		if service, _, found := webhook.CalledService(p.effective(t)); found {
			services[service] = true
		}
	}
	for _, service := range object.SortedRefs(services) {
		server := Server{Service: service}
		for _, t := range p.Targets {
			if t.Ref.IsWorkload() && !t.Ref.Is(object.Job, object.CronJob) && object.Selects(p.service(service), p.effective(t)) {
				server.Workloads = append(server.Workloads, t)
				if !t.Stage.Before(EndpointsUp) {
					t.Stage = Workloads // An annotation must not put a server after the wait for it.
				}
			}
		}
		if shipped := p.targets[service]; shipped != nil && !shipped.Stage.Before(EndpointsUp) {
			shipped.Stage = Config
		}
		p.Servers = append(p.Servers, server)
	}
}

// effective returns the object as it will be after the pass.
func (p *Plan) effective(t *Target) *object.Object {
	if p.Options.Mode == Repair && t.Live != nil {
		return t.Live
	}
	return t.Object
}

func (p *Plan) service(ref object.Ref) *object.Object {
	if shipped := p.targets[ref]; shipped != nil {
		return p.effective(shipped)
	}
	return p.Snapshot.Live[ref]
}

// Server returns the server behind a Service, or nil.
func (p *Plan) Server(service object.Ref) *Server {
	if at := slices.IndexFunc(p.Servers, func(s Server) bool { return s.Service == service }); at >= 0 {
		return &p.Servers[at]
	}
	return nil
}

func (p *Plan) serves(t *Target) bool {
	return slices.ContainsFunc(p.Servers, func(s Server) bool { return slices.Contains(s.Workloads, t) })
}

// planServers plans how each server gets ready pods, and how stuck pods get going again.
func (p *Plan) planServers() {
	for i := range p.Servers {
		server := &p.Servers[i]
		server.Changing = len(server.Retired) > 0
		for _, t := range server.Workloads {
			p.planScaleUp(t)
			if p.rollsPods(t) {
				server.Changing = true
				p.Grace = max(p.Grace, p.graceOf(t))
			}
		}
		p.planServiceSwitch(server)
		if server.Changing || p.Snapshot.Endpoints[server.Service].Ready() == 0 {
			p.add(EndpointsUp, Step{Action: Wait, Object: server.Service, Reason: "until new pods are ready endpoints and old pods are gone"})
		}
	}
	p.planRestarts()
}

// rollsPods is also true for a rollout that a killed run began.
func (p *Plan) rollsPods(t *Target) bool {
	if t.Live == nil || t.Action == Create || t.Action == Recreate {
		return true
	}
	status := object.Map(t.Live.Object, "status")
	return (t.Action.Writes() && p.changes(t, "spec.template")) ||
		object.Int(status, 0, "observedGeneration") < t.Live.GetGeneration() ||
		object.Int(status, 0, "updatedReplicas") < object.Int(status, 0, "replicas") ||
		object.Int(status, 0, "updatedNumberScheduled") < object.Int(status, 0, "desiredNumberScheduled") ||
		slices.ContainsFunc(p.podsOf(t), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil && object.PodRuns(&pod) })
}

func (p *Plan) graceOf(t *Target) time.Duration {
	if t.Live == nil {
		return 0
	}
	return object.GracePeriod(t.Live)
}

func (p *Plan) podsOf(t *Target) []corev1.Pod {
	var pods []corev1.Pod
	for i := range p.Snapshot.Pods {
		if object.Runs(t.Object, &p.Snapshot.Pods[i]) {
			pods = append(pods, p.Snapshot.Pods[i])
		}
	}
	return pods
}

// planScaleUp covers a server at zero whose size the write, if any, leaves alone.
func (p *Plan) planScaleUp(t *Target) {
	if t.Live == nil || t.Action == Create || t.Action == Recreate || object.Int(t.Live.Object, 1, "spec", "replicas") > 0 {
		return
	}
	replicas := object.Int(t.Object.Object, 1, "spec", "replicas")
	if replicas == 0 || (t.Action.Writes() && object.Int(t.Send.Object, 0, "spec", "replicas") > 0) {
		return
	}
	if hpa := p.autoscalerOf(t.Ref); hpa != nil {
		replicas = max(replicas, object.Int(hpa.Object, 1, "spec", "minReplicas"))
	}
	p.add(Workloads, Step{Action: Scale, Object: t.Ref, Target: t, Replicas: replicas,
		Reason: fmt.Sprintf("it serves a webhook and is at 0 replicas; to %d", replicas)})
}

// planServiceSwitch keeps a working Service on the old pods until new ones are Ready.
func (p *Plan) planServiceSwitch(server *Server) {
	t := p.targets[server.Service]
	if t == nil || t.Live == nil || t.Action == Create || !t.Action.Writes() ||
		len(server.Workloads) == 0 || p.Snapshot.Endpoints[server.Service].Ready() == 0 {
		return
	}
	if p.changes(t, "spec.selector") || p.changes(t, "spec.ports") {
		t.Stage, t.Reason = EndpointsUp, t.Reason+"; once new pods are Ready"
	}
}

// Heals reports whether the pass may remove the cause of a crash loop.
func (p *Plan) Heals() bool {
	return p.Options.Mode == Repair || p.History.Unsettled ||
		slices.ContainsFunc(p.Targets, func(t *Target) bool { return t.Action.Writes() }) ||
		slices.ContainsFunc(p.Webhooks, p.starvesItsServer)
}

func (p *Plan) planRestarts() {
	if !p.Heals() {
		return
	}
	for _, t := range p.Targets {
		if !t.Ref.KeepsPodsRunning() || t.Live == nil || t.Owner != "" || t.Action == Create || t.Action == Recreate {
			continue
		}
		if slices.ContainsFunc(p.podsOf(t), func(pod corev1.Pod) bool { return object.BackingOff(&pod) }) {
			p.add(Workloads, Step{Action: Restart, Object: t.Ref, Target: t, Reason: "its pods are backing off"})
		}
	}
}
