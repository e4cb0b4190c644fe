package safety_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

const ours = "staged-installer:app"

// world is a cluster with the release app, in the namespace ns.
type world struct {
	*testing.T
	safety.Facts
	// others are the objects outside the release. Only lookups find them.
	others []*object.Object
	// failing says which lookups get no answer.
	failing func(safety.Lookup) bool
}

func newWorld(t *testing.T, purpose safety.Purpose) *world {
	return &world{T: t, failing: func(safety.Lookup) bool { return false }, Facts: safety.Facts{
		Release: "app", StateNamespace: "state", Uninstalls: purpose == safety.Uninstall || purpose == safety.Purge, Purges: purpose == safety.Purge,
		Live: map[object.Ref]*object.Object{}, Shipped: map[object.Ref]*object.Object{}, Previous: map[object.Ref]*object.Object{},
		Inventory: map[object.Ref]safety.Entry{}, UsedElsewhere: map[object.Ref]string{},
	}}
}

var groups = map[string]string{
	"Deployment": "apps/", "StatefulSet": "apps/", "ReplicaSet": "apps/", "Job": "batch/", "CronJob": "batch/", "Widget": "a.test/", "Gadget": "b.test/",
	"CustomResourceDefinition": "apiextensions.k8s.io/", "APIService": "apiregistration.k8s.io/",
	"ValidatingWebhookConfiguration": "admissionregistration.k8s.io/", "PriorityClass": "scheduling.k8s.io/",
}

// parse takes "Kind/name" and then YAML fields. The object's UID is its name, and the manager owns all its keys.
func (w *world) parse(manager, text string) *object.Object {
	w.Helper()
	head, fields, _ := strings.Cut(text, " ")
	kind, name, _ := strings.Cut(head, "/")
	o := &object.Object{}
	if err := yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: %sv1, kind: %s, %s}", groups[kind], kind, fields), o); err != nil {
		w.Fatal(err)
	}
	o.SetName(name)
	o.SetUID(types.UID(name))
	if !object.RefOf(o).IsBuiltInClusterScoped() {
		o.SetNamespace("ns")
	}
	owned := map[string]any{}
	for _, key := range object.KeysOf(o) {
		object.Set(owned, map[string]any{}, key.Path().Keys()...)
	}
	object.SetMaps(o.Object, []map[string]any{{"manager": manager, "fieldsV1": owned}}, "metadata", "managedFields")
	return o
}

// installed adds an object that the release has applied, and no longer ships.
func (w *world) installed(text string) *object.Object {
	o := w.parse(ours, text)
	object.Set(o.Object, "app", "metadata", "labels", object.ReleaseLabel)
	ref := object.RefOf(o)
	w.Live[ref], w.Previous[ref], w.Inventory[ref] = o, o.DeepCopy(), safety.Entry{Held: true, Digest: object.Digest(o)}
	return o
}

// stays adds an object that the release still ships.
func (w *world) stays(text string) *object.Object {
	o := w.installed(text)
	w.Shipped[object.RefOf(o)] = o.DeepCopy()
	return o
}

func (w *world) other(manager, text string) { w.others = append(w.others, w.parse(manager, text)) }

// ask answers lookups as preflight does, until none is open.
func (w *world) ask(d safety.Deletion) safety.Answer {
	d.Ours, w.Lists = []string{ours}, map[safety.Lookup]safety.List{}
	for {
		answer := safety.New(w.Facts).MayDelete(d)
		if len(answer.Needs) == 0 {
			return answer
		} else if answer.Yes() {
			w.Fatalf("a yes, although %v were not read", answer.Needs)
		}
		for _, lookup := range answer.Needs {
			w.Lists[lookup] = w.list(lookup)
		}
	}
}

func (w *world) list(lookup safety.Lookup) (list safety.List) {
	if w.failing(lookup) {
		return safety.List{Failure: "forbidden"}
	}
	for _, o := range w.others {
		searched := lookup.IsSearch() && !safety.IsMadeByKubernetes(object.RefOf(o))
		if (searched || object.KindOf(o) == lookup.Kind) && (lookup.Namespace == "" || lookup.Namespace == o.GetNamespace()) {
			list.Objects = append(list.Objects, o)
		}
	}
	return list
}

func (w *world) want(answer safety.Answer, cause safety.Cause, why string) {
	w.Helper()
	if answer.Cause != cause || !strings.Contains(answer.Why, why) {
		w.Errorf("got %q (%s), want %q (%s)", answer.Cause, answer.Why, cause, why)
	}
}
