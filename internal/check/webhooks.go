package check

import (
	"fmt"
	"strings"

	"github.com/staged-installer/installer/internal/gate"
	"github.com/staged-installer/installer/internal/plan"
)

func cycles(p *plan.Plan) (findings Findings) {
	for _, cycle := range p.Cycles {
		webhook := "webhook " + cycle.Webhook.Name
		chain := strings.Join([]string{webhook, cycle.Service.String(), cycle.Workload.String(), cycle.Needed.String(), webhook}, " → ")
		finding := Finding{WebhookCycle, Note, cycle.Webhook.Configuration.String(), "it guards what its own server needs: " + chain,
			"if it ever deadlocks, run " + repairCommand(p)}
		if cycle.Deadlocked {
			finding.Severity, finding.Message = Warning, "deadlocked: "+chain
			finding.Fix = "installer apply breaks the cycle; to change nothing else, run " + repairCommand(p)
		}
		findings = append(findings, finding)
	}
	return findings
}

func repairCommand(p *plan.Plan) string {
	if len(p.History.Inventory) > 0 {
		return "installer repair " + p.Release.Name
	}
	if p.Options.Mode == plan.Examine {
		return "installer repair -f FILE, with the installed release's manifest"
	}
	command := "installer repair"
	for _, source := range p.Release.Sources {
		command += " -f " + shellWord(source)
	}
	return command
}

func gates(p *plan.Plan) (findings Findings) {
	for _, webhook := range p.Snapshot.Webhooks {
		if webhook.State() != gate.Armed && p.Owns(webhook) {
			findings = append(findings, Finding{GateLeft, Warning, webhook.Configuration.String(),
				fmt.Sprintf("an unfinished run left webhook %s %s", webhook.Name, webhook.State()),
				"installer apply arms it once it answers"})
		}
	}
	return findings
}

func foreignWebhooks(p *plan.Plan) (findings Findings) {
	for _, webhook := range p.Foreign {
		if outage := p.Outage(webhook); outage != "" {
			findings = append(findings, Finding{WebhookUnreachable, Warning, webhook.Configuration.String(),
				fmt.Sprintf("%s guards a planned write and cannot answer (%s)", DescribeForeign(webhook), outage), ForeignFix(webhook)})
		}
	}
	return findings
}

// DescribeForeign names a webhook that is not the release's, and its owner.
func DescribeForeign(webhook gate.Webhook) string {
	if webhook.Release != "" {
		return fmt.Sprintf("webhook %s of release %s", webhook.Name, webhook.Release)
	}
	return fmt.Sprintf("webhook %s, which is not this release's,", webhook.Name)
}

// ForeignFix says how to get another's webhook going, since the installer never edits one.
func ForeignFix(webhook gate.Webhook) string {
	if webhook.Release != "" {
		return "installer repair " + shellWord(webhook.Release)
	}
	service, inCluster := webhook.Service()
	if !inCluster {
		service = webhook.Configuration
	}
	return "have its owner mend or remove it; start with kubectl describe " + kubectlName(service)
}
