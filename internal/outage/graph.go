// Package outage says what each server of a cluster needs before it can answer, which webhooks see those requests,
// and where that closes a cycle. A server is what runs behind a webhook, a conversion or an APIService. It is pure.
package outage

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Graph is a cluster, as far as its servers go. What it lacks is taken to be in nobody's way.
type Graph struct {
	Admission webhook.Admission
	Webhooks  []webhook.Webhook
	// Objects holds the servers' Services, workloads and accounts, the nodes' agents, and what issues certificates.
	Objects map[object.Ref]*object.Object
	// Shipped are the objects that a release's source names.
	Shipped []Shipped
	// Guesses means that there is no source, so that any ConfigMap beside a server may be one that it needs.
	Guesses bool

	Pods []corev1.Pod
	// Nodes is nil if they were not read.
	Nodes     []corev1.Node
	Endpoints map[object.Ref]health.Endpoints
	// Refusals holds for a workload what its controller was last told when it tried to make a pod.
	Refusals map[object.Ref]string
	// RoutesByEndpoints means that the API server may find pods by Endpoints objects, as before Kubernetes 1.34.
	RoutesByEndpoints bool
}

// Shipped is an object of a release.
type Shipped struct {
	Ref     object.Ref
	Object  *object.Object
	Missing bool
}

// IsDown says whether a webhook refuses all that it sees, because it cannot answer.
type IsDown func(webhook.Webhook) bool

// Workloads returns those that a Service selects.
func (g Graph) Workloads(service object.Ref) []*object.Object {
	return g.workloads(func(workload *object.Object) bool { return object.Selects(g.Objects[service], workload) })
}

func (g Graph) workloads(isWanted func(*object.Object) bool) (found []*object.Object) {
	for ref, o := range g.Objects {
		if (ref.KeepsPodsRunning() || ref.Is(object.Pod)) && isWanted(o) {
			found = append(found, o)
		}
	}
	slices.SortFunc(found, func(a, b *object.Object) int { return object.RefOf(a).Compare(object.RefOf(b)) })
	return found
}

// Needs returns the requests of others that must pass before a server can answer, in the order in which they are made.
func (g Graph) Needs(service object.Ref) (needs []Need) {
	for _, workload := range g.Workloads(service) {
		needs = append(needs, g.needsThrough(service, workload)...)
	}
	return needs
}

func (g Graph) needsThrough(service object.Ref, workload *object.Object) []Need {
	return slices.Concat(
		g.nodeNeeds(workload), g.agentNeeds(workload), g.issuerNeeds(service),
		g.podNeeds(workload), g.accountNeeds(workload, service.Namespace), g.endpointNeeds(service, workload))
}

// InTheWayOf returns the needs that a webhook sees among those of its own server, and of each server that its own waits for.
func (g Graph) InTheWayOf(hook webhook.Webhook, isDown IsDown) (seen []Need) {
	service, _ := hook.Service()
	for _, server := range g.Awaited(service, isDown) {
		for _, need := range g.Needs(server) {
			if !need.Met && need.MayBeSeenBy(hook) {
				seen = append(seen, need)
			}
		}
	}
	return seen
}

// Awaited returns a server, and each other one whose dead webhook may be in its way, directly or not.
func (g Graph) Awaited(service object.Ref, isDown IsDown) []object.Ref {
	servers, down := []object.Ref{service}, g.those(isDown)
	for n := 0; n < len(servers); n++ {
		needs := sync.OnceValue(func() []Need { return append(g.Needs(servers[n]), g.missing(servers[n], object.Ref{})...) })
		for _, hook := range down {
			other, inCluster := hook.Service()
			stops := func(need Need) bool { return need.MayBeMade() && need.MayBeSeenBy(hook) }
			if inCluster && !slices.Contains(servers, other) && slices.ContainsFunc(needs(), stops) {
				servers = append(servers, other)
			}
		}
	}
	return servers
}

// Refused returns the first request of others that a server is seen to wait for, and that a dead webhook refuses.
func (g Graph) Refused(service object.Ref, isDown IsDown) (Link, bool) {
	for _, link := range g.refusals(service, g.those(isDown)) {
		if link.Need.When != IfLost {
			return link, true
		}
	}
	return Link{}, false
}

func (g Graph) refusals(service object.Ref, down []webhook.Webhook) (links []Link) {
	for _, workload := range g.Workloads(service) {
		for _, need := range append(g.missing(service, object.RefOf(workload)), g.needsThrough(service, workload)...) {
			for _, hook := range down {
				if need.Outstanding && need.MayBeSeenBy(hook) {
					links = append(links, Link{Service: service, Workload: object.RefOf(workload), Need: need, Webhook: hook})
				}
			}
		}
	}
	return links
}

func (g Graph) those(isWanted func(webhook.Webhook) bool) []webhook.Webhook {
	return slices.DeleteFunc(slices.Clone(g.Webhooks), func(hook webhook.Webhook) bool { return !isWanted(hook) })
}

func (g Graph) podsOf(workload *object.Object) []corev1.Pod {
	return object.PodsOf(g.Pods, object.RefOf(workload))
}
