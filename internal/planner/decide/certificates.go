package decide

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// withNewCertificates rolls the pods that may read their certificate only at start, and that the run would not replace anyway.
func withNewCertificates(f *facts.Facts, targets []*Target, before Rollouts) Rollouts {
	r := Rollouts{Servers: slices.Clone(before.Servers), Workloads: maps.Clone(before.Workloads)}
	for n, server := range r.Servers {
		if !getsNewCA(f, targets, server.Service) && !mountsRenewal(f, targets, server) {
			continue
		}
		for _, ref := range server.Workloads {
			if t := facts.Find(f, targets, ref); ref.KeepsPodsRunning() && t.Sharing == Own && !t.GetsNewPods() {
				rollout := r.Workloads[ref]
				// The value names the change of revision, so a run that follows a killed one does not roll the pods again.
				rollout.Certificate = object.DigestOfAll([]string{"from " + f.History.Installed, "to " + f.Digest})[:16]
				r.Workloads[ref], r.Servers[n].Changing = rollout, true
			}
		}
	}
	return r
}

// getsNewCA reports whether the callers of a server get another CA, while its certificate may change too.
func getsNewCA(f *facts.Facts, targets []*Target, service object.Ref) bool {
	// Released is false where someone has only edited a caBundle.
	swapped, released := false, false
	for _, t := range targets {
		if slices.ContainsFunc(t.Swaps, func(s Swap) bool { return s.Service == service }) {
			swapped, released = true, released || t.Entry.Digest != t.Digest
		}
	}
	if hasSuccessorWithNewCA(f, service) {
		swapped, released = true, true
	}
	return swapped && slices.ContainsFunc(targets, func(t *Target) bool {
		// An unfinished run may have written it.
		if t.Ref.Namespace != service.Namespace || (!t.Writes() && !f.History.Unsettled) {
			return false
		}
		// A certificate may be in any format, such as a key store.
		return (released && t.Ref.HasKeys()) || (t.Ref.Is(object.Secret) &&
			slices.ContainsFunc(slices.Collect(maps.Values(object.StringMap(t.Object.Object, "data"))), webhook.ValidCA))
	})
}

// hasSuccessorWithNewCA covers a new CA that comes with a renamed webhook.
func hasSuccessorWithNewCA(f *facts.Facts, service object.Ref) bool {
	return slices.ContainsFunc(f.Webhooks.Dropped, func(old webhook.Webhook) bool {
		return old.Calls(service) && !old.LacksCA() && slices.ContainsFunc(f.Webhooks.Remaining, func(hook webhook.Webhook) bool {
			return !hook.InService() && hook.Calls(service) && !hook.LacksCA() && hook.CABundle() != old.CABundle()
		})
	})
}

// mountsRenewal covers a certificate that is new while its CA is not.
func mountsRenewal(f *facts.Facts, targets []*Target, server plan.Server) bool {
	return slices.ContainsFunc(server.Workloads, func(ref object.Ref) bool {
		t := f.Target(ref)
		// A killed run may have rolled the pods by their template already.
		if t.Previous != nil && !object.Matches(object.PodTemplate(t.Object), object.PodTemplate(t.Previous)) {
			return false
		}
		return slices.ContainsFunc(object.Mounts(t.Object), func(mount object.Ref) bool { return renewsCertificate(facts.Find(f, targets, mount)) })
	})
}

// renewsCertificate reports whether a Secret, which may be nil, has a certificate in place of the last revision's.
func renewsCertificate(secret *Target) bool {
	if secret == nil || secret.Previous == nil || !secret.Ref.Is(object.Secret) {
		return false
	}
	data := object.StringMap(secret.Object.Object, "data")
	for key := range data {
		edited := slices.ContainsFunc(secret.Write.Edits, func(edit record.Edit) bool { return edit.Key == key })
		if before := object.String(secret.Previous.Object, "data", key); before != data[key] && !edited &&
			webhook.ValidCA(before) && webhook.ValidCA(data[key]) {
			return true
		}
	}
	return false
}
