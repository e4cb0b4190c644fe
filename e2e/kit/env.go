//go:build linux

package kit

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/e2e/cluster"
)

// Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// Env is one test's view of a cluster. It has a name and an installer user of its own, so tests can share the cluster.
type Env struct {
	testing.TB
	Cluster *cluster.Cluster
	// Name is the release's name, its namespace, and the stem of its cluster-wide names.
	Name string
	// User is who the installer runs as, by Kubeconfig.
	User       string
	Kubeconfig string
	Typed      *kubernetes.Clientset
	Dynamic    *dynamic.DynamicClient
}

var (
	envs atomic.Int32
	// runStem keeps the names apart from those that earlier runs left in a borrowed cluster.
	runStem = "x" + rand.String(3)
)

// New returns an environment with a fresh name.
func New(t testing.TB, c *cluster.Cluster) *Env {
	stem := "case"
	if c.Borrowed() {
		stem = runStem
	}
	e := &Env{TB: t, Cluster: c, Name: fmt.Sprintf("%s%03d", stem, envs.Add(1))}
	e.Typed, e.Dynamic = kubernetes.NewForConfigOrDie(c.Admin), dynamic.NewForConfigOrDie(c.Admin)
	e.As("installer-"+e.Name, cluster.Masters)
	return e
}

// As makes the installer run as another user.
func (e *Env) As(user string, groups ...string) {
	e.User, e.Kubeconfig = user, filepath.Join(e.TempDir(), "kubeconfig")
	e.Check(e.Cluster.WriteKubeconfig(e.Kubeconfig, user, groups...))
}

// NeedsOwnCluster skips the test on a borrowed cluster.
func (e *Env) NeedsOwnCluster(to string) {
	if e.Cluster.Borrowed() {
		e.Skip("only the suite's own cluster lets it " + to)
	}
}

