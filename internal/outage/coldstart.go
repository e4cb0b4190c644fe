package outage

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// ColdStart is what would follow if all pods stopped.
type ColdStart struct {
	// Down holds the Services of the servers that would not come back.
	Down []object.Ref
	// Deadlocks are the cycles behind that. With all their openings, every server comes back.
	Deadlocks []Deadlock
}

// Deadlock is a cycle that the loss of pods alone closes.
type Deadlock struct {
	Cycle
	// Down holds the Services of its own servers, and of those that wait for them.
	Down []object.Ref
	// Openings cut it at the link where the fewest webhooks must change.
	Openings []Opening
}

// Opening is some resources of a namespace, which a webhook must skip.
type Opening struct {
	Webhook   webhook.Webhook
	Namespace string
	Resources []string
}

// MayStopAStart reports whether a webhook has a rule for a request that some pod needs at every start.
func MayStopAStart(hook webhook.Webhook) bool {
	service, workload := &object.Object{}, &object.Object{}
	service.SetGroupVersionKind(object.Service.WithVersion("v1"))
	workload.SetGroupVersionKind(object.StatefulSet.WithVersion("v1"))
	service.SetNamespace("any")
	workload.SetNamespace("any")
	g := Graph{Objects: map[object.Ref]*object.Object{object.RefOf(service): service}, RoutesByEndpoints: true}
	return hook.FailsClosed() && !hook.Disabled() && slices.ContainsFunc(g.needsThrough(object.RefOf(service), workload), func(need Need) bool {
		return need.When == AtEveryStart && hook.HasRuleFor(need.samples[0].Request)
	})
}

// starts holds for each server the ways to start it: for each of its workloads, the links that it must get past.
type starts map[object.Ref][][]Link

// ColdStart finds the cycles that are sure to close. A server that is not known is taken to come back.
func (g Graph) ColdStart() ColdStart {
	ways := g.starts()
	forecast := ColdStart{Down: ways.stuck()}
	for stuck := forecast.Down; len(stuck) > 0; stuck = ways.stuck() {
		cycle := ways.cycleAmong(stuck)
		cut := slices.MinFunc(cycle.Links, func(a, b Link) int { return len(ways.openings(a)) - len(ways.openings(b)) })
		forecast.Deadlocks = append(forecast.Deadlocks, Deadlock{cycle, ways.behind(cycle, stuck), ways.openings(cut)})
		for n, links := range ways[cut.Service] {
			ways[cut.Service][n] = slices.DeleteFunc(links, cut.isParallel)
		}
	}
	return forecast
}

func (g Graph) guardsOfStarts() []webhook.Webhook {
	return g.those(func(hook webhook.Webhook) bool { return hook.Blocks() && MayStopAStart(hook) })
}

func (g Graph) starts() starts {
	ways, guards := starts{}, g.guardsOfStarts()
	for _, hook := range g.Webhooks {
		service, _ := hook.Service()
		if _, known := ways[service]; known || len(guards) == 0 {
			continue
		}
		for _, workload := range g.Workloads(service) {
			if wantsPods(workload) {
				ways[service] = append(ways[service], linksOf(service, workload, g.needsThrough(service, workload), guards))
			}
		}
	}
	return ways
}

func linksOf(service object.Ref, workload *object.Object, needs []Need, guards []webhook.Webhook) (links []Link) {
	for _, need := range needs {
		for _, hook := range guards {
			if need.When == AtEveryStart && need.IsSeenBy(hook) {
				links = append(links, Link{Service: service, Workload: object.RefOf(workload), Need: need, Webhook: hook})
			}
		}
	}
	return links
}

// GuardsOfStart returns the webhooks that keep a workload from starting while they are down, each with the first such request.
func (g Graph) GuardsOfStart(workload *object.Object) (links []Link) {
	for _, hook := range g.guardsOfStarts() {
		if seen := linksOf(object.Ref{}, workload, g.podNeeds(workload), []webhook.Webhook{hook}); len(seen) > 0 {
			links = append(links, seen[0])
		}
	}
	return links
}

// blocker returns the Service of the link's webhook.
func (l Link) blocker() object.Ref {
	service, _ := l.Webhook.Service()
	return service
}

// isParallel reports whether two links join the same two servers.
func (l Link) isParallel(other Link) bool {
	return l.Service == other.Service && l.blocker() == other.blocker()
}

// stuck starts servers until no other can start, and returns the rest.
func (s starts) stuck() []object.Ref {
	down := object.SortedRefs(s)
	isBlocked := func(link Link) bool { return slices.Contains(down, link.blocker()) }
	isFree := func(links []Link) bool { return !slices.ContainsFunc(links, isBlocked) }
	for {
		at := slices.IndexFunc(down, func(service object.Ref) bool { return slices.ContainsFunc(s[service], isFree) })
		if at < 0 {
			return down
		}
		down = slices.Delete(down, at, at+1)
	}
}

// cycleAmong walks from one stuck server to another until it meets one again.
func (s starts) cycleAmong(stuck []object.Ref) Cycle {
	var path []Link
	for service := stuck[0]; ; service = path[len(path)-1].blocker() {
		if at := slices.IndexFunc(path, func(link Link) bool { return link.Service == service }); at >= 0 {
			return Cycle{Links: path[at:]}
		}
		links := s[service][0]
		path = append(path, links[slices.IndexFunc(links, func(link Link) bool { return slices.Contains(stuck, link.blocker()) })])
	}
}

// behind returns those of the stuck servers that are in a cycle or wait for it.
func (s starts) behind(cycle Cycle, stuck []object.Ref) []object.Ref {
	found := []object.Ref{cycle.Links[0].Service}
	for n := 0; n < len(found); n++ {
		for _, service := range stuck {
			waits := slices.ContainsFunc(slices.Concat(s[service]...), func(link Link) bool { return link.blocker() == found[n] })
			if waits && !slices.Contains(found, service) {
				found = append(found, service)
			}
		}
	}
	return found
}

// openings returns what one server's webhooks must skip, so that the other can start.
func (s starts) openings(cut Link) (openings []Opening) {
	for _, link := range slices.Concat(s[cut.Service]...) {
		if !link.isParallel(cut) {
			continue
		}
		namespace := link.Need.Object.Namespace
		at := slices.IndexFunc(openings, func(o Opening) bool { return o.Webhook.Is(link.Webhook) && o.Namespace == namespace })
		if at < 0 {
			at, openings = len(openings), append(openings, Opening{Webhook: link.Webhook, Namespace: namespace})
		}
		resource, _, _ := strings.Cut(link.Need.Pass.Resource, "/")
		openings[at].Resources = object.Unique(append(openings[at].Resources, resource))
	}
	return openings
}
