package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/gitops"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// DeadServer is a server that has work for a repair.
type DeadServer struct {
	check.Outage
	// Release is the name of this installer's release that has it, or "".
	Release string
	// Unfinished is the name under which a repair of it has begun and not ended, or "".
	Unfinished string
	// Manager is the Flux or Argo CD object that has it, or nil.
	Manager *gitops.Manager
	// Missing is what its pods refer to, and that does not exist.
	Missing []object.Ref

	// LastChange is when one of its workloads was last written, or got a pod.
	LastChange time.Time

	// crashes means that a container of its pods has ended.
	crashes bool
	// workloads are the live ones. Parts has those, its Service and its callers.
	workloads, parts []*object.Object
}

// deadServers returns those that a caller which is asked about calls, and those that they wait for.
func (x *examination) deadServers(ctx context.Context, asked func(webhook.ID) bool) (servers []DeadServer, err error) {
	unfinished := map[object.Ref]string{}
	for _, name := range slices.Sorted(maps.Keys(x.records)) {
		for _, service := range x.records[name].Repairing() {
			unfinished[service] = name
		}
	}
	var awaited []object.Ref
	for _, down := range check.NeedRepair(x.webhooks, object.SortedRefs(unfinished), asked) {
		awaited = append(awaited, x.awaitedBy(down.Service)...)
	}
	isWanted := func(id webhook.ID) bool {
		hook, isWebhook := webhook.Find(x.snapshot.Live[id.Configuration], id.Name)
		return asked(id) || (isWebhook && slices.ContainsFunc(awaited, hook.Calls))
	}
	for _, down := range check.NeedRepair(x.webhooks, object.SortedRefs(unfinished), isWanted) {
		server, err := x.describe(ctx, down)
		if err != nil {
			return nil, err
		}
		server.Unfinished = unfinished[down.Service]
		servers = append(servers, server)
	}
	return servers, nil
}

// awaitedBy returns the other servers whose dead webhooks are in the way of one, or of any repair's lock and record.
func (x *examination) awaitedBy(service object.Ref) []object.Ref {
	graph := x.webhooks.GraphNow()
	awaited := graph.Awaited(service, x.snapshot.Blocks)
	for _, hook := range x.snapshot.Webhooks {
		if other, inCluster := hook.Service(); inCluster && x.snapshot.Blocks(hook) && graph.Admission.GuardsLeasesOrSecrets(hook, x.request.StateNamespace) {
			awaited = append(awaited, graph.Awaited(other, x.snapshot.Blocks)...)
		}
	}
	return slices.DeleteFunc(object.Unique(awaited), func(other object.Ref) bool { return other == service })
}

func (x *examination) describe(ctx context.Context, down check.Outage) (DeadServer, error) {
	server := DeadServer{Outage: down, Release: x.releaseWith(down.Service), workloads: x.webhooks.GraphNow().Workloads(down.Service)}
	server.parts = append(slices.Clone(server.workloads), x.snapshot.Live[down.Service])
	for _, caller := range down.Callers {
		server.parts = append(server.parts, x.snapshot.Live[caller.Configuration])
	}
	server.parts = slices.DeleteFunc(object.Unique(server.parts), func(o *object.Object) bool { return o == nil })
	server.Missing, server.LastChange = x.missingFor(ctx, server.workloads), x.lastChangeOf(server.workloads)
	for _, workload := range server.workloads {
		server.crashes = server.crashes || health.AnyPod(object.PodsOf(x.snapshot.Pods, object.RefOf(workload)), health.PodCrashed)
	}
	for _, part := range server.parts {
		if ref, managed := object.GitOpsManagerOf(part); managed && server.Release == "" {
			manager, err := gitops.Reader{Client: x.Client, APIs: x.snapshot.APIs}.Read(ctx, ref)
			server.Manager = &manager
			return server, err
		}
	}
	return server, nil
}

func (x *examination) lastChangeOf(workloads []*object.Object) time.Time {
	times := []time.Time{{}}
	for _, workload := range workloads {
		times = append(times, object.LastWrite(workload))
		for _, pod := range object.PodsOf(x.snapshot.Pods, object.RefOf(workload)) {
			times = append(times, pod.CreationTimestamp.Time)
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

func (x *examination) releaseWith(service object.Ref) string {
	for _, name := range slices.Sorted(maps.Keys(x.records)) {
		rec := x.records[name]
		if _, listed := rec.Inventory[service]; listed && rec.Effective() != nil {
			return name
		}
	}
	return ""
}

// missingFor leaves out what it may not read.
func (x *examination) missingFor(ctx context.Context, workloads []*object.Object) (missing []object.Ref) {
	for _, workload := range workloads {
		account := object.NewRef(object.ServiceAccount, workload.GetNamespace(), object.ServiceAccountOf(workload))
		for _, ref := range append(object.Requirements(workload), account) {
			resource, _ := x.snapshot.APIs.Preferred(ref.GroupKind())
			if live, err := x.Client.Get(ctx, resource, ref); live == nil && err == nil && ref.Name != "default" {
				missing = append(missing, ref)
			}
		}
	}
	return object.Unique(missing)
}

// needsSource reports whether the live objects are known not to be enough, or whether the pods crash beside ConfigMaps that could not come back.
func (s DeadServer) needsSource() bool {
	return len(s.Missing) > 0 || (len(s.workloads) == 0 && s.Cure == check.Restore) || s.MayLackConfig
}

// mayNeed reports whether the lack of a ConfigMap can be why the server is down. One that a pod calls optional cannot.
func (s DeadServer) mayNeed(ref object.Ref) bool {
	isNamed := slices.ContainsFunc(s.workloads, func(workload *object.Object) bool { return slices.Contains(object.References(workload), ref) })
	return slices.Contains(s.Missing, ref) || (s.crashes && !isNamed)
}

// software returns what the labels call the server, with its version, or "".
func (s DeadServer) software() string {
	name, version := "", ""
	for _, part := range s.parts {
		labels := part.GetLabels()
		name = cmp.Or(name, labels["app.kubernetes.io/part-of"], labels["app.kubernetes.io/name"])
		version = cmp.Or(version, object.VersionOf(part))
	}
	return strings.TrimSpace(name + " " + version)
}
