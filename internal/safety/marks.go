package safety

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
)

// keepMarks tell other tools not to delete an object. A release written for one of them relies on that.
var keepMarks = []struct{ key, value string }{
	{"helm.sh/resource-policy", "keep"},
	{"kustomize.toolkit.fluxcd.io/prune", "disabled"},
	{"kustomize.toolkit.fluxcd.io/reconcile", "disabled"},
	{"kustomize.toolkit.fluxcd.io/ssa", "Ignore"},
	{"argocd.argoproj.io/sync-options", "Prune=false"},
	{"argocd.argoproj.io/sync-options", "Prune=confirm"},
	{"argocd.argoproj.io/sync-options", "Delete=false"},
	{"argocd.argoproj.io/sync-options", "Delete=confirm"},
}

// MarkOf returns the first mark by which an object, which may be nil, asks to be kept, or "".
func MarkOf(o *object.Object) string {
	if o == nil {
		return ""
	} else if IsPinned(o) {
		return object.PruneAnnotation + ": disabled"
	}
	// Flux reads labels too.
	annotations, labels := o.GetAnnotations(), o.GetLabels()
	for _, mark := range keepMarks {
		for value := range strings.SplitSeq(annotations[mark.key]+","+labels[mark.key], ",") {
			if strings.EqualFold(strings.TrimSpace(value), mark.value) {
				return mark.key + ": " + mark.value
			}
		}
	}
	return ""
}

// IsPinned reports whether an object has the installer's own mark, which not even a purge overrules.
func IsPinned(o *object.Object) bool {
	return object.String(o.Object, "metadata", "annotations", object.PruneAnnotation) == "disabled"
}

func pinned(_ *evaluation, d Deletion) Answer {
	if IsPinned(d.object()) {
		return no(Claimed, "it is annotated %s", MarkOf(d.object()))
	}
	return Answer{}
}

// marked also counts the mark that a hook gets before its clean-up.
func marked(_ *evaluation, d Deletion) Answer {
	mark := MarkOf(d.Live)
	if d.Purpose == CleanUpHook || d.Purpose == ReplaceHook {
		mark = cmp.Or(mark, MarkOf(d.Shipped))
	}
	if mark != "" {
		return no(Marked, "it is marked %s", mark)
	}
	return Answer{}
}

// markedUnlessCaller lets a webhook configuration or an APIService go, since it would call a Service that is gone.
func markedUnlessCaller(q *evaluation, d Deletion) Answer {
	if d.ref().IsCaller() {
		return Answer{}
	}
	return marked(q, d)
}

// markedByHand lets a Job go whose author has both marked it and asked for it to run again.
func markedByHand(q *evaluation, d Deletion) Answer {
	if mark := MarkOf(d.Live); mark == MarkOf(d.Shipped) || mark == MarkOf(q.Previous[d.ref()]) {
		return Answer{}
	}
	return marked(q, d)
}

func shared(q *evaluation, d Deletion) Answer {
	ref := d.ref()
	other := q.UsedElsewhere[ref]
	if ref.Is(object.CRD) {
		other = cmp.Or(other, q.UsedElsewhere[object.NewRef(object.DefinedKind(d.object()), "", "")])
	}
	switch {
	case q.Heirs[ref] != "":
		return no(Claimed, "it moves to release %s", q.Heirs[ref])
	case d.Live == nil, d.Purpose == CleanUpHook && ref.Is(object.Job, object.Pod):
		// Two releases may take turns with a hook of one name.
	case other != "":
		return no(Claimed, "release %s uses it", other)
	}
	return Answer{}
}

// IsReserved reports whether the cluster or the installer needs an object, or Kubernetes would make it again at once.
func IsReserved(ref object.Ref, stateNamespace string) bool {
	namespaces := []string{stateNamespace, metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}
	return (ref.Is(object.Namespace) && slices.Contains(namespaces, ref.Name)) || (ref.Is(object.ServiceAccount) && ref.Name == "default")
}

func reserved(q *evaluation, d Deletion) Answer {
	if IsReserved(d.ref(), q.StateNamespace) {
		return no(Claimed, "the cluster or the installer needs it")
	}
	return Answer{}
}

// holdsClaimed keeps a purge from deleting, by way of a Namespace or a CRD, what it may not delete itself.
func holdsClaimed(q *evaluation, d Deletion) Answer {
	ref := d.ref()
	isInside := func(other object.Ref) bool { return other.Namespace == ref.Name }
	if ref.Is(object.CRD) {
		kind := object.DefinedKind(d.Live)
		q.rely(Lookup{Kind: kind})
		isInside = func(other object.Ref) bool { return other.Is(kind) }
	} else if !ref.Is(object.Namespace) {
		return Answer{}
	}
	for _, other := range q.index().pinned {
		if isInside(other) {
			return no(Claimed, "deleting it would delete %s, which is annotated %s: disabled", other, object.PruneAnnotation)
		}
	}
	return Answer{}
}
