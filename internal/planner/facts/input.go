package facts

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// Input is everything that a plan follows from, apart from the options of its verb.
type Input struct {
	Release record.Release
	// Desired is Resolve's result for the release, hooks included.
	Desired  []Desired
	Snapshot Snapshot
	History  History
	Siblings Siblings
	Helm     Helm
	Others   Others
	// Partners names, for objects of a repair that is not a release's own, the release of this installer that has each.
	Partners map[object.Ref]string
	// StateNamespace holds the lock and the record.
	StateNamespace string
	// MaxObjectSize is the limit of the cluster's etcd, or 0 for the default.
	MaxObjectSize int
}

// MissingNamespaces returns the namespaces that objects need, and that neither exist nor are shipped.
func (in Input) MissingNamespaces() []string {
	needed := slices.DeleteFunc(slices.Clone(in.Desired), func(d Desired) bool { return object.IsLaterHook(d.Object) })
	return slices.DeleteFunc(Namespaces(needed), func(name string) bool {
		_, exists := in.Snapshot.Namespaces[name]
		return exists || slices.ContainsFunc(in.Desired, func(d Desired) bool {
			return d.Ref == object.NewRef(object.Namespace, "", name)
		})
	})
}

// autoscalers returns the HPAs that exist after the run, the shipped ones first.
func (in Input) autoscalers() (autoscalers []*object.Object) {
	for _, d := range in.Desired {
		if d.Ref.Is(object.Autoscaler) && !d.Hook {
			autoscalers = append(autoscalers, d.Object)
		}
	}
	for _, live := range in.Snapshot.Autoscalers {
		if _, listed := in.History.Inventory[object.RefOf(live)]; !listed {
			autoscalers = append(autoscalers, live)
		}
	}
	return autoscalers
}

// objects returns a copy of the desired objects. With createNamespaces, the missing Namespaces come before them.
func (in Input) objects(createNamespaces bool) (objects []Desired) {
	if createNamespaces {
		for _, name := range in.MissingNamespaces() {
			objects = append(objects, impliedNamespace(name))
		}
	}
	return append(objects, in.Desired...)
}

// WritesHook reports whether an apply of a chart writes a hook's object. It errs towards yes.
func (in Input) WritesHook(hook Desired) bool {
	chart, last := in.Release.Chart, in.History.Hooks
	if chart == nil || in.holdsCertificate(hook) {
		return true
	} else if last != nil && last.Finished && last.Trigger == chart.Inputs {
		return false
	}
	return object.RunsOn(hook.Object, object.OnUpgrade) || (!chart.IsUpgrade && object.RunsOn(hook.Object, object.OnInstall))
}

// holdsCertificate reports whether a hook is also an ordinary object, since it holds a generated certificate.
// That is renewed when no event would write the hook, and every caBundle follows it.
func (in Input) holdsCertificate(hook Desired) bool {
	isOrdinary := func(d Desired) bool { return d.Ref == hook.Ref && !d.Hook }
	return in.Release.Chart.PutsCertificateIn(hook.Ref) && !object.HasDeletePolicy(hook.Object, object.HookSucceeded) &&
		object.RunsOn(hook.Object, object.OnInstall, object.OnUpgrade) && !object.RunsOn(hook.Object, object.OnDelete) &&
		!slices.ContainsFunc(in.Desired, isOrdinary)
}

// PartnerNames returns the releases in Partners.
func (in Input) PartnerNames() []string {
	return slices.Compact(slices.Sorted(maps.Values(in.Partners)))
}
