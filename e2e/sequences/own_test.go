package sequences

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ownObject is an object that the release does not ship.
type ownObject struct {
	ref
	// owner is left out if it does not exist.
	owner ref
	// controlled means that the owner's controller has made it, and no user. It may go with its owner, unless it is a claim.
	controlled bool
}

var ownContent = map[string]string{
	configMapKind: `data: {note: mine}`,
	claimKind:     `spec: {storageClassName: slow, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`,
	widgetKind:    `spec: {colour: mine, size: mine}`,
}

func (own ownObject) create(w *world) {
	if own.kind == widgetKind && !w.servesWidgets() {
		own.kind = configMapKind
	}
	o := w.Object("kind: " + own.kind + "\n" + ownContent[own.kind])
	o.SetAPIVersion(w.expand(apiVersions[own.kind]))
	o.SetNamespace(w.Name)
	o.SetName(own.name)
	manager, line := own.setOwner(w, o)
	if !w.store(o, manager) {
		return
	}
	w.say("%s", line)
	w.usersOwn[o.GetUID()] = manager != asController
	w.bindClaims(w.Name)
}

// setOwner returns who writes the object, and a line for the transcript.
func (own ownObject) setOwner(w *world, o object) (manager client.FieldOwner, line string) {
	manager, line = "kubectl-create", "kubectl create "+own.String()
	owner := w.get(own.owner)
	if owner == nil {
		return manager, line
	}
	reference := metav1.OwnerReference{APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID()}
	if own.controlled {
		reference.Controller = new(true)
		manager, line = asController, "a controller creates "+own.String()
	}
	o.SetOwnerReferences([]metav1.OwnerReference{reference})
	w.dependents = append(w.dependents, own.ref)
	return manager, line + "  # owned by " + own.owner.String()
}

// store creates an object, unless the present CRD lacks one of its fields.
func (w *world) store(o object, manager client.FieldOwner) bool {
	if o.GetKind() != widgetKind {
		w.Check(w.Client.Create(w.Context(), o, manager))
		return true
	}
	// While a CRD is new, the server holds up each POST for 2 s.
	err := w.Client.Apply(w.Context(), client.ApplyConfigurationFromUnstructured(o), manager)
	if err != nil && strings.Contains(err.Error(), "field not declared in schema") {
		return false
	}
	w.Check(err)
	return true
}