// Check ends the test on an error.
func (e *Env) Check(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

// Equal fails the test if two values print differently.
func Equal[T any](e *Env, what string, got, want T) {
	e.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		e.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// Contains fails the test unless text holds each of the parts.
func (e *Env) Contains(text string, parts ...string) {
	e.Helper()
	for _, part := range parts {
		if part = e.Expand(part); !strings.Contains(text, part) {
			e.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

// Lacks fails the test if text holds one of the parts.
func (e *Env) Lacks(text string, parts ...string) {
	e.Helper()
	for _, part := range parts {
		if part = e.Expand(part); strings.Contains(text, part) {
			e.Fatalf("%q should not be in:\n%s", part, text)
		}
	}
}

// Expand puts the test's name in place of the sample's.
func (e *Env) Expand(text string) string { return strings.ReplaceAll(text, "sample", e.Name) }

// Eventually waits for a condition.
func (e *Env) Eventually(what string, holds func() bool) {
	e.Helper()
	e.Within(2*time.Minute, what, holds)
}

// Within is Eventually for what takes long.
func (e *Env) Within(limit time.Duration, what string, holds func() bool) {
	e.Helper()
	err := wait.PollUntilContextTimeout(context.Background(), 100*time.Millisecond, cluster.Patience(limit), true, func(context.Context) (bool, error) {
		return holds(), nil
	})
	if err != nil {
		e.Fatalf("never happened: %s", what)
	}
}

// File writes a file in a fresh folder, and returns its path.
func (e *Env) File(name, content string) string {
	path := filepath.Join(e.TempDir(), name)
	e.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	e.Check(os.WriteFile(path, []byte(content), 0o644))
	return path
}

// apiVersions lets tests name an object as the installer prints it: Kind/namespace/name.
var apiVersions = map[string][]string{
	"v1": {"ConfigMap", "Event", "Namespace", "Node", "PersistentVolumeClaim", "Pod", "ResourceQuota", "Secret", "Service", "ServiceAccount"},

	"admissionregistration.k8s.io/v1": {"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"},
	"apiextensions.k8s.io/v1":         {"CustomResourceDefinition"},
	"apiregistration.k8s.io/v1":       {"APIService"},
	"apps/v1":                         {"DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"},
	"argoproj.io/v1alpha1":            {"Application"},
	"autoscaling/v2":                  {"HorizontalPodAutoscaler"},
	"operator.tekton.dev/v1alpha1":    {"TektonInstallerSet"},
	"batch/v1":                        {"Job"},
	"coordination.k8s.io/v1":          {"Lease"},
	"kustomize.toolkit.fluxcd.io/v1":  {"Kustomization"},
	"policy/v1":                       {"PodDisruptionBudget"},
	"rbac.authorization.k8s.io/v1":    {"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"},
	"sample.test/v1":                  {"Gadget", "Widget"},
	"tekton.dev/v1":                   {"Task", "TaskRun"},
}

func (e *Env) locate(ref string) (dynamic.ResourceInterface, string) {
	parts := strings.Split(e.Expand(ref), "/")
	namespace := ""
	if len(parts) == 3 {
		namespace = parts[1]
	}
	for apiVersion, kinds := range apiVersions {
		if slices.Contains(kinds, parts[0]) {
			return e.Dynamic.Resource(resourceOf(schema.FromAPIVersionAndKind(e.Expand(apiVersion), parts[0]))).Namespace(namespace), parts[len(parts)-1]
		}
	}
	e.Fatalf("unknown kind in %s", ref)
	return nil, ""
}

func resourceOf(kind schema.GroupVersionKind) schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	return resource
}

// Find returns an object, or nil.
func (e *Env) Find(ref string) *Object {
	e.Helper()
	objects, name := e.locate(ref)
	o, err := objects.Get(context.Background(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	e.Check(err)
	return o
}

// Get returns an object that must exist.
func (e *Env) Get(ref string) *Object {
	e.Helper()
	o := e.Find(ref)
	if o == nil {
		e.Fatalf("%s does not exist", e.Expand(ref))
	}
	return o
}

// Absent fails the test if one of the objects exists.
func (e *Env) Absent(refs ...string) {
	e.Helper()
	for _, ref := range refs {
		if e.Find(ref) != nil {
			e.Fatalf("%s should not exist", e.Expand(ref))
		}
	}
}

// List returns the objects for Kind/SELECTOR or Kind/namespace/SELECTOR. The selector may be empty.
func (e *Env) List(ref string) []Object {
	e.Helper()
	objects, selector := e.locate(ref)
	list, err := objects.List(context.Background(), metav1.ListOptions{LabelSelector: selector})
	e.Check(err)
	return list.Items
}

// UIDs returns the UIDs of objects that must exist.
func (e *Env) UIDs(refs ...string) []types.UID {
	e.Helper()
	var uids []types.UID
	for _, ref := range refs {
		uids = append(uids, e.Get(ref).GetUID())
	}
	return uids
}

// Field returns a field of an object as text, or "".
func (e *Env) Field(ref string, path ...string) string {
	e.Helper()
	value, found, _ := unstructured.NestedFieldNoCopy(e.Get(ref).Object, path...)
	if !found {
		return ""
	}
	return fmt.Sprint(value)
}

// Patch edits an object as kubectl patch does.
func (e *Env) Patch(ref, mergePatch string) {
	e.Helper()
	patch, err := yaml.YAMLToJSON([]byte(e.Expand(mergePatch)))
	e.Check(err)
	objects, name := e.locate(ref)
	kind := types.StrategicMergePatchType
	if name, _, _ := strings.Cut(ref, "/"); slices.Contains([]string{"Widget", "Kustomization", "Application", "CustomResourceDefinition"}, name) {
		kind = types.MergePatchType
	}
	_, err = objects.Patch(context.Background(), name, kind, patch, metav1.PatchOptions{FieldManager: "kubectl-patch"})
	e.Check(err)
}

// Delete deletes objects, and does not wait.
func (e *Env) Delete(refs ...string) {
	e.Helper()
	for _, ref := range refs {
		objects, name := e.locate(ref)
		err := objects.Delete(context.Background(), name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
		if !apierrors.IsNotFound(err) {
			e.Check(err)
		}
	}
}

// Try creates an object as a second user would, and returns the server's verdict.
func (e *Env) Try(manifest string, dryRun ...string) error {
	o := &Object{}
	if err := yaml.Unmarshal([]byte(e.Expand(manifest)), o); err != nil {
		return err
	}
	_, err := e.Dynamic.Resource(resourceOf(o.GroupVersionKind())).Namespace(o.GetNamespace()).
		Create(context.Background(), o, metav1.CreateOptions{DryRun: dryRun, FieldManager: "someone"})
	return err
}

// Create creates an object.
func (e *Env) Create(manifest string) {
	e.Helper()
	e.Check(e.Try(manifest))
}

// Refused fails the test unless creating an object fails with a message that holds the text.
func (e *Env) Refused(manifest, text string) {
	e.Helper()
	e.Contains(fmt.Sprint(e.Try(manifest, metav1.DryRunAll)), text)
}
