// Package facts is the planner's first phase. It holds what was read of a release and its cluster, and works out
// what follows from that alone: each object in its three forms, the release's webhooks, and their servers. It is pure.
package facts

import (
	"cmp"
	"slices"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// Facts are an Input, put in order. Nothing is decided in them.
type Facts struct {
	Input
	// Digest identifies the release's content.
	Digest string
	// Manager is the field manager under which the run writes.
	Manager string
	// APIs are those of the cluster once the release's CRDs are established.
	APIs object.APIs
	// Targets are the release's objects, and ShippedHooks its hooks for all events.
	Targets      []*Target
	ShippedHooks []Desired
	Webhooks     Webhooks
	Servers      []Server
	// Installers are the field managers with which another tool has made the objects to be adopted.
	Installers []string
	// Safety answers whether an object may be deleted.
	Safety *safety.Judge

	index map[object.Ref]int
}

// ForApply returns the facts of an install, an upgrade or a rollback.
func ForApply(in Input, createNamespaces bool) *Facts {
	f := pair(in, object.Manager(in.Release.Name), in.objects(createNamespaces), in.withOrigin)
	f.Installers = fields.InstallersOf(f.Foreign()...)
	f.Safety = safety.New(f.safetyFacts())
	f.Webhooks = f.withAwaiting(f.withoutServerless(f.withoutDropped(f.findWebhooks()), f.blocksNobody))
	f.Servers = f.findServers()
	return f
}

// ForRepair returns the facts of a repair, which leaves each object that exists as it is.
func ForRepair(in Input, createNamespaces bool) *Facts {
	manager, objects := object.Manager(in.Release.Name), in.objects(createNamespaces)
	if in.History.IsEmpty() {
		// Another tool made the install, and it stays that tool's.
		manager = object.RepairManager
		for n := range objects {
			objects[n].Object = object.WithoutReleaseLabel(objects[n].Object)
			if partner := in.Partners[objects[n].Ref]; partner != "" {
				object.Set(objects[n].Object.Object, partner, "metadata", "labels", object.ReleaseLabel)
			}
		}
	}
	f := pair(in, manager, objects, func(t Target) Target {
		t.Final = cmp.Or(t.Live, t.Object)
		if t.Owner == in.Partners[t.Ref] {
			t.Owner = ""
		}
		return t
	})
	f.Safety = safety.New(f.safetyFacts())
	f.Webhooks = f.withoutServerless(f.findWebhooks(), isDormant)
	f.Servers = f.findServers()
	return f
}

// ForUninstall returns the facts of an uninstall. The input's only desired objects are delete hooks.
func ForUninstall(in Input, purge bool) *Facts {
	f := pair(in, object.Manager(in.Release.Name), in.Desired, asShipped)
	known := f.safetyFacts()
	known.Uninstalls, known.Purges, known.Resumes = true, purge, in.History.UninstallBegun
	f.Safety = safety.New(known)
	f.Webhooks = f.findWebhooks()
	return f
}

// OfCluster takes live objects as one release, whoever has installed them. No plan is made from it.
func OfCluster(in Input) *Facts {
	f := pair(in, "", in.Desired, asShipped)
	f.Webhooks = f.withoutServerless(f.findWebhooks(), isDormant)
	f.Servers = f.findServers()
	return f
}

// IsCluster reports whether the facts are those of OfCluster, so that nothing says what should exist.
func (f *Facts) IsCluster() bool { return f.Manager == "" }

// pair gives each object its live and its previous form. Complete adds what only one verb knows of it.
func pair(in Input, manager string, objects []Desired, complete func(Target) Target) *Facts {
	f := &Facts{
		Input: in, Digest: Digest(in.Desired), Manager: manager,
		APIs: in.Snapshot.APIs.WithCRDs(in.Release.CRDs()), index: map[object.Ref]int{},
	}
	autoscalers := in.autoscalers()
	for _, d := range objects {
		if d.Hook {
			f.ShippedHooks = append(f.ShippedHooks, d)
		}
		if !d.Hook || (f.Target(d.Ref) == nil && in.holdsCertificate(d)) {
			f.index[d.Ref] = len(f.Targets)
			f.Targets = append(f.Targets, new(complete(in.newTarget(d, autoscalers))))
		}
	}
	return f
}

func asShipped(t Target) Target { return t }

// Find returns the item for an object from a list that has one for each of the targets, in their order. It may be nil.
func Find[T any](f *Facts, items []*T, ref object.Ref) *T {
	if at, ships := f.index[ref]; ships {
		return items[at]
	}
	return nil
}

// Target returns the release's object of that name, or nil.
func (f *Facts) Target(ref object.Ref) *Target { return Find(f, f.Targets, ref) }

// Shipped returns an object or a hook of the release, or nil.
func (f *Facts) Shipped(ref object.Ref) *object.Object {
	if t := f.Target(ref); t != nil {
		return t.Object
	}
	if at := slices.IndexFunc(f.ShippedHooks, func(d Desired) bool { return d.Ref == ref }); at >= 0 {
		return f.ShippedHooks[at].Object
	}
	return nil
}

// Final returns an object as it is after the run, or nil.
func (f *Facts) Final(ref object.Ref) *object.Object {
	if shipped := f.Target(ref); shipped != nil {
		return shipped.Final
	}
	return f.Snapshot.Live[ref]
}

// HookTrigger identifies the chart and values, or for manifests the content. Hooks run when it changes.
func (f *Facts) HookTrigger() string {
	if chart := f.Release.Chart; chart != nil {
		return chart.Inputs
	}
	return f.Digest
}
