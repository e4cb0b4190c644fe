package plan

import (
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
)

// Desired is an object of the release, with its final name.
type Desired struct {
	Ref object.Ref
	// Object carries the release's label. It shares its content with the release: copy it before a change.
	Object *object.Object
	Origin string
	Rules  object.Rules
	Digest string
	// Resource is zero for a kind that neither the cluster nor the release defines.
	Resource Resource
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

// CRDs returns the release's CRDs.
func (r Release) CRDs() []*object.Object {
	var crds []*object.Object
	for _, document := range r.Documents {
		if object.KindOf(document.Object) == object.CRD {
			crds = append(crds, document.Object)
		}
	}
	return crds
}

// Resolve gives each object its namespace and label. The errors name objects that then collide.
func Resolve(release Release, served APIs) ([]Desired, []error) {
	own, apis := APIs{}.WithCRDs(release.CRDs()), served.WithCRDs(release.CRDs())
	documents := make([]object.Document, len(release.Documents))
	shipped := map[*object.Object]*object.Object{}
	for i, document := range release.Documents {
		documents[i] = object.Document{Object: placed(document.Object, release, apis), Origin: document.Origin,
			Rules: document.Rules}
		shipped[documents[i].Object] = document.Object
	}
	documents, collisions := object.Distinct(documents)
	desired := make([]Desired, len(documents))
	var digests errgroup.Group
	digests.SetLimit(runtime.GOMAXPROCS(0))
	for i, document := range documents {
		d := &desired[i]
		*d = Desired{Ref: object.RefOf(document.Object), Object: document.Object, Origin: document.Origin,
			Rules: document.Rules}
		d.Resource, _ = apis.Find(d.Object.GroupVersionKind())
		d.Hook = object.IsHook(d.Object)
		_, d.OwnKind = own.Kinds[d.Ref.GroupKind()]
		digests.Go(func() error {
			d.Digest = object.Digest(d.Object)
			if d.shippedDigest = d.Digest; !d.OwnKind && !d.Ref.IsBuiltIn() {
				// The release's digest must not change when the cluster learns this kind's scope.
				d.shippedDigest = object.Digest(placed(shipped[d.Object], release, APIs{}))
			}
			d.Digest += ignoredDigest(*d)
			return nil
		})
	}
	_ = digests.Wait()
	return desired, collisions
}

// ignoredDigest makes a change of the ignored fields count as one of the object. A write claims their
// live values, so ownership shows no drift once they are no longer ignored. A Job must not run again for that.
func ignoredDigest(d Desired) string {
	if len(d.Rules.Ignored) == 0 || d.Ref.Is(object.Job) {
		return ""
	}
	paths := make([]string, len(d.Rules.Ignored))
	for i, pointer := range d.Rules.Ignored {
		paths[i] = string(pointer)
	}
	return "-" + digestOf(paths)[:8]
}

// Objects returns the objects that Resolve would, without the cost of their digests.
func (r Release) Objects(served APIs) map[object.Ref]*object.Object {
	apis, objects := served.WithCRDs(r.CRDs()), map[object.Ref]*object.Object{}
	for _, document := range slices.Backward(r.Documents) {
		o := placed(document.Object, r, apis)
		if ref := object.RefOf(o); objects[ref] == nil || !object.IsHook(o) {
			objects[ref] = o
		}
	}
	return objects
}

// withoutReleaseLabel copies only the metadata.
func withoutReleaseLabel(o *object.Object) *object.Object {
	o = copyMetadata(o)
	object.Remove(o.Object, "metadata", "labels", object.ReleaseLabel)
	return o
}

// copyMetadata shares all other content, since a CRD's schema can be large.
func copyMetadata(from *object.Object) *object.Object {
	o := &object.Object{Object: maps.Clone(from.Object)}
	o.Object["metadata"] = (&object.Object{Object: object.Map(from.Object, "metadata")}).DeepCopy().Object
	return o
}

// placed returns an object with its namespace and the release's label.
func placed(shipped *object.Object, release Release, apis APIs) *object.Object {
	o := copyMetadata(shipped)
	object.Set(o.Object, release.Name, "metadata", "labels", object.ReleaseLabel)
	switch {
	case !namespaced(object.RefOf(o), apis):
		o.SetNamespace("")
	case o.GetNamespace() == "":
		o.SetNamespace(release.Namespace)
	}
	return o
}

func namespaced(ref object.Ref, apis APIs) bool {
	if resource, known := apis.Preferred(ref.GroupKind()); known {
		return resource.Namespaced
	}
	return !ref.IsBuiltInClusterScoped()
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
	resource := Resource{GroupVersionResource: namespaceResource, Kind: object.Namespace.Kind}
	return Desired{Ref: object.RefOf(o), Object: o, Resource: resource, Implied: true}
}

var namespaceResource = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}
