package record

import (
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Webhook names an admission webhook, and the Service that it calls.
type Webhook struct {
	Configuration object.Ref `json:"configuration"`
	Name          string     `json:"name"`
	// Service is zero for a webhook that calls a URL.
	Service object.Ref `json:"service,omitzero"`
	// Missed means that it has gone with its server, and that the server is back without it.
	Missed bool `json:"missed,omitempty"`
}

// WebhookOf returns how a record names a webhook.
func WebhookOf(hook webhook.Webhook) Webhook {
	service, _ := hook.Service()
	return Webhook{Configuration: hook.Configuration, Name: hook.Name, Service: service}
}
