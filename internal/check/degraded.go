package check

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// Degraded finds the servers that answer, and still have work for a repair. Unfinished are those whose repair has not ended.
func Degraded(a *plan.Analysis, unfinished []object.Ref) (servers []Outage) {
	down, callers := Outages(a), a.Callers()
	for _, caller := range callers {
		isIt := func(o Outage) bool { return o.Service == caller.Service }
		if slices.ContainsFunc(down, isIt) || slices.ContainsFunc(servers, isIt) {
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
			first := server.Findings[0]
			server.Cause = Cause{first.Object + ": " + first.Message, first.Fix, true}
			servers = append(servers, server)
		}
	}
	return servers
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
