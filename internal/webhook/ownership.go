package webhook

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// Ownership tells a release's webhooks from all others, also those that its pods register at run time.
type Ownership struct {
	Release string `json:"release,omitempty"`
	// Services are those that the release ships or has shipped.
	Services []object.Ref `json:"services,omitempty"`
	// Webhooks are those that the release ships or has written.
	Webhooks []ID `json:"webhooks,omitempty"`
	// Arriving are the configurations that move here, and may still have another release's label.
	Arriving []object.Ref `json:"arriving,omitempty"`
	// Partners are the other releases whose servers the same repair cures, and whose locks it holds.
	Partners []string `json:"partners,omitempty"`
}

// Owns reports whether a webhook is the release's: it ships it, or a Service that it calls.
func (o Ownership) Owns(hook Webhook) bool {
	isOthers := hook.Release != "" && hook.Release != o.Release && !slices.Contains(o.Partners, hook.Release)
	if isOthers && !slices.Contains(o.Arriving, hook.Configuration) {
		return false
	}
	return slices.Contains(o.Webhooks, hook.ID) || slices.ContainsFunc(o.Services, hook.Calls)
}
