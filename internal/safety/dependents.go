package safety

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/object"
)

// takesAlong counts what the garbage collector would delete with the object.
func takesAlong(q *evaluation, d Deletion) Answer {
	if d.Live == nil || d.Orphans {
		return Answer{}
	}
	q.lookForDependents(d)
	q.lookForLinks()
	if lost := q.lostWith(d, d.Live, map[types.UID]bool{}); lost != nil {
		return no(Data, "deleting it would delete %s", object.RefOf(lost))
	}
	return Answer{}
}

// lookForDependents insists on claims and on the release's own kinds. No role short of the admin's can list all others.
func (q *evaluation) lookForDependents(d Deletion) {
	ref := d.ref()
	namespaces := []string{ref.Namespace}
	if ref.Namespace == "" {
		namespaces = q.index().namespaces
	}
	for _, namespace := range namespaces {
		q.rely(Lookup{object.VolumeClaim, namespace})
	}
	q.consult(Lookup{Namespace: ref.Namespace})
	for _, crd := range q.index().crds {
		if ref.Namespace != "" && object.String(crd.Object, "spec", "scope") == "Cluster" {
			continue
		}
		// The kind may be unreadable for the very outage that the removal of a caller cures, or that an uninstall has brought.
		if lookup := (Lookup{object.DefinedKind(crd), ref.Namespace}); ref.IsCaller() || q.Resumes {
			q.consult(lookup)
		} else {
			q.rely(lookup)
		}
	}
	if d.Purpose == Recreate && !ref.IsBuiltIn() {
		for _, kind := range operatorState {
			q.rely(Lookup{kind, ref.Namespace})
		}
	}
}

// lookForLinks reads the pods and ReplicaSets through which a workload may own something. A search leaves them out, since they are many.
func (q *evaluation) lookForLinks() {
	for _, namespace := range q.index().ownedByPods {
		q.rely(Lookup{object.Pod, namespace}, Lookup{object.ReplicaSet, namespace}, Lookup{object.Job, namespace})
	}
}

// operatorState are the kinds in which an operator keeps what it could not make the same way again.
var operatorState = []schema.GroupKind{object.Secret, object.ConfigMap, object.StatefulSet}

// lostWith returns the first of an owner's dependents, however distant, that must not go, or nil.
func (q *evaluation) lostWith(d Deletion, owner *object.Object, seen map[types.UID]bool) *object.Object {
	seen[owner.GetUID()] = true
	for _, dependent := range q.index().dependents[owner.GetUID()] {
		switch {
		case seen[dependent.GetUID()], dependent.GetDeletionTimestamp() != nil, q.goes(d, dependent):
		case !q.mayGoWith(d, owner, dependent):
			return dependent
		default:
			if lost := q.lostWith(d, dependent, seen); lost != nil {
				return lost
			}
		}
	}
	return nil
}

// mayGoWith reports whether a dependent that the run does not delete itself is only a product of its owner.
func (q *evaluation) mayGoWith(d Deletion, owner, dependent *object.Object) bool {
	ref := object.RefOf(dependent)
	_, listed := q.Inventory[ref]
	switch {
	case IsMadeByKubernetes(ref) && metav1.IsControlledBy(dependent, owner):
		return true // It may have copied the marks of its owner's template.
	case IsPinned(dependent), q.UsedElsewhere[ref] != "", q.Heirs[ref] != "":
		return false
	case d.Purpose == Purge, isEphemeral(dependent, owner) && MarkOf(dependent) == "":
		return true
	case ref.HoldsUserData(), listed, q.Shipped[ref] != nil:
		return false
	case MarkOf(dependent) != "" && !isInherited(dependent, owner):
		return false
	case d.Purpose == Recreate && !d.ref().IsBuiltIn() && ref.Is(operatorState...):
		return false
	case isReplaceablePod(owner) && isWrittenByProgramsOnly(dependent):
		return true // Any rollout or eviction deletes it too.
	case object.RefOf(owner).IsBuiltIn() && q.isOwnKind(ref):
		return false
	}
	return metav1.IsControlledBy(dependent, owner) || (hasController(object.RefOf(owner)) && isWrittenByProgramsOnly(dependent))
}

// isEphemeral reports whether a claim is that of a pod's ephemeral volume, which goes whenever the pod does.
func isEphemeral(claim, pod *object.Object) bool {
	return object.KindOf(claim) == object.VolumeClaim && object.KindOf(pod) == object.Pod && metav1.IsControlledBy(claim, pod) &&
		slices.ContainsFunc(object.Maps(pod.Object, "spec", "volumes"), func(volume map[string]any) bool {
			return volume["ephemeral"] != nil && claim.GetName() == pod.GetName()+"-"+object.String(volume, "name")
		})
}

func isReplaceablePod(live *object.Object) bool {
	return object.KindOf(live) == object.Pod && metav1.GetControllerOf(live) != nil
}

// isInherited reports whether a controller has copied a mark from an owner that may go in spite of it.
func isInherited(dependent, owner *object.Object) bool {
	return metav1.IsControlledBy(dependent, owner) && MarkOf(dependent) == MarkOf(owner)
}

func (q *evaluation) isOwnKind(ref object.Ref) bool {
	return slices.ContainsFunc(q.index().crds, func(crd *object.Object) bool { return ref.Is(object.DefinedKind(crd)) })
}

// IsMadeByKubernetes reports whether the objects of a kind come and go with a workload or a Service, and hold no data.
func IsMadeByKubernetes(ref object.Ref) bool {
	return ref.Is(object.Pod, object.ReplicaSet, object.EndpointSlice, object.Lease) ||
		(ref.IsBuiltIn() && slices.Contains([]string{"ControllerRevision", "Endpoints", "Event", "ComponentStatus"}, ref.Kind))
}

// hasController reports whether programs are known to make objects for an owner of that kind.
func hasController(owner object.Ref) bool {
	return !owner.IsBuiltIn() || owner.IsWorkload() || owner.Is(object.Service, object.ServiceAccount)
}

func isWrittenByProgramsOnly(live *object.Object) bool {
	managers := object.Owners(live, nil)
	return len(managers) > 0 && !slices.ContainsFunc(managers, func(manager string) bool { return !object.IsController(manager) })
}
