package facts

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Callers returns the release's live admission and conversion webhooks that are called through a Service.
func (f *Facts) Callers() (callers []webhook.Caller) {
	for _, hook := range f.Webhooks.Remaining {
		if caller, calls := hook.Caller(); calls && hook.InService() {
			callers = append(callers, caller)
		}
	}
	for _, t := range f.Targets {
		if t.Live == nil || !t.Ref.Is(object.CRD) {
			continue
		}
		if caller, calls := webhook.ConversionCaller(t.Live); calls {
			callers = append(callers, caller)
		}
	}
	return callers
}

// StalePods lists the ready pods whose certificate a caller refuses, each once.
func (f *Facts) StalePods() (pods []webhook.StalePod) {
	for _, caller := range f.Callers() {
		stale, good := caller.Stale(f.Snapshot.Served[caller.Address], f.Snapshot.Time)
		for _, served := range stale {
			at := slices.IndexFunc(pods, func(pod webhook.StalePod) bool { return pod.Pod == served.Pod && pod.Service == caller.Service })
			if at < 0 {
				at, pods = len(pods), append(pods, webhook.StalePod{Served: served, Service: caller.Service})
			}
			pods[at].Callers, pods[at].Alone = append(pods[at].Callers, caller.ID), pods[at].Alone || good > 0
		}
	}
	// In a half-finished change of CA, each pod is stale for one caller, and none is good for all.
	found := slices.Clone(pods)
	for i := range pods {
		pods[i].Alone = pods[i].Alone && f.keepsAPod(pods[i].Service, found)
	}
	return pods
}

// keepsAPod reports whether a pod with a known certificate would be left, once a server's lone stale pods are deleted.
func (f *Facts) keepsAPod(service object.Ref, stale []webhook.StalePod) bool {
	stays := func(served webhook.Served) bool {
		return len(served.Chain) > 0 &&
			!slices.ContainsFunc(stale, func(pod webhook.StalePod) bool { return pod.Alone && pod.Service == service && pod.Pod == served.Pod })
	}
	for address, replicas := range f.Snapshot.Served {
		if address.Service == service && slices.ContainsFunc(replicas, stays) {
			return true
		}
	}
	return false
}
