package facts

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/webhook"
)

// Surroundings is what lies outside a release and bears on whether its servers can start. What may not be read is left out.
type Surroundings struct {
	// Objects are the Services and workloads of all servers, the nodes' agents, and the issuers of certificates.
	Objects map[object.Ref]*object.Object

	// The rest is read only while a server is down.

	Nodes []corev1.Node
	// Refusals holds the last FailedCreate Event of a workload.
	Refusals map[object.Ref]string
	// Mounted holds the certificates of each dead server, by its Service.
	Mounted map[object.Ref]outage.Mounted
}

// slicesSince is the version from which the API server finds a Service's pods by its EndpointSlices.
var slicesSince = version.MajorMinor(1, 34)

// GraphNow describes the cluster as the snapshot shows it.
func (f *Facts) GraphNow() outage.Graph {
	return f.GraphWith(webhook.Admission{APIs: f.APIs, Namespaces: f.Snapshot.Namespaces}, func(t *Target) *object.Object { return t.Live })
}

// GraphWith describes the cluster at another time, but for its webhooks. StateOf returns a target as it is then, or nil.
func (f *Facts) GraphWith(admission webhook.Admission, stateOf func(*Target) *object.Object) outage.Graph {
	around := ptr.Deref(f.Snapshot.Surroundings, Surroundings{})
	running, err := version.ParseGeneric(f.Snapshot.Version)
	g := outage.Graph{
		Admission: admission, Webhooks: f.Snapshot.Webhooks, Objects: map[object.Ref]*object.Object{}, Guesses: f.IsCluster(),
		Pods: f.Snapshot.Pods, Nodes: around.Nodes, Endpoints: f.Snapshot.Endpoints, Refusals: around.Refusals,
		RoutesByEndpoints: err == nil && !running.AtLeast(slicesSince),
	}
	maps.Copy(g.Objects, around.Objects)
	for ref, live := range f.Snapshot.Live {
		if isInGraph(ref) {
			g.Objects[ref] = live
		}
	}
	for _, t := range f.Targets {
		if o := stateOf(t); o != nil && isInGraph(t.Ref) {
			g.Objects[t.Ref] = o
		}
		if slices.ContainsFunc(f.Servers, func(server Server) bool { return server.Service.Namespace == t.Ref.Namespace }) {
			g.Shipped = append(g.Shipped, outage.Shipped{Ref: t.Ref, Object: t.Object, Missing: t.Live == nil})
		}
	}
	return g
}

func isInGraph(ref object.Ref) bool {
	return ref.KeepsPodsRunning() || ref.IsCaller() || ref.Is(object.Pod, object.Service, object.ServiceAccount, object.CRD)
}

// Cycles finds, for each of the release's webhooks, the deadlock that it is in, or else something of its own server's that it guards.
func (f *Facts) Cycles(g outage.Graph) (cycles []outage.Cycle) {
	for _, hook := range f.Webhooks.Remaining {
		if cycle, found := g.CycleOf(hook, f.Snapshot.Blocks); found && len(f.WorkloadsOf(hook)) > 0 {
			cycles = append(cycles, cycle)
		}
	}
	return cycles
}

// DeadServers returns the Services of the release that the API server calls in vain.
func (f *Facts) DeadServers() (services []object.Ref) {
	for _, hook := range f.Webhooks.Remaining {
		if service, inCluster := hook.Service(); inCluster && hook.InService() && (f.Snapshot.Outage(hook) != "" || hook.LacksCA()) {
			services = append(services, service)
		}
	}
	for _, t := range f.Targets {
		if service, down := f.Snapshot.CallsInVain(t.Live); down {
			services = append(services, service)
		}
	}
	return object.Unique(services)
}

// CallsInVain returns the Service of a live CRD's conversion or of an APIService, if that does not answer. Any other object may be given, or nil.
func (s Snapshot) CallsInVain(live *object.Object) (service object.Ref, down bool) {
	if live == nil {
		return service, false
	}
	service, _, calls := webhook.CalledService(live)
	if ref := object.RefOf(live); calls && ref.Is(object.CRD) {
		return service, s.LacksEndpoints(service) || s.Answers[webhook.ID{Configuration: ref}].Proof == webhook.Down || health.LacksConversionCA(live)
	}
	return service, calls && object.Condition(live, "Available") == nil
}
