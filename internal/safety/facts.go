package safety

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/object"
)

// Facts are what is known of a release and its cluster.
type Facts struct {
	Release, StateNamespace string
	// Uninstalls means that the run removes the release, and Purges that the user has given up its data too.
	Uninstalls, Purges bool
	// Resumes means that an earlier run has begun the uninstall.
	Resumes bool

	// Live holds the release's objects, and every Namespace and webhook configuration.
	Live map[object.Ref]*object.Object
	// Shipped holds the objects that the release has after the run, but not its hooks.
	Shipped map[object.Ref]*object.Object
	// Previous holds the objects of the installed revision.
	Previous map[object.Ref]*object.Object
	// Tried holds those of the revisions that have not succeeded since.
	Tried     map[object.Ref][]*object.Object
	Inventory map[object.Ref]Entry
	// Charts is what the last revisions keep of a chart.
	Charts []object.Chart
	// IsChart means that the release has a chart, now or in one of those.
	IsChart bool
	// Carried are hand edits that an unfinished run has saved.
	Carried []object.Key

	// UsedElsewhere names another release that uses an object, or with an empty name a kind.
	UsedElsewhere map[object.Ref]string
	// Leaving are the releases that will be uninstalled before this one, and whose workloads and webhooks do not count.
	Leaving []string
	// Heirs names the release that takes over an object which this one drops.
	Heirs map[object.Ref]string
	// Access holds the accounts, roles and bindings through which the installer's user may have its rights.
	Access map[object.Ref]bool

	// Lists holds the result of each lookup that was tried.
	Lists map[Lookup]List
}

// Entry is what the record says of one object.
type Entry struct {
	// Held means that the live object is still the release's, and Arriving that it moves here from another.
	Held, Arriving bool
	// Digest is that of the content last applied, or "" if the write was not confirmed.
	Digest string
	// FromHelm marks an object that only Helm's revision had.
	FromHelm bool
}

// Lookup asks for the objects of one kind in a namespace, or for "" in the whole cluster.
// Without a kind it is a search: for whatever has an owner or a mark, among all kinds that the user can list.
type Lookup struct {
	Kind      schema.GroupKind
	Namespace string
}

// IsSearch reports whether the lookup covers all kinds.
func (l Lookup) IsSearch() bool { return l.Kind.Empty() }

// NeedsSpec reports whether the objects' metadata is not enough.
func (l Lookup) NeedsSpec() bool {
	ref := object.NewRef(l.Kind, "", "")
	return ref.IsWorkload() || ref.Is(object.Service, object.APIService, object.CRD)
}

// Compare orders lookups.
func (l Lookup) Compare(other Lookup) int {
	return object.NewRef(l.Kind, l.Namespace, "").Compare(object.NewRef(other.Kind, other.Namespace, ""))
}

// List is the result of a lookup.
type List struct {
	Objects []*object.Object
	// Failure says why the objects are not known, or is "".
	Failure string
	// Skipped are the kinds that a search could not list.
	Skipped []schema.GroupKind
}

// Judge answers questions from one set of facts. No answer changes another.
type Judge struct {
	Facts
	// The indexes are made on first use, since most plans delete nothing.
	index func() index
}

// New returns the judge for the facts, which nobody may change afterwards.
func New(facts Facts) *Judge {
	return &Judge{Facts: facts, index: sync.OnceValue(facts.newIndex)}
}

// index finds objects by what they refer to.
type index struct {
	// known holds each object that was read, as whole as it was read.
	known      map[object.Ref]*object.Object
	byUID      map[types.UID]*object.Object
	dependents map[types.UID][]*object.Object
	// workloads are by namespace, and users by what they need. Both are as they are after the run, unless they go.
	workloads map[string][]*object.Object
	users     map[object.Ref][]*object.Object
	calls     []call
	pinned    []object.Ref
	// crds and namespaces are those that the release has, or has objects in.
	crds       []*object.Object
	namespaces []string
	// ownedByPods are the namespaces in which a pod or a ReplicaSet owns something that Kubernetes has not made.
	ownedByPods []string
}

func (f Facts) newIndex() index {
	x := index{
		known: f.known(), byUID: map[types.UID]*object.Object{}, dependents: map[types.UID][]*object.Object{},
		workloads: map[string][]*object.Object{}, users: map[object.Ref][]*object.Object{},
	}
	final := maps.Clone(x.known)
	maps.Copy(final, f.Shipped)
	for _, ref := range object.SortedRefs(final) {
		if live := x.known[ref]; live != nil {
			x.addLive(live, f.Shipped[ref] != nil || f.Inventory[ref].Held)
		}
		if slices.Contains(f.Leaving, object.ReleaseOf(final[ref])) {
			continue
		}
		if ref.IsWorkload() && mayStartPods(final[ref]) {
			x.workloads[ref.Namespace] = append(x.workloads[ref.Namespace], final[ref])
			for _, needed := range object.Needs(final[ref]) {
				x.users[needed] = append(x.users[needed], final[ref])
			}
		}
		x.calls = append(x.calls, f.callsOf(x.known[ref], f.Shipped[ref])...)
	}
	return x
}

func (f Facts) known() map[object.Ref]*object.Object {
	known := map[object.Ref]*object.Object{}
	for lookup, list := range f.Lists {
		for _, o := range list.Objects {
			if ref := object.RefOf(o); known[ref] == nil || lookup.NeedsSpec() {
				known[ref] = o
			}
		}
	}
	maps.Copy(known, f.Live)
	return known
}

func (x *index) addLive(live *object.Object, isOwn bool) {
	x.byUID[live.GetUID()] = live
	for _, owner := range live.GetOwnerReferences() {
		x.dependents[owner.UID] = append(x.dependents[owner.UID], live)
		isLink := (owner.Kind == object.Pod.Kind || owner.Kind == object.ReplicaSet.Kind) && !IsMadeByKubernetes(object.RefOf(live))
		if isLink && live.GetNamespace() != "" && !slices.Contains(x.ownedByPods, live.GetNamespace()) {
			x.ownedByPods = append(x.ownedByPods, live.GetNamespace())
		}
	}
	if IsPinned(live) {
		x.pinned = append(x.pinned, object.RefOf(live))
	}
	if isOwn && object.KindOf(live) == object.CRD {
		x.crds = append(x.crds, live)
	}
	if namespace := live.GetNamespace(); isOwn && namespace != "" && !slices.Contains(x.namespaces, namespace) {
		x.namespaces = append(x.namespaces, namespace)
	}
}

// Untried returns each of the lookups once that nobody has tried, sorted.
func (f Facts) Untried(lookups []Lookup) []Lookup {
	untried := slices.DeleteFunc(slices.Clone(lookups), func(lookup Lookup) bool {
		_, tried := f.Lists[lookup]
		return tried
	})
	slices.SortFunc(untried, Lookup.Compare)
	return slices.Compact(untried)
}

// rely notes that the answer rests on the lookups.
func (q *evaluation) rely(lookups ...Lookup) {
	for _, lookup := range lookups {
		list, tried := q.Lists[lookup]
		if !tried {
			q.needs, list.Failure = append(q.needs, lookup), "they were not read"
		}
		if list.Failure != "" {
			q.unread = cmp.Or(q.unread, "the objects that may depend on it are not known: "+list.Failure)
		}
	}
}

// consult asks for a lookup whose failure is no obstacle.
func (q *evaluation) consult(lookup Lookup) {
	if _, tried := q.Lists[lookup]; !tried {
		q.rely(lookup)
	}
}

// Known returns an object that was read, or nil.
func (j *Judge) Known(ref object.Ref) *object.Object { return j.index().known[ref] }
