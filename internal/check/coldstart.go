package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/webhook"
)

// coldStart finds the cycles that would keep servers down if all pods stopped.
func coldStart(graph outage.Graph) (findings Findings) {
	for _, deadlock := range graph.ColdStart().Deadlocks {
		findings = append(findings, deadlockFinding(deadlock, "if all pods stop"))
	}
	return findings
}

// closedCycles warns of those that a run brings about. One that the release is in already is a note.
func closedCycles(a *planner.Analysis) (findings Findings) {
	after := a.GraphAfter().ColdStart()
	if len(after.Down) == 0 {
		return nil
	}
	before := a.GraphNow().ColdStart()
	for _, deadlock := range after.Deadlocks {
		switch {
		case slices.ContainsFunc(deadlock.Links, func(link outage.Link) bool { return !slices.Contains(before.Down, link.Service) }):
			findings = append(findings, deadlockFinding(deadlock, "after this change, if all pods stop"))
		case slices.ContainsFunc(deadlock.Links, func(link outage.Link) bool { return a.Webhooks.Uses(link.Webhook) }):
			finding := deadlockFinding(deadlock, "if all pods stop")
			finding.Severity = Note
			findings = append(findings, finding)
		}
	}
	return findings
}

func deadlockFinding(deadlock outage.Deadlock, when string) Finding {
	var servers, commands []string
	for _, service := range deadlock.Down {
		servers = append(servers, service.String())
	}
	for _, opening := range deadlock.Openings {
		commands = append(commands, openingCommand(opening))
	}
	return Finding{ColdStartDeadlock, Warning, deadlock.Webhook().Configuration.String(),
		fmt.Sprintf("%s, %s cannot come back: %s", when, strings.Join(servers, ", "), deadlock.Cycle),
		"make this change, also in the webhook's source:\n" + strings.Join(commands, "\n")}
}

// openingCommand adds a match condition. Both lists merge by name, so the patch touches nothing else, and can be repeated.
func openingCommand(opening outage.Opening) string {
	name := "lets-servers-start"
	if opening.Namespace != "" {
		name = opening.Namespace + "/" + name
	}
	condition, _ := json.Marshal(webhook.Skipping(opening.Namespace, opening.Resources)) // A text always encodes.
	patch := fmt.Sprintf(`{"webhooks":[{"name":%q,"matchConditions":[{"name":%q,"expression":%s}]}]}`,
		opening.Webhook.Name, name+"."+opening.Resources[0], strings.ReplaceAll(string(condition), `\u0026`, "&"))
	return "kubectl patch " + kubectlName(opening.Webhook.Configuration) + " -p " + shellWord(patch)
}

// guardedWatchdogs finds a watchdog that could not start during the very outage that it is there for.
func guardedWatchdogs(graph outage.Graph, workloads []*object.Object) (findings Findings) {
	for _, workload := range workloads {
		set := object.PodLabels(workload)
		if set["app.kubernetes.io/name"] != "staged-installer" || set["app.kubernetes.io/component"] != "watchdog" {
			continue
		}
		for _, link := range graph.GuardsOfStart(workload) {
			findings = append(findings, Finding{WatchdogGuarded, Warning, link.Workload.String(),
				fmt.Sprintf("while webhook %s is down, it refuses to %s, so the watchdog could not start", link.Webhook.Name, link.Need),
				"leave the namespace " + workload.GetNamespace() + " out of that webhook, or also run installer watchdog outside the cluster"})
		}
	}
	return findings
}
