package check

import (
	"fmt"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

func cycles(all []outage.Cycle, cures advice) (findings Findings) {
	for _, cycle := range all {
		finding := Finding{WebhookCycle, Note, cycle.Webhook().Configuration.String(), "it guards what its own server needs: " + cycle.String(), cures.cycle}
		if cycle.Deadlocked {
			finding.Severity, finding.Message, finding.Fix = Warning, "deadlocked: "+cycle.String(), cures.deadlock
		}
		findings = append(findings, finding)
	}
	return findings
}

func gates(f *facts.Facts, cures advice) (findings Findings) {
	for _, hook := range f.Snapshot.Webhooks {
		if hook.State() != webhook.Armed && f.Webhooks.Owns(hook) && !f.Webhooks.LacksServer(hook) {
			fix := armedByApply
			if hook.State() == webhook.Exempt {
				fix = cures.exemption
			}
			findings = append(findings, Finding{GateLeft, Warning, hook.Configuration.String(),
				fmt.Sprintf("an unfinished run left webhook %s %s", hook.Name, hook.State()), fix})
		}
	}
	for _, twin := range f.LeftTwins() {
		findings = append(findings, Finding{GateLeft, Note, object.RefOf(twin).String(),
			"an unfinished run left this twin, which guards nothing", "installer apply deletes it"})
	}
	return findings
}

func withoutServer(f *facts.Facts) (findings Findings) {
	for _, hook := range f.Webhooks.WithoutServer {
		final, until := f.FinalWebhook(hook), "checks nothing"
		if final.FailsClosed() {
			until = "stays dormant"
		}
		service, _ := final.Service()
		findings = append(findings, Finding{WebhookWithoutServer, Warning, hook.Configuration.String(),
			fmt.Sprintf("webhook %s calls %s, which is neither shipped nor there, and %s until it is", hook.Name, service, until),
			"apply the release that brings that Service; if none does, check the source"})
	}
	return findings
}

func foreignWebhooks(a *planner.Analysis) (findings Findings) {
	for _, hook := range a.ForeignWebhooks() {
		if outage := a.Snapshot.Outage(hook); outage != "" {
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

// gateRoom finds the webhooks that cannot have a gate. A new one needs it at once, and any other only in an outage.
func gateRoom(f *facts.Facts) (findings Findings) {
	for _, hook := range f.Webhooks.Remaining {
		if !f.FinalWebhook(hook).LacksRoomForGate() {
			continue
		}
		finding := Finding{InvalidObject, Warning, hook.Configuration.String(),
			fmt.Sprintf("webhook %s has all the %d match conditions that Kubernetes takes, and the installer's gate needs one place",
				hook.Name, webhook.MaxConditions), "join two of its conditions into one with &&"}
		if hook.State() != webhook.Armed {
			finding.Severity = Error
		}
		findings = append(findings, finding)
	}
	return findings
}
