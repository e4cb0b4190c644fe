package order

import (
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// Problems lists why the release, as the snapshot shows it, is not known to be usable.
func (o *Order) Problems() (problems []string) {
	for _, t := range o.Targets {
		for _, problem := range problemsOf(t, o.Snapshot) {
			problems = append(problems, fmt.Sprintf("%s: %s", t.Ref, problem))
		}
	}
	for _, server := range o.Rollouts.Servers {
		if o.Snapshot.LacksEndpoints(server.Service) {
			problems = append(problems, fmt.Sprintf("%s: no ready endpoints", server.Service))
		} else if server.Changing {
			problems = append(problems, fmt.Sprintf("%s: old pods may still answer", server.Service))
		}
	}
	for _, gone := range o.GoneWebhooks() {
		problems = append(problems, fmt.Sprintf("webhook %s: gone with its server", gone.Name))
	}
	for _, stale := range o.StalePods() {
		problems = append(problems, fmt.Sprintf("%s: certificate-mismatch: %s", stale.Ref(), stale.Failure))
	}
	for _, hook := range o.Webhooks.Remaining {
		if outage := o.Snapshot.Outage(hook); outage != "" {
			problems = append(problems, fmt.Sprintf("webhook %s: %s", hook.Name, outage))
		} else if hook.State() != webhook.Armed {
			problems = append(problems, fmt.Sprintf("webhook %s: left %s", hook.Name, hook.State()))
		}
	}
	return object.Unique(problems)
}

func problemsOf(t *Target, snapshot facts.Snapshot) (problems []string) {
	if t.Awaited && health.HasStatus(t.Ref) && (!t.Ref.Is(object.Job) || t.AwaitJob) {
		problems = append(problems, health.Of(t.Live).Reason)
	}
	if t.Awaited {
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
