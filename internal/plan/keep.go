package plan

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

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

// whyMarked names the mark by which Helm, Flux or Argo CD would keep an object, or returns "".
func whyMarked(live *object.Object) string {
	// Flux reads labels too.
	annotations, labels := live.GetAnnotations(), live.GetLabels()
	for _, mark := range keepMarks {
		for value := range strings.SplitSeq(annotations[mark.key]+","+labels[mark.key], ",") {
			if strings.EqualFold(strings.TrimSpace(value), mark.value) {
				return "it is marked " + mark.key + ": " + mark.value
			}
		}
	}
	return ""
}

// whatNoRevisionHas names the keys of a ConfigMap or Secret that no rollback could bring back, or returns "".
func (r retention) whatNoRevisionHas(live *object.Object) string {
	// Kubernetes makes a token again, and one that is left would stay valid.
	isToken := object.String(live.Object, "type") == string(corev1.SecretTypeServiceAccountToken)
	if !object.RefOf(live).Is(object.ConfigMap, object.Secret) || isToken {
		return ""
	}
	var keys []string
	for _, key := range keysOf(live) {
		if key.Value != "" && !r.isFromARevision(live, key) {
			keys = append(keys, key.Field+"."+key.Key)
		}
	}
	if len(keys) == 0 {
		return ""
	}
	return withFields("it holds data that no revision has", keys)
}

func (r retention) isFromARevision(live *object.Object, key Edit) bool {
	entry := r.history.Inventory[key.Object]
	if previous := r.history.Previous[key.Object]; previous != nil {
		same := object.String(previous.Object, key.Field, key.Key) == key.Value
		if writtenLast := !entry.Pending && strings.HasPrefix(entry.Digest, object.Digest(previous)); same || writtenLast {
			return same
		}
	}
	// A revision that failed wrote the object last, so only the owners can tell.
	managers := object.Owners(live, key.path())
	isOther := func(manager string) bool {
		return !strings.HasPrefix(manager, object.ManagerPrefix) && (!entry.FromHelm || !isInstallTool(manager))
	}
	return len(managers) > 0 && !slices.ContainsFunc(managers, isOther) && !slices.Contains(r.history.Carried, key)
}
