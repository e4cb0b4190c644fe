package facts

import (
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
)

// Desired is an object of the release, with its final name.
type Desired struct {
	Ref object.Ref
	// Object carries the release's label. It shares its content with the release: copy it before a change.
	Object *object.Object
	// Plain is as in the document.
	Plain  *object.Object
	Origin string
	Rules  object.Rules
	Digest string
	// Resource is zero for a kind that neither the cluster nor the release defines.
	Resource object.Resource
	// OwnKind means that a CRD of the release defines the kind.
	OwnKind bool
	// Implied marks a Namespace that the release uses and does not ship.
	Implied bool
	// Hook marks an object that is written on an event. Its name may be another object's too.
	Hook bool

	shippedDigest string
}

// Served reports whether the object's kind and version are known.
func (d Desired) Served() bool { return d.Resource.Resource != "" }

// DependsOnNodes reports whether the checks of the object need the cluster's nodes.
func (d Desired) DependsOnNodes() bool {
	demands := object.Value(object.PodTemplate(d.Object), "spec", "affinity", "podAntiAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
	return d.Rules.Spread || (demands != nil && d.Ref.IsWorkload() && object.NewWorkload(d.Object).AntiAffinityTopology() != "")
}

// AskedStage returns the stage that the object's annotation names, or "" if that is none to which an object can move.
func (d Desired) AskedStage() plan.StageName {
	asked := plan.StageName(object.String(d.Object.Object, "metadata", "annotations", object.StageAnnotation))
	if slices.Contains(plan.MovableStages, asked) {
		return asked
	}
	return ""
}

// Describes reports whether an object is a custom resource that names another's kind, as a template does
// from which a controller makes that kind's CRD.
func (d Desired) Describes(other Desired) bool {
	return !d.Ref.IsBuiltIn() && d.Ref.GroupKind() != other.Ref.GroupKind() && d.Mentions(other.Ref.Kind)
}

// Mentions reports whether a text is among the values of the object's spec.
func (d Desired) Mentions(text string) bool { return object.HasValue(d.Object.Object["spec"], text) }

// Resolve gives each object its namespace and label. The errors name objects that then collide.
func Resolve(release record.Release, served object.APIs) ([]Desired, []error) {
	own, apis := object.APIs{}.WithCRDs(release.CRDs()), served.WithCRDs(release.CRDs())
	documents := make([]object.Document, len(release.Documents))
	shipped := map[*object.Object]*object.Object{}
	for i, document := range release.Documents {
		documents[i] = object.Document{Object: release.Place(document.Object, apis), Origin: document.Origin,
			Rules: document.Rules, Plain: document.Plain}
		shipped[documents[i].Object] = document.Object
	}
	documents, collisions := object.Distinct(documents)
	desired := make([]Desired, len(documents))
	var digests errgroup.Group
	digests.SetLimit(runtime.GOMAXPROCS(0))
	for i, document := range documents {
		d := &desired[i]
		*d = Desired{Ref: object.RefOf(document.Object), Object: document.Object, Origin: document.Origin,
			Rules: document.Rules, Plain: document.Plain}
		d.Resource, _ = apis.Find(d.Object.GroupVersionKind())
		d.Hook = object.IsHook(d.Object)
		_, d.OwnKind = own.Kinds[d.Ref.GroupKind()]
		digests.Go(func() error {
			d.Digest = object.Digest(d.Object)
			d.shippedDigest = d.Digest
			if !d.OwnKind && !d.Ref.IsBuiltIn() {
				// The release's digest must not change when the cluster learns this kind's scope.
				d.shippedDigest = object.Digest(release.Place(shipped[d.Object], object.APIs{}))
			}
			d.Digest += d.ignoredDigest()
			return nil
		})
	}
	_ = digests.Wait()
	return desired, collisions
}

// Namespaces returns the namespaces that the objects are in.
func Namespaces(desired []Desired) []string {
	names := map[string]bool{}
	for _, d := range desired {
		if d.Ref.Namespace != "" {
			names[d.Ref.Namespace] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// impliedNamespace is a Namespace for --create-namespace. It gets no label, and is never deleted.
func impliedNamespace(name string) Desired {
	o := &object.Object{}
	o.SetGroupVersionKind(object.Namespace.WithVersion("v1"))
	o.SetName(name)
	resource := object.Resource{GroupVersionResource: namespaceResource, Kind: object.Namespace.Kind}
	return Desired{Ref: object.RefOf(o), Object: o, Resource: resource, Implied: true}
}

var namespaceResource = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}

// IsLate reports whether the object's annotation puts it after the wait for the servers.
func (d Desired) IsLate() bool {
	return d.AskedStage() == plan.Resources || d.AskedStage() == plan.PostInstall
}
