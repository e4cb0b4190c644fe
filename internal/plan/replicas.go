package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Callers returns the release's live admission and conversion webhooks that are called through a Service.
func (a *Analysis) Callers() (callers []webhook.Caller) {
	for _, hook := range a.Remaining {
		if caller, calls := hook.Caller(); calls && hook.InService() {
			callers = append(callers, caller)
		}
	}
	for _, t := range a.Targets {
		if t.Live == nil || !t.Ref.Is(object.CRD) {
			continue
		}
		if caller, calls := webhook.ConversionCaller(t.Live); calls {
			callers = append(callers, caller)
		}
	}
	return callers
}

// StalePod is a ready pod whose certificate the callers refuse.
type StalePod struct {
	webhook.Served
	Service object.Ref
	Callers []webhook.ID
	// Alone means that another pod serves a good certificate, so that a restart is likely to bring that.
	Alone bool
}

// Ref names the pod.
func (s StalePod) Ref() object.Ref { return object.NewRef(object.Pod, s.Service.Namespace, s.Pod) }

// StalePods lists each such pod once.
func (a *Analysis) StalePods() (pods []StalePod) {
	for _, caller := range a.Callers() {
		stale, good := caller.Stale(a.Snapshot.Served[caller.Address], a.Snapshot.Time)
		for _, served := range stale {
			at := slices.IndexFunc(pods, func(pod StalePod) bool { return pod.Pod == served.Pod && pod.Service == caller.Service })
			if at < 0 {
				at, pods = len(pods), append(pods, StalePod{Served: served, Service: caller.Service})
			}
			pods[at].Callers, pods[at].Alone = append(pods[at].Callers, caller.ID), pods[at].Alone || good > 0
		}
	}
	// In a half-finished change of CA, each pod is stale for one caller, and none is good for all.
	found := slices.Clone(pods)
	for i := range pods {
		pods[i].Alone = pods[i].Alone && a.keepsAPod(pods[i].Service, found)
	}
	return pods
}

// keepsAPod reports whether a pod with a known certificate would be left, once a server's lone stale pods are deleted.
func (a *Analysis) keepsAPod(service object.Ref, stale []StalePod) bool {
	stays := func(served webhook.Served) bool {
		return len(served.Chain) > 0 &&
			!slices.ContainsFunc(stale, func(pod StalePod) bool { return pod.Alone && pod.Service == service && pod.Pod == served.Pod })
	}
	for address, replicas := range a.Snapshot.Served {
		if address.Service == service && slices.ContainsFunc(replicas, stays) {
			return true
		}
	}
	return false
}

// staleRestarts replaces the stale pods of a server that keeps a good one, and that the run does not roll anyway.
func staleRestarts(a *Analysis) (steps []Step) {
	for _, stale := range a.StalePods() {
		server := FindServer(a.Servers, stale.Service)
		if !stale.Alone || server == nil || server.Changing {
			continue
		}
		for _, ref := range server.Workloads {
			runs := slices.ContainsFunc(object.PodsOf(a.Snapshot.Pods, ref), func(pod corev1.Pod) bool { return pod.UID == stale.UID })
			if t := a.Target(ref); runs && t.mayRestart() {
				step := t.step(Restart, "pod "+stale.Pod+" serves a certificate that the caBundle does not vouch for")
				step.Pods = []types.UID{stale.UID}
				steps, a.grace = append(steps, step), max(a.grace, object.GracePeriod(t.Live))
			}
		}
	}
	return steps
}
