package check

import (
	"cmp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// NeedRepair finds the servers that are down or degraded for a caller that is asked about. Unfinished are those whose repair has not ended.
// A server can be both: each caller has its own connection, so which of them meets a stale replica is chance.
func NeedRepair(f *facts.Facts, unfinished []object.Ref, asked func(webhook.ID) bool) (servers []Outage) {
	down := outages(f, adviceFor(f))
	for _, server := range slices.Concat(down, degraded(f, down, unfinished)) {
		if !slices.ContainsFunc(server.Callers, asked) {
			continue
		}
		if at := slices.IndexFunc(servers, isOf(server.Service)); at >= 0 {
			servers[at].Findings = append(servers[at].Findings, server.Findings...)
		} else {
			servers = append(servers, server)
		}
	}
	return servers
}

func isOf(service object.Ref) func(Outage) bool {
	return func(outage Outage) bool { return outage.Service == service }
}

// degraded finds the servers that have work for a repair even if they answer.
func degraded(f *facts.Facts, down []Outage, unfinished []object.Ref) (servers []Outage) {
	callers := f.Callers()
	for _, caller := range callers {
		if slices.ContainsFunc(servers, isOf(caller.Service)) {
			continue
		}
		server := Outage{Service: caller.Service, Answers: true}
		server.Findings = degradations(f, caller.Service, slices.ContainsFunc(down, isOf(caller.Service)))
		for _, other := range callers {
			if other.Service == caller.Service {
				server.Callers = append(server.Callers, other.ID)
			}
		}
		if slices.Contains(unfinished, caller.Service) {
			server.Findings = append(server.Findings, Finding{GateLeft, Warning, caller.Service.String(), "its last repair has not ended", ""})
		}
		if len(server.Findings) == 0 {
			continue
		}
		server.Cause = cmp.Or(staleCause(f, caller.Service), server.Findings[0].asCause())
		servers = append(servers, server)
	}
	return servers
}

// degradations are a stale replica, which fails only the calls that reach it, and an exemption that was not lifted.
func degradations(f *facts.Facts, service object.Ref, down bool) (findings Findings) {
	for _, stale := range f.StalePods() {
		// A caller that refuses every pod has an outage of its own, which is not its siblings'.
		if stale.Service == service && (stale.Alone || !down) {
			findings = append(findings, Mismatch(stale))
		}
	}
	exempt := slices.DeleteFunc(slices.Clone(f.Snapshot.Webhooks), func(hook webhook.Webhook) bool {
		return !hook.Calls(service) || hook.State() != webhook.Exempt
	})
	return append(findings, ExemptionsLeft(exempt, nil)...)
}

// staleCause blames a server's stale pods. It is zero unless restarting them would satisfy every caller.
func staleCause(f *facts.Facts, service object.Ref) Cause {
	pods := slices.DeleteFunc(f.StalePods(), func(pod webhook.StalePod) bool { return pod.Service != service })
	if len(pods) == 0 || slices.ContainsFunc(pods, func(pod webhook.StalePod) bool { return !pod.Alone || pod.Pod == "" }) {
		return Cause{}
	}
	cause := Mismatch(pods[0]).asCause()
	for _, pod := range pods[1:] {
		cause.Fix += " " + shellWord(pod.Pod)
	}
	return cause
}

func (f Finding) asCause() Cause { return Cause{f.Object + ": " + f.Message, f.Fix, Act} }
