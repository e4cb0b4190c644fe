package order

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// DependsOnDryRun reports whether the server's answer to a dry-run may change how or when an object is written.
// That is so for an update, and for a create that another object may be in the way of.
func (o *Order) DependsOnDryRun(t *Target) bool {
	if t.Ref.Is(object.CRD, object.Job) || t.Ref.IsWebhookConfiguration() {
		return false // These kinds have rules of their own.
	}
	return t.Updates() || (t.Action == plan.Create && t.Live == nil && (o.IsContested(t) || o.SchemaMayChange(t)))
}

// GetsNewCRD reports whether the run changes the CRD of a target's kind, so that the server cannot check the target before.
func (o *Order) GetsNewCRD(t *Target) bool {
	crd := o.CRDOf(t.Resource)
	return crd != nil && crd.Action != ""
}

// DryRunIsBlocked reports whether a dry-run of the write must wait for the run: for the new schema of its kind,
// or for an exemption from a silent webhook.
func (o *Order) DryRunIsBlocked(t *Target) bool {
	return o.GetsNewCRD(t) || slices.ContainsFunc(o.Webhooks.Own, func(hook webhook.Webhook) bool {
		return o.Snapshot.Blocks(hook) && hook.State() == webhook.Armed && o.Guards(hook, t.Target)
	})
}
