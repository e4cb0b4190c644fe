package check

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// Degraded finds the servers that have work for a repair even if they answer. Unfinished are those whose repair has not ended.
func Degraded(a *plan.Analysis, unfinished []object.Ref) (servers []Outage) {
	callers := a.Callers()
	for _, caller := range callers {
		if slices.ContainsFunc(servers, func(o Outage) bool { return o.Service == caller.Service }) {
			continue
		}
		server := Outage{Service: caller.Service, Answers: true, Findings: degradations(a, caller.Service)}
		for _, other := range callers {
			if other.Service == caller.Service {
				server.Callers = append(server.Callers, other.ID)
			}
		}
		if slices.Contains(unfinished, caller.Service) {
			server.Findings = append(server.Findings, Finding{GateLeft, Warning, caller.Service.String(), "its last repair has not ended", ""})
		}
		if len(server.Findings) > 0 {
			server.Cause = server.Findings[0].asCause()
			servers = append(servers, server)
		}
	}
	return servers
}

func (f Finding) asCause() Cause { return Cause{f.Object + ": " + f.Message, f.Fix, true} }

// staleReplicaOf finds a pod whose certificate a caller refuses, while it accepts another pod's.
func staleReplicaOf(a *plan.Analysis, caller webhook.ID) (Cause, bool) {
	for _, stale := range a.StalePods() {
		if stale.Alone && slices.Contains(stale.Callers, caller) {
			return Mismatch(stale).asCause(), true
		}
	}
	return Cause{}, false
}

// degradations are a stale replica, which fails only the calls that reach it, and an exemption that was not lifted.
func degradations(a *plan.Analysis, service object.Ref) (findings Findings) {
	for _, stale := range a.StalePods() {
		if stale.Service == service {
			findings = append(findings, Mismatch(stale))
		}
	}
	exempt := slices.DeleteFunc(slices.Clone(a.Snapshot.Webhooks), func(hook webhook.Webhook) bool {
		return !hook.Calls(service) || hook.State() != webhook.Exempt
	})
	return append(findings, ExemptionsLeft(exempt, nil)...)
}
