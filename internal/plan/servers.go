package plan

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// findServers lists the Services that the API server will call on the release's behalf.
func (a *Analysis) findServers() {
	services := map[object.Ref]bool{}
	for _, hook := range a.Remaining {
		if service, found := a.finalWebhook(hook).Service(); found {
			services[service] = true
		}
	}
	for _, t := range a.Targets {
		if service, _, found := webhook.CalledService(t.Final); found {
			services[service] = true
		}
	}
	for _, service := range object.SortedRefs(services) {
		a.Servers = append(a.Servers, serverBehind(a, service))
	}
}

// serverBehind also overrules annotations that would put a server after the wait for it.
func serverBehind(a *Analysis, service object.Ref) Server {
	server := Server{Service: service, OldSelector: object.SelectorOf(a.Snapshot.Live[service])}
	for _, t := range a.Targets {
		if t.Ref.IsWorkload() && !t.Ref.Is(object.Job, object.CronJob) && object.Selects(a.final(service), t.Final) {
			server.Workloads = append(server.Workloads, t.Ref)
			if !t.Stage.Before(Endpoints) {
				t.Stage = Workloads
			}
		}
	}
	if shipped := a.Target(service); shipped != nil && !shipped.Stage.Before(Endpoints) {
		shipped.Stage = Config
	}
	return server
}

// final returns an object as it is after the run, or nil.
func (a *Analysis) final(ref object.Ref) *object.Object {
	if shipped := a.Target(ref); shipped != nil {
		return shipped.Final
	}
	return a.Snapshot.Live[ref]
}

// serverOf returns the server that a webhook calls, or nil.
func (a *Analysis) serverOf(hook webhook.Webhook) *Server {
	service, _ := hook.Service()
	return FindServer(a.Servers, service)
}

func (a *Analysis) serves(t *Target) bool {
	return slices.ContainsFunc(a.Servers, func(s Server) bool { return slices.Contains(s.Workloads, t.Ref) })
}

// decideServers works out how each server gets ready pods.
func decideServers(a *Analysis) {
	for i := range a.Servers {
		server := &a.Servers[i]
		server.Changing = len(server.Retired) > 0
		for _, ref := range server.Workloads {
			t := a.Target(ref)
			t.decideScaleUp()
			if rollsPods(t, a.Snapshot) {
				server.Changing = true
				if t.Live != nil {
					a.grace = max(a.grace, object.GracePeriod(t.Live))
				}
			}
		}
		delayServiceSwitch(a, server)
	}
}

// rollsPods is also true for a rollout that a killed run began.
func rollsPods(t *Target, snapshot Snapshot) bool {
	return t.startsAnew() || (t.writes() && t.changes("spec.template")) || health.RollingOut(t.Live) ||
		health.AnyPod(object.PodsOf(snapshot.Pods, t.Ref), health.PodStopping)
}

// decideScaleUp covers a server at zero whose size the write, if any, leaves alone.
func (t *Target) decideScaleUp() {
	if t.startsAnew() || !t.mayRestart() || object.Int(t.Live.Object, 1, "spec", "replicas") > 0 {
		return
	}
	replicas := object.Int(t.Object.Object, 1, "spec", "replicas")
	if replicas == 0 || (t.writes() && object.Int(t.Send.Object, 0, "spec", "replicas") > 0) {
		return
	}
	if t.scaleTo = replicas; t.autoscaler != nil {
		t.scaleTo = max(replicas, int64(object.NewHPA(t.autoscaler).MinReplicas))
	}
}

// delayServiceSwitch keeps a working Service on the old pods until new ones are Ready.
func delayServiceSwitch(a *Analysis, server *Server) {
	t := a.Target(server.Service)
	if t == nil || t.Live == nil || t.Action == Create || !t.writes() ||
		len(server.Workloads) == 0 || a.Snapshot.Endpoints[server.Service].Ready() == 0 {
		return
	}
	if t.changes("spec.selector") || t.changes("spec.ports") {
		t.Stage, t.Reason = Endpoints, t.Reason+"; once new pods are Ready"
	}
}

