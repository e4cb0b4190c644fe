package plan

import (
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Outage says why a live webhook cannot answer, or returns "".
func (a *Analysis) Outage(hook webhook.Webhook) string {
	service, _ := hook.Service()
	if a.Snapshot.LacksEndpoints(service) {
		return string(webhook.NoEndpoints)
	}
	if answer := a.Snapshot.Answers[hook.ID]; answer.Proof == webhook.Down {
		return string(webhook.FaultOf(answer.Detail))
	}
	return ""
}

func (a *Analysis) blocksNow(hook webhook.Webhook) bool { return hook.Blocks() && a.Outage(hook) != "" }

// Problems lists why the release, as the snapshot shows it, is not known to be usable.
func (a *Analysis) Problems() (problems []string) {
	for _, t := range a.Targets {
		for _, problem := range problemsOf(t, a.Snapshot) {
			problems = append(problems, fmt.Sprintf("%s: %s", t.Ref, problem))
		}
	}
	for _, server := range a.Servers {
		if a.Snapshot.LacksEndpoints(server.Service) {
			problems = append(problems, fmt.Sprintf("%s: no ready endpoints", server.Service))
		} else if server.Changing {
			problems = append(problems, fmt.Sprintf("%s: old pods may still answer", server.Service))
		}
	}
	for _, stale := range a.StalePods() {
		problems = append(problems, fmt.Sprintf("%s: certificate-mismatch: %s", stale.Ref(), stale.Failure))
	}
	for _, hook := range a.Remaining {
		if outage := a.Outage(hook); outage != "" {
			problems = append(problems, fmt.Sprintf("webhook %s: %s", hook.Name, outage))
		} else if hook.State() != webhook.Armed {
			problems = append(problems, fmt.Sprintf("webhook %s: left %s", hook.Name, hook.State()))
		}
	}
	return problems
}

func problemsOf(t *Target, snapshot Snapshot) (problems []string) {
	if t.awaited && health.HasStatus(t.Ref) && (!t.Ref.Is(object.Job) || t.AwaitJob) {
		problems = append(problems, health.Of(t.Live).Reason)
	}
	if t.awaited {
		problems = append(problems, health.Unfilled(t.Live, t.Rules.Filled))
	}
	if health.LacksConversionCA(t.Live) {
		problems = append(problems, "its conversion webhook has no CA")
	}
	if answer := snapshot.Answers[webhook.ID{Configuration: t.Ref}]; answer.Proof == webhook.Down {
		fault := webhook.FaultOf(answer.Detail)
		problems = append(problems, fmt.Sprintf("its conversion webhook does not answer (%s)", fault))
	}
	return slices.DeleteFunc(problems, func(problem string) bool { return problem == "" })
}

// WebhookStatuses describes the release's webhooks as the snapshot shows them.
func (a *Analysis) WebhookStatuses() (statuses []webhook.Status) {
	for _, hook := range a.Snapshot.Webhooks {
		if !a.Uses(hook) {
			continue
		}
		answer := a.Snapshot.Answers[hook.ID]
		if outage := a.Outage(hook); outage != "" {
			answer = webhook.Answer{Proof: webhook.Down, Detail: outage}
		}
		statuses = append(statuses, hook.Status(answer))
	}
	slices.SortFunc(statuses, webhook.Status.Compare)
	return statuses
}
