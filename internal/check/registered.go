package check

import (
	"fmt"
	"time"

	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
)

// WebhookIsGone is the finding for a webhook that was proven, and that has gone with its server.
func WebhookIsGone(release string, hook record.Webhook) Finding {
	return Finding{WebhookGone, Warning, hook.Configuration.String(),
		fmt.Sprintf("webhook %s was proven, and has gone with the pods behind %s, so what it guarded passes unchecked", hook.Name, hook.Service),
		"installer repair " + shellWord(release)}
}

func goneWebhooks(f *facts.Facts) (findings Findings) {
	for _, hook := range f.GoneWebhooks() {
		findings = append(findings, WebhookIsGone(f.Release.Name, hook))
	}
	return findings
}

// NotRegisteredAgain is the finding for Ready pods that have registered none of their earlier webhooks.
func NotRegisteredAgain(expected []record.Webhook, waited time.Duration) Finding {
	var names []string
	for _, hook := range expected {
		names = append(names, hook.Name)
	}
	return Finding{NotChecked, Warning, expected[0].Service.String(),
		fmt.Sprintf("its pods have registered no webhook within %s of being Ready, so what these guarded passes unchecked: %s", waited, abridged(names)),
		"read the pods' logs, unless this version does without them"}
}

// NoneRegistered is the finding for a first install whose pods have the right to register webhooks, and have not used it.
func NoneRegistered(waited time.Duration) Finding {
	return Finding{NotChecked, Warning, "", fmt.Sprintf("the pods may register webhooks, and none has come within %s of their being Ready", waited),
		"if they should have some, read their logs, and apply again to prove them"}
}
