package sequences

import (
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const asController = client.FieldOwner("kube-controller-manager")

// react does at once what a cluster would soon do after a write.
func (w *world) react(sent write, orphans bool) {
	for _, namespace := range []string{w.Name, w.expand(otherNamespace)} {
		if !sent.isIn(namespace) {
			continue
		}
		w.control(namespace)
		if strings.Contains(sent.path, "/persistentvolumeclaims") {
			w.bindClaims(namespace)
		}
	}
	if sent.method == http.MethodDelete && sent.isIn(w.Name) {
		w.collectGarbage(orphans)
	}
}

// control starts the controllers of a namespace once it is used.
func (w *world) control(namespace string) {
	if !w.controlled[namespace] {
		w.controlled[namespace] = true
		w.RunControllers(namespace)
	}
}

// bindClaims gives each claim a volume. One that has never had any holds no data, and may be deleted.
func (w *world) bindClaims(namespace string) {
	var claims corev1.PersistentVolumeClaimList
	w.note(w.Client.List(w.Context(), &claims, client.InNamespace(namespace)))
	for _, claim := range claims.Items {
		if claim.Status.Phase == corev1.ClaimBound {
			continue
		}
		volume := mergePatch(`{"spec": {"volumeName": "pvc-` + string(claim.UID) + `"}}`)
		w.note(w.Client.Patch(w.Context(), &claim, volume, asController))
		w.note(w.Client.Status().Patch(w.Context(), &claim, mergePatch(`{"status": {"phase": "Bound"}}`), asController))
	}
}

func mergePatch(text string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(text)) }

// collectGarbage follows each delete, so an owner that is missing has gone with that one.
// An owner is older than its dependent, so one round in the order of their age reaches the end of each chain.
func (w *world) collectGarbage(orphans bool) {
	for _, r := range w.dependents {
		dependent := w.get(r)
		if dependent == nil || len(dependent.GetOwnerReferences()) == 0 || slices.ContainsFunc(dependent.GetOwnerReferences(), w.exists) {
			continue
		}
		if orphans {
			w.note(w.Client.Patch(w.Context(), dependent, mergePatch(`{"metadata": {"ownerReferences": null}}`), asController))
			continue
		}
		w.say("    the garbage collector takes %s", r)
		w.note(w.Client.Delete(w.Context(), dependent))
	}
}

func (w *world) exists(owner metav1.OwnerReference) bool {
	live := w.get(ref{owner.Kind, owner.Name})
	return live != nil && live.GetUID() == owner.UID
}