// decideRestarts spares pods the rest of their back-off, if the run may remove its cause.
func decideRestarts(a *Analysis) {
	for _, t := range a.Targets {
		if !t.mayRestart() || t.Live == nil || t.Action == Create || t.Action == Postpone {
			continue
		}
		pods := object.PodsOf(a.Snapshot.Pods, t.Ref)
		t.blocksRollout = health.AnyPod(pods, func(pod *corev1.Pod) bool {
			newRevision := t.writes() && t.changes("spec.template")
			return health.BlocksRollout(t.Live, pod) || (newRevision && health.MayBlockRollout(t.Live, pod))
		})
		t.restarts = t.blocksRollout || (a.heals && t.Action != Recreate && health.AnyPod(pods, health.BackingOff))
	}
}

func scaleSteps(a *Analysis) (steps []Step) {
	for _, t := range a.Targets {
		if t.scaleTo > 0 {
			step := t.step(Scale, fmt.Sprintf("it serves a webhook and is at 0 replicas; to %d", t.scaleTo))
			step.Patch, step.Request = mergePatch(t.scaleTo, "spec", "replicas"), new(a.writeRequest(t))
			steps = append(steps, step)
		}
	}
	return steps
}

// restartWaves lets a StatefulSet's controller see the new revision first, or it would make the old pod again.
func restartWaves(a *Analysis, stage StageName) [][]Step {
	var waits, restarts []Step
	for _, t := range a.Targets {
		if t.blocksRollout && (t.Stage == stage || (t.Stage == Config && stage == Workloads)) {
			step := a.restartStep(t, "its controller never replaces a broken pod of an old revision")
			step.OldRevision = true
			waits, restarts = append(waits, quiet(t.wait(IsObserved, ""))), append(restarts, step)
		} else if t.restarts && !t.blocksRollout && stage == Workloads {
			restarts = append(restarts, a.restartStep(t, "its pods are backing off"))
		}
	}
	return [][]Step{waits, restarts}
}

func (a *Analysis) restartStep(t *Target, reason string) Step {
	step := t.step(Restart, reason)
	// The kubelet tries a missing volume again only every two minutes.
	step.AlsoPending = slices.ContainsFunc(slices.Concat(object.Mounts(t.Live), object.Mounts(t.Final)),
		func(mount object.Ref) bool { return a.Target(mount) != nil && a.Target(mount).Live == nil })
	return step
}

// noteSteps remembers which pods started before their config was written.
func noteSteps(a *Analysis) (steps []Step) {
	namespaces := map[object.Ref]bool{}
	for _, t := range a.Targets {
		if t.hasOldPods() {
			namespaces[object.NewRef(object.Namespace, "", t.Ref.Namespace)] = true
		}
	}
	for _, namespace := range object.SortedRefs(namespaces) {
		steps = append(steps, Step{Action: NotePods, Object: namespace, Quiet: true})
	}
	return steps
}

// serverWaves moves a Service to the new pods and retires the old workloads, once a new pod is Ready.
func serverWaves(a *Analysis, server Server) [][]Step {
	var newPod, switches, finalized, retirements []Step
	if t := a.Target(server.Service); t != nil && t.Stage == Endpoints {
		switches = []Step{a.writeStep(t)}
	}
	for _, dropped := range a.Dropped {
		if slices.Contains(server.Retired, dropped.Ref) {
			retirements = append(retirements, a.droppedStep(dropped))
		} else if dropped.Stage == Endpoints && dropped.needsController && len(server.Retired) > 0 {
			finalized = append(finalized, a.droppedStep(dropped))
		}
	}
	if len(switches)+len(retirements) > 0 {
		newPod = []Step{quiet(a.wait(NewPodIsReady, server.Service, ""))}
	}
	done := a.wait(OnlyNewPods, server.Service, "until new pods are ready endpoints and old pods are gone")
	done.Quiet = !server.Changing && a.Snapshot.Endpoints[server.Service].Ready() > 0
	return [][]Step{newPod, switches, finalized, retirements, {done}}
}
