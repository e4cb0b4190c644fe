package facts

import (
	"slices"

	"github.com/staged-installer/installer/internal/webhook"
)

// A webhook and its server may come with two releases, as Istio's do. The first holds nothing up, and the second proves it.

// withoutServerless sets apart the webhooks that pass the test, and whose Service is neither shipped nor there.
func (f *Facts) withoutServerless(w Webhooks, test func(webhook.Webhook) bool) Webhooks {
	w.Remaining = slices.DeleteFunc(slices.Clone(w.Remaining), func(hook webhook.Webhook) bool {
		service, _ := f.FinalWebhook(hook).Service()
		_, wasRead := f.Snapshot.Endpoints[service]
		lacks := wasRead && f.Snapshot.Live[service] == nil && f.Shipped(service) == nil && !f.Snapshot.Coming[service] && test(hook)
		if lacks {
			w.WithoutServer = append(w.WithoutServer, hook)
		}
		return lacks
	})
	return w
}

func isDormant(hook webhook.Webhook) bool { return !hook.InService() }

// blocksNobody is false for a webhook that refuses requests for lack of its Service. That is an outage.
func (f *Facts) blocksNobody(hook webhook.Webhook) bool {
	return isDormant(hook) || (!hook.FailsClosed() && !f.FinalWebhook(hook).FailsClosed())
}

func (f *Facts) withAwaiting(w Webhooks) Webhooks {
	for _, hook := range f.Snapshot.Webhooks {
		service, _ := hook.Service()
		t := f.Target(service)
		if t != nil && t.Owner == "" && hook.Release != "" && hook.State() == webhook.Dormant && !hook.Disabled() && !w.Uses(hook) {
			w.Awaiting, w.Remaining = append(w.Awaiting, hook), append(w.Remaining, hook)
		}
	}
	return w
}

// LacksServer reports whether a webhook is among those without one.
func (w Webhooks) LacksServer(hook webhook.Webhook) bool {
	return slices.ContainsFunc(w.WithoutServer, hook.Is)
}

// MayArm reports whether the release switches a webhook on once that has answered.
func (w Webhooks) MayArm(hook webhook.Webhook) bool {
	return w.Owns(hook) || slices.ContainsFunc(w.Awaiting, hook.Is)
}
