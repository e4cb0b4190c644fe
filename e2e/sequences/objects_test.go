package sequences

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	configMapKind = "ConfigMap"
	secretKind    = "Secret"
	claimKind     = "PersistentVolumeClaim"
	jobKind       = "Job"
	widgetKind    = "Widget"
	crdKind       = "CustomResourceDefinition"
	roleKind      = "ClusterRole"
	leaseKind     = "Lease"
	sliceKind     = "EndpointSlice"
	eventKind     = "Event"
)

var apiVersions = map[string]string{
	configMapKind: "v1", secretKind: "v1", claimKind: "v1", "Service": "v1", eventKind: "v1",
	"Deployment": "apps/v1", "StatefulSet": "apps/v1", jobKind: "batch/v1", widgetKind: "NAME.test/v1",
	crdKind: "apiextensions.k8s.io/v1", roleKind: "rbac.authorization.k8s.io/v1",
	leaseKind: "coordination.k8s.io/v1", sliceKind: "discovery.k8s.io/v1",
}

var crd = ref{crdKind, "widgets.NAME.test"}

type object = *unstructured.Unstructured

// ref names an object in the home namespace, or one that has no namespace.
type ref struct{ kind, name string }

func (r ref) String() string { return r.kind + "/" + r.name }

func describe(o object) string {
	if o.GetNamespace() == "" {
		return o.GetKind() + "/" + o.GetName()
	}
	return o.GetKind() + "/" + o.GetNamespace() + "/" + o.GetName()
}

// blank returns an object that has only its kind and name.
func (w *world) blank(r ref) object {
	o := &unstructured.Unstructured{}
	o.SetAPIVersion(w.expand(apiVersions[r.kind]))
	o.SetKind(r.kind)
	o.SetName(w.expand(r.name))
	if r.kind != crdKind && r.kind != roleKind {
		o.SetNamespace(w.Name)
	}
	return o
}

// get returns nil if there is no such object.
func (w *world) get(r ref) object { return w.getIn(w.blank(r).GetNamespace(), r) }

func (w *world) getIn(namespace string, r ref) object {
	if r == (ref{}) {
		return nil
	}
	o := w.blank(r)
	err := w.Client.Get(w.Context(), client.ObjectKey{Namespace: namespace, Name: o.GetName()}, o)
	if !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err) {
		w.note(err)
	}
	if err != nil {
		return nil
	}
	return o
}

func (w *world) list(namespace string, kinds ...string) (objects []object) {
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetAPIVersion(w.expand(apiVersions[kind]))
		list.SetKind(kind + "List")
		w.Check(w.Client.List(w.Context(), list, client.InNamespace(w.expand(namespace))))
		for n := range list.Items {
			objects = append(objects, &list.Items[n])
		}
	}
	return objects
}

// note is Check for code that may run outside the test's goroutine.
func (w *world) note(err error) {
	if err != nil {
		w.Helper()
		w.Error(err)
	}
}

// snapshot is all that the release and its users have in the cluster, but for the tenants' Secrets.
// What is being deleted counts as gone.
type snapshot []object

func (w *world) snapshot() (s snapshot) {
	kinds := []string{configMapKind, secretKind, claimKind, "Service", "Deployment", "StatefulSet", jobKind}
	if w.servesWidgets() {
		kinds = append(kinds, widgetKind)
	}
	for _, namespace := range []string{homeNamespace, otherNamespace} {
		if namespace == homeNamespace || w.controlled[w.expand(namespace)] {
			s = append(s, w.list(namespace, kinds...)...)
		}
	}
	s = append(s, w.get(ref{roleKind, "NAME"}), w.get(crd))
	return slices.DeleteFunc(s, func(o object) bool { return o == nil || o.GetDeletionTimestamp() != nil })
}

// servesWidgets waits for a CRD that has only just been made.
func (w *world) servesWidgets() bool {
	if o := w.get(crd); o == nil || o.GetDeletionTimestamp() != nil {
		return false
	}
	w.Eventually("Widgets are served", func() bool {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(w.blank(shippedWidget).GroupVersionKind())
		return w.Client.List(w.Context(), list) == nil
	})
	return true
}

func (s snapshot) find(matches func(object) bool) object {
	if at := slices.IndexFunc(s, matches); at >= 0 {
		return s[at]
	}
	return nil
}

func (s snapshot) byUID(uid types.UID) object {
	return s.find(func(o object) bool { return o.GetUID() == uid })
}

func (s snapshot) byName(namespace string, r ref) object {
	return s.find(func(o object) bool { return o.GetNamespace() == namespace && (ref{o.GetKind(), o.GetName()}) == r })
}
