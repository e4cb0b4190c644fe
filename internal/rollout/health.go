package rollout

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// Problems lists why the release in a plan's snapshot is not known to be usable.
func Problems(p *plan.Plan) []string {
	var problems []string
	for _, t := range p.Targets {
		checked := p.Options.Mode == plan.Install && cluster.HasReadiness(t.Ref) && (!t.Ref.Is(object.Job) || t.AwaitJob)
		if why := cluster.NotReady(t.Live); checked && why != "" {
			problems = append(problems, fmt.Sprintf("%s: %s", t.Ref, why))
		}
		if why := unfilled(t, t.Live); why != "" && p.Options.Mode == plan.Install {
			problems = append(problems, fmt.Sprintf("%s: %s", t.Ref, why))
		}
		if t.Live != nil && lacksConversionCA(t.Live) {
			problems = append(problems, fmt.Sprintf("%s: its conversion webhook has no CA", t.Ref))
		}
		if answer := p.Snapshot.Answers[webhook.ID{Configuration: t.Ref}]; answer.Proof == webhook.Down {
			problems = append(problems, fmt.Sprintf("%s: its conversion webhook does not answer (%s)", t.Ref, webhook.FaultOf(answer.Detail)))
		}
	}
	for _, server := range p.Servers {
		if endpoints, known := p.Snapshot.Endpoints[server.Service]; known && endpoints.Ready() == 0 {
			problems = append(problems, fmt.Sprintf("%s: no ready endpoints", server.Service))
		} else if server.Changing {
			problems = append(problems, fmt.Sprintf("%s: old pods may still answer", server.Service))
		}
	}
	for _, hook := range p.RemainingWebhooks() {
		if outage := p.Outage(hook); outage != "" {
			problems = append(problems, fmt.Sprintf("webhook %s: %s", hook.Name, outage))
		} else if hook.State() != webhook.Armed {
			problems = append(problems, fmt.Sprintf("webhook %s: left %s", hook.Name, hook.State()))
		}
	}
	return problems
}

func lacksConversionCA(o *object.Object) bool {
	_, _, converts := webhook.CalledService(o)
	return converts && object.KindOf(o) == object.CRD &&
		object.String(o.Object, "spec", "conversion", "webhook", "clientConfig", "caBundle") == ""
}

// WebhookStatuses describes the release's webhooks as a plan's snapshot shows them.
func WebhookStatuses(p *plan.Plan) []apply.WebhookStatus {
	var statuses []apply.WebhookStatus
	for _, hook := range p.Snapshot.Webhooks {
		if !p.Owns(hook) {
			continue
		}
		answer := p.Snapshot.Answers[hook.ID]
		if outage := p.Outage(hook); outage != "" {
			answer = webhook.Answer{Proof: webhook.Down, Detail: outage}
		}
		statuses = append(statuses, statusOf(hook, answer))
	}
	slices.SortFunc(statuses, compareStatuses)
	return statuses
}

func statusOf(hook webhook.Webhook, answer webhook.Answer) apply.WebhookStatus {
	if hook.Disabled() {
		answer = webhook.Answer{Proof: webhook.Disabled, Detail: "the config switches it off"}
	}
	return apply.WebhookStatus{Name: hook.Name, Object: hook.Configuration.String(), State: hook.State(), Proof: answer.Proof, Detail: answer.Detail}
}

func compareStatuses(a, b apply.WebhookStatus) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Object, b.Object))
}

// setStatus puts a webhook into the result, in place of what an earlier look found.
func (p *pass) setStatus(status apply.WebhookStatus) {
	p.mu.Lock()
	defer p.mu.Unlock()
	others := slices.DeleteFunc(p.result.Webhooks, func(known apply.WebhookStatus) bool { return compareStatuses(known, status) == 0 })
	p.result.Webhooks = append(others, status)
}
