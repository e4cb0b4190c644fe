package outage

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Link is a webhook that sees a request which a server needs.
type Link struct {
	Service, Workload object.Ref
	Need              Need
	Webhook           webhook.Webhook
}

// Cycle is links that close. The webhook of each calls the server of the next, and that of the last calls the first.
type Cycle struct {
	Links []Link
	// Deadlocked means that its webhooks are down now, and that its servers wait for just these requests.
	Deadlocked bool
}

// Webhook returns the one with which the cycle starts and ends.
func (c Cycle) Webhook() webhook.Webhook { return c.Links[len(c.Links)-1].Webhook }

// String draws the cycle.
func (c Cycle) String() string {
	parts := []string{"webhook " + c.Webhook().Name}
	for _, link := range c.Links {
		parts = append(parts, link.Service.String(), link.Workload.String())
		if link.Need.For != link.Workload {
			parts = append(parts, link.Need.For.String())
		}
		parts = append(parts, link.Need.Object.String(), "webhook "+link.Webhook.Name)
	}
	return strings.Join(parts, " → ")
}

// CycleOf returns the deadlock that a webhook is in, or else a shipped object of its own server that it guards.
func (g Graph) CycleOf(hook webhook.Webhook, isDown IsDown) (Cycle, bool) {
	service, inCluster := hook.Service()
	if !inCluster || !hook.FailsClosed() {
		return Cycle{}, false
	}
	if isDown(hook) {
		if links := g.pathTo(hook, service, g.those(isDown), map[object.Ref]bool{}); links != nil {
			return Cycle{Links: links, Deadlocked: true}, true
		}
	}
	for _, workload := range g.Workloads(service) {
		for need := range g.objectNeeds(service, object.RefOf(workload)) {
			if need.MayBeSeenBy(hook) {
				return Cycle{Links: []Link{{Service: service, Workload: object.RefOf(workload), Need: need, Webhook: hook}}}, true
			}
		}
	}
	return Cycle{}, false
}

// pathTo follows refused requests from a server until the webhook refuses one.
func (g Graph) pathTo(hook webhook.Webhook, service object.Ref, down []webhook.Webhook, visited map[object.Ref]bool) []Link {
	visited[service] = true
	links := g.refusals(service, down)
	if at := slices.IndexFunc(links, func(link Link) bool { return link.Webhook.Is(hook) }); at >= 0 {
		return links[at : at+1]
	}
	for _, link := range links {
		if next, inCluster := link.Webhook.Service(); inCluster && !visited[next] {
			if rest := g.pathTo(hook, next, down, visited); rest != nil {
				return append([]Link{link}, rest...)
			}
		}
	}
	return nil
}
