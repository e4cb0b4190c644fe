package facts

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
)

// Helm is what Helm's record says of a release of the same name and namespace. An Argo CD Application fills in only Changed.
type Helm struct {
	// Records are the Secrets or ConfigMaps that Helm still finds.
	Records []object.Ref
	// Shipped holds the objects of Helm's last revision, and of its last good one. They are known only until the take-over has succeeded.
	Shipped map[object.Ref][]*object.Object
	// Changed means that the chart or its values are not those that were deployed.
	Changed bool
}

// Others is what other tools have to do with the release's objects.
type Others struct {
	Holds    []Hold
	Operator Operator
	// Namesakes holds, for an object that does not exist, the one of its kind and name in another namespace of the release.
	Namesakes map[object.Ref]*object.Object
}

// Hold is a tool that could revert or delete objects of the release.
type Hold struct {
	// By is a Flux or Argo CD object, or a Helm release.
	By      object.Ref
	Objects []object.Ref
	// Confirmed is false if only the objects' marks tell of it, since it cannot be read here.
	Confirmed bool
}

// Operator is the program behind the custom resources that own objects to be adopted.
type Operator struct {
	// Running are its workloads, or its bare pods, that have not stopped. Doubt says why that is not known, or is "".
	Running []object.Ref
	Doubt   string
	// Others are the objects that its resources own, and that the release does not ship. They hold only their metadata.
	Others []*object.Object
}

// IsStopped reports whether it is known to have no pod.
func (o Operator) IsStopped() bool { return len(o.Running) == 0 && o.Doubt == "" }

// Foreign returns the live objects that another tool has made, and that the release has yet to apply.
func (in Input) Foreign() (objects []*object.Object) {
	for _, d := range in.Desired {
		live := in.Snapshot.Live[d.Ref]
		if live != nil && !d.Hook && in.History.Inventory[d.Ref].Digest == "" && (object.ReleaseOf(live) == "" || fields.WasGivenBackToHelm(live)) {
			objects = append(objects, live)
		}
	}
	return objects
}

// OperatorsOf returns the references to custom resources from outside the release that own an object.
func (in Input) OperatorsOf(live *object.Object) []metav1.OwnerReference {
	return slices.DeleteFunc(live.GetOwnerReferences(), func(reference metav1.OwnerReference) bool {
		owner := OwnerRef(reference, "")
		return owner.IsBuiltIn() || slices.ContainsFunc(in.Desired, func(d Desired) bool {
			return d.Ref == owner || d.Ref == OwnerRef(reference, live.GetNamespace())
		})
	})
}

// OwnerRef names the object that a reference leads to.
func OwnerRef(reference metav1.OwnerReference, namespace string) object.Ref {
	return object.NewRef(schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind(), namespace, reference.Name)
}

// OwnedByOperator returns the objects to be adopted that would go with an operator's resources.
// With them comes each Namespace of the release that belongs to the same operator.
func (in Input) OwnedByOperator() []*object.Object {
	owned := slices.DeleteFunc(in.Foreign(), func(live *object.Object) bool { return len(in.OperatorsOf(live)) == 0 })
	groups := in.OperatorGroups(owned)
	for _, name := range Namespaces(in.Desired) {
		live := in.Snapshot.Live[object.NewRef(object.Namespace, "", name)]
		isOperators := func(group string) bool { return slices.Contains(groups, group) }
		if live != nil && !slices.Contains(owned, live) && slices.ContainsFunc(in.OperatorGroups([]*object.Object{live}), isOperators) {
			owned = append(owned, live)
		}
	}
	return owned
}

// OperatorGroups returns the API groups of the custom resources that own objects.
func (in Input) OperatorGroups(objects []*object.Object) (groups []string) {
	for _, live := range objects {
		for _, reference := range in.OperatorsOf(live) {
			groups = append(groups, OwnerRef(reference, "").Group)
		}
	}
	return object.Unique(groups)
}

// Holders returns the tools whose holds are confirmed. Their marks go with the adoption, so the record keeps them.
func (o Others) Holders() (holders []object.Ref) {
	for _, hold := range o.Holds {
		if hold.Confirmed {
			holders = append(holders, hold.By)
		}
	}
	return holders
}

// MayHaveHadSecrets reports whether a chart deals in secrets, and nothing tells which live fields were made from them.
func (in Input) MayHaveHadSecrets() bool {
	chart := in.Release.Chart
	if chart == nil || in.History.SecretsTraced {
		return false
	}
	isSecret := func(d Desired) bool { return d.Ref.Is(object.Secret) }
	return len(chart.ValuesFrom) > 0 || (chart.Secrets != nil && len(chart.Secrets.Values) > 0) || slices.ContainsFunc(in.Desired, isSecret)
}
