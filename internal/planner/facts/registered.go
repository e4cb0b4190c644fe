package facts

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// Some operators ship no webhook, and register theirs once they run. They may also remove them as they stop.

// Registered returns the release's live webhooks that it does not ship.
func (f *Facts) Registered() []webhook.Webhook {
	return slices.DeleteFunc(slices.Clone(f.Webhooks.Remaining), func(hook webhook.Webhook) bool {
		return slices.Contains(f.Webhooks.Webhooks, hook.ID)
	})
}

// HasUnrecordedWebhooks reports whether a server has registered webhooks, and the record knows of none.
func (f *Facts) HasUnrecordedWebhooks() bool {
	return !f.History.Guessed && slices.ContainsFunc(f.Registered(), func(hook webhook.Webhook) bool {
		return !slices.ContainsFunc(f.History.Registered, func(known record.Webhook) bool { return hook.Calls(known.Service) })
	})
}

// GoneWebhooks returns the registered webhooks that have gone with their server, while the release still means that to run.
func (f *Facts) GoneWebhooks() []record.Webhook {
	return slices.DeleteFunc(slices.Clone(f.History.Registered), func(known record.Webhook) bool {
		return !f.Snapshot.HasLost(known) || !f.keepsRunning(known.Service)
	})
}

// ExpectedWebhooks returns the registered webhooks that must be there after a run, unless their operator withdraws them.
func (f *Facts) ExpectedWebhooks() []record.Webhook {
	expected := f.GoneWebhooks()
	for _, hook := range f.Registered() {
		if known := record.WebhookOf(hook); f.keepsRunning(known.Service) {
			expected = append(expected, known)
		}
	}
	return expected
}

// keepsRunning reports whether the release ships a Service, and a workload behind it that is not at zero.
func (f *Facts) keepsRunning(service object.Ref) bool {
	return f.Target(service) != nil && slices.ContainsFunc(f.Targets, func(t *Target) bool {
		return t.Ref.KeepsPodsRunning() && object.Int(t.Object.Object, 1, "spec", "replicas") > 0 && object.Selects(f.Final(service), t.Final)
	})
}

// HasLost reports whether a webhook has gone with its server. One that a running operator has withdrawn is not lost.
func (s Snapshot) HasLost(known record.Webhook) bool {
	return !webhook.Has(s.Live[known.Configuration], known.Name) && (known.Missed || s.LacksEndpoints(known.Service))
}

// HasSilenced reports whether a webhook refuses all that it guards, or has gone with its server.
func (s Snapshot) HasSilenced(known record.Webhook) bool {
	hook, exists := webhook.Find(s.Live[known.Configuration], known.Name)
	// The old one is removed before its successor, under another name, has answered.
	hasDormantSuccessor := slices.ContainsFunc(s.Webhooks, func(other webhook.Webhook) bool {
		return other.Calls(known.Service) && other.State() == webhook.Dormant
	})
	return (exists && s.Blocks(hook)) || (!exists && hasDormantSuccessor) || s.HasLost(known)
}

// Answering returns the release's fail-closed webhooks that are in service, and not known to be down.
func (f *Facts) Answering() (answering []record.Webhook) {
	for _, hook := range f.Webhooks.Own {
		if hook.Blocks() && f.Snapshot.Outage(hook) == "" {
			answering = append(answering, record.WebhookOf(hook))
		}
	}
	return answering
}
