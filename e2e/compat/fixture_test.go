package compat

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/staged-installer/installer/e2e/binary"

	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// caPlaceholder stands for the CA of the webhook server, which is new in every test.
const caPlaceholder = "CA-OF-THE-TEST"

// kinds are in the order in which they can be restored. The webhook comes last, so that it judges none of them.
func (r *release) kinds() []schema.GroupVersionKind {
	return []schema.GroupVersionKind{
		{Version: "v1", Kind: "Namespace"},
		binary.CRDKind,
		{Version: "v1", Kind: "ConfigMap"},
		{Version: "v1", Kind: "Secret"},
		{Version: "v1", Kind: "Service"},
		{Group: "apps", Version: "v1", Kind: "Deployment"},
		{Group: "batch", Version: "v1", Kind: "Job"},
		{Group: "coordination.k8s.io", Version: "v1", Kind: "Lease"},
		{Group: r.Expand("NAME.compat.test"), Version: "v1", Kind: "Lamp"},
		{Group: "admissionregistration.k8s.io", Version: "v1", Kind: "ValidatingWebhookConfiguration"},
	}
}

func (r *release) encodedCA() string { return base64.StdEncoding.EncodeToString(r.Server.CA) }

// saveFixture writes the release's live objects and its stored state to a file.
func (r *release) saveFixture(path string) {
	var documents []string
	for _, kind := range r.kinds() {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		if err := r.Client.List(r.Context(), list); !meta.IsNoMatchError(err) {
			r.Check(err)
		}
		for _, o := range list.Items {
			if r.owns(&o) {
				makePortable(&o)
				document, err := yaml.Marshal(o.Object)
				r.Check(err)
				documents = append(documents, strings.ReplaceAll(string(document), r.encodedCA(), caPlaceholder))
			}
		}
	}
	r.Check(os.WriteFile(path, []byte(strings.Join(documents, "---\n")), 0o644))
}

func (r *release) owns(o *unstructured.Unstructured) bool {
	names := []string{r.ID, r.StateNamespace(), r.Expand("lamps.NAME.compat.test")}
	return slices.Contains(names, cmp.Or(o.GetNamespace(), o.GetName()))
}

// makePortable removes what a server assigns anew, and the name of the machine that held the lock.
func makePortable(o *unstructured.Unstructured) {
	paths := []string{"status", "metadata uid", "metadata resourceVersion", "metadata generation"}
	switch o.GetKind() {
	case "Service":
		paths = append(paths, "spec clusterIP", "spec clusterIPs")
	case "Job":
		paths = append(paths, "spec selector", "spec template metadata labels")
	case "Lease":
		if holder, _, _ := unstructured.NestedString(o.Object, "spec", "holderIdentity"); holder != "" {
			_, process, _ := strings.Cut(holder, "/")
			_ = unstructured.SetNestedField(o.Object, "host/"+process, "spec", "holderIdentity")
		}
	}
	for _, path := range paths {
		unstructured.RemoveNestedField(o.Object, strings.Fields(path)...)
	}
}

// restoreFixture puts the file's objects into the cluster, and waits until they are in effect.
func (r *release) restoreFixture(path string) {
	r.restoreObjects(path)
	r.Eventually("the webhook is in effect", r.RefusesOthers)
}

func (r *release) restoreObjects(path string) {
	content, err := os.ReadFile(path)
	r.Check(err)
	documents, served := strings.ReplaceAll(string(content), caPlaceholder, r.encodedCA()), false
	for document := range strings.SplitSeq(documents, "\n---\n") {
		o := &unstructured.Unstructured{}
		r.Check(yaml.Unmarshal([]byte(document), o))
		r.restore(o)
		served = served || o.GetKind() == "Deployment"
	}
	r.Eventually("the Service has an endpoint", func() bool {
		key := client.ObjectKey{Namespace: r.ID, Name: "server"}
		return !served || r.Client.Get(r.Context(), key, &discoveryv1.EndpointSlice{}) == nil
	})
}

func (r *release) restore(o *unstructured.Unstructured) {
	// A create gives every field to its sender, so the owners are put back by a second write.
	owners, err := json.Marshal(map[string]any{"metadata": map[string]any{"managedFields": o.GetManagedFields()}})
	r.Check(err)
	r.Eventually("the server has the kind "+o.GetKind(), func() bool {
		err = r.Client.Create(r.Context(), o)
		return !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err)
	})
	r.Check(err)
	r.Eventually(o.GetName()+" has its status", func() bool {
		r.Check(r.Client.Get(r.Context(), client.ObjectKeyFromObject(o), o))
		conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
		return len(conditions) > 0 || (o.GetKind() != "Deployment" && o.GetKind() != "Job")
	})
	r.Check(r.Client.Patch(r.Context(), o, client.RawPatch(types.MergePatchType, owners)))
}
