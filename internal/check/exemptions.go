package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/webhook"
)

// StrippedGate is the finding for a gate that was taken off a webhook during a run.
func StrippedGate(hook webhook.Webhook) Finding {
	return Finding{GateStripped, Warning, hook.Configuration.String(),
		"something rewrote webhook " + hook.Name + " without the installer's gate, so it was called for everyone before it was proven",
		"upgrade the operator that writes it; one built for Kubernetes 1.26 or older drops match conditions"}
}

// ExemptionsLeft gives the command that lifts each exemption. Connection holds kubectl's flags for the cluster.
func ExemptionsLeft(hooks []webhook.Webhook, connection []string) (findings Findings) {
	command := slices.Concat([]string{"kubectl"}, connection)
	for i, word := range command {
		command[i] = shellWord(word)
	}
	for _, hook := range hooks {
		// Both lists merge by name, so the patch touches nothing else and can be repeated.
		patch := fmt.Sprintf(`{"webhooks":[{"name":%q,"matchConditions":[{"name":%q,"$patch":"delete"}]}]}`,
			hook.Name, webhook.Name)
		findings = append(findings, Finding{GateLeft, Warning, hook.Configuration.String(),
			"the installer's writes are still exempt from webhook " + hook.Name,
			fmt.Sprintf("%s patch %s -p %s", strings.Join(command, " "), kubectlName(hook.Configuration), shellWord(patch))})
	}
	return findings
}
