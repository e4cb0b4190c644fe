package report

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/webhook"
)

// namedWebhooks is the number of proven webhooks up to which a line names them.
const namedWebhooks = 4

// webhookVerdict is what the text says of a webhook.
type webhookVerdict struct {
	word   cell
	detail string
}

func verdictOf(hook webhook.Status) webhookVerdict {
	switch {
	case hook.State == webhook.Dormant:
		return webhookVerdict{cell{yellow, string(hook.State)}, "it blocks nobody; a later apply arms it once it answers"}
	case hook.State != webhook.Armed:
		return webhookVerdict{cell{yellow, string(hook.State)}, hook.Detail}
	case hook.Proof == webhook.Proven:
		return webhookVerdict{cell{green, string(hook.Proof)}, hook.Detail}
	case hook.Proof == webhook.Down:
		return webhookVerdict{cell{red, string(hook.Proof)}, hook.Detail}
	}
	return webhookVerdict{cell{yellow, string(hook.Proof)}, hook.Detail}
}

// printWebhooks gives webhooks of which the same is to be said one line.
func (p *Printer) printWebhooks(webhooks []webhook.Status) {
	var verdicts []webhookVerdict
	names := map[webhookVerdict][]string{}
	for _, hook := range webhooks {
		verdict := verdictOf(hook)
		if names[verdict] = append(names[verdict], hook.Name); len(names[verdict]) == 1 {
			verdicts = append(verdicts, verdict)
		}
	}
	var rows [][]cell
	for _, verdict := range verdicts {
		text := webhookList(names[verdict])
		if verdict.word.style == green && len(names[verdict]) > namedWebhooks {
			text = count(len(names[verdict]), "webhook")
		}
		if verdict.detail != "" {
			text += ": " + p.redactor.Redact(verdict.detail)
		}
		rows = append(rows, []cell{verdict.word, {plain, text}})
	}
	p.table("  ", rows)
}

func webhookList(names []string) string {
	listed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == webhook.Conversion })
	if conversions := len(names) - len(listed); conversions > 0 {
		listed = append(listed, "conversion of "+count(conversions, "CRD"))
	}
	if len(names) == 1 {
		return "webhook " + listed[0]
	}
	return "webhooks " + strings.Join(slices.Compact(listed), ", ")
}
