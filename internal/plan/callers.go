package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Callers tells which webhooks and APIServices an uninstall must remove, whoever has made them.
type Callers struct {
	Release string `json:"release"`
	// Services are those that go.
	Services []object.Ref `json:"services,omitempty"`
	// Kept are the configurations and APIServices that other releases use.
	Kept []object.Ref `json:"kept,omitempty"`
}

// In returns what must go of a live object: all of it, some of its webhooks, or nothing.
func (c *Callers) In(live *object.Object) (whole bool, webhooks []webhook.Webhook) {
	ref := object.RefOf(live)
	if !ref.IsCaller() || safety.IsOthers(live, c.Release) || slices.Contains(c.Kept, ref) || safety.IsPinned(live) {
		return false, nil
	}
	if service, _, calls := webhook.CalledService(live); calls {
		return slices.Contains(c.Services, service), nil
	}
	all := webhook.Webhooks(live)
	for _, hook := range all {
		if slices.ContainsFunc(c.Services, hook.Calls) {
			webhooks = append(webhooks, hook)
		}
	}
	if len(all) > 0 && len(webhooks) == len(all) {
		return true, nil
	}
	return false, webhooks
}
