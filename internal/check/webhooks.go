package check

import (
	"fmt"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

func cycles(a *plan.Analysis) (findings Findings) {
	for _, cycle := range a.Cycles {
		hook := "webhook " + cycle.Webhook.Name
		chain := strings.Join([]string{hook, cycle.Service.String(), cycle.Workload.String(), cycle.Needed.String(), hook}, " → ")
		finding := Finding{WebhookCycle, Note, cycle.Webhook.Configuration.String(), "it guards what its own server needs: " + chain,
			"if it ever deadlocks, run " + repairCommand(a)}
		if cycle.Deadlocked {
			finding.Severity, finding.Message = Warning, "deadlocked: "+chain
			finding.Fix = "installer apply breaks the cycle; to change nothing else, run " + repairCommand(a)
		}
		if a.Repairs {
			finding.Fix = "none; a repair breaks the cycle"
		}
		findings = append(findings, finding)
	}
	return findings
}

func repairCommand(a *plan.Analysis) string {
	if !a.History.IsEmpty() {
		return "installer repair " + a.Release.Name
	}
	if len(a.Release.Sources) == 0 {
		return "installer repair"
	}
	command := "installer repair"
	for _, source := range a.Release.Sources {
		command += " -f " + shellWord(source)
	}
	return command
}

func gates(a *plan.Analysis) (findings Findings) {
	for _, hook := range a.Snapshot.Webhooks {
		if hook.State() != webhook.Armed && a.Ownership.Owns(hook) {
			fix := "installer apply arms it once it answers"
			// An apply would take over what another tool has installed.
			if hook.State() == webhook.Exempt && a.Repairs {
				fix = "none; a repair lifts that once it answers"
			} else if hook.State() == webhook.Exempt && a.History.IsEmpty() {
				fix = repairCommand(a)
			}
			findings = append(findings, Finding{GateLeft, Warning, hook.Configuration.String(),
				fmt.Sprintf("an unfinished run left webhook %s %s", hook.Name, hook.State()), fix})
		}
	}
	for _, twin := range a.LeftTwins() {
		findings = append(findings, Finding{GateLeft, Note, object.RefOf(twin).String(),
			"an unfinished run left this twin, which guards nothing", "installer apply deletes it"})
	}
	return findings
}

func foreignWebhooks(a *plan.Analysis) (findings Findings) {
	for _, hook := range a.Foreign {
		if outage := a.Outage(hook); outage != "" {
			findings = append(findings, Finding{WebhookUnreachable, Warning, hook.Configuration.String(),
				fmt.Sprintf("%s guards a planned write and cannot answer (%s)", DescribeForeign(hook), outage), ForeignFix(hook)})
		}
	}
	return findings
}

// DescribeForeign names a webhook that is not the release's, and its owner.
func DescribeForeign(hook webhook.Webhook) string {
	if hook.Release != "" {
		return fmt.Sprintf("webhook %s of release %s", hook.Name, hook.Release)
	}
	return fmt.Sprintf("webhook %s, which is not this release's,", hook.Name)
}

// ForeignFix says how to get another's webhook going, since the installer never edits one.
func ForeignFix(hook webhook.Webhook) string {
	if hook.Release != "" {
		return "installer repair " + shellWord(hook.Release)
	}
	service, inCluster := hook.Service()
	if !inCluster {
		service = hook.Configuration
	}
	return "have its owner mend or remove it; start with kubectl describe " + kubectlName(service)
}
